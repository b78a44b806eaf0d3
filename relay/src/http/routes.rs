//! Which request goes where, and what every answer carries.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
    time::Instant,
};

use hyper::{Method, StatusCode, header};
use transom_net::uplink::pipe;
use transom_spec::{
    MachineId,
    preview::{APP_CONFIG, is_preview_file},
    relay::Congestion,
};

use super::{
    HttpConnection, Port, Request, Response, app, channel, items, pair, preview, set, text,
    upgrade::{upgrade, websocket},
};
use crate::{
    congestion,
    limiter::{Attempt, ConnectionPermit},
    relay::{Ingress, Site},
    uplink,
};

/// The page holds the keys to a shell, so it runs only its own files. It may talk to any relay,
/// since each of its machines names one. It narrows `frame-src` to the preview origin when it runs.
/// xterm.js and CodeMirror write their styles inline, and pdf.js decodes images in WebAssembly.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src 'self' 'unsafe-inline'; img-src 'self' blob: data:; font-src 'self' data:; \
    media-src 'self' blob:; \
    connect-src 'self' https: wss: http://localhost:* ws://localhost:* http://127.0.0.1:* \
    ws://127.0.0.1:*; \
    worker-src 'self'; manifest-src 'self'; \
    frame-src https: http://localhost:* http://127.0.0.1:*; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

/// For a relay that serves no app.
const NOTHING_ALLOWED: &str =
    "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; sandbox";

const SECURITY_HEADERS: [(&str, &str); 6] = [
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("permissions-policy", "camera=(self), microphone=(), geolocation=()"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

const ABOUT_JOIN_LINKS: &str = "This is a join link. It is for the computer whose terminals you \
    want to reach, not for a browser.\n\nRun there:  transom join 'THE WHOLE LINK'\n";

const NO_APP: &str = "This relay serves no app.\n\nOpen the app at its own address, which \
    `transom app-url` prints on your computer.\n";

pub(super) async fn answer(http: Arc<HttpConnection>, request: Request) -> Response {
    if let (Port::Preview, Some(site)) = (http.port, &http.relay.site) {
        return preview::answer(&http, site, &request);
    }
    let path = request.uri().path();
    let is_for_any_app = path == "/healthz" || path.starts_with("/api/pair/");
    let mut response = route(&http, request).await;
    let policy = if http.relay.site.is_some() { CONTENT_SECURITY_POLICY } else { NOTHING_ALLOWED };
    set(&mut response, header::CONTENT_SECURITY_POLICY, policy);
    for (name, value) in SECURITY_HEADERS {
        set(&mut response, name, value);
    }
    if !matches!(http.relay.ingress, Ingress::Loopback { .. }) {
        set(&mut response, header::STRICT_TRANSPORT_SECURITY, "max-age=31536000");
        // The relay has no cookies or logins, so a page gains nothing here that curl lacks.
        if is_for_any_app {
            set(&mut response, header::ACCESS_CONTROL_ALLOW_ORIGIN, "*");
        }
    }
    response
}

async fn route(http: &Arc<HttpConnection>, request: Request) -> Response {
    if let Ingress::Loopback { port } = http.relay.ingress
        && !is_from_own_page(&request, port)
    {
        return text(StatusCode::FORBIDDEN, format!("Open http://localhost:{port} instead.\n"));
    }
    let peer = http.client(&request);
    let path = request.uri().path();
    if let Some(machine) = path.strip_prefix("/channel/") {
        let machine = machine.parse().ok();
        return channel::open(http, request, machine, peer);
    }
    if let Some(machine) = path.strip_prefix("/api/pair/") {
        return match (request.method(), machine.parse::<MachineId>()) {
            (&Method::POST, Ok(machine)) => pair::forward(http, request, machine, peer).await,
            (&Method::POST, Err(error)) => text(StatusCode::BAD_REQUEST, format!("{error}\n")),
            _ => wrong_method("POST"),
        };
    }
    match path {
        _ if !matches!(*request.method(), Method::GET | Method::HEAD) => wrong_method("GET, HEAD"),
        "/uplink" => open_uplink(http, request, peer),
        "/healthz" => health(http),
        "/join" => text(StatusCode::OK, ABOUT_JOIN_LINKS),
        _ => match &http.relay.site {
            Some(site) => serve_app(site, &request),
            None => text(StatusCode::NOT_FOUND, NO_APP),
        },
    }
}

fn health(http: &HttpConnection) -> Response {
    let mut response = text(StatusCode::OK, "ok\n");
    let congestion = congestion::towards_phones(&http.relay.ingress, http.address);
    if let Some(value) = congestion.and_then(|it| it.encode().try_into().ok()) {
        response.headers_mut().insert(Congestion::HEADER, value);
    }
    response
}

fn serve_app(site: &Site, request: &Request) -> Response {
    match (request.uri().path().trim_start_matches('/'), &site.preview) {
        (APP_CONFIG, Some(origin)) => preview::app_config(origin),
        (name, _) if is_preview_file(name) => app::not_found(),
        _ => app::serve(request),
    }
}

fn open_uplink(http: &Arc<HttpConnection>, request: Request, peer: IpAddr) -> Response {
    let Some(permit) = http.admit(Attempt::Handshake, peer) else { return too_many() };
    upgrade(http, request, move |http, socket| async move {
        let _permit = permit;
        let socket = websocket(socket, pipe::settings()).await;
        uplink::websocket::serve(&http.relay, pipe::open(socket), peer).await;
    })
}

impl HttpConnection {
    fn client(&self, request: &Request) -> IpAddr {
        let Ingress::Proxy = self.relay.ingress else { return self.address };
        // Only the last entry was added by the proxy; the client may have sent the others.
        let named = items(request, "x-forwarded-for").last().unwrap_or_default();
        let named = named.parse().or_else(|_| named.parse().map(|both: SocketAddr| both.ip()));
        named.unwrap_or(self.address).to_canonical()
    }

    /// Counts an attempt, and gives `None` if it is over a limit. Behind a proxy, the client's
    /// address is first known here, so the connection is counted against it too, and gets a permit.
    pub(super) fn admit(&self, attempt: Attempt, peer: IpAddr) -> Option<Option<ConnectionPermit>> {
        let limiter = &self.relay.limiter;
        let admitted = match self.relay.ingress {
            _ if !limiter.allows(attempt, peer, Instant::now()) => None,
            Ingress::Proxy => limiter.enter_from(peer).map(Some),
            _ => Some(None),
        };
        self.relay.metrics.over_limit.add(admitted.is_none().into());
        admitted
    }
}

/// Checks `Host` and `Origin`, to keep out other sites that are open in the same browser, including
/// those whose name resolves to loopback.
pub(super) fn is_from_own_page(request: &Request, port: u16) -> bool {
    let is_own = |authority: &str| {
        let (host, given) = authority.rsplit_once(':').unwrap_or((authority, "80"));
        given.parse() == Ok(port)
            && ["localhost", "127.0.0.1", "[::1]"].iter().any(|own| host.eq_ignore_ascii_case(own))
    };
    items(request, header::HOST).next().is_some_and(is_own)
        && items(request, header::ORIGIN)
            .all(|origin| origin.strip_prefix("http://").is_some_and(is_own))
}

pub(super) fn too_many() -> Response {
    let mut response = text(StatusCode::TOO_MANY_REQUESTS, "Too many requests; try again soon.\n");
    set(&mut response, header::RETRY_AFTER, "5");
    response
}

pub(super) fn wrong_method(allowed: &'static str) -> Response {
    let mut response = text(StatusCode::METHOD_NOT_ALLOWED, format!("Use {allowed}.\n"));
    set(&mut response, header::ALLOW, allowed);
    response
}
