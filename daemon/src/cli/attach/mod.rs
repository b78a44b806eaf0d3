//! Shows a session in the user's terminal until it ends or they detach, through any outage.

mod console;
mod detach_key;
mod input;
mod position;
mod replay;

use std::{
    io,
    pin::pin,
    process::ExitCode,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use tokio::{select, time::timeout_at};
use transom_client::{Backoff, Connection, Error, Event, ReconnectingChannel};
use transom_platform as platform;
use transom_spec::{
    Size,
    record::Message,
    text,
    wire::{
        Attach, Attached, ClientMessage, DaemonMessage, Envelope, Exit, ExitReason, FrameType,
        SessionId, send,
    },
};

pub use self::input::EndOfInput;
use self::{
    console::Console,
    detach_key::DetachKeyFilter,
    input::{Action, Outcome, UserInput},
    position::OutputPosition,
};
use super::{destination::Destination, output::warn, sessions::describe_exit};

/// We stop reading input while this much is waiting for the program.
const MAX_UNWRITTEN: u64 = 16 << 20;
const REDIAL: Backoff = Backoff::new(Duration::from_millis(100), Duration::from_secs(1));
/// If input is unacknowledged and the daemon is silent for this long, the connection is taken to be
/// dead, since further keys would arrive too late.
const STALL: Duration = Duration::from_secs(5);
/// A detach waits for input that is still on its way, until the program has read none for this
/// long.
const DETACH_TIMEOUT: Duration = Duration::from_secs(1);

/// One session, shown in this terminal.
struct View {
    id: SessionId,
    position: OutputPosition,
    console: Console,
    user: UserInput,
    needs_repaint: bool,
    /// The bytes of input that the program had not read when the user left.
    unread: u64,
    /// Whether some of those bytes had not even been sent, and so were dropped.
    is_cut: bool,
}

/// The size of this terminal, if there is one.
pub fn own_size() -> Option<Size> {
    platform::terminal_size(io::stdout()).or_else(|| platform::terminal_size(io::stdin()))
}

/// The same as `cols` and `rows` for a request.
pub fn dimensions() -> (Option<u32>, Option<u32>) {
    own_size().map(|size| (size.cols.into(), size.rows.into())).unzip()
}

/// Gives the program's exit status, or success after a detach.
pub async fn show(
    destination: &Destination,
    connection: Connection,
    attached: Attached,
    end_of_input: EndOfInput,
) -> Result<ExitCode> {
    // Signals are caught before the terminal is changed, so that it is always put back.
    let mut user = UserInput::listen(end_of_input)?;
    let console = Console::open()?;
    user.keys = console.has_keyboard().then(DetachKeyFilter::default);
    let position = OutputPosition::new(&attached, own_size(), false);
    let mut view = View {
        id: attached.id,
        position,
        console,
        user,
        needs_repaint: false,
        unread: 0,
        is_cut: false,
    };
    let channel = ReconnectingChannel::new(connection, REDIAL, || destination.dial_for_terminal());
    let (message, code) = match view.run(channel).await? {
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

impl View {
    async fn run(
        &mut self,
        mut channel: ReconnectingChannel<impl AsyncFnMut() -> Result<Connection, Error>>,
    ) -> Result<Outcome> {
        loop {
            let connection = channel.connection()?;
            let cause = match self.exchange(connection).await {
                Ok(outcome) => {
                    if matches!(outcome, Outcome::Detached) {
                        self.let_input_arrive(connection).await;
                    }
                    channel.close().await;
                    return Ok(outcome);
                }
                Err(error) => error.downcast::<Error>()?,
            };
            if !cause.is_transient() {
                return Err(cause.into());
            }
            // We can't know how much piped input the program got, so going on could leave a gap.
            ensure!(
                self.user.keys.is_some() || connection.unwritten_input() == 0,
                "the connection broke while piped input was on its way; session {} keeps running",
                self.id
            );
            if connection.has_held_input() {
                self.drop_keys();
            }
            if let Some(outcome) = self.reconnect(&mut channel).await? {
                return Ok(outcome);
            }
        }
    }

    async fn exchange(&mut self, connection: &mut Connection) -> Result<Outcome> {
        let mut waiting_since: Option<Instant> = None;
        loop {
            // A repaint changes the attachment, which would cut a paste short.
            if self.needs_repaint && connection.unwritten_input() == 0 {
                self.repaint(connection).await?;
            }
            let takes_input = connection.unwritten_input() < MAX_UNWRITTEN;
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
                            // Silence may only mean that the program isn't reading. A live daemon
                            // answers this.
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
        let attachment = self.position.attachment;
        connection.input(attachment, input);
        // An interrupt key would wait for ever behind a paste that the program isn't reading.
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
                (self.unread, deadline) =
                    (connection.unwritten_input(), Instant::now() + DETACH_TIMEOUT);
            }
            if !matches!(timeout_at(deadline.into(), connection.next()).await, Ok(Ok(_))) {
                break;
            }
        }
        (self.unread, self.is_cut) = (connection.unwritten_input(), connection.has_held_input());
    }

    fn on_event(&mut self, event: Event) -> Result<Option<Exit>> {
        let ours = self.position.attachment;
        let message = match event {
            Event::Frame(frame) if frame.kind == FrameType::Output && frame.r#ref == ours => {
                return self.console.show(&self.position.advance(frame.payload)).map(|()| None);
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
                self.position.on_size(size);
                self.position.move_to(None);
            }
            DaemonMessage::SnapshotEnd { r#ref, seq } if r#ref == ours => {
                self.position.move_to(Some(seq))
            }
            DaemonMessage::Size { r#ref, size } if r#ref == ours && self.position.on_size(size) => {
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
            self.position.on_own_resize(size);
            let (r#ref, cols, rows) =
                (self.position.attachment, size.cols.into(), size.rows.into());
            connection.send(ClientMessage::Resize { r#ref, cols, rows });
        }
    }

    /// Replaces the attachment with a new one, which begins with a snapshot.
    async fn repaint(&mut self, connection: &mut Connection) -> Result<(), Error> {
        self.needs_repaint = false;
        self.position.move_to(None);
        let old = self.position.attachment;
        self.position = attach(connection, &self.id, None).await?;
        connection.send(ClientMessage::Detach { r#ref: old });
        // The old queue is empty, but would keep the buffer of its largest paste until we exit.
        connection.forget_input(old);
        Ok(())
    }

    /// Tries until it succeeds. Gives an outcome if the user leaves first.
    async fn reconnect(
        &mut self,
        channel: &mut ReconnectingChannel<impl AsyncFnMut() -> Result<Connection, Error>>,
    ) -> Result<Option<Outcome>> {
        self.console.set_status(Some("reconnecting…"));
        let (id, resume_from) = (self.id.clone(), self.position.resume_from());
        let resume = async |connection: &mut Connection| attach(connection, &id, resume_from).await;
        let mut dialling = pin!(channel.reconnect(None, resume));
        let position = loop {
            select! {
                dialled = &mut dialling => break dialled?,
                // Piped input can wait. Keys are dropped, since another program may be running by
                // then.
                action = self.user.next(self.user.keys.is_some()) => match action {
                    Action::Input(_) => self.drop_keys(),
                    Action::Resize => self.position.move_to(None),
                    Action::Suspend => {
                        self.console.suspend()?;
                        self.position.move_to(None);
                    }
                    Action::Leave(outcome) => return Ok(Some(outcome)),
                },
            }
        };
        self.console.set_status(None);
        self.needs_repaint |= self.position.resume_from() != resume_from;
        self.position = position;
        Ok(None)
    }

    fn drop_keys(&mut self) {
        self.console.interrupt_with("reconnecting; keys are not sent (Ctrl-\\ d leaves)");
        self.position.move_to(None);
    }
}

async fn attach(
    connection: &mut Connection,
    id: &SessionId,
    last_seq: Option<u64>,
) -> Result<OutputPosition, Error> {
    let (cols, rows) = dimensions();
    let request = Attach { id: id.clone(), last_seq, cols, rows, ..Attach::default() };
    match connection.request(ClientMessage::Attach(request)).await? {
        DaemonMessage::Attached(attached) => Ok(OutputPosition::new(&attached, own_size(), true)),
        _ => Err(Error::Protocol("it gave an answer of the wrong type")),
    }
}
