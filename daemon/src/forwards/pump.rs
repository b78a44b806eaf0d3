//! Moves one forward's bytes between a TCP socket and a channel. Both ends of a forward use it.
//!
//! Whoever reads the channel holds the [`Inlet`], which never waits. A task of the forward's own
//! drives the [`Reader`] and the [`Writer`], so a socket that stalls holds up nothing else.

use std::io::{self, ErrorKind};

use bytes::{BufMut, Bytes, BytesMut};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpStream,
        tcp::{ReadHalf, WriteHalf},
    },
    sync::{mpsc, watch},
};
use transom_spec::limits;

/// New credit is granted once this many bytes have been written. It is far less than either end
/// buffers, so the sender doesn't wait for it.
const GRANT_STEP: u64 = 64 << 10;

/// Takes what the other end sends about the forward.
pub struct Inlet {
    /// `None` is the end of the data. The credit that was granted bounds what can wait here.
    chunks: mpsc::UnboundedSender<Option<Bytes>>,
    credit: watch::Sender<u64>,
}

/// What an [`Inlet`] has taken, for the forward's task.
pub struct Pump {
    chunks: mpsc::UnboundedReceiver<Option<Bytes>>,
    credit: watch::Receiver<u64>,
}

/// Reads the socket, as far as the other end's credit allows.
pub struct Reader<'a> {
    socket: ReadHalf<'a>,
    credit: watch::Receiver<u64>,
    offset: u64,
}

/// Writes the other end's data to the socket.
pub struct Writer<'a> {
    socket: WriteHalf<'a>,
    chunks: mpsc::UnboundedReceiver<Option<Bytes>>,
    offset: u64,
}

/// `credit` is the offset up to which the other end takes data at first.
pub fn pump(credit: u64) -> (Inlet, Pump) {
    let (chunks, credit) = (mpsc::unbounded_channel(), watch::channel(credit));
    (Inlet { chunks: chunks.0, credit: credit.0 }, Pump { chunks: chunks.1, credit: credit.1 })
}

impl Inlet {
    /// Queues data for the socket.
    pub fn data(&self, chunk: Bytes) {
        let _ = self.chunks.send(Some(chunk));
    }

    /// Ends the data, after what is queued.
    pub fn end(&mut self) {
        // Nothing may be queued afterwards, not even more ends, which no credit would bound.
        let closed = mpsc::unbounded_channel().0;
        let _ = std::mem::replace(&mut self.chunks, closed).send(None);
    }

    /// Lets the socket be read up to the offset `credit`.
    pub fn grant(&self, credit: u64) {
        self.credit.send_replace(credit);
    }
}

impl Pump {
    /// The two directions, which can run at the same time.
    pub fn split(self, socket: &mut TcpStream) -> (Reader<'_>, Writer<'_>) {
        // The other end has gathered its bytes already, so waiting for more would only add delay.
        let _ = socket.set_nodelay(true);
        let (reading, writing) = socket.split();
        let reader = Reader { socket: reading, credit: self.credit, offset: 0 };
        (reader, Writer { socket: writing, chunks: self.chunks, offset: 0 })
    }
}

impl Reader<'_> {
    /// The next chunk, or `None` at the end of the socket's data.
    pub async fn next(&mut self) -> io::Result<Option<Bytes>> {
        let granted = self.credit.wait_for(|&credit| credit > self.offset).await.map(|it| *it);
        let credit = granted.map_err(|_| ErrorKind::ConnectionAborted)?;
        let most = (credit - self.offset).min(limits::FILE_CHUNK as u64) as usize;
        let mut chunk = BytesMut::with_capacity(most).limit(most);
        let length = self.socket.read_buf(&mut chunk).await?;
        self.offset += length as u64;
        Ok((length > 0).then(|| chunk.into_inner().freeze()))
    }

    /// How many bytes have been read.
    pub fn offset(&self) -> u64 {
        self.offset
    }
}

impl Writer<'_> {
    /// Writes bytes that have no offset, ahead of the data.
    pub async fn write_first(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.socket.write_all(bytes).await
    }

    /// Writes until the data ends, and then shuts this direction down. From time to time `grant` is
    /// told the offset that has been written. Fails if the [`Inlet`] is dropped before the end.
    pub async fn run(mut self, mut grant: impl FnMut(u64)) -> io::Result<()> {
        let mut granted = 0;
        while let Some(chunk) = self.chunks.recv().await.ok_or(ErrorKind::ConnectionAborted)? {
            self.socket.write_all(&chunk).await?;
            self.offset += chunk.len() as u64;
            if self.offset - granted >= GRANT_STEP {
                granted = self.offset;
                grant(granted);
            }
        }
        match self.socket.shutdown().await {
            // The peer has closed first, which macOS reports here.
            Err(error) if error.kind() == ErrorKind::NotConnected => Ok(()),
            shut => shut,
        }
    }
}
