//! The one request that is forwarded to a daemon. Its body and its answer are opaque here.

use std::net::IpAddr;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::{StatusCode, body::Body};
use tokio::time::timeout;
use transom_net::frame::{read_frame, write_frame};
use transom_spec::{
    MachineId, limits,
    relay::{StreamHeader, StreamKind},
};

use super::{HttpConnection, Request, Response, respond, routes::too_many, text};
use crate::{limiter::Attempt, machines::Unavailable};

pub(super) async fn forward(
    http: &HttpConnection,
    request: Request,
    machine: MachineId,
    peer: IpAddr,
) -> Response {
    if request.body().size_hint().lower() > limits::PAIRING_BODY as u64 {
        return too_large();
    }
    let Some(_permit) = http.admit(Attempt::Pairing, peer) else { return too_many() };
    let body = Limited::new(request.into_body(), limits::PAIRING_BODY).collect();
    let body = match timeout(limits::HANDSHAKE, body).await {
        Ok(Ok(body)) => body.to_bytes(),
        Ok(Err(error)) if error.is::<LengthLimitError>() => return too_large(),
        Ok(Err(_)) => return text(StatusCode::BAD_REQUEST, "The body is malformed.\n"),
        Err(_) => return text(StatusCode::REQUEST_TIMEOUT, "The body took too long.\n"),
    };
    let header = StreamHeader { kind: StreamKind::Pairing, peer };
    let mut stream = match http.relay.open(machine, header).await {
        Ok(stream) => stream,
        Err(Unavailable::Offline) => return offline(),
        Err(Unavailable::Busy) => return too_many(),
    };
    http.relay.metrics.pairings.add(1);
    let exchange = async {
        write_frame(&mut stream.writer, &body).await?;
        read_frame(&mut stream.reader, limits::PAIRING_BODY).await
    };
    match timeout(limits::HANDSHAKE, exchange).await {
        Ok(Ok(answer)) => respond(StatusCode::OK, "application/octet-stream", answer),
        Ok(Err(_)) if !stream.slot.uplink_is_alive().await => offline(),
        _ => text(StatusCode::GATEWAY_TIMEOUT, "The machine gave no answer.\n"),
    }
}

fn too_large() -> Response {
    text(StatusCode::PAYLOAD_TOO_LARGE, "A pairing request is at most 4 KiB.\n")
}

fn offline() -> Response {
    text(StatusCode::SERVICE_UNAVAILABLE, "The machine is offline.\n")
}
