//! One attempt to open an uplink, over either transport, including its handshake.

use std::{future::Future, io, net::SocketAddr};

use tokio::{io::DuplexStream, time::timeout};
use transom_net::{
    Socket,
    dial::{DialError, Dialler},
    frame::{read_frame, write_frame},
    random,
    uplink::pipe,
};
use transom_spec::{
    limits,
    relay::{
        JoinLink, SigningKey,
        handshake::{Challenged, Failure, Hello, MESSAGE_LIMIT, Purpose, read_verdict},
    },
    wire::Transport,
};

use super::quic;

/// Why an attempt failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// Dialling again won't help until someone changes something.
    #[error(transparent)]
    Refused(#[from] Failure),
    #[error(transparent)]
    WebSocket(#[from] DialError),
    #[error("can't reach the relay at UDP {0}: {1}")]
    Quic(SocketAddr, String),
    #[error("the relay did not finish the handshake: {0}")]
    Interrupted(String),
}

/// A connection to a relay that has proved its identity, and awaits the daemon's proof.
pub struct PendingUplink {
    connection: UplinkConnection,
    pub relay: Challenged,
}

/// A connection to the relay. With QUIC, the handshake has a stream of its own.
pub enum UplinkConnection {
    Quic { endpoint: quinn::Endpoint, connection: quinn::Connection, handshake: Box<dyn Socket> },
    WebSocket(DuplexStream),
}

impl PendingUplink {
    pub async fn over_quic(link: &JoinLink, relay: SocketAddr) -> Result<Self, Error> {
        let (endpoint, connection) = quic::connect(relay, link.identity).await?;
        let (writer, reader) = with_timeout(async { Ok(connection.open_bi().await?) }).await?;
        let handshake = Box::new(tokio::io::join(reader, writer));
        Self::exchange_hello(link, UplinkConnection::Quic { endpoint, connection, handshake }).await
    }

    pub async fn over_websocket(link: &JoinLink, dialler: &Dialler) -> Result<Self, Error> {
        let socket = dialler.websocket("/uplink", pipe::settings()).await?;
        Self::exchange_hello(link, UplinkConnection::WebSocket(pipe::open(socket))).await
    }

    async fn exchange_hello(
        link: &JoinLink,
        mut connection: UplinkConnection,
    ) -> Result<Self, Error> {
        let hello = Hello::new(random());
        let challenge = connection.exchange(hello.message()).await?;
        Ok(Self { relay: hello.check(&challenge, &link.identity)?, connection })
    }

    pub fn transport(&self) -> Transport {
        match self.connection {
            UplinkConnection::Quic { .. } => Transport::Quic,
            UplinkConnection::WebSocket(_) => Transport::Ws,
        }
    }

    /// Finishes the handshake, by proving that the daemon has its key and the relay's token.
    pub async fn prove(
        mut self,
        link: &JoinLink,
        key: &SigningKey,
        purpose: Purpose,
    ) -> Result<UplinkConnection, Error> {
        let proof = self.relay.prove(key.machine_id(), purpose, key, &link.token);
        read_verdict(&self.connection.exchange(&proof).await?)?;
        Ok(self.connection)
    }
}

impl UplinkConnection {
    async fn exchange(&mut self, message: &[u8]) -> Result<bytes::Bytes, Error> {
        let mut stream: &mut dyn Socket = match self {
            Self::Quic { handshake, .. } => handshake,
            Self::WebSocket(pipe) => pipe,
        };
        with_timeout(async {
            write_frame(&mut stream, message).await?;
            read_frame(&mut stream, MESSAGE_LIMIT).await
        })
        .await
    }
}

async fn with_timeout<T>(step: impl Future<Output = io::Result<T>>) -> Result<T, Error> {
    let outcome = timeout(limits::HANDSHAKE, step).await.unwrap_or_else(|late| Err(late.into()));
    outcome.map_err(|error| Error::Interrupted(error.to_string()))
}
