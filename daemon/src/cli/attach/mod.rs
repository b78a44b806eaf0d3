//! Shows a session in the user's terminal until it ends or they detach, through any outage.

mod console;
mod keys;
mod place;
mod replay;
mod user;

use std::{
    io,
    pin::pin,
    process::ExitCode,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use tokio::{
    select,
    time::{sleep, timeout_at},
};
use transom_client::{Connection, Error, Event};
use transom_spec::{
    Size,
    record::Message,
    text,
    wire::{
        Attach, Attached, ClientMessage, DaemonMessage, Envelope, Exit, ExitReason, FrameType,
        SessionId, send,
    },
};

use self::{
    console::Console,
    keys::Keys,
    place::Place,
    user::{Action, User},
};
use super::{destination::Destination, output::warn, sessions::describe_exit};
use crate::platform;

/// Input that may wait for the program, before we stop reading more.
const MOST_UNWRITTEN: u64 = 16 << 20;
const FIRST_RETRY: Duration = Duration::from_millis(100);
const LONGEST_RETRY: Duration = Duration::from_secs(1);
/// With input unacknowledged and nothing heard for this long, further keys would land too late.
const STALL: Duration = Duration::from_secs(5);
/// A detach waits for input that is still on its way, until this passes with none of it taken.
const PARTING: Duration = Duration::from_secs(1);

/// What the end of piped input means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// The program was started to read it, and should see it end.
    PassOn,
    Ignore,
}

struct View<'a> {
    destination: &'a Destination,
    id: SessionId,
    place: Place,
    console: Console,
    user: User,
    needs_repaint: bool,
    /// The bytes of input that the program had not read when the user left.
    unread: u64,
    /// Whether some of them had not even been sent.
    is_cut: bool,
}

enum Outcome {
    Exited(Exit),
    Detached,
    Signalled(i32),
}

pub fn own_size() -> Option<Size> {
    platform::terminal_size(io::stdout()).or_else(|| platform::terminal_size(io::stdin()))
}

pub fn dimensions() -> (Option<u32>, Option<u32>) {
    own_size().map(|size| (size.cols.into(), size.rows.into())).unzip()
}

/// Gives the program's exit status, or success after a detach.
pub async fn show(
    destination: &Destination,
    connection: Connection,
    attached: Attached,
    ending: Ending,
) -> Result<ExitCode> {
    // Signals are caught before the terminal is changed, so that it is always put back.
    let mut user = User::listen(ending)?;
    let console = Console::open()?;
    user.keys = console.has_keyboard().then(Keys::default);
    let place = Place::new(&attached, own_size(), false);
    let mut view = View {
        destination,
        id: attached.id,
        place,
        console,
        user,
        needs_repaint: false,
        unread: 0,
        is_cut: false,
    };
    let (message, code) = match view.run(connection).await? {
        Outcome::Signalled(number) => return Ok(ExitCode::from(128 + number as u8)),
        Outcome::Exited(exit) if exit.reason == ExitReason::Exited => return Ok(exit.code.into()),
        Outcome::Exited(exit) => {
            (format!("session {}: {}", view.id, describe_exit(exit)), exit.code)
        }
        Outcome::Detached => (format!("detached; session {} keeps running", view.id), 0),
    };
    view.console.leave_for_message();
    warn(message);
    if view.is_cut {
        warn(format_args!(
            "the program isn't reading, so up to {} bytes of input were dropped",
            view.unread
        ));
    } else if view.unread > 0 {
        warn(format_args!("the program has not yet read the last {} bytes of input", view.unread));
    }
    Ok(code.into())
}

impl View<'_> {
    async fn run(&mut self, mut connection: Connection) -> Result<Outcome> {
        loop {
            let cause = match self.converse(&mut connection).await {
                Ok(outcome) => {
                    if matches!(outcome, Outcome::Detached) {
                        self.let_input_arrive(&mut connection).await;
                    }
                    connection.close().await;
                    return Ok(outcome);
                }
                Err(error) => error.downcast::<Error>()?,
            };
            if !cause.is_transient() {
                return Err(cause.into());
            }
            // Nothing says how much of it the program got, so going on could leave a hole.
            ensure!(
                self.user.keys.is_some() || connection.unwritten_input() == 0,
                "the connection broke while piped input was on its way; session {} keeps running",
                self.id
            );
            if connection.has_held_input() {
                self.drop_keys();
            }
            drop(connection);
            match self.reconnect().await? {
                Ok(again) => connection = again,
                Err(outcome) => return Ok(outcome),
            }
        }
    }

    async fn converse(&mut self, connection: &mut Connection) -> Result<Outcome> {
        let mut waiting_since: Option<Instant> = None;
        loop {
            // A repaint changes the attachment, which would cut a paste short.
            if self.needs_repaint && connection.unwritten_input() == 0 {
                self.repaint(connection).await?;
            }
            let takes_input = connection.unwritten_input() < MOST_UNWRITTEN;
            select! {
                event = connection.next() => {
                    waiting_since = None;
                    if let Some(exit) = self.on_event(event?)? {
                        return Ok(Outcome::Exited(exit));
                    }
                }
                action = self.user.next(takes_input) => match action {
                    Action::Input(input) => {
                        if waiting_since.is_none() && connection.unwritten_input() > 0 {
                            // A program that isn't reading is silent too, but its daemon answers this.
                            connection.send(ClientMessage::Ping);
                            waiting_since = Some(Instant::now());
                        }
                        if self.user.keys.is_some() && waiting_since.is_some_and(|since| since.elapsed() > STALL) {
                            self.drop_keys();
                            return Err(Error::Silent.into());
                        }
                        self.send_input(connection, &input);
                    }
                    Action::Resize => self.resize(connection),
                    Action::Suspend => {
                        self.console.suspend()?;
                        self.needs_repaint = true;
                    }
                    Action::Leave(outcome) => return Ok(outcome),
                },
            }
        }
    }

    fn send_input(&self, connection: &mut Connection, input: &[u8]) {
        let attachment = self.place.attachment;
        connection.input(attachment, input);
        // The key would wait for ever behind a paste that the program isn't reading.
        if self.user.keys.is_some() && send::is_interrupt(input) && connection.has_held_input() {
            connection.drop_held_input(attachment);
            let discard = Envelope::from(send::Request::DiscardInput { id: self.id.clone() });
            connection.send_raw(Message::Json(discard.encode().into()));
            connection.input(attachment, input);
        }
    }

    async fn let_input_arrive(&mut self, connection: &mut Connection) {
        let mut deadline = Instant::now();
        self.unread = u64::MAX;
        while connection.unwritten_input() > 0 {
            if connection.unwritten_input() < self.unread {
                (self.unread, deadline) = (connection.unwritten_input(), Instant::now() + PARTING);
            }
            if !matches!(timeout_at(deadline.into(), connection.next()).await, Ok(Ok(_))) {
                break;
            }
        }
        (self.unread, self.is_cut) = (connection.unwritten_input(), connection.has_held_input());
    }

    fn on_event(&mut self, event: Event) -> Result<Option<Exit>> {
        let ours = self.place.attachment;
        let message = match event {
            Event::Frame(frame) if frame.kind == FrameType::Output && frame.r#ref == ours => {
                return self.console.show(&self.place.advance(frame.payload)).map(|()| None);
            }
            Event::Control { message: Some(envelope), .. } => envelope.message,
            Event::Control { json, .. } if send::Answer::discarded_ref(&json) == Some(ours) => {
                ensure!(
                    self.user.keys.is_some(),
                    "piped input was dropped by an interrupt; session {} may keep running",
                    self.id
                );
                self.console.notify("Input that the program had not read was dropped");
                return Ok(None);
            }
            _ => return Ok(None),
        };
        match message {
            DaemonMessage::Exit { r#ref, exit } if r#ref == ours => return Ok(Some(exit)),
            DaemonMessage::SnapshotBegin { r#ref, size, .. } if r#ref == ours => {
                self.place.on_size(size);
                self.place.move_to(None);
            }
            DaemonMessage::SnapshotEnd { r#ref, seq } if r#ref == ours => {
                self.place.move_to(Some(seq))
            }
            DaemonMessage::Size { r#ref, size } if r#ref == ours && self.place.on_size(size) => {
                self.needs_repaint = true;
            }
            DaemonMessage::Paired { device, .. } => {
                self.console.notify(&format!("“{}” was paired", text::printable(&device.label)));
            }
            _ => {}
        }
        Ok(None)
    }

    fn resize(&mut self, connection: &Connection) {
        if let Some(size) = own_size() {
            self.place.on_own_resize(size);
            let (r#ref, cols, rows) = (self.place.attachment, size.cols.into(), size.rows.into());
            connection.send(ClientMessage::Resize { r#ref, cols, rows });
        }
    }

    /// Trades the attachment for one that begins with a snapshot.
    async fn repaint(&mut self, connection: &mut Connection) -> Result<(), Error> {
        self.needs_repaint = false;
        self.place.move_to(None);
        let old = self.place.attachment;
        self.place = attach(connection, &self.id, None).await?;
        connection.send(ClientMessage::Detach { r#ref: old });
        connection.forget_input(old);
        Ok(())
    }

    /// Tries for ever. The inner error is the user giving up.
    async fn reconnect(&mut self) -> Result<Result<Connection, Outcome>> {
        self.console.set_status(Some("reconnecting…"));
        let (id, resume_from) = (self.id.clone(), self.place.resume_from());
        let mut dialling = pin!(redial(self.destination, &id, resume_from));
        let (connection, place) = loop {
            select! {
                dialled = &mut dialling => break dialled?,
                // Piped input can wait. Keys can't: they would land in whatever runs by then.
                action = self.user.next(self.user.keys.is_some()) => match action {
                    Action::Input(_) => self.drop_keys(),
                    Action::Resize => self.place.move_to(None),
                    Action::Suspend => {
                        self.console.suspend()?;
                        self.place.move_to(None);
                    }
                    Action::Leave(outcome) => return Ok(Err(outcome)),
                },
            }
        };
        self.console.set_status(None);
        self.needs_repaint |= self.place.resume_from() != resume_from;
        self.place = place;
        Ok(Ok(connection))
    }

    fn drop_keys(&mut self) {
        self.console.interrupt_with("reconnecting; keys are not sent (Ctrl-\\ d leaves)");
        self.place.move_to(None);
    }
}

async fn redial(
    destination: &Destination,
    id: &SessionId,
    last_seq: Option<u64>,
) -> Result<(Connection, Place), Error> {
    let mut pause = FIRST_RETRY;
    loop {
        sleep(pause).await;
        let attempt = async {
            let mut connection = destination.dial_for_terminal().await?;
            attach(&mut connection, id, last_seq).await.map(|place| (connection, place))
        };
        match attempt.await {
            Err(error) if error.is_transient() => pause = (pause * 2).min(LONGEST_RETRY),
            outcome => return outcome,
        }
    }
}

async fn attach(
    connection: &mut Connection,
    id: &SessionId,
    last_seq: Option<u64>,
) -> Result<Place, Error> {
    let (cols, rows) = dimensions();
    let request = Attach { id: id.clone(), last_seq, cols, rows, ..Attach::default() };
    match connection.request(ClientMessage::Attach(request)).await? {
        DaemonMessage::Attached(attached) => Ok(Place::new(&attached, own_size(), true)),
        _ => Err(Error::Protocol("it gave an answer of the wrong type")),
    }
}
