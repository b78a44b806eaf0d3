//! The daemon's side of the wire, for a device and for the local command line alike.

mod attachment;
pub mod outbox;
mod pushes;
mod reads;
mod requests;
mod scheduler;
mod skipping;
#[cfg(test)]
mod tests;
mod uploads;
mod window;

use std::{collections::HashMap, pin::pin, sync::Arc, time::Duration};

use tokio::{select, task::JoinSet, time::timeout};
use transom_pairing::{ChannelError as Error, FramedChannel, Inbound, Outbound};
use transom_spec::{
    record::Message,
    wire::{
        self, ClientMessage, DaemonMessage, DeviceId, Envelope, ErrorCode, Frame, FrameType, Hello,
        Ref, Refusal, Welcome, caps, send,
    },
};

use self::{attachment::Attachment, outbox::Outbox, reads::Reads, uploads::Uploads};
use crate::{home::user_home, server::Daemon};

/// For the error that explains a closing to leave.
const LAST_WORDS: Duration = Duration::from_secs(1);

/// Who is at the other end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Peer {
    /// A process of the daemon's own user.
    Local,
    Device(DeviceId),
}

/// Dropping it ends every attachment, read and request.
struct Channel {
    daemon: Arc<Daemon>,
    peer: Peer,
    outbox: Outbox,
    attachments: HashMap<Ref, Attachment>,
    reads: Reads,
    uploads: Uploads,
    /// Requests that are still being worked on.
    tasks: JoinSet<()>,
}

/// Serves an authenticated peer whose first message was `first`, and gives the reason it ended.
pub async fn serve(
    daemon: Arc<Daemon>,
    peer: Peer,
    conduit: FramedChannel,
    first: Message,
) -> Error {
    let FramedChannel { mut inbound, mut outbound } = conduit;
    let hello = match greeting(&first) {
        Ok(hello) => hello,
        Err(refusal) => return part(&mut outbound, refusal.into()).await,
    };
    let outbox = Outbox::default();
    outbox.answer(hello.req_id, DaemonMessage::Welcome(welcome(&daemon, &peer)));
    let pushes = pushes::push(daemon.clone(), outbox.clone(), hello.message.has(caps::PUSHES));
    let channel = Channel {
        reads: Reads::new(outbox.clone(), daemon.sessions.clone()),
        uploads: Uploads::new(outbox.clone(), daemon.inbox.clone()),
        daemon,
        peer,
        outbox: outbox.clone(),
        attachments: HashMap::new(),
        tasks: JoinSet::new(),
    };

    let mut receiving = pin!(channel.receive_all(&mut inbound));
    let mut sending = pin!(outbox.send_all(&mut outbound, hello.message.has(caps::DEFLATE)));
    let error = select! {
        biased;
        error = &mut receiving => error,
        error = &mut sending => {
            // A client that sends its last words and leaves makes writing fail first.
            let _ = timeout(LAST_WORDS, receiving).await;
            return error;
        }
        never = pushes => match never {},
    };
    if !error.is_transient() {
        outbox.answer(None, explanation(&error));
        select! {
            biased;
            _ = timeout(LAST_WORDS, sending) => {}
            () = outbox.answers_at_most(0) => {}
        }
    }
    error
}

impl Channel {
    async fn receive_all(mut self, inbound: &mut Inbound) -> Error {
        loop {
            self.outbox.room_for_answers().await;
            if let Err(error) = inbound.message().await.and_then(|message| self.receive(message)) {
                return error;
            }
        }
    }

    fn receive(&mut self, message: Message) -> Result<(), Error> {
        match message {
            Message::Binary(bytes) => {
                let frame = Frame::decode_from_client(bytes)?;
                if frame.kind == FrameType::UploadChunk {
                    return self.uploads.chunk(frame.r#ref, frame.payload);
                }
                let open = self.attachments.get_mut(&frame.r#ref).filter(|open| !open.is_over());
                let Some(attachment) = open else { return Ok(()) };
                if let Some(id) =
                    attachment.session().filter(|_| send::is_interrupt(&frame.payload))
                {
                    self.daemon.sessions.cancel_messages(id);
                }
                attachment.input(frame.payload)?;
            }
            Message::Json(json) => match Envelope::decode(&json) {
                Ok(Envelope { message: ClientMessage::Ack { bytes }, .. }) => {
                    self.outbox.acknowledge(bytes)?;
                }
                Ok(Envelope { message, req_id }) => {
                    if let Err(refusal) = self.request(message, &json, req_id.clone()) {
                        self.outbox.settle(req_id, Err(refusal));
                    }
                }
                Err(Envelope { req_id, .. }) if send::Request::has_type_of(&json) => {
                    if let Err(refusal) = self.send_request(&json) {
                        self.outbox.settle(req_id, Err(refusal));
                    }
                }
                Err(Envelope { message, req_id }) => self.outbox.settle(req_id, Err(message)),
            },
        }
        Ok(())
    }
}

fn greeting(first: &Message) -> Result<Envelope<Hello>, Refusal> {
    let Message::Json(json) = first else { return Err(no_hello()) };
    let Ok(Envelope { message: ClientMessage::Hello(message), req_id }) = Envelope::decode(json)
    else {
        return Err(no_hello());
    };
    if message.version < wire::VERSION {
        let advice =
            "This client is too old for the daemon. Upgrade it, or the relay that serves it.";
        return Err(Refusal::new(ErrorCode::Version, advice));
    }
    Ok(Envelope { message, req_id })
}

fn no_hello() -> Refusal {
    Refusal::new(ErrorCode::BadMessage, "A channel must begin with `hello`.")
}

fn welcome(daemon: &Daemon, peer: &Peer) -> Welcome {
    Welcome {
        version: wire::VERSION,
        caps: vec![caps::NOTIFY.into(), caps::SEND.into(), caps::UPLOAD.into()],
        release: crate::RELEASE.into(),
        machine_name: daemon.access.machine_name().into(),
        home: user_home().to_string_lossy().into(),
        device_id: peer.device().cloned(),
    }
}

fn explanation(error: &Error) -> DaemonMessage {
    DaemonMessage::Error(match error {
        Error::Refused(refusal) => refusal.clone(),
        error => Refusal::new(ErrorCode::BadMessage, format!("Closing the channel: {error}.")),
    })
}

async fn part(outbound: &mut Outbound, error: Error) -> Error {
    let message = Message::Json(Envelope::from(explanation(&error)).encode().into()).into();
    let say = async { outbound.feed(&message).await.and(outbound.close().await) };
    let _ = timeout(LAST_WORDS, say).await;
    error
}

impl Peer {
    pub fn device(&self) -> Option<&DeviceId> {
        match self {
            Self::Local => None,
            Self::Device(id) => Some(id),
        }
    }
}
