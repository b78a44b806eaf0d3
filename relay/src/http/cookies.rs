//! Empties the `Cookie` lines of requests as they arrive.
//!
//! The relay uses no cookies, but a browser sends it those of every port of its host. A previewed
//! page can set over 700 KiB of them. That is far more than we can buffer for a request's head, and
//! refusing such requests would lock the phone out.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    task::{Context, Poll, ready},
};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

/// Bytes of cookies that are dropped from one head: more than a browser keeps for a site.
const MOST_DROPPED: usize = 1 << 20;
/// Enough of a line to tell `cookie:`, `upgrade:` and `get `.
const LINE_START: usize = 8;

/// A connection whose requests are read without the values of their cookies.
pub struct WithoutCookies<S> {
    socket: S,
    filter: Filter,
}

/// Follows the heads of plain `GET` requests, and of one more request. What comes after that one may
/// be a body or a WebSocket, and is left alone.
#[derive(Default)]
struct Filter {
    /// The first bytes of the present line, in lower case.
    line: Vec<u8>,
    is_past_request_line: bool,
    is_last_head: bool,
    is_done: bool,
    dropped: usize,
}

impl<S> WithoutCookies<S> {
    pub fn new(socket: S) -> Self {
        Self { socket, filter: Filter::default() }
    }
}

impl Filter {
    /// Moves the bytes that stay to the front, and returns how many they are.
    fn apply(&mut self, bytes: &mut [u8]) -> usize {
        if self.is_done {
            return bytes.len();
        }
        let mut kept = 0;
        for index in 0..bytes.len() {
            if self.is_done || self.keeps(bytes[index]) {
                bytes[kept] = bytes[index];
                kept += 1;
            }
        }
        kept
    }

    fn keeps(&mut self, byte: u8) -> bool {
        match byte {
            b'\r' => {}
            b'\n' => self.end_line(),
            _ if self.line == b"cookie:" && self.dropped < MOST_DROPPED => {
                self.dropped += 1;
                return false;
            }
            _ if self.line.len() < LINE_START => self.line.push(byte.to_ascii_lowercase()),
            _ => {}
        }
        true
    }

    fn end_line(&mut self) {
        match (&self.line[..], self.is_past_request_line) {
            (b"", _) => (self.is_done, self.dropped) = (self.is_last_head, 0),
            (line, false) => self.is_last_head = !line.starts_with(b"get "),
            (line, true) => self.is_last_head |= line == b"upgrade:",
        }
        self.is_past_request_line = !self.line.is_empty();
        self.line.clear();
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for WithoutCookies<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let start = buffer.filled().len();
        loop {
            ready!(Pin::new(&mut self.socket).poll_read(context, buffer))?;
            let arrived = &mut buffer.filled_mut()[start..];
            let (is_at_end, kept) = (arrived.is_empty(), self.filter.apply(arrived));
            buffer.set_filled(start + kept);
            // Returning with no bytes would mean the end of the connection.
            if is_at_end || kept > 0 {
                return Poll::Ready(Ok(()));
            }
        }
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for WithoutCookies<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn only_cookies_in_heads_go_however_the_bytes_are_cut(
            value in "[ -~]{0,60}",
            gets in 0..3_usize,
            last in "POST / HTTP/1.1\r\n|GET / HTTP/1.1\r\nUpgrade: websocket\r\n",
            cut in 1..40_usize,
        ) {
            let requests = |value: &str| {
                let rest = format!("CooKie:{value}\r\nCookie-Like: a\r\n\r\n");
                let after = "GET / HTTP/1.1\r\ncookie: in a body\r\n\r\n";
                format!("GET / HTTP/1.1\r\n{rest}").repeat(gets) + &last + &rest + after
            };
            let (mut filter, mut kept) = (Filter::default(), Vec::new());
            for piece in requests(&value).into_bytes().chunks_mut(cut) {
                let length = filter.apply(piece);
                kept.extend_from_slice(&piece[..length]);
            }
            prop_assert_eq!(String::from_utf8(kept).unwrap(), requests(""));
        }
    }
}
