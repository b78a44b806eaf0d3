//! Copies frames between a device's channel and a stream on an uplink, whatever their transports.

use std::{future::Future, pin::pin, time::Duration};

use bytes::{Buf, Bytes};
use futures_util::future::poll_immediate;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader},
    time::{self, Instant, timeout},
};
use transom_net::{
    frame::read_exactly,
    repeat::Repeater,
    uplink::{Reader, Writer},
};
use transom_spec::{
    limits,
    relay::{CHANNEL_KEEP_ALIVE, CloseCode},
};

use crate::{
    budget::{Account, Charge, FREE_FRAME},
    machines::{ChannelSlot, UplinkStream},
    relay::Relay,
};

/// Gathers small frames into one read; large ones bypass it.
const READ_AHEAD: usize = 4 << 10;

/// How long a device is given to receive a close code.
pub const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

/// How a channel ends.
#[derive(Clone, Copy, Debug)]
pub enum End {
    /// The device is to be told why.
    Close(CloseCode),
    /// The device has left, or has been silent for too long.
    DeviceGone,
}

impl End {
    /// How long the device is given to receive what is still on its way.
    pub fn drain_timeout(self) -> Duration {
        if let Self::Close(CloseCode::Ended) = self { limits::STALL } else { CLOSE_TIMEOUT }
    }
}

/// The receiving half of a device's transport.
pub trait FromDevice: Send {
    fn next_frame(&mut self) -> impl Future<Output = Result<Bytes, End>> + Send;
}

/// The sending half of a device's transport.
pub trait ToDevice: Send {
    /// Queues a frame, waiting while earlier ones fill the queue.
    fn feed(&mut self, frame: Bytes) -> impl Future<Output = Result<(), End>> + Send;
    fn flush(&mut self) -> impl Future<Output = Result<(), End>> + Send;
    fn keep_alive(&mut self) -> impl Future<Output = Result<(), End>> + Send;
    /// Completes when a keep-alive should be sent now, as a nudge. Cancel-safe.
    fn nudge_due(&mut self) -> impl Future<Output = ()> + Send {
        std::future::pending()
    }
}

/// Passes frames both ways, one at a time, so that a slow reader slows only its own channel.
pub async fn splice(
    relay: &Relay,
    account: &Account,
    from_device: &mut impl FromDevice,
    to_device: &mut impl ToDevice,
    UplinkStream { reader, writer, slot, .. }: UplinkStream,
) -> End {
    relay.metrics.channels_opened.add(1);
    let _counted = relay.metrics.channels.hold();
    let end = tokio::select! {
        Err(end) = toward_daemon(relay, from_device, writer) => end,
        Err(end) = toward_device(relay, account, to_device, reader, &slot) => end,
        () = account.evicted() => {
            relay.metrics.evictions.add(1);
            End::Close(CloseCode::Busy)
        }
        () = relay.stopping.cancelled() => End::Close(CloseCode::Stopping),
    };
    match end {
        // A stopping relay closes its uplinks too, and that may have been noticed first.
        End::Close(_) if relay.stopping.is_cancelled() => End::Close(CloseCode::Stopping),
        end => end,
    }
}

/// Returns what to call when a device shows that someone is typing: it hurries both legs.
pub fn hurrier(to_device: &Repeater, stream: &UplinkStream) -> impl Fn() + Send + Sync + use<> {
    let repeaters = [Some(to_device.clone()), stream.repeater.clone()];
    move || repeaters.iter().flatten().for_each(Repeater::hurry)
}

async fn toward_daemon(
    relay: &Relay,
    device: &mut impl FromDevice,
    mut daemon: Writer,
) -> Result<(), End> {
    loop {
        let frame = device.next_frame().await?;
        relay.metrics.bytes_to_daemons.add(frame.len());
        let length = (frame.len() as u32).to_be_bytes();
        let written = async {
            if frame.len() < READ_AHEAD {
                // A single write, so that the length and a small frame leave in one packet.
                daemon.write_all(&[&length[..], &frame].concat()).await
            } else {
                daemon.write_all_buf(&mut Buf::chain(&length[..], frame)).await
            }
        };
        // A daemon that has stopped reading may still have frames on their way to the device,
        // so a failed write ends nothing: the other direction does.
        let _ = timeout(limits::STALL, written).await.map_err(|_| End::Close(CloseCode::Busy))?;
    }
}

async fn toward_device(
    relay: &Relay,
    account: &Account,
    device: &mut impl ToDevice,
    daemon: Reader,
    slot: &ChannelSlot,
) -> Result<(), End> {
    let mut daemon = BufReader::with_capacity(READ_AHEAD, daemon);
    let mut keep_alive = time::interval_at(Instant::now() + CHANNEL_KEEP_ALIVE, CHANNEL_KEEP_ALIVE);
    keep_alive.set_missed_tick_behavior(time::MissedTickBehavior::Delay);
    let (mut backlog, mut large_frames) = (None, None);
    loop {
        let mut next = pin!(read_frame(&mut daemon, slot, account, &mut large_frames));
        let mut frame = poll_immediate(&mut next).await;
        if frame.is_none() {
            deliver(device.flush(), account, &mut backlog).await?;
            frame = poll_immediate(&mut next).await;
        }
        let frame = loop {
            if let Some(frame) = frame {
                break frame?;
            }
            backlog = None;
            tokio::select! {
                next = &mut next => frame = Some(next),
                _ = keep_alive.tick() => deliver(device.keep_alive(), account, &mut backlog).await?,
                () = device.nudge_due() => deliver(device.keep_alive(), account, &mut backlog).await?,
            }
        };
        relay.metrics.bytes_to_devices.add(frame.len());
        deliver(device.feed(frame), account, &mut backlog).await?;
        // Ping even while busy: a device that only receives is known to be alive by its pongs.
        if poll_immediate(keep_alive.tick()).await.is_some() {
            deliver(device.keep_alive(), account, &mut backlog).await?;
        }
    }
}

/// Waits for a write to the device. While it waits, the daemon's frames pile up in the relay.
async fn deliver(
    write: impl Future<Output = Result<(), End>>,
    account: &Account,
    backlog: &mut Option<Charge>,
) -> Result<(), End> {
    let mut write = pin!(write);
    if let Some(done) = poll_immediate(&mut write).await {
        return done;
    }
    backlog.get_or_insert_with(|| account.charge_backlog());
    timeout(limits::STALL, write).await.unwrap_or(Err(End::DeviceGone))
}

async fn read_frame(
    daemon: &mut (impl AsyncRead + Unpin),
    slot: &ChannelSlot,
    account: &Account,
    large_frames: &mut Option<Charge>,
) -> Result<Bytes, End> {
    if let Ok(length) = daemon.read_u32().await.map(|length| length as usize) {
        if length > limits::FRAME {
            return Err(End::Close(CloseCode::TooLarge));
        }
        if length > FREE_FRAME {
            large_frames.get_or_insert_with(|| account.charge_large_frames());
        }
        if let Ok(frame) = read_exactly(daemon, length).await {
            return Ok(frame);
        }
    }
    let ended = slot.uplink_is_alive().await;
    Err(End::Close(if ended { CloseCode::Ended } else { CloseCode::MachineOffline }))
}
