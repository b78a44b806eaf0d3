//! A connection to a daemon that misbehaves.
#![cfg(test)]

use std::time::Duration;

use bytes::Bytes;
use serde_json::{Value, json};
use tokio::{io, time::timeout};
use transom_client::{Connection, Error, FramedChannel};
use transom_spec::{
    record::Message,
    wire::{ClientMessage, DaemonMessage, Ref},
};

const MIB: usize = 1 << 20;

/// The daemon answers pings, and any other request with what `answers` gives for it.
fn connect(answers: impl Fn(&Value) -> Vec<Value> + Send + 'static) -> Connection {
    let (ours, mut theirs) = pair();
    tokio::spawn(async move {
        while let Ok(Message::Json(json)) = theirs.inbound.message().await {
            let request: Value = serde_json::from_slice(&json).unwrap();
            let answers = match request["type"].as_str() {
                Some("hello") => Vec::new(),
                Some("ping") => vec![json!({"type": "pong", "reqId": request["reqId"]})],
                _ => answers(&request),
            };
            for answer in answers {
                let message = Message::Json(answer.to_string().into()).into();
                let _ = theirs.outbound.feed(&message).await;
            }
            let _ = theirs.outbound.flush().await;
        }
    });
    Connection::open(ours, &[])
}

fn pair() -> (FramedChannel<Error>, FramedChannel<Error>) {
    let framed = |stream| {
        let (reader, writer) = io::split(stream);
        FramedChannel::over_bytes(reader, writer)
    };
    let (ours, theirs) = io::duplex(MIB);
    (framed(ours), framed(theirs))
}

async fn failure_of_list(connection: &mut Connection) -> String {
    let answer = timeout(Duration::from_secs(60), connection.request(ClientMessage::List));
    answer.await.expect("it waits for ever").unwrap_err().to_string()
}

#[tokio::test]
async fn an_answer_that_cannot_be_decoded_is_an_error_and_the_channel_goes_on() {
    let mut connection = connect(|request| {
        vec![json!({"type": "sessions", "sessions": 7, "reqId": request["reqId"]})]
    });
    assert!(failure_of_list(&mut connection).await.contains("can't be decoded"));
    assert_eq!(connection.request(ClientMessage::Ping).await.unwrap(), DaemonMessage::Pong);
}

#[tokio::test]
async fn a_request_has_a_deadline_even_if_pings_are_answered() {
    let mut connection = connect(|_| vec![json!({"type": "fromALaterRelease"})]);
    let answer = connection.request_within(ClientMessage::List, Duration::from_millis(50)).await;
    assert!(answer.unwrap_err().to_string().contains("has not answered"));
    assert_eq!(connection.request(ClientMessage::Ping).await.unwrap(), DaemonMessage::Pong);
}

#[tokio::test]
async fn messages_for_a_daemon_that_does_not_read_are_bounded() {
    let (ours, _theirs) = pair();
    let (mut connection, message) = (Connection::open(ours, &[]), Bytes::from(vec![0; MIB]));
    for _ in 0..200 {
        connection.send_raw(Message::Binary(message.clone()));
    }
    assert!(failure_of_list(&mut connection).await.contains("too much is waiting"));
}

#[tokio::test]
async fn input_that_gets_no_credit_is_bounded() {
    let mut connection = connect(|request| {
        let credit = json!({"type": "inputAck", "ref": 1, "seq": 0, "credit": 0});
        vec![credit, json!({"type": "ok", "reqId": request["reqId"]})]
    });
    connection.request(ClientMessage::List).await.unwrap();
    connection.input(Ref(1), &vec![0; 200 * MIB]);
    assert!(failure_of_list(&mut connection).await.contains("too much is waiting"));
}
