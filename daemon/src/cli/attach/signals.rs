//! The signals that end a command while it has changed the user's terminal.

use std::io;

use futures_util::future::select_all;
use nix::libc;
use tokio::signal::unix::{Signal, SignalKind, signal};

const NUMBERS: [i32; 4] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM];

/// Catches them, so that the terminal can be put back first.
pub struct EndingSignals(Vec<Signal>);

impl EndingSignals {
    pub fn listen() -> io::Result<Self> {
        let listen = |number| signal(SignalKind::from_raw(number));
        NUMBERS.into_iter().map(listen).collect::<io::Result<_>>().map(Self)
    }

    /// The number of the next one that comes. Cancel-safe.
    pub async fn next(&mut self) -> i32 {
        let (_, index, _) = select_all(self.0.iter_mut().map(|it| Box::pin(it.recv()))).await;
        NUMBERS[index]
    }
}
