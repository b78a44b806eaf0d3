//! The table from machine id to live uplink, and the streams opened through it.

use std::{
    collections::HashMap,
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use dashmap::DashMap;
use tokio::{io::AsyncWriteExt, time::timeout};
use tokio_util::sync::CancellationToken;
use transom_net::uplink::{Reader, Writer, mux::StreamOpener};
use transom_spec::{
    MachineId, limits,
    relay::{CloseCode, StreamHeader},
};

use crate::gate::Source;

/// The last of a machine's channels, kept for addresses that have few.
const RESERVED_CHANNELS: usize = 64;
/// What a phone with a couple of tabs needs.
const FEW_CHANNELS: usize = 4;

#[derive(Default)]
pub struct Machines(DashMap<MachineId, Arc<Uplink>>);

pub struct Uplink {
    carrier: Carrier,
    streams: Mutex<Streams>,
    /// Cancelled when a newer uplink has made this one useless.
    pub replaced: CancellationToken,
}

pub enum Carrier {
    Quic(quinn::Connection),
    WebSocket(StreamOpener),
}

/// A stream to a daemon, its header written.
pub struct Stream {
    pub reader: Reader,
    pub writer: Writer,
    pub slot: Slot,
}

/// One of a machine's channels, until it is dropped.
pub struct Slot {
    uplink: Arc<Uplink>,
    source: Source,
}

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
    by_source: HashMap<Source, usize>,
    total: usize,
    /// Whether a newer uplink has taken over, so that this one ends with its last stream.
    finishing: bool,
    predecessor: Weak<Uplink>,
}

impl Machines {
    /// Routes `machine` to `uplink`. With `take_over`, its older uplink may finish its channels.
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
    ) -> Result<Stream, Unavailable> {
        let slot = {
            // Holding the entry keeps a newer uplink from retiring this one before it is counted.
            let uplink = self.0.get(&machine).ok_or(Unavailable::Offline)?;
            uplink.reserve(header.peer.into()).ok_or(Unavailable::Busy)?
        };
        match timeout(limits::HANDSHAKE, slot.uplink.open(header)).await {
            Ok(Ok((reader, writer))) => Ok(Stream { reader, writer, slot }),
            Ok(Err(_)) => Err(Unavailable::Offline),
            Err(_) => Err(Unavailable::Busy),
        }
    }
}

impl Uplink {
    pub fn new(carrier: Carrier) -> Arc<Self> {
        Arc::new(Self { carrier, streams: Mutex::default(), replaced: CancellationToken::new() })
    }

    fn reserve(self: &Arc<Self>, source: Source) -> Option<Slot> {
        let mut streams = self.streams();
        let has_few = streams.by_source.get(&source).is_none_or(|count| *count < FEW_CHANNELS);
        let room = limits::CHANNELS_PER_MACHINE - if has_few { 0 } else { RESERVED_CHANNELS };
        (streams.total < room).then(|| {
            streams.total += 1;
            *streams.by_source.entry(source).or_default() += 1;
            Slot { uplink: self.clone(), source }
        })
    }

    async fn open(&self, header: StreamHeader) -> io::Result<(Reader, Writer)> {
        let (reader, mut writer): (Reader, Writer) = match &self.carrier {
            Carrier::Quic(connection) => {
                let (writer, reader) = connection.open_bi().await?;
                (Box::new(reader), Box::new(writer))
            }
            Carrier::WebSocket(opener) => {
                let (reader, writer) = tokio::io::split(opener.open().await?);
                (Box::new(reader), Box::new(writer))
            }
        };
        writer.write_all(&header.encode()).await?;
        Ok((reader, writer))
    }

    fn streams(&self) -> MutexGuard<'_, Streams> {
        self.streams.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Slot {
    /// Tells a stream that the daemon ended from one that ended with its uplink.
    pub async fn uplink_is_alive(&self) -> bool {
        match &self.uplink.carrier {
            Carrier::Quic(connection) => connection.close_reason().is_none(),
            Carrier::WebSocket(opener) => opener.is_alive().await,
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut streams = self.uplink.streams();
        streams.total -= 1;
        if let Some(count @ 2..) = streams.by_source.remove(&self.source) {
            streams.by_source.insert(self.source, count - 1);
        }
        if streams.finishing && streams.total == 0 {
            self.uplink.replaced.cancel();
        }
    }
}
