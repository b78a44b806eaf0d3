//! Connects to a server's TCP port: directly or through a proxy, and with TLS if its URL says so.

use std::{fmt::Display, future::Future, net::IpAddr, time::Duration};

use bytes::Bytes;
use http_body_util::Full;
use hyper::{Method, Request, StatusCode};
use tokio::time::timeout;
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{
        self, ClientRequestBuilder, error::ProtocolError::SecWebSocketSubProtocolError,
        protocol::WebSocketConfig,
    },
};
use transom_spec::{Origin, limits};

use super::DialError;
use crate::{Socket, http, proxy::Proxy, tcp, tls};

/// Makes connections to one origin, which is usually a relay.
#[derive(Clone)]
pub struct Dialler {
    origin: Origin,
    address: Option<IpAddr>,
    proxy: Option<Proxy>,
}

impl Dialler {
    /// A dialler for `origin`, which uses the proxy that `HTTPS_PROXY` and `NO_PROXY` name for it.
    pub fn to(origin: &Origin) -> Self {
        let proxy = Proxy::from_environment(origin);
        Self { origin: origin.clone(), address: None, proxy }
    }

    /// A copy that connects only to `address`, or to any of the name's addresses for `None`. A
    /// proxy ignores this, and resolves the name itself.
    pub fn at(&self, address: Option<IpAddr>) -> Self {
        Self { address, ..self.clone() }
    }

    /// Whether connections go through a proxy.
    pub fn is_proxied(&self) -> bool {
        self.proxy.is_some()
    }

    /// Looks up the addresses of the origin's name.
    pub async fn resolve(&self) -> Result<Vec<IpAddr>, DialError> {
        let host = self.origin.host().to_string();
        let found = async { tcp::lookup(&host).await.map_err(|error| self.unreachable(error)) };
        self.within(limits::HANDSHAKE, found).await
    }

    /// Opens a WebSocket at `path`.
    pub async fn websocket(
        &self,
        path: &str,
        settings: WebSocketConfig,
    ) -> Result<WebSocketStream<Box<dyn Socket>>, DialError> {
        let opened = self.websocket_offering(path, &[], settings).await?;
        opened.ok_or_else(|| self.unreachable("it answered with a WebSocket subprotocol"))
    }

    /// Opens a WebSocket with one of `subprotocols`. `None` if the server agreed to none of them.
    pub(super) async fn websocket_offering(
        &self,
        path: &str,
        subprotocols: &[&str],
        settings: WebSocketConfig,
    ) -> Result<Option<WebSocketStream<Box<dyn Socket>>>, DialError> {
        let url = format!("{}{path}", self.origin).replacen("http", "ws", 1);
        let request = ClientRequestBuilder::new(url.parse().map_err(|it| self.unreachable(it))?);
        let request = subprotocols.iter().fold(request, |it, &name| it.with_sub_protocol(name));
        self.within(limits::HANDSHAKE, async {
            match client_async_with_config(request, self.connect().await?, Some(settings)).await {
                Ok((socket, _)) => Ok(Some(socket)),
                Err(tungstenite::Error::Protocol(SecWebSocketSubProtocolError(_))) => Ok(None),
                Err(tungstenite::Error::Http(answer)) => {
                    Err(DialError::from_status(&self.origin, answer.status()))
                }
                Err(error) => Err(self.unreachable(error)),
            }
        })
        .await
    }

    /// Checks that the relay answers `/healthz`.
    pub async fn check_health(&self) -> Result<(), DialError> {
        match self.request(Method::GET, "/healthz", Bytes::new()).await? {
            (StatusCode::OK, _) => Ok(()),
            (status, _) => Err(DialError::from_status(&self.origin, status)),
        }
    }

    /// Makes one HTTP request. The answer's body may be at most [`limits::PAIRING_BODY`] bytes.
    pub async fn request(
        &self,
        method: Method,
        path: &str,
        body: Bytes,
    ) -> Result<(StatusCode, Bytes), DialError> {
        let socket = self.within(limits::HANDSHAKE, self.connect()).await?;
        let request = Request::builder().method(method).uri(path).body(Full::new(body));
        // The relay itself waits up to `limits::HANDSHAKE` for the machine, so allow for more.
        self.within(2 * limits::HANDSHAKE, async {
            let request = request.map_err(|error| self.unreachable(error))?;
            let answer = http::send(socket, &self.origin.authority(), request).await;
            let answer = answer.map_err(|error| self.unreachable(error))?;
            let status = answer.status();
            match answer.read(limits::PAIRING_BODY).await {
                Ok(whole) => Ok((status, whole.into_body())),
                Err(_) => Err(DialError::from_status(&self.origin, status)),
            }
        })
        .await
    }

    /// Opens a connection that is ready for HTTP/1.1. The caller sets the deadline.
    pub async fn connect(&self) -> Result<Box<dyn Socket>, DialError> {
        let socket: Box<dyn Socket> = if let Some(proxy) = &self.proxy {
            let tunnel = proxy.tunnel(&self.origin).await;
            tunnel.map_err(|error| DialError::Proxy(error.to_string()))?
        } else {
            let addresses = match self.address {
                Some(address) => vec![address],
                None => self.resolve().await?,
            };
            let socket = tcp::connect_to_any(addresses, self.origin.port()).await;
            Box::new(socket.map_err(|error| self.unreachable(error))?)
        };
        if !self.origin.is_secure() {
            return Ok(socket);
        }
        tls::connect(tls::client_config(), socket, &self.origin.host().to_string()).await.map_err(
            |error| match error.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(rustls::Error::InvalidCertificate(cause)) => DialError::BadCertificate {
                    origin: self.origin.clone(),
                    cause: match cause {
                        rustls::CertificateError::UnknownIssuer => "its issuer is unknown".into(),
                        cause => cause.to_string(),
                    },
                },
                _ => self.unreachable(format_args!("TLS failed: {error}")),
            },
        )
    }

    async fn within<T>(
        &self,
        deadline: Duration,
        step: impl Future<Output = Result<T, DialError>>,
    ) -> Result<T, DialError> {
        let late = |_| self.unreachable(format_args!("no answer in {} s", deadline.as_secs()));
        timeout(deadline, step).await.map_err(late)?
    }

    fn unreachable(&self, cause: impl Display) -> DialError {
        DialError::Unreachable { origin: self.origin.clone(), cause: cause.to_string() }
    }
}
