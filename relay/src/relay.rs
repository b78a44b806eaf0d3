//! What all of one relay's tasks share.

use std::{future::Future, net::IpAddr, sync::Arc};

use tokio::time::timeout;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use transom_net::{frame::write_frame, random};
use transom_spec::{
    MachineId, Origin, limits,
    relay::{SigningKey, StreamHeader, StreamKind, Token, handshake::Instance},
};

use crate::{
    budget::Budget,
    limiter::{Limiter, Limits},
    machines::{MachineTable, Unavailable, UplinkStream},
    metrics::Metrics,
    secret::Secret,
};

/// What stands between a browser and the relay's TCP port.
pub enum Ingress {
    /// Nothing, so a connection's address is the client's.
    Direct,
    /// A reverse proxy, which names the client in `X-Forwarded-For`.
    Proxy,
    /// Nothing, but any page in a local browser can send requests to this port.
    Loopback { port: u16 },
}

/// Where a relay serves code.
pub struct Site {
    pub app: Origin,
    /// Where previews run, if anywhere.
    pub preview: Option<Origin>,
}

/// The state of one running relay.
pub struct Relay {
    pub key: SigningKey,
    pub token: Token,
    pub instance: Instance,
    pub ingress: Ingress,
    /// `None` if the relay serves no code at all.
    pub site: Option<Site>,
    pub machines: MachineTable,
    pub limiter: Arc<Limiter>,
    pub budget: Arc<Budget>,
    pub metrics: Metrics,
    /// Cancelled when the relay should close its channels and uplinks, and stop.
    pub stopping: CancellationToken,
    pub tasks: TaskTracker,
}

impl Relay {
    pub fn new(secret: &Secret, ingress: Ingress, site: Option<Site>, limits: Limits) -> Arc<Self> {
        Arc::new(Self {
            key: secret.signing_key(),
            token: secret.token(),
            instance: Instance(random()),
            ingress,
            site,
            machines: MachineTable::default(),
            limiter: Limiter::new(limits),
            budget: Budget::new((limits.max_buffered_mib.get() as usize) << 20),
            metrics: Metrics::default(),
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
        })
    }

    /// Opens a stream to a machine. A failure is counted in the metrics.
    pub async fn open(
        &self,
        machine: MachineId,
        header: StreamHeader,
    ) -> Result<UplinkStream, Unavailable> {
        self.machines.open(machine, header).await.inspect_err(|cause| match cause {
            Unavailable::Offline => self.metrics.offline.add(1),
            Unavailable::Busy => self.metrics.over_limit.add(1),
        })
    }

    /// Opens a channel's stream, and passes on the frame that came with the device's request.
    pub async fn open_channel(
        &self,
        machine: Option<MachineId>,
        peer: IpAddr,
        first: Option<&[u8]>,
    ) -> Result<UplinkStream, Unavailable> {
        let header = StreamHeader { kind: StreamKind::Channel, peer };
        let mut stream = self.open(machine.ok_or(Unavailable::Offline)?, header).await?;
        if let Some(frame) = first {
            self.metrics.bytes_to_daemons.add(frame.len());
            let written = timeout(limits::HANDSHAKE, write_frame(&mut stream.writer, frame)).await;
            // If the write failed, reading from the stream tells why.
            written.map(drop).map_err(|_| Unavailable::Busy)?;
        }
        Ok(stream)
    }

    /// Runs a task that can simply be dropped when the relay stops.
    pub fn spawn_until_stop(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(task));
    }
}
