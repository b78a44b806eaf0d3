//! Carries output and input between a session and the user's terminal, and reconnects.

use std::{
    pin::pin,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use tokio::{
    select,
    time::{sleep_until, timeout_at},
};
use transom_client::{Connection, Error, Event, ReconnectingChannel};
use transom_screen::Mirror;
use transom_spec::{
    Size,
    record::Message,
    text,
    wire::{
        Attach, Attached, ClientMessage, DaemonMessage, Envelope, Exit, FrameType, SessionId, send,
    },
};

use super::{
    console::Console,
    input::{Action, Outcome, UserInput},
    position::OutputPosition,
    probe::describe,
    size::{dimensions, own_size},
};

/// We stop reading input while this much is waiting for the program.
const MAX_UNWRITTEN: u64 = 16 << 20;
/// If input is unacknowledged and the daemon is silent for this long, the connection is taken to be
/// dead, since further keys would arrive too late.
const STALL: Duration = Duration::from_secs(5);
/// A detach waits for input that is still on its way, until the program has read none for this
/// long.
const DETACH_TIMEOUT: Duration = Duration::from_secs(1);

/// One session, shown in this terminal.
pub struct View {
    pub id: SessionId,
    position: OutputPosition,
    pub console: Console,
    pub user: UserInput,
    /// The bytes of input that the program had not read when the user left.
    pub unread: u64,
    /// Whether some of those bytes had not even been sent, and so were dropped.
    pub is_cut: bool,
}

impl View {
    pub fn new(attached: Attached, console: Console, user: UserInput) -> Result<Self> {
        let position = OutputPosition::new(&attached, false);
        let mut view = Self { id: attached.id, position, console, user, unread: 0, is_cut: false };
        view.on_size(attached.size).map(|()| view)
    }

    /// Returns when the session has ended or the user has left.
    pub async fn run(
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
            let takes_input = connection.unwritten_input() < MAX_UNWRITTEN;
            let paint_at = self.console.mirror().and_then(Mirror::paint_at);
            let expects_cursor = self.expects_cursor();
            select! {
                event = connection.next() => {
                    waiting_since = None;
                    if let Some(exit) = self.on_event(event?)? {
                        return Ok(Outcome::Exited(exit));
                    }
                }
                () = async { sleep_until(paint_at.unwrap_or_else(Instant::now).into()).await }, if paint_at.is_some() => {
                    self.console.update(Mirror::paint)?;
                }
                action = self.user.next(takes_input, expects_cursor) => match action {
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
                    Action::Leave(outcome) => return Ok(outcome),
                    other => self.on_terminal(other, Some(connection))?,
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
            DaemonMessage::SnapshotBegin { r#ref, size, omitted } if r#ref == ours => {
                self.position.move_to(None);
                self.console.update(|mirror, _| mirror.begin_snapshot(size, omitted as usize))?;
            }
            DaemonMessage::SnapshotEnd { r#ref, seq } if r#ref == ours => {
                self.position.move_to(Some(seq));
                self.console.update(Mirror::end_snapshot)?;
            }
            DaemonMessage::Size { r#ref, size } if r#ref == ours => self.on_size(size)?,
            DaemonMessage::Paired { device, .. } => {
                self.console.notify(&format!("“{}” was paired", text::printable(&device.label)));
            }
            _ => {}
        }
        Ok(None)
    }

    fn on_size(&mut self, size: Size) -> Result<()> {
        self.console.update(|mirror, now| {
            // A terminal that doesn't know its size is taken to have the session's.
            if own_size().is_none() {
                mirror.terminal_resized(size, now);
            }
            mirror.session_resized(size, now);
        })
    }

    /// Handles what concerns the terminal itself, with or without a connection.
    fn on_terminal(&mut self, action: Action, connection: Option<&Connection>) -> Result<()> {
        match action {
            Action::Resize => return self.resize(connection),
            Action::Suspend => {
                self.console.suspend()?;
                self.console.ask_again();
                return self.resize(connection);
            }
            Action::Profile(profile) => {
                self.console.describe(&profile)?;
                connection.inspect(|connection| describe(connection, Some(profile)));
            }
            Action::Scheme => self.console.ask_again(),
            Action::Cursor(row) => self.console.update(|mirror, _| mirror.cursor_reported(row))?,
            Action::Input(_) | Action::Leave(_) => {}
        }
        Ok(())
    }

    fn resize(&mut self, connection: Option<&Connection>) -> Result<()> {
        let Some(size) = own_size() else { return Ok(()) };
        let (r#ref, cols, rows) = (self.position.attachment, size.cols.into(), size.rows.into());
        connection.inspect(|it| it.send(ClientMessage::Resize { r#ref, cols, rows }));
        self.console.update(|mirror, now| mirror.terminal_resized(size, now))
    }

    fn expects_cursor(&self) -> bool {
        self.console.mirror().is_some_and(Mirror::expects_cursor)
    }

    /// Tries until it succeeds. Gives an outcome if the user leaves first.
    async fn reconnect(
        &mut self,
        channel: &mut ReconnectingChannel<impl AsyncFnMut() -> Result<Connection, Error>>,
    ) -> Result<Option<Outcome>> {
        self.console.set_status(Some("reconnecting…"));
        let (id, resume_from) = (self.id.clone(), self.position.resume_from());
        let (size, profile) = (own_size(), self.user.profile());
        let resume = async |connection: &mut Connection| {
            describe(connection, profile.clone());
            attach(connection, &id, resume_from).await
        };
        let attached = {
            let mut dialling = pin!(channel.reconnect(None, resume));
            loop {
                let expects_cursor = self.expects_cursor();
                select! {
                    dialled = &mut dialling => break dialled?,
                    // Piped input can wait. Keys are dropped, since another program may be running
                    // by then.
                    action = self.user.next(self.user.keys.is_some(), expects_cursor) => match action {
                        Action::Input(_) => self.drop_keys(),
                        Action::Leave(outcome) => return Ok(Some(outcome)),
                        other => self.on_terminal(other, None)?,
                    },
                }
            }
        };
        self.console.set_status(None);
        self.position = OutputPosition::new(&attached, true);
        self.on_size(attached.size)?;
        // The terminal may have changed while we dialled.
        let connection = channel.connection()?;
        describe(connection, self.user.profile().filter(|now| Some(now) != profile.as_ref()));
        self.resize(Some(&*connection).filter(|_| own_size() != size)).map(|()| None)
    }

    fn drop_keys(&mut self) {
        self.console.interrupt_with("reconnecting; keys are not sent (Ctrl-\\ d leaves)");
    }
}

async fn attach(
    connection: &mut Connection,
    id: &SessionId,
    last_seq: Option<u64>,
) -> Result<Attached, Error> {
    let (cols, rows) = dimensions();
    let request = Attach { id: id.clone(), last_seq, cols, rows, ..Attach::default() };
    match connection.request(ClientMessage::Attach(request)).await? {
        DaemonMessage::Attached(attached) => Ok(attached),
        _ => Err(Error::Protocol("it gave an answer of the wrong type")),
    }
}
