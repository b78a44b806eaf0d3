//! HTTPS to the authority, one connection a request: an order is a dozen requests in weeks.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result};
use bytes::Bytes;
use futures_util::future::BoxFuture;
use hyper::{Request, Uri, client::conn::http1, header};
use hyper_util::rt::TokioIo;
use instant_acme::{BodyWrapper, BytesResponse, Error, HttpClient};
use rustls::{ClientConfig, RootCertStore};
use tokio::{net::TcpStream, sync::watch};
use tokio_rustls::TlsConnector;

use super::retry::parse_retry_after;
use crate::transport::crypto_provider;

type Body = BodyWrapper<Bytes>;

#[derive(Clone)]
pub struct Https {
    tls: TlsConnector,
    /// The ACME library's errors don't carry this header, so it is noted here.
    retry_after: watch::Sender<Duration>,
}

impl Https {
    pub fn new() -> Result<Self> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        let config = ClientConfig::builder_with_provider(crypto_provider())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth();
        Ok(Self { tls: Arc::new(config).into(), retry_after: watch::Sender::default() })
    }

    /// The wait that the latest answer asked for, or zero.
    pub fn retry_after(&self) -> Duration {
        *self.retry_after.borrow()
    }
}

impl HttpClient for Https {
    fn request(&self, request: Request<Body>) -> BoxFuture<'static, Result<BytesResponse, Error>> {
        let (Self { tls, retry_after }, uri) = (self.clone(), request.uri().clone());
        Box::pin(async move {
            let failed = |error| Error::Other(format!("can't reach {uri}: {error:#}").into());
            let response = send(tls, request).await.map_err(failed)?;
            let asked = response.parts.headers.get(header::RETRY_AFTER);
            let asked =
                asked.and_then(|it| parse_retry_after(it.to_str().ok()?, SystemTime::now()));
            retry_after.send_replace(asked.unwrap_or_default());
            Ok(response)
        })
    }
}

async fn send(tls: TlsConnector, mut request: Request<Body>) -> Result<BytesResponse> {
    let uri = std::mem::take(request.uri_mut());
    let authority = uri.authority().context("the URL has no host")?;
    *request.uri_mut() = uri.path_and_query().cloned().map(Uri::from).unwrap_or_default();
    request.headers_mut().insert(header::HOST, authority.as_str().parse()?);
    let host = authority.host().trim_matches(['[', ']']);
    let socket = TcpStream::connect((host, authority.port_u16().unwrap_or(443))).await?;
    let socket = tls.connect(host.to_owned().try_into()?, socket).await?;
    let (mut sender, connection) = http1::handshake(TokioIo::new(socket)).await?;
    tokio::spawn(connection);
    Ok(sender.send_request(request).await?.into())
}
