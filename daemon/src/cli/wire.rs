//! `transom wire`: the protocol as JSON lines.

use std::{
    collections::HashSet,
    io::{self, BufRead, Read},
    thread,
};

use anyhow::{Context, Result, bail};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::{select, sync::mpsc};
use transom_client::{Connection, Event};
use transom_spec::{
    limits,
    record::Message,
    wire::{
        ClientMessage, DaemonMessage, Envelope, ErrorCode, FrameType, Ref, Refusal, ReqId, caps,
    },
};

use super::{destination::Destination, output};

/// The largest message in base64, with room to spare.
const LONGEST_LINE: usize = 2 * limits::MESSAGE;
/// Input that may wait for credit before we stop reading lines.
const MAX_UNWRITTEN: u64 = 64 << 20;
/// The prefix of the ids that we give to requests without one, to know when each is answered.
const OWN_ID: &str = "transom-wire-";
const LAST_PING_ID: &str = "transom-wire-end";

#[derive(Serialize, Deserialize)]
struct FrameLine {
    frame: u8,
    r#ref: Ref,
    data: String,
}

/// What must still arrive before the end of stdin can end the command.
#[derive(Default)]
struct Outstanding {
    answers: usize,
    ids_made: u64,
    /// Later lines may use the ref that this request is about to get, so they wait for it.
    attaching: Option<ReqId>,
    follows: Vec<ReqId>,
    reads: HashSet<Ref>,
}

pub async fn run(destination: &Destination) -> Result<()> {
    let mut connection = destination.connect(&[caps::PUSHES]).await?;
    let (sender, mut lines) = mpsc::channel(1);
    thread::spawn(move || read_lines(&sender));
    // A thread prints, so that lines such as `cancel` still go out while nobody reads our output.
    let (printer, mut to_print) = mpsc::channel::<Vec<u8>>(1);
    let printing = tokio::task::spawn_blocking(move || {
        let mut lines = std::iter::from_fn(|| to_print.blocking_recv());
        lines.try_for_each(|line| output::write(&mut io::stdout(), &[&line[..], b"\n"].concat()))
    });
    let outcome = exchange(&mut connection, &mut lines, &printer).await;
    drop(printer);
    connection.close().await;
    printing.await?.and(outcome)
}

async fn exchange(
    connection: &mut Connection,
    lines: &mut mpsc::Receiver<Vec<u8>>,
    printer: &mpsc::Sender<Vec<u8>>,
) -> Result<()> {
    let (mut outstanding, mut is_reading) = (Outstanding::default(), true);
    while is_reading
        || outstanding.answers + outstanding.reads.len() > 0
        || connection.has_held_input()
    {
        let takes_lines =
            outstanding.attaching.is_none() && connection.unwritten_input() < MAX_UNWRITTEN;
        let printable_event =
            async { anyhow::Ok((printer.reserve().await?, connection.next().await?)) };
        select! {
            next = printable_event => {
                let (room, event) = next?;
                if let Some(line) = outstanding.line_for(event)? {
                    room.send(line);
                }
            }
            line = lines.recv(), if is_reading && takes_lines => match line {
                Some(line) => {
                    if let Err(error) = outstanding.send(&line, connection) {
                        let code = if line.len() > limits::MESSAGE { ErrorCode::TooLarge } else { ErrorCode::BadMessage };
                        let refusal = DaemonMessage::Error(Refusal::new(code, format!("Not sent: {error:#}.")));
                        printer.send(Envelope { message: refusal, req_id: ReqId::within(&line) }.encode()).await?;
                    }
                }
                None => {
                    // Wait for one more answer, in case the last line made the daemon close the
                    // channel.
                    let ping = json!({"type": "ping", "reqId": LAST_PING_ID});
                    outstanding.send(ping.to_string().as_bytes(), connection)?;
                    is_reading = false;
                }
            },
        }
    }
    Ok(())
}

impl Outstanding {
    fn send(&mut self, line: &[u8], connection: &mut Connection) -> Result<()> {
        if line.len() > LONGEST_LINE {
            bail!("a message can be at most 1 MiB");
        }
        let mut object: Map<String, Value> =
            serde_json::from_slice(line).context("a line must be a JSON object")?;
        if object.contains_key("frame") && !object.contains_key("type") {
            return send_frame(serde_json::from_value(object.into())?, connection);
        }
        let is_answered =
            !matches!(object.get("type").and_then(Value::as_str), Some("ack" | "cancel"));
        if is_answered && object.get("reqId").is_none_or(Value::is_null) {
            self.ids_made += 1;
            object.insert("reqId".into(), format!("{OWN_ID}{}", self.ids_made).into());
        }
        let json = serde_json::to_vec(&object)?;
        if json.len() > limits::MESSAGE {
            bail!("a message can be at most 1 MiB");
        }
        let req_id = ReqId::within(&json);
        self.answers += usize::from(is_answered && req_id.is_some());
        match Envelope::decode(&json).map(|envelope| envelope.message) {
            Ok(ClientMessage::Ack { .. }) => return Ok(()),
            Ok(
                ClientMessage::Spawn(_) | ClientMessage::Attach(_) | ClientMessage::Restart { .. },
            ) => self.attaching = req_id,
            Ok(ClientMessage::Detach { r#ref }) => connection.forget_input(r#ref),
            Ok(ClientMessage::Read(read)) if read.follow => self.follows.extend(req_id),
            Ok(ClientMessage::Cancel { r#ref }) => drop(self.reads.remove(&r#ref)),
            _ => {}
        }
        connection.send_raw(Message::Json(json.into()));
        Ok(())
    }

    /// `None` for what this command handles by itself.
    fn line_for(&mut self, event: Event) -> Result<Option<Vec<u8>>> {
        let (message, json) = match event {
            Event::Frame(frame) => {
                let data = BASE64_STANDARD.encode(&frame.payload);
                let line = FrameLine { frame: frame.kind as u8, r#ref: frame.r#ref, data };
                return Ok(Some(serde_json::to_vec(&line)?));
            }
            Event::Control { message, json } => (message.map(|envelope| envelope.message), json),
        };
        let req_id = ReqId::within(&json);
        self.answers = self.answers.saturating_sub(usize::from(req_id.is_some()));
        let was_follow = req_id.as_ref().and_then(|id| self.follows.iter().position(|it| it == id));
        let was_follow = was_follow.map(|position| self.follows.swap_remove(position)).is_some();
        let is_own = matches!(&req_id, Some(ReqId::Text(id)) if id.starts_with(OWN_ID));
        match &message {
            Some(DaemonMessage::Welcome(_) | DaemonMessage::InputAck { .. }) => return Ok(None),
            Some(DaemonMessage::Ok) if is_own => return Ok(None),
            Some(DaemonMessage::Pong) if req_id == Some(ReqId::Text(LAST_PING_ID.into())) => {
                return Ok(None);
            }
            Some(DaemonMessage::Attached(_) | DaemonMessage::Error(_))
                if req_id == self.attaching =>
            {
                self.attaching = None
            }
            Some(DaemonMessage::File(file)) if !was_follow => drop(self.reads.insert(file.r#ref)),
            Some(DaemonMessage::Eof(eof)) => drop(self.reads.remove(&eof.r#ref)),
            _ => {}
        }
        Ok(Some(match message {
            Some(message) if is_own => Envelope::from(message).encode(),
            None if is_own => {
                let mut object: Map<String, Value> = serde_json::from_slice(&json)?;
                object.remove("reqId");
                serde_json::to_vec(&object)?
            }
            _ => json.into(),
        }))
    }
}

fn send_frame(line: FrameLine, connection: &mut Connection) -> Result<()> {
    let payload = BASE64_STANDARD.decode(&line.data).context("`data` must be base64")?;
    if line.frame == FrameType::Input as u8 {
        connection.input(line.r#ref, &payload);
    } else {
        let frame = [&[line.frame][..], &line.r#ref.0.to_be_bytes(), &payload].concat();
        connection.send_raw(Message::Binary(frame.into()));
    }
    Ok(())
}

/// An overlong line is passed on cut short, still too long, and the rest of it is skipped.
fn read_lines(lines: &mpsc::Sender<Vec<u8>>) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        if stdin.by_ref().take(LONGEST_LINE as u64 + 8).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.len() > LONGEST_LINE && !line.ends_with(b"\n") {
            stdin.skip_until(b'\n')?;
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        if !line.trim_ascii().is_empty() && lines.blocking_send(line.to_vec()).is_err() {
            return Ok(());
        }
    }
}
