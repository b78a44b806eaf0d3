//! Everything that is written to the PTY: typing, composed messages, and answers to queries.

use std::{cell::RefCell, collections::VecDeque, io, rc::Rc, time::Duration};

use tokio::{
    io::Interest,
    sync::{Mutex, Notify},
    time::sleep,
};

use super::{Holder, activity::Gesture};

/// Text and Enter that arrive together are taken for one paste, and not submitted.
const BEFORE_ENTER: Duration = Duration::from_millis(150);
const SUBMITS_REMEMBERED: usize = 256;
/// A program that asks and never reads gets no more answers than this.
const MOST_UNREAD_ANSWERS: usize = 64 << 10;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";

#[derive(Default)]
pub struct Input {
    /// Held for each whole write, so that writers don't interleave.
    turn: Mutex<()>,
    submitted: RefCell<VecDeque<String>>,
    answers: RefCell<Vec<u8>>,
    has_answers: Notify,
}

impl Holder {
    pub(super) async fn type_in(&self, input: &[u8]) -> io::Result<()> {
        let _turn = self.input.turn.lock().await;
        // The session reports focus by itself, and does so ahead of the key that brings it.
        let reports_focus = self.terminal.borrow().screen.reports_focus();
        self.queue_answers(self.terminal.borrow_mut().focus_report());
        self.write(&self.input.answers.take()).await?;
        if reports_focus && matches!(Gesture::of(input), Gesture::Focus(_)) {
            return Ok(());
        }
        self.write(input).await?;
        self.note_activity();
        Ok(())
    }

    pub(super) async fn submit(&self, id: String, text: &[u8], enter: bool) -> io::Result<()> {
        let _turn = self.input.turn.lock().await;
        if self.input.submitted.borrow().contains(&id) {
            return Ok(());
        }
        if self.terminal.borrow().facts.exit.is_some() {
            return Err(io::Error::other("the session has ended"));
        }
        let is_bracketed = self.terminal.borrow().screen.bracketed_paste();
        if !text.is_empty() {
            self.track(|tracker, now| tracker.input(now, None, Gesture::Editing));
            self.write(&as_paste(text, is_bracketed)).await?;
        }
        if enter {
            sleep(BEFORE_ENTER).await;
            self.track(|tracker, now| tracker.input(now, None, Gesture::Entering));
            self.write(b"\r").await?;
        }
        self.note_activity();
        let mut submitted = self.input.submitted.borrow_mut();
        submitted.push_front(id);
        submitted.truncate(SUBMITS_REMEMBERED);
        Ok(())
    }

    pub(super) fn queue_answers(&self, answers: &[u8]) {
        let mut queue = self.input.answers.borrow_mut();
        if !answers.is_empty() && queue.len() < MOST_UNREAD_ANSWERS {
            queue.extend_from_slice(answers);
            self.input.has_answers.notify_one();
        }
    }

    pub(super) async fn write_answers(self: Rc<Self>) {
        loop {
            self.input.has_answers.notified().await;
            let _turn = self.input.turn.lock().await;
            let _ = self.write(&self.input.answers.take()).await;
        }
    }

    async fn write(&self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let write = |pty: &_| Ok(nix::unistd::write(pty, bytes)?);
            let written = self.pty.async_io(Interest::WRITABLE, write).await?;
            bytes = &bytes[written..];
        }
        Ok(())
    }
}

/// Text as a terminal pastes it.
fn as_paste(text: &[u8], is_bracketed: bool) -> Vec<u8> {
    let mut paste = Vec::with_capacity(text.len());
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            b'\n' if text[..index].ends_with(b"\r") => {}
            b'\n' => paste.push(b'\r'),
            _ => paste.push(byte),
        }
        // Checked at each byte, because taking one marker out can bring another together.
        if is_bracketed && paste.ends_with(PASTE_END) {
            paste.truncate(paste.len() - PASTE_END.len());
        }
    }
    if is_bracketed { [PASTE_START, &paste, PASTE_END].concat() } else { paste }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select};

    use super::*;

    #[test]
    fn every_kind_of_line_end_is_one_return() {
        assert_eq!(as_paste(b"a\nb\r\nc\rd\n\n", false), b"a\rb\rc\rd\r\r");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn text_cannot_end_its_own_paste(
            pieces in vec(select(&["\x1b[201~", "\x1b[2", "01~", "\x1b", "[201~", "x"][..]), 0..12),
        ) {
            let paste = as_paste(pieces.concat().as_bytes(), true);
            let end = paste.windows(PASTE_END.len()).position(|window| window == PASTE_END);
            prop_assert_eq!(end, Some(paste.len() - PASTE_END.len()));
        }
    }
}
