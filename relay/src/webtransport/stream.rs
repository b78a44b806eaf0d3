//! The two halves of a WebTransport stream, as frames.

use bytes::Bytes;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufWriter},
    time::timeout,
};
use transom_net::{
    frame::read_exactly,
    repeat::{Merged, Repeater},
};
use transom_spec::{
    limits,
    relay::{CloseCode, StreamWord},
};
use web_transport_quinn::{RecvStream, SendStream};

use crate::{
    budget::{Account, Charge, FREE_FRAME},
    splice::{End, FromDevice, ToDevice},
};

pub struct DeviceReader<'a> {
    stream: Merged<RecvStream>,
    account: &'a Account,
    large_frames: Option<Charge>,
    skips_next: bool,
}

pub struct DeviceWriter {
    stream: BufWriter<SendStream>,
    repeater: Repeater,
    /// A write was cut short, so whatever came next would be read as part of its frame.
    is_mid_frame: bool,
}

impl<'a> DeviceReader<'a> {
    /// With `skips_first`, the first frame is dropped: the daemon has had it from the request.
    pub fn new(stream: Merged<RecvStream>, account: &'a Account, skips_first: bool) -> Self {
        Self { stream, account, large_frames: None, skips_next: skips_first }
    }

    async fn read_frame(&mut self) -> Result<Bytes, End> {
        let length = self.stream.read_u32().await.map_err(|_| End::DeviceGone)? as usize;
        if length > limits::FRAME {
            return Err(End::Close(CloseCode::TooLarge));
        }
        if length > FREE_FRAME {
            self.large_frames.get_or_insert_with(|| self.account.charge_large_frames());
        }
        let frame = timeout(limits::STALL, read_exactly(&mut self.stream, length)).await;
        frame.ok().and_then(Result::ok).ok_or(End::DeviceGone)
    }
}

impl FromDevice for DeviceReader<'_> {
    async fn next_frame(&mut self) -> Result<Bytes, End> {
        if std::mem::take(&mut self.skips_next) {
            self.read_frame().await?;
        }
        self.read_frame().await
    }
}

impl ToDevice for DeviceWriter {
    async fn feed(&mut self, frame: Bytes) -> Result<(), End> {
        self.is_mid_frame = true;
        let whole = [&StreamWord::Frame(frame.len()).encode()[..], &frame].concat();
        self.stream.write_all(&whole).await.map_err(|_| End::DeviceGone)?;
        self.is_mid_frame = false;
        self.repeater.on_written(&whole);
        Ok(())
    }

    async fn flush(&mut self) -> Result<(), End> {
        self.stream.flush().await.map_err(|_| End::DeviceGone)
    }

    /// Does nothing: the device sends QUIC's own keep-alives.
    async fn keep_alive(&mut self) -> Result<(), End> {
        Ok(())
    }
}

impl DeviceWriter {
    pub fn new(stream: SendStream, repeater: Repeater) -> Self {
        Self { stream: BufWriter::new(stream), repeater, is_mid_frame: false }
    }

    /// Returns once the device has everything, or has had its time.
    pub async fn close(mut self, end: End) {
        if timeout(end.drain_timeout(), self.drain(end)).await.is_err() {
            let _ = self.stream.get_mut().reset(0);
        }
    }

    async fn drain(&mut self, end: End) -> std::io::Result<()> {
        if let (End::Close(code), false) = (end, self.is_mid_frame) {
            self.stream.write_all(&StreamWord::Close(code).encode()).await?;
        }
        self.stream.shutdown().await?;
        let _ = self.stream.get_ref().stopped().await;
        Ok(())
    }
}
