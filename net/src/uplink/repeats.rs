//! The [repeats](crate::repeat) of all streams on one QUIC uplink, which share its datagrams.

use std::collections::HashMap;

use parking_lot::Mutex;
use quinn::{Connection, RecvStream, SendStream};
use tokio_util::io::InspectWriter;
use transom_spec::relay::Repeat;

use super::{Reader, Writer};
use crate::repeat::{RepeatInbox, Repeater, merge};

/// One end's table of an uplink's streams.
pub struct UplinkRepeats {
    connection: Connection,
    /// By QUIC stream id.
    streams: Mutex<HashMap<u64, (RepeatInbox, Repeater)>>,
}

impl UplinkRepeats {
    /// An empty table. Repeats arrive only while [`Self::receive_all`] runs.
    pub fn new(connection: Connection) -> Self {
        Self { connection, streams: Mutex::default() }
    }

    /// The uplink's connection.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Takes a stream that is still unused, and gives halves that send and take repeats.
    pub fn add(&self, (writer, reader): (SendStream, RecvStream)) -> (Reader, Writer, Repeater) {
        let (stream, connection) = (writer.id().into(), self.connection.clone());
        // Sending fails if the other end is of a release without datagrams. The stream is enough.
        let repeater =
            Repeater::new(move |repeat| drop(connection.send_datagram(repeat.encode_for(stream))));
        let (reader, inbox) = merge(reader);
        let mut streams = self.streams.lock();
        streams.retain(|_, (inbox, _)| !inbox.is_closed());
        streams.insert(stream, (inbox, repeater.clone()));
        let watcher = repeater.clone();
        let writer = InspectWriter::new(writer, move |bytes| watcher.on_written(bytes));
        (Box::new(reader), Box::new(writer), repeater)
    }

    /// Hands each repeat to its stream until the connection closes, and calls `on_repeat` with that
    /// stream's repeater. Any other datagram is ignored.
    pub async fn receive_all(&self, on_repeat: fn(&Repeater)) {
        while let Ok(datagram) = self.connection.read_datagram().await {
            if let Some((stream, repeat)) = Repeat::decode_with_stream(&datagram)
                && let Some((inbox, repeater)) = self.streams.lock().get(&stream)
            {
                on_repeat(repeater);
                inbox.put(repeat);
            }
        }
    }
}
