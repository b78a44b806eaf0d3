//! What a read or a diff delivers: a header, then pieces.

use std::{sync::mpsc as sync_mpsc, time::Duration};

use bytes::Bytes;
use tokio::sync::mpsc;
use transom_spec::wire::files::File;

/// An open read. Dropping it stops the reading and closes the file.
#[derive(Debug)]
pub struct Content {
    /// Its ref is for the channel to fill in.
    pub header: File,
    pieces: mpsc::Receiver<Piece>,
    _wanted: sync_mpsc::Sender<()>,
}

#[derive(Debug, PartialEq)]
pub enum Piece {
    /// Often many chunks' worth.
    Data(Bytes),
    Reset,
    End {
        truncated: bool,
    },
    Failed(String),
}

/// The producing side of a [`Content`], for a thread that may block.
pub struct Feed {
    pieces: mpsc::Sender<Piece>,
    wanted: sync_mpsc::Receiver<()>,
}

/// The [`Content`] was dropped.
pub struct Unwanted;

impl Content {
    /// The producer runs one piece ahead, so that disk and network overlap.
    pub(super) fn fed(header: File) -> (Self, Feed) {
        Self::with_room(header, 1)
    }

    pub(super) fn in_memory(header: File, data: Bytes) -> Self {
        let pieces = [Piece::Data(data), Piece::End { truncated: header.truncated }];
        let (content, feed) = Self::with_room(header, pieces.len());
        for piece in pieces {
            feed.pieces.try_send(piece).expect("there is room for each piece");
        }
        content
    }

    pub async fn next(&mut self) -> Piece {
        self.pieces.recv().await.unwrap_or_else(|| Piece::Failed("The read crashed.".into()))
    }

    fn with_room(header: File, room: usize) -> (Self, Feed) {
        let (sender, pieces) = mpsc::channel(room);
        let (_wanted, wanted) = sync_mpsc::channel();
        (Self { header, pieces, _wanted }, Feed { pieces: sender, wanted })
    }
}

impl Feed {
    pub fn send(&self, piece: Piece) -> Result<(), Unwanted> {
        self.pieces.blocking_send(piece).map_err(|_| Unwanted)
    }

    pub fn pause(&self, duration: Duration) -> Result<(), Unwanted> {
        match self.wanted.recv_timeout(duration) {
            Err(sync_mpsc::RecvTimeoutError::Timeout) => Ok(()),
            _ => Err(Unwanted),
        }
    }
}
