//! The TCP ports: accepting, TLS, and deadlines.

mod app;
mod channel;
mod cookies;
mod pair;
mod preview;
mod routes;
mod upgrade;

use std::{convert::Infallible, net::IpAddr, pin::pin, sync::Arc, time::Duration};

use bytes::Bytes;
use http_body_util::Full;
use hyper::{StatusCode, header, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use tracing::warn;
use transom_spec::limits;

pub use self::app::app_files;
use self::cookies::WithoutCookies;
use crate::{
    congestion,
    limiter::ConnectionPermit,
    relay::{Ingress, Relay},
};

pub const HTTP_1_1: &[u8] = b"http/1.1";
/// A request's line and headers, without its cookies.
const HEAD_LIMIT: usize = 32 << 10;
/// A connection that is not a WebSocket is asked to finish after this long.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(5 * 60);

type Request = hyper::Request<hyper::body::Incoming>;
type Response = hyper::Response<Full<Bytes>>;

/// What a TCP port is for.
#[derive(Clone, Copy)]
pub enum Port {
    /// Channels, pairing, uplinks and the app.
    Main,
    Preview,
}

/// One TCP connection. It counts against the limits until the last reference to it is dropped,
/// which may be that of the WebSocket that it became.
struct HttpConnection {
    relay: Arc<Relay>,
    port: Port,
    address: IpAddr,
    _permits: Vec<ConnectionPermit>,
}

pub async fn serve(relay: Arc<Relay>, port: Port, listener: TcpListener, tls: Option<TlsAcceptor>) {
    loop {
        let (socket, address) = accept(&listener).await;
        let permits = match relay.ingress {
            Ingress::Proxy => relay.limiter.enter().map(|permit| vec![permit]),
            _ => relay.limiter.admit(address).map(Vec::from),
        };
        let Some(_permits) = permits else {
            relay.metrics.over_limit.add(1);
            continue;
        };
        tune(&socket);
        let (http, tls) = (
            Arc::new(HttpConnection { relay: relay.clone(), port, address, _permits }),
            tls.clone(),
        );
        relay.tasks.spawn(async move {
            let Some(tls) = tls else { return serve_connection(http, socket).await };
            let secured = timeout(limits::HANDSHAKE, tls.accept(socket));
            if let Some(Ok(Ok(socket))) = http.relay.stopping.run_until_cancelled(secured).await {
                serve_connection(http, socket).await;
            }
        });
    }
}

/// Serves `/metrics`, on an address of its own.
pub async fn serve_metrics(relay: Arc<Relay>, listener: TcpListener) {
    loop {
        let (socket, _) = accept(&listener).await;
        let measured = relay.clone();
        let service = service_fn(move |request: Request| {
            let Relay { metrics, limiter, budget, .. } = &*measured;
            std::future::ready(Ok::<_, Infallible>(match request.uri().path() {
                "/metrics" => {
                    text(StatusCode::OK, metrics.render(limiter.connections(), budget.used()))
                }
                _ => text(StatusCode::NOT_FOUND, "The metrics are at /metrics.\n"),
            }))
        });
        let connection = protocol().serve_connection(TokioIo::new(socket), service);
        relay.spawn_until_stop(async { drop(connection.await) });
    }
}

async fn accept(listener: &TcpListener) -> (TcpStream, IpAddr) {
    loop {
        match listener.accept().await {
            Ok((socket, address)) => return (socket, address.ip().to_canonical()),
            Err(error) if error.kind() == std::io::ErrorKind::ConnectionAborted => {}
            // Out of descriptors, most likely: trying again at once would only spin.
            Err(error) => {
                warn!(%error, "can't accept a connection");
                sleep(Duration::from_millis(250)).await;
            }
        }
    }
}

/// Each option only makes things quicker, so a kernel that lacks one is no error.
fn tune(socket: &TcpStream) {
    let _ = socket.set_nodelay(true);
    congestion::prefer_bbr(socket.into());
    #[cfg(target_os = "linux")]
    {
        let socket = socket2::SockRef::from(socket);
        // Keep the kernel's queue short, since a key's echo can't overtake what waits there.
        let _ = socket.set_tcp_notsent_lowat(16 << 10);
    }
}

fn protocol() -> http1::Builder {
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(limits::HANDSHAKE)
        .max_buf_size(HEAD_LIMIT);
    builder
}

async fn serve_connection(
    http: Arc<HttpConnection>,
    socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
) {
    let service = service_fn(|request| {
        let http = http.clone();
        async { Ok::<_, Infallible>(routes::answer(http, request).await) }
    });
    let socket = TokioIo::new(WithoutCookies::new(socket));
    let connection = protocol().serve_connection(socket, service);
    let mut connection = pin!(connection.with_upgrades());
    tokio::select! {
        _ = &mut connection => return,
        () = sleep(CONNECTION_LIFETIME) => {}
        () = http.relay.stopping.cancelled() => {}
    }
    connection.as_mut().graceful_shutdown();
    let _ = timeout(limits::STALL, connection).await;
}

fn respond(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    set(&mut response, header::CONTENT_TYPE, content_type);
    set(&mut response, header::CACHE_CONTROL, "no-store");
    response
}

fn text(status: StatusCode, body: impl Into<Bytes>) -> Response {
    respond(status, "text/plain; charset=utf-8", body)
}

fn set(response: &mut Response, name: impl header::IntoHeaderName, value: &'static str) {
    response.headers_mut().insert(name, header::HeaderValue::from_static(value));
}

/// The items of a header that is a comma-separated list, over all its lines.
fn items(request: &Request, name: impl header::AsHeaderName) -> impl Iterator<Item = &str> {
    let lines = request.headers().get_all(name).into_iter();
    lines.flat_map(|line| line.to_str().unwrap_or_default().split(',')).map(str::trim)
}
