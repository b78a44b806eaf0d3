//! A forward: the stream that carries one connection to a loopback port.

use std::{io, net::IpAddr, pin::pin};

use futures_util::future::try_join;
use tokio::select;
use transom_spec::wire::{DaemonMessage, FrameType, ReqId, files::Eof, forward::Answer};

use super::stream::Stream;
use crate::forwards::{
    self, Forwards,
    pump::{Pump, Reader, Writer},
};

/// What a client has asked to be connected to.
pub struct Target {
    /// `None` for `localhost`.
    pub address: Option<IpAddr>,
    pub port: u16,
    /// What the server is sent first.
    pub first_bytes: Vec<u8>,
}

/// A forward's task. It sends `forwarding`, the server's data, `forwardEnd` and `eof`.
pub async fn serve(
    stream: Stream,
    req_id: Option<ReqId>,
    forwards: Forwards,
    target: Target,
    pump: Pump,
) {
    let mut disabled = pin!(forwards.disabled());
    let connected = select! {
        biased;
        refusal = &mut disabled => Err(refusal),
        connected = forwards::connect(target.address, target.port) => connected,
    };
    let mut socket = match connected {
        Ok(socket) => socket,
        Err(refusal) => return stream.refuse(req_id, refusal),
    };
    let r#ref = stream.r#ref();
    stream.message(req_id, Answer::Forwarding { r#ref, credit: stream.state().grant(0) });

    let (mut reader, writer) = pump.split(&mut socket);
    let error = select! {
        biased;
        refusal = disabled => Some(refusal.msg),
        carried = carry(&stream, &mut reader, writer, &target.first_bytes) => {
            carried.err().map(|error| format!("The connection to port {} broke: {error}.", target.port))
        }
    };
    stream.finish(DaemonMessage::Eof(Eof {
        r#ref,
        bytes: reader.offset(),
        truncated: false,
        error,
    }));
}

/// Runs both directions to their ends. If reading fails, so would writing. If writing fails, the
/// server may still have answered, as one does that refuses an upload, so reading goes on.
async fn carry(
    stream: &Stream,
    reader: &mut Reader<'_>,
    mut writer: Writer<'_>,
    first_bytes: &[u8],
) -> io::Result<()> {
    let r#ref = stream.r#ref();
    let to_client = async {
        while let Some(chunk) = reader.next().await? {
            stream.data(FrameType::FileChunk, chunk).await;
        }
        stream.message(None, Answer::ForwardEnd { r#ref });
        Ok(())
    };
    let to_server = async {
        writer.write_first(first_bytes).await?;
        // Credit must not wait behind data that goes the other way.
        let grant = |written| {
            let credit = stream.state().grant(written);
            stream.outbox().message(None, Answer::ForwardCredit { r#ref, credit });
        };
        writer.run(grant).await
    };
    let ((), written) = try_join(to_client, async { io::Result::Ok(to_server.await) }).await?;
    written
}
