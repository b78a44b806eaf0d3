//! The table from machine id to live uplink, and the streams opened through it.

use std::{
    collections::HashMap,
    io,
    sync::{Arc, Weak},
};

use dashmap::DashMap;
use parking_lot::{Mutex, MutexGuard};
use tokio::{io::AsyncWriteExt, time::timeout};
use tokio_util::sync::CancellationToken;
use transom_net::{
    repeat::Repeater,
    uplink::{Reader, UplinkRepeats, Writer, mux::StreamOpener},
};
use transom_spec::{
    MachineId, limits,
    relay::{CloseCode, StreamHeader},
};

use crate::limiter::ClientAddress;

/// So many of a machine's channels are kept for addresses that have few, so that one address can't
/// take them all.
const RESERVED_CHANNELS: usize = 64;
/// What a phone with a couple of tabs needs.
const FEW_CHANNELS: usize = 4;

/// The current uplink of each connected machine.
#[derive(Default)]
pub struct MachineTable(DashMap<MachineId, Arc<Uplink>>);

/// The relay's end of one uplink.
pub struct Uplink {
    transport: UplinkTransport,
    streams: Mutex<Streams>,
    /// Cancelled when a newer uplink has made this one useless.
    pub replaced: CancellationToken,
}

/// How streams are opened on an uplink.
pub enum UplinkTransport {
    Quic(Arc<UplinkRepeats>),
    WebSocket(StreamOpener),
}

/// A stream to a daemon, whose header has been written.
pub struct UplinkStream {
    pub reader: Reader,
    pub writer: Writer,
    /// `None` on a WebSocket.
    pub repeater: Option<Repeater>,
    pub slot: ChannelSlot,
}

/// Counts as one of a machine's channels until it is released or dropped.
pub struct ChannelSlot {
    uplink: Arc<Uplink>,
    /// `None` once it has been released.
    client: Option<ClientAddress>,
}

/// Why no stream could be opened to a machine.
pub enum Unavailable {
    Offline,
    Busy,
}

impl Unavailable {
    pub fn close_code(&self) -> CloseCode {
        match self {
            Self::Offline => CloseCode::MachineOffline,
            Self::Busy => CloseCode::Busy,
        }
    }
}

#[derive(Default)]
struct Streams {
    by_client: HashMap<ClientAddress, usize>,
    total: usize,
    /// Whether a newer uplink has taken over, so that this one ends with its last stream.
    finishing: bool,
    predecessor: Weak<Uplink>,
}

impl MachineTable {
    /// Makes `uplink` the machine's current one. With `take_over`, the one before it may finish its
    /// open channels. Any older one is closed.
    pub fn insert(&self, machine: MachineId, uplink: &Arc<Uplink>, take_over: bool) {
        let Some(older) = self.0.insert(machine, uplink.clone()) else { return };
        uplink.streams().predecessor = Arc::downgrade(&older);
        let mut streams = older.streams();
        streams.finishing = true;
        if !take_over || streams.total == 0 {
            older.replaced.cancel();
        }
        if let Some(oldest) = streams.predecessor.upgrade() {
            oldest.replaced.cancel();
        }
    }

    pub fn remove(&self, machine: MachineId, uplink: &Arc<Uplink>) {
        self.0.remove_if(&machine, |_, current| Arc::ptr_eq(current, uplink));
    }

    pub async fn open(
        &self,
        machine: MachineId,
        header: StreamHeader,
    ) -> Result<UplinkStream, Unavailable> {
        let slot = {
            // Holding the entry keeps a newer uplink from retiring this one before it is counted.
            let uplink = self.0.get(&machine).ok_or(Unavailable::Offline)?;
            uplink.reserve(header.peer.into()).ok_or(Unavailable::Busy)?
        };
        match timeout(limits::HANDSHAKE, slot.uplink.open(header)).await {
            Ok(Ok((reader, writer, repeater))) => {
                Ok(UplinkStream { reader, writer, repeater, slot })
            }
            Ok(Err(_)) => Err(Unavailable::Offline),
            Err(_) => Err(Unavailable::Busy),
        }
    }
}

impl Uplink {
    pub fn new(transport: UplinkTransport) -> Arc<Self> {
        Arc::new(Self { transport, streams: Mutex::default(), replaced: CancellationToken::new() })
    }

    fn reserve(self: &Arc<Self>, client: ClientAddress) -> Option<ChannelSlot> {
        let mut streams = self.streams();
        let has_few = streams.by_client.get(&client).is_none_or(|count| *count < FEW_CHANNELS);
        let room = limits::CHANNELS_PER_MACHINE - if has_few { 0 } else { RESERVED_CHANNELS };
        (streams.total < room).then(|| {
            streams.total += 1;
            *streams.by_client.entry(client).or_default() += 1;
            ChannelSlot { uplink: self.clone(), client: Some(client) }
        })
    }

    async fn open(&self, header: StreamHeader) -> io::Result<(Reader, Writer, Option<Repeater>)> {
        let (reader, mut writer, repeater): (Reader, Writer, _) = match &self.transport {
            UplinkTransport::Quic(repeats) => {
                let (reader, writer, repeater) = repeats.add(repeats.connection().open_bi().await?);
                (reader, writer, Some(repeater))
            }
            UplinkTransport::WebSocket(opener) => {
                let (reader, writer) = tokio::io::split(opener.open().await?);
                (Box::new(reader), Box::new(writer), None)
            }
        };
        writer.write_all(&header.encode()).await?;
        Ok((reader, writer, repeater))
    }

    fn streams(&self) -> MutexGuard<'_, Streams> {
        self.streams.lock()
    }
}

impl ChannelSlot {
    /// After a stream has ended, this tells whether the daemon ended it or the uplink was lost.
    pub async fn uplink_is_alive(&self) -> bool {
        match &self.uplink.transport {
            UplinkTransport::Quic(repeats) => repeats.connection().close_reason().is_none(),
            UplinkTransport::WebSocket(opener) => opener.is_alive().await,
        }
    }

    /// Stops counting the channel.
    pub fn release(&mut self) {
        let Some(client) = self.client.take() else { return };
        let mut streams = self.uplink.streams();
        streams.total -= 1;
        if let Some(count @ 2..) = streams.by_client.remove(&client) {
            streams.by_client.insert(client, count - 1);
        }
        if streams.finishing && streams.total == 0 {
            self.uplink.replaced.cancel();
        }
    }
}

impl Drop for ChannelSlot {
    fn drop(&mut self) {
        self.release();
    }
}
