//! Multiplexes many streams over one stream of bytes, with yamux. Only the relay opens streams.

use std::{future::poll_fn, io, task::Poll};

use futures_util::future::poll_immediate;
use tokio::{
    io::DuplexStream,
    sync::{mpsc, oneshot},
};
use tokio_util::compat::{Compat, FuturesAsyncReadCompatExt, TokioAsyncReadCompatExt};
use yamux::{Config, Connection, Mode};

use super::STREAMS;

/// One stream. The same task must poll both directions, because they share one waker.
pub type Stream = Compat<yamux::Stream>;

/// One end of the connection. It moves data only while [`Mux::accept`] or [`Mux::serve`] runs.
pub struct Mux(Connection<Compat<DuplexStream>>);

/// Opens streams on a [`Mux`] that another task serves.
pub struct StreamOpener(mpsc::Sender<Request>);
/// What a [`StreamOpener`] has asked for. Give it to [`Mux::serve`].
pub struct OpenRequests(mpsc::Receiver<Request>);

enum Request {
    Open(oneshot::Sender<Stream>),
    Echo(oneshot::Sender<()>),
}

/// Makes a [`StreamOpener`] and the queue that it sends its requests to.
pub fn opener() -> (StreamOpener, OpenRequests) {
    let (opener, requests) = mpsc::channel(16);
    (StreamOpener(opener), OpenRequests(requests))
}

impl Mux {
    /// The daemon's end, which accepts streams.
    pub fn for_daemon(pipe: DuplexStream) -> Self {
        Self::new(pipe, Mode::Client)
    }

    /// The relay's end, which opens streams.
    pub fn for_relay(pipe: DuplexStream) -> Self {
        Self::new(pipe, Mode::Server)
    }

    fn new(pipe: DuplexStream, mode: Mode) -> Self {
        // yamux ends the whole connection when it reaches its stream limit, so the limit is far
        // above what the relay allows. The connection's window is exactly the sum of the streams'
        // initial windows, which keeps yamux from growing any of them.
        let streams = 4 * STREAMS as usize;
        let mut config = Config::default();
        config
            .set_max_num_streams(streams)
            .set_max_connection_receive_window(Some(streams * yamux::DEFAULT_CREDIT as usize));
        Self(Connection::new(pipe.compat(), config, mode))
    }

    /// The next stream that the peer opens, or none once the connection has ended.
    pub async fn accept(&mut self) -> Option<Stream> {
        Some(poll_fn(|cx| self.0.poll_next_inbound(cx)).await?.ok()?.compat())
    }

    /// Opens streams on request, until the connection ends or the peer opens one.
    pub async fn serve(&mut self, OpenRequests(mut requests): OpenRequests) {
        let mut opening: Option<oneshot::Sender<Stream>> = None;
        poll_fn(|cx| {
            loop {
                if self.0.poll_next_inbound(cx).is_ready() {
                    return Poll::Ready(());
                }
                if let Some(answer) = opening.take() {
                    match self.0.poll_new_outbound(cx) {
                        Poll::Ready(Ok(stream)) => drop(answer.send(stream.compat())),
                        Poll::Ready(Err(_)) => return Poll::Ready(()),
                        Poll::Pending => {
                            opening = Some(answer);
                            return Poll::Pending;
                        }
                    }
                    continue;
                }
                match std::task::ready!(requests.poll_recv(cx)) {
                    Some(Request::Open(answer)) => opening = Some(answer),
                    Some(Request::Echo(answer)) => drop(answer.send(())),
                    None => return Poll::Ready(()),
                }
            }
        })
        .await;
    }

    /// Sends what is queued if there is room, and drops the connection. yamux's own `close` would
    /// not wake the tasks that are reading its streams.
    pub async fn close(mut self) {
        poll_immediate(self.accept()).await;
    }
}

impl StreamOpener {
    /// Opens a stream. Fails if the connection has ended.
    pub async fn open(&self) -> io::Result<Stream> {
        self.ask(Request::Open).await.ok_or_else(|| io::ErrorKind::NotConnected.into())
    }

    /// Whether the connection is still being served.
    pub async fn is_alive(&self) -> bool {
        self.ask(Request::Echo).await.is_some()
    }

    async fn ask<T>(&self, request: fn(oneshot::Sender<T>) -> Request) -> Option<T> {
        let (answer, answered) = oneshot::channel();
        self.0.send(request(answer)).await.ok()?;
        answered.await.ok()
    }
}
