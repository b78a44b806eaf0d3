//! The preview origin: a second port, where the pages of users' dev servers run.
//!
//! Those pages are untrusted, so they must not share the app's origin. This port serves only the
//! bootstrap that fetches them through the app, and the app's port never serves that.

use hyper::{Method, StatusCode, header};
use transom_spec::{
    Origin,
    preview::{self, AppConfig, PreviewConfig},
};

use super::{HttpConnection, Request, Response, app, respond, routes, set, text};
use crate::relay::{Ingress, Site};

const ONLY_IN_THE_APP: &str = "This address only runs previews inside the Transom app.\n";

/// The answer to a request on the preview origin.
pub(super) fn answer(http: &HttpConnection, site: &Site, request: &Request) -> Response {
    let mut response = route(http, site, request);
    let framed_by_app = format!("frame-ancestors 'self' {}", site.app);
    if let Ok(policy) = framed_by_app.try_into() {
        response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, policy);
    }
    set(&mut response, header::X_CONTENT_TYPE_OPTIONS, "nosniff");
    response
}

/// The file on the app's origin that says where previews run.
pub(super) fn app_config(origin: &Origin) -> Response {
    json(&AppConfig { origin: origin.clone() })
}

fn route(http: &HttpConnection, site: &Site, request: &Request) -> Response {
    if let (Ingress::Loopback { .. }, Some(origin)) = (&http.relay.ingress, &site.preview)
        && !routes::is_from_own_page(request, origin.port())
    {
        return text(StatusCode::FORBIDDEN, ONLY_IN_THE_APP);
    }
    match request.uri().path().trim_start_matches('/') {
        _ if !matches!(*request.method(), Method::GET | Method::HEAD) => {
            routes::wrong_method("GET, HEAD")
        }
        preview::PREVIEW_CONFIG => json(&PreviewConfig { app: site.app.clone() }),
        name if preview::is_preview_file(name) => app::serve(request),
        _ => text(StatusCode::NOT_FOUND, ONLY_IN_THE_APP),
    }
}

fn json(config: &impl serde::Serialize) -> Response {
    respond(StatusCode::OK, "application/json", serde_json::to_vec(config).unwrap_or_default())
}
