//! The HTTP/1.1 client: one request on one connection.
//!
//! The caller makes the connection, because each has its own rules for where it may lead: a relay
//! is dialled through the user's proxy, and a push service only at addresses that were checked.
//! The caller also sets the deadline. Dropping the future or the response closes the connection.

use std::{
    error::Error,
    io,
    time::{Duration, SystemTime},
};

use bytes::Bytes;
use http_body_util::{BodyExt, Limited};
use hyper::{
    Request, StatusCode,
    body::{Body, Incoming},
    client::conn::http1,
    header,
};
use hyper_util::rt::TokioIo;
use tokio_util::task::AbortOnDropHandle;

use crate::Socket;

/// A response whose head has arrived, and whose body has not been read.
pub struct Response {
    inner: hyper::Response<Incoming>,
    _connection: AbortOnDropHandle<hyper::Result<()>>,
}

/// Sends `request`, whose URI is a path, with `host` as its `Host` header.
pub async fn send<B>(
    socket: Box<dyn Socket>,
    host: &str,
    mut request: Request<B>,
) -> io::Result<Response>
where
    B: Body<Data: Send, Error: Into<Box<dyn Error + Send + Sync>>> + Send + 'static,
{
    request.headers_mut().insert(header::HOST, host.parse().map_err(io::Error::other)?);
    let (mut sender, connection) =
        http1::handshake(TokioIo::new(socket)).await.map_err(io::Error::other)?;
    let _connection = AbortOnDropHandle::new(tokio::spawn(connection.with_upgrades()));
    let inner = sender.send_request(request).await.map_err(io::Error::other)?;
    Ok(Response { inner, _connection })
}

impl Response {
    /// The response's status code.
    pub fn status(&self) -> StatusCode {
        self.inner.status()
    }

    /// How long the server asks us to wait, if it sent a valid `Retry-After` header.
    pub fn retry_after(&self) -> Option<Duration> {
        let value = self.inner.headers().get(header::RETRY_AFTER)?;
        parse_retry_after(value.to_str().ok()?, SystemTime::now())
    }

    /// Reads the whole body. Fails if it is longer than `limit` bytes.
    pub async fn read(self, limit: usize) -> io::Result<hyper::Response<Bytes>> {
        let (head, body) = self.inner.into_parts();
        let body = Limited::new(body, limit).collect().await.map_err(io::Error::other)?;
        Ok(hyper::Response::from_parts(head, body.to_bytes()))
    }

    /// The tunnel that follows a successful `CONNECT`.
    pub(crate) async fn into_tunnel(self) -> io::Result<Box<dyn Socket>> {
        let tunnel = hyper::upgrade::on(self.inner).await.map_err(io::Error::other)?;
        Ok(Box::new(TokioIo::new(tunnel)))
    }
}

/// The header holds either a number of seconds or a date.
fn parse_retry_after(value: &str, now: SystemTime) -> Option<Duration> {
    match value.trim().parse() {
        Ok(seconds) => Some(Duration::from_secs(seconds)),
        Err(_) => httpdate::parse_http_date(value).ok()?.duration_since(now).ok(),
    }
}

#[cfg(test)]
mod tests {
    use http_body_util::Empty;
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex},
        time::timeout,
    };

    use super::*;

    /// Sends a request to a server that writes `answer`. Also gives the server's end.
    async fn exchange(answer: &str) -> (Response, DuplexStream) {
        let (ours, mut server) = duplex(4096);
        let request = Request::get("/path").body(Empty::<Bytes>::new()).unwrap();
        let serve = async {
            let mut head = Vec::new();
            while !head.ends_with(b"\r\n\r\n") {
                head.push(server.read_u8().await.unwrap());
            }
            assert_eq!(head, b"GET /path HTTP/1.1\r\nhost: relay.test\r\n\r\n");
            server.write_all(answer.as_bytes()).await.unwrap();
        };
        let (response, ()) = tokio::join!(send(Box::new(ours), "relay.test", request), serve);
        (response.unwrap(), server)
    }

    #[tokio::test]
    async fn a_body_is_read_only_up_to_the_limit() {
        let answer = "HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\nhello";
        assert_eq!(exchange(answer).await.0.read(5).await.unwrap().body(), "hello");
        assert!(exchange(answer).await.0.read(4).await.is_err());
    }

    #[tokio::test]
    async fn the_head_is_given_without_the_body_and_dropping_it_closes_the_connection() {
        let answer = "HTTP/1.1 429 Busy\r\nretry-after: 7\r\ncontent-length: 5\r\n\r\n";
        let (response, mut server) = exchange(answer).await;
        assert_eq!(response.status(), StatusCode::TOO_MANY_REQUESTS);
        assert_eq!(response.retry_after(), Some(Duration::from_secs(7)));
        drop(response);
        let end = timeout(Duration::from_secs(60), server.read(&mut [0])).await;
        assert_eq!(end.unwrap().unwrap(), 0);
    }

    #[test]
    fn retry_after_is_read_as_seconds_or_as_a_date() {
        let parse = |value| parse_retry_after(value, SystemTime::UNIX_EPOCH);
        let hour = Some(Duration::from_secs(3600));
        assert_eq!(parse("3600"), hour);
        assert_eq!(parse("Thu, 01 Jan 1970 01:00:00 GMT"), hour);
        assert_eq!(parse("soon"), None);
    }
}
