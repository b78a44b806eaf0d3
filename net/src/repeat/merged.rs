//! A reader that takes each byte from its stream or from a repeat, whichever has it first.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll},
};

use tokio::{
    io::{AsyncRead, ReadBuf},
    sync::mpsc,
};
use transom_spec::relay::{REPEATS_AHEAD, Repeat};

use super::Merger;

/// The reader. Only the stream itself can end it.
pub struct Merged<R> {
    stream: R,
    repeats: mpsc::Receiver<Repeat>,
    merger: Merger,
}

/// Where the repeats for one [`Merged`] are put as they arrive.
pub struct RepeatInbox(mpsc::Sender<Repeat>);

/// Wraps a stream from which nothing has been read yet.
pub fn merge<R>(stream: R) -> (Merged<R>, RepeatInbox) {
    let (inbox, repeats) = mpsc::channel(REPEATS_AHEAD);
    (Merged { stream, repeats, merger: Merger::default() }, RepeatInbox(inbox))
}

impl RepeatInbox {
    /// Never waits: if the reader is behind, the repeat is dropped.
    pub fn put(&self, repeat: Repeat) {
        let _ = self.0.try_send(repeat);
    }

    /// Whether the reader has been dropped.
    pub fn is_closed(&self) -> bool {
        self.0.is_closed()
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for Merged<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let start = buffer.filled().len();
        while Pin::new(&mut self.stream).poll_read(context, buffer)?.is_ready() {
            let length = buffer.filled().len() - start;
            let known = self.merger.on_streamed(length);
            if known > 0 {
                buffer.filled_mut().copy_within(start + known.., start);
                buffer.set_filled(start + length - known);
            }
            if known < length || length == 0 {
                return Poll::Ready(Ok(()));
            }
        }
        while let Poll::Ready(Some(repeat)) = self.repeats.poll_recv(context) {
            self.merger.on_repeat(repeat);
        }
        let Some(bytes) = self.merger.take(buffer.remaining()) else { return Poll::Pending };
        buffer.put_slice(&bytes);
        Poll::Ready(Ok(()))
    }
}
