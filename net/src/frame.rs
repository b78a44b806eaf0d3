//! Single frames on a stream of bytes: a 32-bit big-endian length, and then that many bytes.
//!
//! Nothing is buffered, so after a handshake the stream can be handed to another reader.

use std::io;

use bytes::{BufMut, Bytes, BytesMut};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// Writes the length and the frame together.
pub async fn write_frame(writer: &mut (impl AsyncWrite + Unpin), frame: &[u8]) -> io::Result<()> {
    writer.write_all(&[&(frame.len() as u32).to_be_bytes(), frame].concat()).await
}

/// Reads one frame and not a byte more, refusing one over `limit` from its length.
pub async fn read_frame(reader: &mut (impl AsyncRead + Unpin), limit: usize) -> io::Result<Bytes> {
    match reader.read_u32().await? as usize {
        length if length <= limit => read_exactly(reader, length).await,
        _ => Err(io::Error::new(io::ErrorKind::InvalidData, "the frame is too large")),
    }
}

/// Reads `length` bytes, and fails if the stream ends sooner.
pub async fn read_exactly(
    reader: &mut (impl AsyncRead + Unpin),
    length: usize,
) -> io::Result<Bytes> {
    let mut bytes = BytesMut::with_capacity(length).limit(length);
    while bytes.has_remaining_mut() {
        if reader.read_buf(&mut bytes).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(bytes.into_inner().freeze())
}
