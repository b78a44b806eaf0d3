//! Many streams over one stream of bytes, by yamux. Only the relay opens them.

use std::{future::poll_fn, io, task::Poll};

use futures_util::future::poll_immediate;
use tokio::{
    io::DuplexStream,
    sync::{mpsc, oneshot},
};
use tokio_util::compat::{Compat, FuturesAsyncReadCompatExt, TokioAsyncReadCompatExt};
use yamux::{Config, Connection, Mode};

use super::STREAMS;

/// Both directions must be polled by one task, as they share one waker.
pub type Stream = Compat<yamux::Stream>;

/// One end of the connection. It moves data only while [`Mux::accept`] or [`Mux::serve`] runs.
pub struct Mux(Connection<Compat<DuplexStream>>);

/// Opens streams on a [`Mux`] that another task serves.
pub struct StreamOpener(mpsc::Sender<Request>);
pub struct OpenRequests(mpsc::Receiver<Request>);

enum Request {
    Open(oneshot::Sender<Stream>),
    Echo(oneshot::Sender<()>),
}

pub fn opener() -> (StreamOpener, OpenRequests) {
    let (opener, requests) = mpsc::channel(16);
    (StreamOpener(opener), OpenRequests(requests))
}

impl Mux {
    pub fn for_daemon(pipe: DuplexStream) -> Self {
        Self::new(pipe, Mode::Client)
    }

    pub fn for_relay(pipe: DuplexStream) -> Self {
        Self::new(pipe, Mode::Server)
    }

    fn new(pipe: DuplexStream, mode: Mode) -> Self {
        // yamux ends the whole connection at its limit, so that is far above what the relay
        // allows. With no credit to spare, each stream's window stays at its first size.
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

    /// Sends what is queued, if there is room. yamux's own goodbye would leave readers asleep.
    pub async fn close(mut self) {
        poll_immediate(self.accept()).await;
    }
}

impl StreamOpener {
    pub async fn open(&self) -> io::Result<Stream> {
        self.ask(Request::Open).await.ok_or_else(|| io::ErrorKind::NotConnected.into())
    }

    pub async fn is_alive(&self) -> bool {
        self.ask(Request::Echo).await.is_some()
    }

    async fn ask<T>(&self, request: fn(oneshot::Sender<T>) -> Request) -> Option<T> {
        let (answer, answered) = oneshot::channel();
        self.0.send(request(answer)).await.ok()?;
        answered.await.ok()
    }
}
