//! An open uplink: a task that accepts the relay's streams and hands them to the daemon.

use std::{sync::Arc, time::Duration};

use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt},
    sync::mpsc,
    task::JoinHandle,
    time::timeout,
};
use tokio_util::sync::{CancellationToken, DropGuard};
use transom_net::{
    repeat::Repeater,
    uplink::{
        Reader, UplinkRepeats, Writer,
        mux::{self, Mux},
    },
};
use transom_spec::{limits, relay::StreamHeader};

use super::{Incoming, Shared, dial::UplinkConnection};

const PIPE_BUFFER: usize = 16 << 10;
/// Long enough for QUIC to send its close packet. The relay's answer is not needed.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(200);

/// The handle of that task. Dropping it closes the uplink.
pub struct ActiveUplink {
    /// `None` for a WebSocket.
    pub quic: Option<(quinn::Endpoint, quinn::Connection)>,
    task: JoinHandle<String>,
    closing: DropGuard,
}

impl ActiveUplink {
    pub fn start(shared: &Arc<Shared>, connection: UplinkConnection) -> Self {
        let closing = shared.closing.child_token();
        let (incoming, stop) = (shared.incoming.clone(), closing.clone());
        let (quic, task) = match connection {
            UplinkConnection::Quic { endpoint, connection, .. } => {
                let carried = carry_quic(endpoint.clone(), connection.clone(), incoming, stop);
                (Some((endpoint, connection)), shared.tasks.spawn(carried))
            }
            UplinkConnection::WebSocket(pipe) => {
                (None, shared.tasks.spawn(carry_mux(Mux::for_daemon(pipe), incoming, stop)))
            }
        };
        Self { quic, task, closing: closing.drop_guard() }
    }

    /// Completes, with the cause, when the uplink has ended.
    pub async fn lost(&mut self) -> String {
        (&mut self.task).await.unwrap_or_default()
    }

    /// Drops the handle but keeps the uplink for its open channels. The relay closes it after the
    /// last of them.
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
    let repeats = Arc::new(UplinkRepeats::new(connection.clone()));
    let receiver = repeats.clone();
    // A repeat from the relay says that someone is typing, so the echo is repeated too.
    tokio::spawn(async move { receiver.receive_all(Repeater::hurry).await });
    while let Some(accepted) = closing.run_until_cancelled(connection.accept_bi()).await {
        match accepted.map(|stream| repeats.add(stream)) {
            Ok((reader, writer, _)) => {
                tokio::spawn(read_header_and_deliver(reader, writer, incoming.clone()));
            }
            Err(error) => return error.to_string(),
        }
    }
    connection.close(0u8.into(), b"leaving");
    let _ = timeout(CLOSE_TIMEOUT, endpoint.wait_idle()).await;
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
        tokio::spawn(split_stream(stream, to_reader, from_writer));
        tokio::spawn(read_header_and_deliver(Box::new(reader), Box::new(writer), incoming.clone()));
    }
    mux.close().await;
    "the WebSocket ended".into()
}

/// Copies between a yamux stream and two pipes, so that the daemon gets halves that it can use and
/// drop separately, as QUIC's are.
async fn split_stream(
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

async fn read_header_and_deliver(
    mut reader: Reader,
    writer: Writer,
    incoming: mpsc::Sender<Incoming>,
) {
    let mut header = [0; StreamHeader::LENGTH];
    if let Ok(Ok(_)) = timeout(limits::HANDSHAKE, reader.read_exact(&mut header)).await
        && let Ok(StreamHeader { kind, peer }) = StreamHeader::decode(header)
    {
        let _ = incoming.send(Incoming { kind, peer, reader, writer }).await;
    }
}
