//! Fetches a small file, as a browser would.

use anyhow::{Result, anyhow};
use bytes::Bytes;
use http_body_util::Empty;
use hyper::{Method, Request, header};
use tokio::time::timeout;
use transom_net::{
    dial::{DialError, Dialler},
    http,
};
use transom_spec::{Origin, limits};

/// Many times the size of an export's manifest.
const LARGEST_ANSWER: usize = 1 << 20;

pub async fn fetch(origin: &Origin, path: &str) -> Result<hyper::Response<Bytes>> {
    let request = Request::builder().method(Method::GET).uri(path);
    let request = request.header(header::USER_AGENT, "transom").body(Empty::<Bytes>::new())?;
    let exchange = async {
        let socket = Dialler::to(origin).connect().await.map_err(|error| match error {
            // Its own sentence would call the host a relay.
            DialError::Unreachable { cause, .. } => anyhow!(cause),
            error => error.into(),
        })?;
        Ok(http::send(socket, &origin.authority(), request).await?.read(LARGEST_ANSWER).await?)
    };
    timeout(limits::HANDSHAKE, exchange).await.map_err(|_| anyhow!("it gave no answer"))?
}
