//! One attempt at an uplink, over either transport, through the handshake.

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
pub struct Greeted {
    connection: Connection,
    pub relay: Challenged,
}

pub enum Connection {
    Quic { endpoint: quinn::Endpoint, connection: quinn::Connection, first: Box<dyn Socket> },
    WebSocket(DuplexStream),
}

impl Greeted {
    pub async fn over_quic(link: &JoinLink, relay: SocketAddr) -> Result<Self, Error> {
        let (endpoint, connection) = quic::connect(relay, link.identity).await?;
        let (writer, reader) = in_time(async { Ok(connection.open_bi().await?) }).await?;
        let first = Box::new(tokio::io::join(reader, writer));
        Self::greet(link, Connection::Quic { endpoint, connection, first }).await
    }

    pub async fn over_websocket(link: &JoinLink, dialler: &Dialler) -> Result<Self, Error> {
        let socket = dialler.websocket("/uplink", pipe::settings()).await?;
        Self::greet(link, Connection::WebSocket(pipe::open(socket))).await
    }

    async fn greet(link: &JoinLink, mut connection: Connection) -> Result<Self, Error> {
        let hello = Hello::new(random());
        let challenge = connection.exchange(hello.message()).await?;
        Ok(Self { relay: hello.check(&challenge, &link.identity)?, connection })
    }

    pub fn transport(&self) -> Transport {
        match self.connection {
            Connection::Quic { .. } => Transport::Quic,
            Connection::WebSocket(_) => Transport::Ws,
        }
    }

    pub async fn prove(
        mut self,
        link: &JoinLink,
        key: &SigningKey,
        purpose: Purpose,
    ) -> Result<Connection, Error> {
        let proof = self.relay.prove(key.machine_id(), purpose, key, &link.token);
        read_verdict(&self.connection.exchange(&proof).await?)?;
        Ok(self.connection)
    }
}

impl Connection {
    async fn exchange(&mut self, message: &[u8]) -> Result<bytes::Bytes, Error> {
        let mut stream: &mut dyn Socket = match self {
            Self::Quic { first, .. } => first,
            Self::WebSocket(pipe) => pipe,
        };
        in_time(async {
            write_frame(&mut stream, message).await?;
            read_frame(&mut stream, MESSAGE_LIMIT).await
        })
        .await
    }
}

async fn in_time<T>(step: impl Future<Output = io::Result<T>>) -> Result<T, Error> {
    let outcome = timeout(limits::HANDSHAKE, step).await.unwrap_or_else(|late| Err(late.into()));
    outcome.map_err(|error| Error::Interrupted(error.to_string()))
}
