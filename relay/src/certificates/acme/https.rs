//! Connects the ACME library to our HTTP client.
//!
//! Each request gets its own connection, since an order is only a dozen requests every few weeks.

use std::time::Duration;

use anyhow::{Context, Result};
use bytes::Bytes;
use futures_util::future::BoxFuture;
use http_body_util::Full;
use hyper::{Request, Uri};
use instant_acme::{BodyWrapper, BytesResponse, Error, HttpClient};
use rustls::ClientConfig;
use tokio::sync::watch;
use transom_net::{http, tcp, tls};

/// Far more than the largest answer, which is a certificate chain.
const LONGEST_ANSWER: usize = 1 << 20;

type Body = BodyWrapper<Bytes>;

/// The HTTPS client for one order.
#[derive(Clone)]
pub struct Https {
    tls: ClientConfig,
    /// The ACME library's errors don't carry the `Retry-After` header, so it is recorded here.
    retry_after: watch::Sender<Duration>,
}

impl Https {
    /// Reads the system's root certificates anew, since a relay may run for months.
    pub fn new() -> Self {
        Self { tls: tls::load_client_config(), retry_after: watch::Sender::default() }
    }

    /// The wait that the latest answer asked for, or zero.
    pub fn retry_after(&self) -> Duration {
        *self.retry_after.borrow()
    }

    async fn send(self, mut request: Request<Body>) -> Result<BytesResponse> {
        let uri = std::mem::take(request.uri_mut());
        let authority = uri.authority().context("the URL has no host")?;
        *request.uri_mut() = uri.path_and_query().cloned().map(Uri::from).unwrap_or_default();
        let socket = tcp::connect(authority.host(), authority.port_u16().unwrap_or(443)).await?;
        let socket = tls::connect(self.tls, Box::new(socket), authority.host()).await?;
        let response = http::send(socket, authority.as_str(), request).await?;
        self.retry_after.send_replace(response.retry_after().unwrap_or_default());
        Ok(response.read(LONGEST_ANSWER).await?.map(Full::new).into())
    }
}

impl HttpClient for Https {
    fn request(&self, request: Request<Body>) -> BoxFuture<'static, Result<BytesResponse, Error>> {
        let (https, uri) = (self.clone(), request.uri().clone());
        let failed = move |error| Error::Other(format!("can't reach {uri}: {error:#}").into());
        Box::pin(async move { https.send(request).await.map_err(failed) })
    }
}
