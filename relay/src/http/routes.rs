//! Which request goes where, and what every answer carries.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
    time::Instant,
};

use hyper::{Method, StatusCode, header};
use transom_net::uplink::pipe;
use transom_spec::MachineId;

use super::{
    Request, Response, Visit, app, channel, items, pair, set, text,
    upgrade::{upgrade, websocket},
};
use crate::{
    gate::{Attempt, Pass},
    relay::Front,
    uplink,
};

/// The page holds the keys to a shell, so it runs only its own files and talks only to its relay.
/// xterm.js and CodeMirror write their styles inline, and pdf.js decodes images in WebAssembly.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src 'self' 'unsafe-inline'; img-src 'self' blob: data:; font-src 'self' data:; \
    media-src 'self' blob:; \
    connect-src 'self'; worker-src 'self'; manifest-src 'self'; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

const SECURITY_HEADERS: [(&str, &str); 7] = [
    ("content-security-policy", CONTENT_SECURITY_POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("permissions-policy", "camera=(self), microphone=(), geolocation=()"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

const ABOUT_JOIN_LINKS: &str = "This is a join link. It is for the computer whose terminals you \
    want to reach, not for a browser.\n\nRun there:  transom join 'THE WHOLE LINK'\n";

pub(super) async fn answer(visit: Arc<Visit>, request: Request) -> Response {
    let mut response = route(&visit, request).await;
    for (name, value) in SECURITY_HEADERS {
        set(&mut response, name, value);
    }
    if !matches!(visit.relay.front, Front::Loopback { .. }) {
        set(&mut response, header::STRICT_TRANSPORT_SECURITY, "max-age=31536000");
    }
    response
}

async fn route(visit: &Arc<Visit>, request: Request) -> Response {
    if let Front::Loopback { port } = visit.relay.front
        && !is_from_own_page(&request, port)
    {
        return text(StatusCode::FORBIDDEN, format!("Open http://localhost:{port} instead.\n"));
    }
    let peer = visit.client(&request);
    let path = request.uri().path();
    if let Some(machine) = path.strip_prefix("/channel/") {
        let machine = machine.parse().ok();
        return channel::open(visit, request, machine, peer);
    }
    if let Some(machine) = path.strip_prefix("/api/pair/") {
        return match (request.method(), machine.parse::<MachineId>()) {
            (&Method::POST, Ok(machine)) => pair::forward(visit, request, machine, peer).await,
            (&Method::POST, Err(error)) => text(StatusCode::BAD_REQUEST, format!("{error}\n")),
            _ => wrong_method("POST"),
        };
    }
    match path {
        _ if !matches!(*request.method(), Method::GET | Method::HEAD) => wrong_method("GET, HEAD"),
        "/uplink" => open_uplink(visit, request, peer),
        "/healthz" => text(StatusCode::OK, "ok\n"),
        "/join" => text(StatusCode::OK, ABOUT_JOIN_LINKS),
        _ => app::serve(&request),
    }
}

fn open_uplink(visit: &Arc<Visit>, request: Request, peer: IpAddr) -> Response {
    let Some(pass) = visit.admit(Attempt::Handshake, peer) else { return too_many() };
    upgrade(visit, request, move |visit, socket| async move {
        let _pass = pass;
        let socket = websocket(socket, pipe::settings()).await;
        uplink::websocket::serve(&visit.relay, pipe::open(socket), peer).await;
    })
}

impl Visit {
    fn client(&self, request: &Request) -> IpAddr {
        let Front::Proxy = self.relay.front else { return self.address };
        // Only the last entry is the proxy's own word; the client may have sent the others.
        let named = items(request, "x-forwarded-for").last().unwrap_or_default();
        let named = named.parse().or_else(|_| named.parse().map(|both: SocketAddr| both.ip()));
        named.unwrap_or(self.address).to_canonical()
    }

    /// Counts an attempt. Behind a proxy, this is also where the connection meets its client.
    pub(super) fn admit(&self, attempt: Attempt, peer: IpAddr) -> Option<Option<Pass>> {
        let gate = &self.relay.gate;
        let admitted = match self.relay.front {
            _ if !gate.allows(attempt, peer, Instant::now()) => None,
            Front::Proxy => gate.enter_from(peer).map(Some),
            _ => Some(None),
        };
        self.relay.metrics.over_limit.add(admitted.is_none().into());
        admitted
    }
}

/// Keeps out other sites open in the same browser, also those whose name resolves to loopback.
fn is_from_own_page(request: &Request, port: u16) -> bool {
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

fn wrong_method(allowed: &'static str) -> Response {
    let mut response = text(StatusCode::METHOD_NOT_ALLOWED, format!("Use {allowed}.\n"));
    set(&mut response, header::ALLOW, allowed);
    response
}
