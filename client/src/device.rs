//! A device's pairing with one machine, and the channels that it opens there.

use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use transom_net::dial;
use transom_pairing::{
    FramedChannel, MachineIdentity, PairingLink, StaticKey,
    channel::{ChannelInitiator, DeviceStatus},
    pair::{Grant, PairingInitiator},
};
use transom_spec::{
    Origin, limits,
    wire::{Transport, origins::Description},
};
use transom_store::Stored;

use crate::Error;

/// A pairing with one machine, as the device stores it. It holds a private key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Device {
    /// The address of the machine's relay.
    pub origin: Origin,
    /// The machine's id and public key.
    pub machine: MachineIdentity,
    /// This device's private key.
    pub key: StaticKey,
    /// What the daemon answered when it paired the device.
    pub grant: Grant,
}

impl Stored for Device {
    const VERSION: u32 = 1;
}

impl Device {
    /// Pairs with the machine that made `link`, with a new key. `label` names this device there.
    pub async fn pair(link: &PairingLink, label: &str) -> Result<Self, Error> {
        Self::pair_described(link, label, Description::default()).await
    }

    /// Like [`Self::pair`], and tells the machine where this device's code comes from.
    pub async fn pair_described(
        link: &PairingLink,
        label: &str,
        description: Description,
    ) -> Result<Self, Error> {
        let key = StaticKey::generate();
        let (initiator, request) = PairingInitiator::described(link, &key, label, description)?;
        let answer = dial::post_pairing(&link.origin, link.machine.id, request).await?;
        let grant = initiator.outcome(&answer)??;
        Ok(Self { origin: link.origin.clone(), machine: link.machine, key, grant })
    }

    /// Opens an encrypted channel through the relay, for [`crate::Connection::open`]. Unless `only`
    /// names a transport, WebTransport is raced against WebSocket.
    pub async fn open_channel(
        &self,
        only: Option<Transport>,
    ) -> Result<FramedChannel<Error>, Error> {
        let (initiator, first) = ChannelInitiator::new(&self.machine, &self.key)?;
        let dialled = dial::open_channel_with(&self.origin, self.machine.id, only, &first).await?;
        let mut channel = FramedChannel::<Error>::over_frames(dialled.sink, dialled.stream);
        if let Some(repeater) = dialled.repeater {
            // Someone waits for the first request as for an echo.
            repeater.hurry();
            channel.outbound.on_hurry(move || repeater.hurry());
        }
        let answer = timeout(limits::HANDSHAKE, channel.inbound.frame());
        let answer = answer.await.map_err(|_| Error::Silent)??;
        let (status, sealer, opener) = initiator.finish(&answer)?;
        channel.secure(sealer, opener);
        match status {
            DeviceStatus::Ok => Ok(channel),
            DeviceStatus::Revoked => Err(Error::Revoked),
            DeviceStatus::Expired => Err(Error::Expired),
            DeviceStatus::Unknown => Err(Error::Unknown),
        }
    }
}
