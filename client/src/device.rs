//! A device's pairing with one machine, and the channels that it opens there.

use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use transom_pairing::{
    Machine, PairingLink, StaticKey,
    channel::{Dialling, Standing},
    pair::{Asking, Grant},
    store::Stored,
};
use transom_spec::{Origin, limits, wire::Transport};

use crate::{Conduit, Error, dial};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Device {
    pub origin: Origin,
    pub machine: Machine,
    pub key: StaticKey,
    pub grant: Grant,
}

impl Stored for Device {
    const VERSION: u32 = 1;
}

impl Device {
    /// Spends a pairing link, with a new key.
    pub async fn pair(link: &PairingLink, label: &str) -> Result<Self, Error> {
        let key = StaticKey::generate();
        let (asking, request) = Asking::with_errors(link, &key, label)?;
        let answer = dial::post_pairing(&link.origin, link.machine.id, request).await?;
        let grant = asking.outcome(&answer)??;
        Ok(Self { origin: link.origin.clone(), machine: link.machine, key, grant })
    }

    /// An encrypted channel through the relay, on which nothing has been said yet.
    /// With `only` absent, WebTransport is raced against WebSocket.
    pub async fn open_channel(&self, only: Option<Transport>) -> Result<Conduit, Error> {
        let (sink, stream) = dial::open_channel(&self.origin, self.machine.id, only).await?;
        let mut conduit = Conduit::over_frames(sink, stream);
        let (dialling, first) = Dialling::new(&self.machine, &self.key)?;
        let exchange = async {
            // If the relay has closed the channel, reading gives its reason and writing doesn't.
            let sent = conduit.outbound.frame(first).await;
            let answer = conduit.inbound.frame().await?;
            sent.map(|()| answer)
        };
        let answer = timeout(limits::HANDSHAKE, exchange).await.map_err(|_| Error::Silent)??;
        let (standing, sealer, opener) = dialling.finish(&answer)?;
        conduit.secure(sealer, opener);
        match standing {
            Standing::Ok => Ok(conduit),
            Standing::Revoked => Err(Error::Revoked),
            Standing::Expired => Err(Error::Expired),
            Standing::Unknown => Err(Error::Unknown),
        }
    }
}
