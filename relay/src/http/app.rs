//! The web app, which the build script has compiled, compressed and embedded.

use bytes::Bytes;
use hyper::{StatusCode, header};

use super::{Request, Response, items, respond, set, text};

struct Asset {
    /// As a file, relative to the app's directory.
    name: &'static str,
    /// As it is requested.
    path: &'static str,
    etag: &'static str,
    /// Best first, and ending with `identity`.
    encodings: &'static [(&'static str, &'static [u8])],
}

static ASSETS: &[Asset] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// Each file of the embedded app, and of its preview origin: its path, relative to the app's directory, and its content.
pub fn app_files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    ASSETS.iter().filter_map(|asset| Some((asset.name, asset.encodings.last()?.1)))
}

pub(super) fn serve(request: &Request) -> Response {
    let path = match request.uri().path() {
        "/" | "/pair" => "/index.html",
        path => path,
    };
    let found = ASSETS.iter().find(|asset| asset.path == path).and_then(|asset| {
        let mut encodings = asset.encodings.iter();
        Some((asset, encodings.find(|(name, _)| *name == "identity" || accepts(request, name))?))
    });
    let Some((asset, &(encoding, body))) = found else {
        return not_found();
    };
    let mut response = if items(request, header::IF_NONE_MATCH).any(|etag| etag == asset.etag) {
        respond(StatusCode::NOT_MODIFIED, content_type(path), Bytes::new())
    } else {
        respond(StatusCode::OK, content_type(path), body)
    };
    if encoding != "identity" {
        set(&mut response, header::CONTENT_ENCODING, encoding);
    }
    // Names under /assets hold a hash of the content.
    let immutable = path.starts_with("/assets/");
    let caching = if immutable { "public, max-age=31536000, immutable" } else { "no-cache" };
    set(&mut response, header::CACHE_CONTROL, caching);
    set(&mut response, header::ETAG, asset.etag);
    set(&mut response, header::VARY, "accept-encoding");
    response
}

pub(super) fn not_found() -> Response {
    text(StatusCode::NOT_FOUND, "There is no such page.\n")
}

fn accepts(request: &Request, encoding: &str) -> bool {
    items(request, header::ACCEPT_ENCODING).any(|item| {
        let (name, weight) = item.split_once(';').unwrap_or((item, "q=1"));
        name.trim().eq_ignore_ascii_case(encoding)
            && weight.trim().strip_prefix("q=").and_then(|q| q.parse().ok()) != Some(0.0)
    })
}

fn content_type(path: &str) -> &'static str {
    match path.rsplit('.').next().unwrap_or_default() {
        "html" => "text/html; charset=utf-8",
        "js" | "mjs" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "txt" | "md" => "text/plain; charset=utf-8",
        "json" | "map" => "application/json",
        "webmanifest" => "application/manifest+json",
        "wasm" => "application/wasm",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "ico" => "image/x-icon",
        "woff2" => "font/woff2",
        "ttf" => "font/ttf",
        "woff" => "font/woff",
        _ => "application/octet-stream",
    }
}
