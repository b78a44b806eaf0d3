//! An uplink that is up: a task that hands its streams to the daemon, and says goodbye at its end.

use std::{sync::Arc, time::Duration};

use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt},
    sync::mpsc,
    task::JoinHandle,
    time::timeout,
};
use tokio_util::sync::{CancellationToken, DropGuard};
use transom_net::uplink::{
    Reader, Writer,
    mux::{self, Mux},
};
use transom_spec::{limits, relay::StreamHeader};

use super::{Incoming, Shared, dial::Connection};

const PIPE_BUFFER: usize = 16 << 10;
/// Long enough for the goodbye to be sent. Its echo is not needed.
const GOODBYE: Duration = Duration::from_millis(200);

/// Dropping this closes the uplink.
pub struct Carrier {
    pub quic: Option<(quinn::Endpoint, quinn::Connection)>,
    task: JoinHandle<String>,
    closing: DropGuard,
}

impl Carrier {
    pub fn start(shared: &Arc<Shared>, connection: Connection) -> Self {
        let closing = shared.closing.child_token();
        let (incoming, stop) = (shared.incoming.clone(), closing.clone());
        let (quic, task) = match connection {
            Connection::Quic { endpoint, connection, .. } => {
                let carried = carry_quic(endpoint.clone(), connection.clone(), incoming, stop);
                (Some((endpoint, connection)), shared.carriers.spawn(carried))
            }
            Connection::WebSocket(pipe) => {
                (None, shared.carriers.spawn(carry_mux(Mux::for_daemon(pipe), incoming, stop)))
            }
        };
        Self { quic, task, closing: closing.drop_guard() }
    }

    /// Completes, with the cause, when the uplink has ended.
    pub async fn lost(&mut self) -> String {
        (&mut self.task).await.unwrap_or_default()
    }

    /// Leaves the uplink to its open channels. The relay closes it after the last.
    pub fn let_finish(self) {
        self.closing.disarm();
    }
}

async fn carry_quic(
    endpoint: quinn::Endpoint,
    connection: quinn::Connection,
    incoming: mpsc::Sender<Incoming>,
    closing: CancellationToken,
) -> String {
    while let Some(accepted) = closing.run_until_cancelled(connection.accept_bi()).await {
        match accepted {
            Ok((writer, reader)) => {
                tokio::spawn(announce(Box::new(reader), Box::new(writer), incoming.clone()));
            }
            Err(error) => return error.to_string(),
        }
    }
    connection.close(0u8.into(), b"leaving");
    let _ = timeout(GOODBYE, endpoint.wait_idle()).await;
    "closed".into()
}

async fn carry_mux(
    mut mux: Mux,
    incoming: mpsc::Sender<Incoming>,
    closing: CancellationToken,
) -> String {
    while let Some(Some(stream)) = closing.run_until_cancelled(mux.accept()).await {
        let ((reader, to_reader), (writer, from_writer)) =
            (io::duplex(PIPE_BUFFER), io::duplex(PIPE_BUFFER));
        tokio::spawn(shuttle(stream, to_reader, from_writer));
        tokio::spawn(announce(Box::new(reader), Box::new(writer), incoming.clone()));
    }
    mux.close().await;
    "the WebSocket ended".into()
}

/// Makes a yamux stream behave as QUIC's do, with halves that are used and dropped separately.
async fn shuttle(
    stream: mux::Stream,
    mut to_reader: io::DuplexStream,
    mut from_writer: io::DuplexStream,
) {
    let (mut from_relay, mut to_relay) = io::split(stream);
    let outward = async {
        let _ = io::copy(&mut from_writer, &mut to_relay).await;
        drop(from_writer);
        let _ = to_relay.shutdown().await;
        std::future::pending().await
    };
    let inward = async {
        let _ = io::copy(&mut from_relay, &mut to_reader).await;
        let _ = io::copy(&mut from_relay, &mut io::sink()).await;
    };
    // The relay ends its half only when the channel is over.
    tokio::select! {
        () = outward => {}
        () = inward => {}
    }
}

async fn announce(mut reader: Reader, writer: Writer, incoming: mpsc::Sender<Incoming>) {
    let mut header = [0; StreamHeader::LENGTH];
    if let Ok(Ok(_)) = timeout(limits::HANDSHAKE, reader.read_exact(&mut header)).await
        && let Ok(StreamHeader { kind, peer }) = StreamHeader::decode(header)
    {
        let _ = incoming.send(Incoming { kind, peer, reader, writer }).await;
    }
}
