//! The local connections that one channel carries, each in a task of its own.

use std::{collections::HashMap, io, time::Duration};

use serde::{Serialize, de::DeserializeOwned};
use tokio::{net::TcpStream, sync::mpsc, try_join};
use transom_client::Event;
use transom_spec::{
    limits,
    record::Message,
    wire::{
        ClientMessage, DaemonMessage, Envelope, Frame, FrameType, Ref, ReqId,
        forward::{Answer, OpenForward, Request},
    },
};

use super::Mapping;
use crate::{
    cli::output::warn,
    forwards::pump::{Inlet, Pump, pump},
};

/// Bytes from the machine that may wait for one local program.
const BUFFER: u64 = 1 << 20;

/// Dropping it ends every connection, once each has been written what has arrived for it.
pub struct Connections {
    /// Those that wait for `forwarding`, by the id of their request.
    opening: HashMap<i64, TcpStream>,
    open: HashMap<Ref, Inlet>,
    last_request: i64,
    /// The credit of each forward bounds what can wait here.
    outgoing: mpsc::UnboundedSender<Outgoing>,
    /// A browser tries a closed port many times, and one warning is enough.
    last_warning: Option<String>,
}

/// Something to send to the daemon.
pub enum Outgoing {
    Message(Message),
    /// The local program has broken its connection off.
    Cancel(Ref),
}

impl Connections {
    /// Also returns what must go to the daemon, each by way of [`Self::sending`].
    pub fn new() -> (Self, mpsc::UnboundedReceiver<Outgoing>) {
        let (outgoing, queue) = mpsc::unbounded_channel();
        let (opening, open) = Default::default();
        (Self { opening, open, last_request: 0, outgoing, last_warning: None }, queue)
    }

    /// Whether the daemon would take another forward.
    pub fn has_room(&self) -> bool {
        self.opening.len() + self.open.len() < limits::FORWARDS_PER_CHANNEL
    }

    /// Asks for a forward that will carry `socket`.
    pub fn open(&mut self, socket: TcpStream, Mapping { address, remote, .. }: Mapping) {
        self.last_request += 1;
        self.opening.insert(self.last_request, socket);
        let message =
            Request::OpenForward(OpenForward { port: remote, address, data: None, credit: BUFFER });
        let request = Envelope { message, req_id: Some(ReqId::Number(self.last_request)) };
        let _ = self.outgoing.send(Outgoing::Message(Message::Json(request.encode().into())));
    }

    /// Takes note of `outgoing`, and gives it as a message.
    pub fn sending(&mut self, outgoing: Outgoing) -> Message {
        match outgoing {
            Outgoing::Message(message) => message,
            Outgoing::Cancel(r#ref) => {
                self.open.remove(&r#ref);
                json(ClientMessage::Cancel { r#ref })
            }
        }
    }

    /// Acts on what the daemon has sent.
    pub fn receive(&mut self, event: Event) {
        match event {
            Event::Frame(frame) => self.with(frame.r#ref, |inlet| inlet.data(frame.payload)),
            Event::Control { message: Some(Envelope { message, req_id }), .. } => match message {
                DaemonMessage::Eof(eof) => drop(self.open.remove(&eof.r#ref)),
                DaemonMessage::Error(refusal) => {
                    self.take_opening(req_id).inspect(reset_when_dropped);
                    if self.last_warning.as_ref() != Some(&refusal.msg) {
                        warn(self.last_warning.insert(refusal.msg));
                    }
                }
                _ => {}
            },
            Event::Control { message: None, json } => {
                if let Ok(Envelope { message, req_id }) = Envelope::decode(&json) {
                    self.receive_answer(message, req_id);
                }
            }
        }
    }

    fn receive_answer(&mut self, answer: Answer, req_id: Option<ReqId>) {
        match answer {
            Answer::Forwarding { r#ref, credit } => {
                let Some(socket) = self.take_opening(req_id) else { return };
                let (inlet, pump) = pump(credit);
                self.open.insert(r#ref, inlet);
                self.last_warning = None;
                tokio::spawn(serve(socket, r#ref, pump, self.outgoing.clone()));
            }
            Answer::ForwardCredit { r#ref, credit } => self.with(r#ref, |it| it.grant(credit)),
            Answer::ForwardEnd { r#ref } => self.with(r#ref, Inlet::end),
            Answer::Ports { .. } => {}
        }
    }

    fn take_opening(&mut self, req_id: Option<ReqId>) -> Option<TcpStream> {
        let Some(ReqId::Number(id)) = req_id else { return None };
        self.opening.remove(&id)
    }

    fn with(&mut self, r#ref: Ref, act: impl FnOnce(&mut Inlet)) {
        if let Some(inlet) = self.open.get_mut(&r#ref) {
            act(inlet);
        }
    }
}

/// One connection's task.
async fn serve(
    mut socket: TcpStream,
    r#ref: Ref,
    pump: Pump,
    outgoing: mpsc::UnboundedSender<Outgoing>,
) {
    let send = |message| drop(outgoing.send(Outgoing::Message(message)));
    let (mut reader, writer) = pump.split(&mut socket);
    let to_machine = async {
        loop {
            match reader.next().await {
                Ok(Some(payload)) => {
                    let frame = Frame { kind: FrameType::UploadChunk, r#ref, payload };
                    send(Message::Binary(frame.encode()));
                }
                Ok(None) => break send(json(Request::ForwardEnd { r#ref })),
                // The forward is over, but what it has delivered must still be written.
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    };
    let grant = |written| send(json(Request::ForwardCredit { r#ref, credit: written + BUFFER }));
    if try_join!(to_machine, writer.run(grant)).is_err() {
        let _ = outgoing.send(Outgoing::Cancel(r#ref));
        reset_when_dropped(&socket);
    }
}

/// After a plain close, the local program would take a response that was cut off for a whole one.
fn reset_when_dropped(socket: &TcpStream) {
    let _ = socket2::SockRef::from(socket).set_linger(Some(Duration::ZERO));
}

fn json(message: impl Serialize + DeserializeOwned) -> Message {
    Message::Json(Envelope::from(message).encode().into())
}
