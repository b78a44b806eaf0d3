//! Tunnels through an HTTP proxy, with `CONNECT`.

use std::io;

use bytes::Bytes;
use http_body_util::Empty;
use hyper::{Request, header};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use transom_spec::Origin;

use crate::{Socket, http, tcp, tls};

/// A proxy's address and credentials.
#[derive(Clone)]
pub struct Proxy(Intercept);

impl Proxy {
    /// The proxy that `HTTPS_PROXY` and `NO_PROXY` name for `origin`. Plain HTTP is used only for
    /// local relays, so it is never proxied.
    pub fn from_environment(origin: &Origin) -> Option<Self> {
        let uri = origin.to_string().parse().ok().filter(|_| origin.is_secure())?;
        Matcher::from_env().intercept(&uri).map(Self)
    }

    /// A connection to `to`, whose name the proxy resolves.
    pub async fn tunnel(&self, to: &Origin) -> io::Result<Box<dyn Socket>> {
        let Self(proxy) = self;
        let host = proxy.uri().host().unwrap_or_default();
        let is_secure = match proxy.uri().scheme_str() {
            Some("https") => true,
            Some("http") => false,
            _ => return Err(io::Error::other("only http:// and https:// proxies are supported")),
        };
        let port = proxy.uri().port_u16().unwrap_or(if is_secure { 443 } else { 80 });
        let mut socket: Box<dyn Socket> = Box::new(tcp::connect(host, port).await?);
        if is_secure {
            socket = tls::connect(tls::client_config(), socket, host).await?;
        }
        let target = format!("{}:{}", to.host(), to.port());
        let mut request = Request::connect(&target);
        if let Some(credentials) = proxy.basic_auth() {
            request = request.header(header::PROXY_AUTHORIZATION, credentials);
        }
        let request = request.body(Empty::<Bytes>::new()).map_err(io::Error::other)?;
        let answer = http::send(socket, &target, request).await?;
        if !answer.status().is_success() {
            return Err(io::Error::other(format!("it answered {}", answer.status())));
        }
        answer.into_tunnel().await
    }
}
