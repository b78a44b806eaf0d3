//! A channel as one stream of a WebTransport session.

use std::{
    error::Error,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use bytes::{Bytes, BytesMut};
use futures_util::{SinkExt, StreamExt, future::select_ok, stream::try_unfold};
use quinn::{ClientConfig, Endpoint, TransportConfig, crypto::rustls::QuicClientConfig};
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};
use tokio_util::{
    codec::{Decoder, FramedRead},
    sync::PollSender,
};
use transom_spec::{
    MachineId, Origin, limits,
    relay::{CloseCode, StreamWord, encode_first_frame},
};
use web_transport_quinn::{SendStream, Session};

use super::{DialError, Dialled, Dialler};
use crate::{
    congestion,
    repeat::{Repeater, merge, receive_repeats},
    tcp::HEAD_START,
    tls::client_config,
    uplink::DATAGRAM_BUFFER,
};

/// UDP gives no sign when the other end has died, so both of these are short.
const KEEP_ALIVE: Duration = Duration::from_secs(3);
const SILENCE: Duration = Duration::from_secs(8);

type Failure = Box<dyn Error + Send + Sync>;

pub async fn open(
    origin: &Origin,
    machine: MachineId,
    first: Option<&[u8]>,
) -> Result<Dialled, DialError> {
    let unreachable = |cause| DialError::Unreachable { origin: origin.clone(), cause };
    let addresses = Dialler::to(origin).resolve().await?;
    if addresses.is_empty() {
        return Err(unreachable("the name has no address".into()));
    }
    let attempts = (0..).zip(addresses).map(|(turn, address)| {
        Box::pin(async move {
            if turn > 0 {
                sleep(HEAD_START * turn).await;
            }
            open_at(origin, address, machine, first).await
        })
    });
    match timeout(limits::HANDSHAKE, select_ok(attempts)).await {
        Ok(Ok((channel, _))) => Ok(channel),
        Ok(Err(error)) => Err(unreachable(format!("WebTransport failed: {error}"))),
        Err(_) => Err(unreachable("no answer over UDP".into())),
    }
}

async fn open_at(
    origin: &Origin,
    address: IpAddr,
    machine: MachineId,
    first: Option<&[u8]>,
) -> Result<Dialled, Failure> {
    let any: IpAddr =
        if address.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let endpoint = Endpoint::client(SocketAddr::new(any, 0))?;
    let (relay, name) = (SocketAddr::new(address, origin.port()), origin.host().to_string());
    let connection =
        endpoint.connect_with(settings()?, relay, name.trim_matches(['[', ']']))?.await?;
    let mut url: url::Url = format!("{origin}/channel/{machine}").parse()?;
    url.set_query(first.map(encode_first_frame).as_deref());
    let session = Session::connect(connection, url).await?;
    let (writer, reader) = session.open_bi().await?;
    let ((reader, inbox), repeater) = (merge(reader), Repeater::of_session(&session));
    tokio::spawn(receive_repeats(session.clone(), move |repeat| inbox.put(repeat)));

    // The session is closed once both halves have been dropped.
    let session = Arc::new(CloseOnDrop(session));
    let (queue, outgoing) = mpsc::channel(1);
    if let Some(first) = first {
        // It goes on the stream too, since an older relay ignores the query.
        queue.try_send(first.to_vec().into())?;
    }
    tokio::spawn(write(outgoing, writer, repeater.clone(), session.clone()));
    let sink = PollSender::new(queue).sink_map_err(|_| DialError::from_close(None));
    let state = (FramedRead::new(reader, FrameDecoder), session);
    let frames = try_unfold(state, |mut state| async {
        Ok(state.0.next().await.transpose()?.flatten().map(|frame| (frame, state)))
    });
    Ok(Dialled { sink: Box::pin(sink), stream: Box::pin(frames.fuse()), repeater: Some(repeater) })
}

/// Writes the queued frames. It keeps the session open until the relay has received them all, since
/// closing the session would drop what is unsent.
async fn write(
    mut outgoing: mpsc::Receiver<Bytes>,
    mut stream: SendStream,
    repeater: Repeater,
    _session: Arc<CloseOnDrop>,
) {
    while let Some(frame) = outgoing.recv().await {
        let whole = [&StreamWord::Frame(frame.len()).encode()[..], &frame].concat();
        repeater.on_written(&whole);
        if stream.write_chunk(whole.into()).await.is_err() {
            return;
        }
    }
    let _ = stream.finish();
    let _ = timeout(SILENCE, stream.stopped()).await;
}

fn settings() -> Result<ClientConfig, Failure> {
    let mut tls = client_config();
    tls.alpn_protocols = vec![web_transport_quinn::ALPN.into()];
    let mut transport = TransportConfig::default();
    transport
        .keep_alive_interval(Some(KEEP_ALIVE))
        .max_idle_timeout(Some(SILENCE.try_into()?))
        .initial_rtt(Duration::from_millis(100))
        // Its probes would delay the first request on a slow uplink, and a device sends little.
        .mtu_discovery_config(None)
        .datagram_receive_buffer_size(Some(DATAGRAM_BUFFER))
        .datagram_send_buffer_size(DATAGRAM_BUFFER)
        .congestion_controller_factory(congestion::bbr());
    let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
    config.transport_config(Arc::new(transport));
    Ok(config)
}

/// Closes the session when it is dropped.
struct CloseOnDrop(Session);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        quinn::Connection::close(&self.0, 0u8.into(), b"");
    }
}

/// Decodes the relay's stream. An item is a frame, or `None` if the daemon ended the channel.
struct FrameDecoder;

impl Decoder for FrameDecoder {
    type Item = Option<Bytes>;
    type Error = DialError;

    fn decode(&mut self, buffer: &mut BytesMut) -> Result<Option<Self::Item>, DialError> {
        let Some((&word, rest)) = buffer.split_first_chunk() else { return Ok(None) };
        match StreamWord::decode(word) {
            Some(StreamWord::Frame(length)) if rest.len() < length => Ok(None),
            Some(StreamWord::Frame(length)) => {
                Ok(Some(Some(buffer.split_to(4 + length).freeze().slice(4..))))
            }
            Some(StreamWord::Close(CloseCode::Ended)) => Ok(Some(None)),
            Some(StreamWord::Close(code)) => Err(DialError::from_close(Some(code))),
            None => Err(DialError::from_close(None)),
        }
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> Result<Option<Self::Item>, DialError> {
        self.decode(buffer)?.map(Some).ok_or_else(|| DialError::from_close(None))
    }
}
