//! One way to a relay's TCP port: directly or through a proxy, with TLS if its URL says so.

use std::{
    fmt::Display,
    future::Future,
    io,
    net::{IpAddr, SocketAddr},
    sync::{Arc, LazyLock},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{StreamExt, stream::FuturesUnordered};
use http_body_util::{BodyExt, Full, Limited};
use hyper::{Method, Request, Response, StatusCode, body::Incoming, header};
use hyper_util::{
    client::proxy::matcher::{Intercept, Matcher},
    rt::TokioIo,
};
use rustls::{ClientConfig, RootCertStore, pki_types::ServerName};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpStream, lookup_host},
    time::{sleep, timeout},
};
use tokio_rustls::TlsConnector;
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{self, protocol::WebSocketConfig},
};
use transom_spec::{Origin, limits};

use super::DialError;

/// How long one address has before the next is tried beside it (RFC 8305).
pub(super) const HEAD_START: Duration = Duration::from_millis(250);

pub trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}
impl<S: AsyncRead + AsyncWrite + Send + Unpin> Socket for S {}

#[derive(Clone)]
pub struct Route {
    origin: Origin,
    address: Option<IpAddr>,
    proxy: Option<Intercept>,
}

impl Route {
    /// The way that `HTTPS_PROXY` and `NO_PROXY` prescribe. Plain HTTP is local, and never proxied.
    pub fn to(origin: &Origin) -> Self {
        let uri = origin.to_string().parse().ok().filter(|_| origin.is_secure());
        let proxy = uri.and_then(|uri| Matcher::from_env().intercept(&uri));
        Self { origin: origin.clone(), address: None, proxy }
    }

    /// The same way to one of the name's addresses. A proxy still chooses for itself.
    pub fn at(&self, address: Option<IpAddr>) -> Self {
        Self { address, ..self.clone() }
    }

    pub fn is_proxied(&self) -> bool {
        self.proxy.is_some()
    }

    /// The addresses of the relay's name.
    pub async fn resolve(&self) -> Result<Vec<IpAddr>, DialError> {
        let host = self.origin.host().to_string();
        let found = async { lookup(&host).await.map_err(|error| self.unreachable(error)) };
        self.within(limits::HANDSHAKE, found).await
    }

    pub async fn websocket(
        &self,
        path: &str,
        settings: WebSocketConfig,
    ) -> Result<WebSocketStream<Box<dyn Socket>>, DialError> {
        let url = format!("{}{path}", self.origin).replacen("http", "ws", 1);
        self.within(limits::HANDSHAKE, async {
            match client_async_with_config(url, self.connect().await?, Some(settings)).await {
                Ok((socket, _)) => Ok(socket),
                Err(tungstenite::Error::Http(answer)) => {
                    Err(DialError::from_status(&self.origin, answer.status()))
                }
                Err(error) => Err(self.unreachable(error)),
            }
        })
        .await
    }

    /// Whether the relay answers a plain request.
    pub async fn check_health(&self) -> Result<(), DialError> {
        match self.request(Method::GET, "/healthz", Bytes::new()).await? {
            (StatusCode::OK, _) => Ok(()),
            (status, _) => Err(DialError::from_status(&self.origin, status)),
        }
    }

    /// One request, whose answer is at most the size of a pairing body.
    pub async fn request(
        &self,
        method: Method,
        path: &str,
        body: Bytes,
    ) -> Result<(StatusCode, Bytes), DialError> {
        let socket = self.within(limits::HANDSHAKE, self.connect()).await?;
        let request = Request::builder().method(method).uri(path);
        let request = request.header(header::HOST, self.origin.authority()).body(Full::new(body));
        // The relay itself waits one handshake's time for the machine.
        self.within(2 * limits::HANDSHAKE, async {
            let request = request.map_err(|error| self.unreachable(error))?;
            let answer = send(socket, request).await.map_err(|error| self.unreachable(error))?;
            let status = answer.status();
            match Limited::new(answer.into_body(), limits::PAIRING_BODY).collect().await {
                Ok(body) => Ok((status, body.to_bytes())),
                Err(_) => Err(DialError::from_status(&self.origin, status)),
            }
        })
        .await
    }

    /// A connection to the origin, on which to speak HTTP/1.1.
    pub async fn connect(&self) -> Result<Box<dyn Socket>, DialError> {
        let socket: Box<dyn Socket> = if let Some(proxy) = &self.proxy {
            let tunnel = tunnel(proxy, &self.origin).await;
            tunnel.map_err(|error| DialError::Proxy(error.to_string()))?
        } else {
            let addresses = match self.address {
                Some(address) => vec![address],
                None => self.resolve().await?,
            };
            let socket = connect_to_any(addresses, self.origin.port()).await;
            Box::new(socket.map_err(|error| self.unreachable(error))?)
        };
        if !self.origin.is_secure() {
            return Ok(socket);
        }
        secure(socket, &self.origin.host().to_string()).await.map_err(|error| {
            match error.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(rustls::Error::InvalidCertificate(cause)) => DialError::BadCertificate {
                    origin: self.origin.clone(),
                    cause: match cause {
                        rustls::CertificateError::UnknownIssuer => "its issuer is unknown".into(),
                        cause => cause.to_string(),
                    },
                },
                _ => self.unreachable(format_args!("TLS failed: {error}")),
            }
        })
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

async fn lookup(host: &str) -> io::Result<Vec<IpAddr>> {
    let mut addresses = Vec::new();
    for found in lookup_host((host.trim_matches(['[', ']']), 0)).await? {
        if !addresses.contains(&found.ip()) {
            addresses.push(found.ip());
        }
    }
    Ok(addresses)
}

async fn connect_to_any(addresses: Vec<IpAddr>, port: u16) -> io::Result<TcpStream> {
    let mut waiting = addresses.into_iter();
    let mut attempts = FuturesUnordered::new();
    let mut failure = io::Error::other("the name has no address");
    loop {
        attempts.extend(waiting.next().map(|ip| TcpStream::connect(SocketAddr::new(ip, port))));
        tokio::select! {
            attempt = attempts.next() => match attempt {
                Some(Ok(socket)) => return socket.set_nodelay(true).map(|()| socket),
                Some(Err(error)) => failure = error,
                None => return Err(failure),
            },
            () = sleep(HEAD_START), if waiting.len() > 0 => {}
        }
    }
}

async fn tunnel(proxy: &Intercept, to: &Origin) -> io::Result<Box<dyn Socket>> {
    let host = proxy.uri().host().unwrap_or_default();
    let is_secure = match proxy.uri().scheme_str() {
        Some("https") => true,
        Some("http") => false,
        _ => return Err(io::Error::other("only http:// and https:// proxies are supported")),
    };
    let port = proxy.uri().port_u16().unwrap_or(if is_secure { 443 } else { 80 });
    let mut socket: Box<dyn Socket> = Box::new(connect_to_any(lookup(host).await?, port).await?);
    if is_secure {
        socket = secure(socket, host).await?;
    }
    let target = format!("{}:{}", to.host(), to.port());
    let mut request = Request::connect(&target).header(header::HOST, &target);
    if let Some(credentials) = proxy.basic_auth() {
        request = request.header(header::PROXY_AUTHORIZATION, credentials);
    }
    let request = request.body(Full::default()).map_err(io::Error::other)?;
    let answer = send(socket, request).await.map_err(io::Error::other)?;
    if !answer.status().is_success() {
        return Err(io::Error::other(format!("it answered {}", answer.status())));
    }
    Ok(Box::new(TokioIo::new(hyper::upgrade::on(answer).await.map_err(io::Error::other)?)))
}

async fn send(
    socket: Box<dyn Socket>,
    request: Request<Full<Bytes>>,
) -> hyper::Result<Response<Incoming>> {
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(socket)).await?;
    tokio::spawn(connection.with_upgrades());
    sender.send_request(request).await
}

async fn secure(socket: Box<dyn Socket>, host: &str) -> io::Result<Box<dyn Socket>> {
    let name = ServerName::try_from(host.trim_matches(['[', ']']).to_owned());
    let connector = TlsConnector::from(Arc::new(tls_config()));
    Ok(Box::new(connector.connect(name.map_err(io::Error::other)?, socket).await?))
}

pub(super) fn tls_config() -> ClientConfig {
    static TLS: LazyLock<ClientConfig> = LazyLock::new(|| {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        #[allow(
            deprecated,
            reason = "rustls would have a post-quantum provider, which ring is not"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions")
            .with_root_certificates(roots)
            .with_no_client_auth()
    });
    TLS.clone()
}
