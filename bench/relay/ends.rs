//! The two ends of a channel. The far one echoes each frame, or floods when asked to.

use std::{net::SocketAddr, sync::Arc};

use bytes::Bytes;
use futures_util::{Sink, SinkExt, Stream, StreamExt, future::ready};
use rustls::{ClientConfig, RootCertStore, ServerConfig};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
};
use tokio_rustls::{TlsAcceptor, TlsConnector, client::TlsStream};
use tokio_tungstenite::{
    WebSocketStream, accept_async, client_async_with_config,
    tungstenite::{Message, protocol::WebSocketConfig},
};
use tokio_util::codec::Framed;
use transom::uplink::{Incoming, SigningKey, Uplinks};
use transom_net::{random, tls::crypto_provider};
use transom_spec::{
    MachineId, frame, limits,
    relay::JoinLink,
    wire::{Transport, UplinkState},
};

use crate::servers::Files;

pub const FLOOD: &[u8] = b"flood";

pub type Device = WebSocketStream<TlsStream<TcpStream>>;

/// Where a device dials, with TLS.
pub struct Target {
    tls: TlsConnector,
    address: SocketAddr,
    path: String,
}

/// The daemon's real QUIC uplink, with nothing behind it but the echo.
pub struct Machine {
    id: MachineId,
    uplinks: Uplinks,
}

impl Target {
    pub fn new(files: &Files, address: SocketAddr, path: String) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add(files.identity.cert.der().clone()).unwrap();
        let config = ClientConfig::builder_with_provider(crypto_provider());
        let config =
            config.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
        Self { tls: Arc::new(config.with_no_client_auth()).into(), address, path }
    }

    pub async fn open(&self) -> Device {
        let socket = TcpStream::connect(self.address).await.unwrap();
        socket.set_nodelay(true).unwrap();
        let socket = self.tls.connect(self.address.ip().into(), socket).await.unwrap();
        let settings = WebSocketConfig::default().read_buffer_size(16 << 10);
        let url = format!("wss://{}{}", self.address, self.path);
        client_async_with_config(url, socket, Some(settings)).await.unwrap().0
    }
}

impl Machine {
    pub async fn join(link: &JoinLink) -> Self {
        let (key, (sender, mut streams)) =
            (SigningKey::from_seed(&random()), tokio::sync::mpsc::channel(16));
        let id = key.machine_id();
        let uplinks =
            Uplinks::start_with(link.clone(), key, sender, Some(Transport::Quic)).unwrap();
        tokio::spawn(async move {
            while let Some(Incoming { reader, writer, .. }) = streams.recv().await {
                let frames = Framed::new(tokio::io::join(reader, writer), frame::codec());
                tokio::spawn(answer(frames.map(|frame| frame.ok().map(Bytes::from))));
            }
        });
        uplinks.status().wait_for(|all| all[0].state == UplinkState::Connected).await.unwrap();
        Self { id, uplinks }
    }

    pub fn is_connected(&self) -> bool {
        self.uplinks.status().borrow()[0].state == UplinkState::Connected
    }

    pub fn path(&self) -> String {
        format!("/channel/{}", self.id)
    }
}

/// The same far end as a WebSocket server, with TLS if it is given a certificate.
pub async fn listen(files: Option<&Files>) -> SocketAddr {
    let tls = files.map(|Files { identity, .. }| {
        let key = identity.signing_key.serialize_der().try_into().unwrap();
        let config = ServerConfig::builder_with_provider(crypto_provider());
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        TlsAcceptor::from(Arc::new(
            config.with_single_cert(vec![identity.cert.der().clone()], key).unwrap(),
        ))
    });
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            socket.set_nodelay(true).unwrap();
            match &tls {
                Some(tls) => tokio::spawn(answer_websocket(tls.accept(socket).await.unwrap())),
                None => tokio::spawn(answer_websocket(socket)),
            };
        }
    });
    address
}

async fn answer_websocket(socket: impl AsyncRead + AsyncWrite + Unpin) {
    let socket = accept_async(socket).await.unwrap();
    let socket = socket.with(|frame| {
        ready(Ok::<_, tokio_tungstenite::tungstenite::Error>(Message::Binary(frame)))
    });
    answer(socket.map(|message| message.ok().map(Message::into_data))).await;
}

async fn answer(mut channel: impl Stream<Item = Option<Bytes>> + Sink<Bytes> + Unpin) {
    while let Some(Some(frame)) = channel.next().await {
        if frame == FLOOD {
            let chunk = Bytes::from(vec![7; limits::FILE_CHUNK]);
            while channel.send(chunk.clone()).await.is_ok() {}
        }
        if channel.send(frame).await.is_err() {
            return;
        }
    }
}
