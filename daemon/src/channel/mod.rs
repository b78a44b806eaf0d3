//! The daemon's side of the wire, for a device and for the local command line alike.
//!
//! A channel does three things at once. It reads the client's messages and acts on them
//! ([`requests`], [`streams`]), it tells the client of changes unasked ([`events`]), and it sends
//! what those two have queued ([`outbox`]).

mod compressor;
mod events;
mod outbox;
mod requests;
mod scheduler;
mod services;
mod skip_ahead;
mod streams;
#[cfg(test)]
mod tests;
mod window;

use std::{pin::pin, time::Duration};

use tokio::{select, time::timeout};
use transom_pairing::{ChannelError, FramedChannel, Inbound, Outbound};
use transom_spec::{
    record::Message,
    wire::{
        self, ClientMessage, DaemonMessage, Envelope, ErrorCode, Frame, Hello, Refusal, Welcome,
        caps,
    },
};

pub use self::services::{Peer, ServerControl, Services};
use self::{
    compressor::Compressor, events::SentLists, outbox::Outbox, requests::Dispatcher,
    streams::Streams,
};
use crate::home::user_home;

/// How long a closing channel is given to send its last error, or to read its last requests.
const CLOSING_GRACE: Duration = Duration::from_secs(1);

/// Serves an authenticated peer whose first message was `first`. Returns why the channel ended.
pub async fn serve(
    services: Services,
    peer: Peer,
    framed: FramedChannel,
    first: Message,
) -> ChannelError {
    let FramedChannel { mut inbound, mut outbound } = framed;
    let Envelope { message: hello, req_id } = match read_hello(&first) {
        Ok(hello) => hello,
        Err(refusal) => return close_with(&mut outbound, refusal.into()).await,
    };
    if peer.device().is_some() {
        services.sessions.login_environment().prepare();
    }
    let outbox = Outbox::default();
    outbox.message(req_id, DaemonMessage::Welcome(welcome(services.access.machine_name(), &peer)));
    let sent = SentLists::new(&hello, &services.sessions);
    let events = hello
        .has(caps::PUSHES)
        .then(|| events::send(&services.sessions, &sent, &services.access, &outbox));
    let agent_events = hello
        .has(caps::AGENTS)
        .then(|| events::send_agents(services.agents.clone(), sent.agents.clone(), outbox.clone()));

    let streams = Streams::new(outbox.clone(), peer.device().map(|_| services.awake.clone()));
    let dispatcher = Dispatcher::new(services, peer, sent, outbox.clone());
    let mut receiving = pin!(receive_all(&mut inbound, dispatcher, streams, &outbox));
    let mut sending = pin!(outbox.send_all(&mut outbound, Compressor::for_client(&hello)));
    let error = select! {
        biased;
        error = &mut receiving => error,
        error = &mut sending => {
            // When a client sends a request and leaves at once, writing fails before the request
            // is read. It must still be carried out.
            let _ = timeout(CLOSING_GRACE, receiving).await;
            return error;
        }
        Some(never) = async { Some(events?.await) } => match never {},
        Some(never) = async { Some(agent_events?.await) } => match never {},
    };
    if !error.is_transient() {
        outbox.message(None, explanation(&error));
        select! {
            biased;
            _ = timeout(CLOSING_GRACE, sending) => {}
            () = outbox.messages_at_most(0) => {}
        }
    }
    error
}

/// Acts on the client's messages until the channel breaks. Every stream and every unanswered
/// request ends with this future.
async fn receive_all(
    inbound: &mut Inbound,
    mut dispatcher: Dispatcher,
    mut streams: Streams,
    outbox: &Outbox,
) -> ChannelError {
    loop {
        outbox.room_for_messages().await;
        let handled = inbound.message().await.and_then(|message| match message {
            Message::Binary(bytes) => streams.receive(Frame::decode_from_client(bytes)?),
            Message::Json(json) => dispatcher.receive(&json, &mut streams),
        });
        if let Err(error) = handled {
            return error;
        }
    }
}

fn read_hello(first: &Message) -> Result<Envelope<Hello>, Refusal> {
    let Message::Json(json) = first else { return Err(no_hello()) };
    let Ok(Envelope { message: ClientMessage::Hello(message), req_id }) = Envelope::decode(json)
    else {
        return Err(no_hello());
    };
    if message.version < wire::VERSION {
        let advice = "This client is too old for the daemon. Upgrade it: for an app, upgrade the \
            relay that serves it, or export it to its static host again.";
        return Err(Refusal::new(ErrorCode::Version, advice));
    }
    Ok(Envelope { message, req_id })
}

fn no_hello() -> Refusal {
    Refusal::new(ErrorCode::BadMessage, "A channel must begin with `hello`.")
}

fn welcome(machine_name: &str, peer: &Peer) -> Welcome {
    Welcome {
        version: wire::VERSION,
        caps: caps::OF_DAEMON.iter().map(|&cap| cap.into()).collect(),
        release: crate::RELEASE.into(),
        machine_name: machine_name.into(),
        home: user_home().to_string_lossy().into(),
        device_id: peer.device().cloned(),
    }
}

/// The message that tells the client why its channel is being closed.
fn explanation(error: &ChannelError) -> DaemonMessage {
    DaemonMessage::Error(match error {
        ChannelError::Refused(refusal) => refusal.clone(),
        error => Refusal::new(ErrorCode::BadMessage, format!("Closing the channel: {error}.")),
    })
}

/// Closes a channel that has no outbox yet, after telling the client why.
async fn close_with(outbound: &mut Outbound, error: ChannelError) -> ChannelError {
    let message = Message::Json(Envelope::from(explanation(&error)).encode().into()).into();
    let say = async { outbound.feed(&message).await.and(outbound.close().await) };
    let _ = timeout(CLOSING_GRACE, say).await;
    error
}
