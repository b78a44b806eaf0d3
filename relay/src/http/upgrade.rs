//! Turns a request into a WebSocket.

use std::{future::Future, sync::Arc};

use hyper::{
    StatusCode,
    header::{self, HeaderValue},
    upgrade::Upgraded,
};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        handshake::derive_accept_key,
        protocol::{Role, WebSocketConfig},
    },
};

use super::{HttpConnection, Request, Response, items, set, text};

/// Agrees to the upgrade, and gives the connection to `then` in a task of its own.
pub(super) fn upgrade<F: Future<Output = ()> + Send>(
    http: &Arc<HttpConnection>,
    request: Request,
    then: impl FnOnce(Arc<HttpConnection>, TokioIo<Upgraded>) -> F + Send + 'static,
) -> Response {
    let has = |name, item| items(&request, name).any(|given| given.eq_ignore_ascii_case(item));
    let accept = request
        .headers()
        .get(header::SEC_WEBSOCKET_KEY)
        .filter(|_| has(header::UPGRADE, "websocket") && has(header::SEC_WEBSOCKET_VERSION, "13"))
        .and_then(|key| HeaderValue::try_from(derive_accept_key(key.as_bytes())).ok());
    let Some(accept) = accept else {
        let advice = "This is a WebSocket. A proxy must pass on the Upgrade header.\n";
        let mut response = text(StatusCode::UPGRADE_REQUIRED, advice);
        set(&mut response, header::UPGRADE, "websocket");
        return response;
    };
    let (upgraded, held) = (hyper::upgrade::on(request), http.clone());
    http.relay.tasks.spawn(async move {
        if let Ok(socket) = upgraded.await {
            then(held, TokioIo::new(socket)).await;
        }
    });
    let mut response = Response::default();
    *response.status_mut() = StatusCode::SWITCHING_PROTOCOLS;
    set(&mut response, header::CONNECTION, "upgrade");
    set(&mut response, header::UPGRADE, "websocket");
    response.headers_mut().insert(header::SEC_WEBSOCKET_ACCEPT, accept);
    response
}

pub(super) async fn websocket<S: AsyncRead + AsyncWrite + Unpin>(
    socket: S,
    settings: WebSocketConfig,
) -> WebSocketStream<S> {
    WebSocketStream::from_raw_socket(socket, Role::Server, Some(settings)).await
}
