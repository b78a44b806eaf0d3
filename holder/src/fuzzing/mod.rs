//! What the fuzz targets do with arbitrary bytes. Property tests do the same on every run.
//!
//! It is here, and not with the targets, because it drives parts of the holder that are private.

#[cfg(test)]
mod tests;

use std::{fmt::Debug, time::Instant};

use bytes::Bytes;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    SessionRecord,
    activity::InputKind,
    paste,
    protocol::{self, Launch, Launched, Reply, Request},
    terminal::Terminal,
    viewers::ViewerId,
};

/// Decodes a packet, without its leading length, as each kind of message in either direction.
pub fn packet(packet: &[u8]) {
    decode::<Launch>(packet);
    decode::<Launched>(packet);
    decode::<Request>(packet);
    decode::<Reply>(packet);
}

/// Carries out requests on a terminal with no PTY, whose program echoes its input. Each line is a
/// request's JSON, and then perhaps a tab and its bytes.
pub fn requests(lines: &[u8]) {
    let launch = Launch { id: Default::default(), history_lines: 50, open_files: 0, profile: None };
    let mut terminal = Terminal::new(SessionRecord::default(), &launch);
    let mut viewer = terminal.viewers.join(None, None, 0);
    for line in lines.split(|&byte| byte == b'\n') {
        let mut parts = line.splitn(2, |&byte| byte == b'\t');
        let Some(Ok(request)) = parts.next().map(serde_json::from_slice) else { continue };
        let reply =
            carry_out(&mut terminal, &mut viewer, request, parts.next().unwrap_or_default());
        terminal.follow_profile();
        terminal.follow_size();
        terminal.tracker.advance(Instant::now());
        assert_eq!(terminal.record.size, terminal.screen.size());
        if let Some((reply, bytes)) = reply {
            let (received, _) = through_a_packet(&reply, &bytes);
            assert_eq!(received, reply);
        }
    }
    terminal.finish();
    terminal.final_snapshot();
}

/// The part of `serve.rs` that needs no PTY, socket or file.
fn carry_out(
    terminal: &mut Terminal,
    viewer: &mut ViewerId,
    request: Request,
    bytes: &[u8],
) -> Option<(Reply, Vec<u8>)> {
    let now = Instant::now();
    match request {
        Request::Read { from, size } => {
            terminal.viewers.update(*viewer, |it| it.seq = from);
            terminal.has_spare_output();
            return terminal.read(from, size);
        }
        Request::Snapshot { history } => return Some(terminal.snapshot(history)),
        Request::History { query } => return Some(query.answer(&terminal.screen)),
        Request::Peek { rows } => {
            return Some((Reply::Preview { lines: terminal.screen.preview(rows) }, Vec::new()));
        }
        Request::Evidence { lines } => {
            let lines = lines.iter().map(|&line| terminal.directory_log.evidence(line)).collect();
            return Some((Reply::Evidence { lines }, Vec::new()));
        }
        Request::View { size, profile } => {
            *viewer = terminal.viewers.join(size, profile, terminal.ring.tail());
        }
        Request::Resize { size } => terminal.viewers.activate(*viewer, Some(size)),
        Request::Describe { profile } => {
            terminal.viewers.update(*viewer, |it| it.profile = profile)
        }
        Request::Visible { visible } => terminal.tracker.watch(now, *viewer, visible),
        Request::Input | Request::Press { .. } | Request::Answer { .. } => {
            terminal.tracker.input(now, Some(*viewer), InputKind::of(bytes));
            terminal.directory_log.note_key(&terminal.screen, 1);
            terminal.feed(bytes);
        }
        Request::Submit { enter, .. } => drop(terminal.feed(&paste::encode(bytes, enter))),
        Request::Agent { report, .. } => terminal.tracker.agent(now, report.as_ref()),
        Request::Update { name, pinned } => terminal.record.update(name.as_deref(), pinned),
        Request::Notify { message } => terminal.tracker.notify_command(now, &message),
        Request::Offer { path } => terminal.tracker.offer(now, &path),
        _ => {}
    }
    None
}

/// Whatever is accepted must be accepted again once it is encoded, with the same bytes.
fn decode<M: Serialize + DeserializeOwned + Debug>(packet: &[u8]) {
    if let Ok((message, bytes)) = protocol::decode::<M>(Bytes::copy_from_slice(packet)) {
        assert_eq!(through_a_packet(&message, &bytes).1, bytes, "{message:?}");
    }
}

fn through_a_packet<M: Serialize + DeserializeOwned>(message: &M, bytes: &[u8]) -> (M, Bytes) {
    let header = protocol::header(message, bytes.len()).expect("a message can be encoded");
    protocol::decode([&header[4..], bytes].concat().into()).expect("what is sent can be decoded")
}
