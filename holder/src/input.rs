//! Everything that is written to the PTY: typing, composed messages, and answers to queries.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    io,
    os::fd::OwnedFd,
    rc::Rc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use nix::{
    errno::Errno,
    sys::termios::{
        _POSIX_VDISABLE, FlushArg, LocalFlags, SpecialCharacterIndices as Key, tcflush, tcgetattr,
    },
};
use tokio::{
    select,
    sync::{Notify, watch},
    time::timeout_at,
};
use transom_spec::{
    limits,
    wire::{ErrorCode, Refusal},
};

use super::{
    Holder,
    activity::InputKind,
    input_queue::{InputQueue, Sink, WaitFor},
    paste,
    protocol::{Inspection, MessageProgress, Reply, Written},
};
use transom_platform as platform;

/// How many message ids are kept, to recognise repeats.
const MESSAGES_REMEMBERED: usize = 256;
/// A program that sends queries and never reads gets no more bytes of answers than this.
const MAX_UNREAD_ANSWERS: usize = 64 << 10;

/// The input that waits for the terminal, and how far recent messages have got.
#[derive(Default)]
pub struct Input {
    queue: RefCell<InputQueue<Receipt>>,
    /// Wakes `keep_writing`: the queue holds something that could not be written at once.
    is_waiting: Notify,
    /// Bytes of answers to queries that are in the queue.
    unread_answers: Cell<usize>,
    /// Recent messages by their ids, the latest first.
    messages: RefCell<VecDeque<(String, watch::Sender<MessageProgress>)>>,
}

/// What to update when a piece of input has left the queue.
enum Receipt {
    /// Takes `bytes` off `unread_answers`.
    Answers { bytes: usize },
    /// Adds `bytes` to the viewer's count of what has been written.
    Viewer { written: watch::Sender<Written>, bytes: usize },
    /// Sets a message's progress to `then`.
    Message { progress: watch::Sender<MessageProgress>, then: MessageProgress },
}

impl Holder {
    /// Queues a viewer's input. The daemon's input credit bounds what one viewer can queue.
    pub(super) fn type_in(&self, input: Bytes, written: &watch::Sender<Written>) {
        let receipt = Receipt::Viewer { written: written.clone(), bytes: input.len() };
        if self.is_interrupt(&input) {
            // The kernel drops unread input at such a key, but a full PTY would never let the key
            // in. So drop that input here.
            self.flush_kernel();
            self.discard_input();
        }
        // The holder makes its own focus reports, for all viewers together, and drops those of a
        // viewer's terminal. A report that this key causes goes ahead of the key.
        let report = self.terminal.borrow_mut().focus_report();
        self.queue_answers(report);
        let reports_focus = self.terminal.borrow().screen.reports_focus();
        if reports_focus && matches!(InputKind::of(&input), InputKind::Focus(_)) {
            return self.enqueue(Bytes::new(), Duration::ZERO, receipt);
        }
        self.log_input(&input);
        self.enqueue(input, Duration::ZERO, receipt);
        self.note_activity();
    }

    /// Queues keys that the daemon has chosen, which nobody waits to see written.
    pub(super) fn press_at_once(&self, keys: Bytes) {
        let progress = watch::Sender::new(MessageProgress::Waiting);
        self.enqueue_message(keys, Duration::ZERO, &progress, MessageProgress::Key);
    }

    /// Whether input waits in the queue.
    pub(super) fn has_unwritten(&self) -> bool {
        self.input.queue.borrow().bytes() > 0
    }

    /// Call when a viewer leaves. Its queued input is kept, unless the queue is over its limit.
    pub(super) fn bound_input_left_by(&self, viewer: &watch::Sender<Written>) {
        let mut queue = self.input.queue.borrow_mut();
        if queue.bytes() > limits::UNREAD_INPUT {
            queue.discard(
                |it| matches!(it, Receipt::Viewer { written, .. } if written.same_channel(viewer)),
            );
        }
    }

    /// Pastes the text, once for each id, and answers when the terminal has taken it.
    pub(super) async fn submit(&self, id: String, text: &[u8], enter: bool) -> io::Result<Reply> {
        if let Some(progress) = self.message(&id) {
            return self.wait_until_settled(&progress).await;
        }
        if let Some(refusal) = self.lacks_room_for(text) {
            return Ok(refusal);
        }
        let progress = self.remember(id)?;
        let is_bracketed = self.terminal.borrow().screen.bracketed_paste();
        let paste = if text.is_empty() { Vec::new() } else { paste::encode(text, is_bracketed) };
        let then = if enter { MessageProgress::Waiting } else { MessageProgress::Text };
        self.enqueue_message(paste.into(), Duration::ZERO, &progress, then);
        if enter {
            self.enqueue_message(
                "\r".into(),
                paste::BEFORE_ENTER,
                &progress,
                MessageProgress::Entered,
            );
        }
        self.wait_until_settled(&progress).await
    }

    /// Writes the keys that complete the message with this id, unless it is complete already.
    pub(super) async fn press(&self, id: String, keys: &[u8]) -> io::Result<Reply> {
        let progress = match (self.message(&id), self.lacks_room_for(keys)) {
            (Some(known), _) if *known.borrow() != MessageProgress::Text => {
                return self.wait_until_settled(&known).await;
            }
            (Some(pasted), _) => pasted,
            (None, Some(refusal)) => return Ok(refusal),
            (None, None) => self.remember(id)?,
        };
        progress.send_replace(MessageProgress::Waiting);
        let then =
            if keys.ends_with(b"\r") { MessageProgress::Entered } else { MessageProgress::Key };
        self.enqueue_message(Bytes::copy_from_slice(keys), Duration::ZERO, &progress, then);
        self.wait_until_settled(&progress).await
    }

    pub(super) fn inspect(&self, id: &str) -> Inspection {
        Inspection {
            is_line_mode: self.is_line_mode(),
            status: self.foreground_status(),
            progress: self.message(id).map(|progress| *progress.borrow()),
        }
    }

    /// Drops all queued input.
    pub(super) fn discard_input(&self) {
        let dropped = self.input.queue.borrow_mut().discard(|_| true);
        for receipt in dropped {
            self.input.settle(receipt, true);
        }
        if self.is_line_mode() {
            // Lines that the kernel has already taken would later be run by the shell.
            self.flush_kernel();
        } else if self.input.queue.borrow().is_in_paste() {
            // End the paste, or the program would take all later keys for more of it.
            self.queue_answers(paste::END);
        }
        self.input.is_waiting.notify_one();
    }

    /// Queues bytes that the terminal itself sends, such as the answer to a query.
    pub(super) fn queue_answers(&self, answers: &[u8]) {
        let unread = &self.input.unread_answers;
        if !answers.is_empty() && unread.get() < MAX_UNREAD_ANSWERS {
            unread.set(unread.get() + answers.len());
            let receipt = Receipt::Answers { bytes: answers.len() };
            self.enqueue(Bytes::copy_from_slice(answers), Duration::ZERO, receipt);
        }
    }

    /// Writes what could not be written at once.
    pub(super) async fn keep_writing(self: Rc<Self>) {
        loop {
            let more = self.input.is_waiting.notified();
            match self.write() {
                WaitFor::Input => more.await,
                WaitFor::Time(due) => drop(timeout_at(due.into(), more).await),
                WaitFor::Room => select! {
                    Ok(mut ready) = self.pty.writable() => ready.clear_ready(),
                    () = more => {}
                },
            }
        }
    }

    fn enqueue_message(
        &self,
        bytes: Bytes,
        pause: Duration,
        progress: &watch::Sender<MessageProgress>,
        then: MessageProgress,
    ) {
        if !bytes.is_empty() {
            let kind =
                if bytes.ends_with(b"\r") { InputKind::Entering } else { InputKind::Editing };
            self.track(|tracker, now| tracker.input(now, None, kind));
            self.log_input(&bytes);
        }
        self.enqueue(bytes, pause, Receipt::Message { progress: progress.clone(), then });
        self.note_activity();
    }

    fn enqueue(&self, bytes: Bytes, pause: Duration, receipt: Receipt) {
        self.input.queue.borrow_mut().push(bytes, pause, receipt);
        if self.write() != WaitFor::Input {
            self.input.is_waiting.notify_one();
        }
    }

    fn write(&self) -> WaitFor {
        let done = |receipt| self.input.settle(receipt, false);
        self.input.queue.borrow_mut().write_to(&mut self.pty.get_ref(), Instant::now(), done)
    }

    fn lacks_room_for(&self, input: &[u8]) -> Option<Reply> {
        let msg = "Not sent: the program isn't reading, and 1 MiB of input waits for it.";
        let is_full = self.input.queue.borrow().bytes() + input.len() > limits::UNREAD_INPUT;
        is_full.then(|| Reply::Refused(Refusal::new(ErrorCode::Busy, msg)))
    }

    fn message(&self, id: &str) -> Option<watch::Sender<MessageProgress>> {
        let messages = self.input.messages.borrow();
        messages.iter().find(|(known, _)| known == id).map(|(_, progress)| progress.clone())
    }

    /// Starts to record the progress of a new message.
    fn remember(&self, id: String) -> io::Result<watch::Sender<MessageProgress>> {
        if self.terminal.borrow().record.exit.is_some() {
            return Err(ended());
        }
        let (progress, mut messages) =
            (watch::Sender::new(MessageProgress::Waiting), self.input.messages.borrow_mut());
        messages.push_front((id, progress.clone()));
        messages.truncate(MESSAGES_REMEMBERED);
        Ok(progress)
    }

    /// Waits until none of the message is queued any more.
    async fn wait_until_settled(
        &self,
        progress: &watch::Sender<MessageProgress>,
    ) -> io::Result<Reply> {
        let mut progress = progress.subscribe();
        select! {
            biased;
            Ok(settled) = progress.wait_for(|it| *it != MessageProgress::Waiting) => {
                Ok(if *settled == MessageProgress::Discarded { Reply::Discarded } else { Reply::Done })
            }
            () = self.wait_until(|terminal| terminal.record.exit.map(drop)) => Err(ended()),
        }
    }

    /// Drops the input that the kernel holds. Linux has a buffer for each side of the PTY.
    fn flush_kernel(&self) {
        let _ = tcflush(&self.pty, FlushArg::TCOFLUSH);
        let _ = tcflush(&self.program.terminal, FlushArg::TCIFLUSH);
    }

    fn is_line_mode(&self) -> bool {
        platform::is_line_mode(&self.pty)
    }

    /// Whether the input is a key, such as Ctrl-C, at which the kernel signals the program and
    /// drops unread input.
    fn is_interrupt(&self, input: &[u8]) -> bool {
        let &[byte @ 1..=0x1f] = input else { return false };
        tcgetattr(&self.pty).is_ok_and(|modes| {
            let keys =
                [Key::VINTR, Key::VQUIT, Key::VSUSP].map(|it| modes.control_chars[it as usize]);
            modes.local_flags & (LocalFlags::ISIG | LocalFlags::NOFLSH) == LocalFlags::ISIG
                && keys.contains(&byte)
        })
    }
}

impl Input {
    fn settle(&self, receipt: Receipt, is_discarded: bool) {
        match receipt {
            Receipt::Answers { bytes } => self.unread_answers.update(|unread| unread - bytes),
            Receipt::Viewer { written, bytes } => written.send_modify(|written| {
                written.bytes += bytes as u64;
                written.discarded += if is_discarded { bytes as u64 } else { 0 };
            }),
            Receipt::Message { progress, then } => {
                progress.send_replace(if is_discarded { MessageProgress::Discarded } else { then });
            }
        }
    }
}

impl Sink for &OwnedFd {
    fn write(&mut self, bytes: &[u8]) -> usize {
        match nix::unistd::write(*self, bytes) {
            Ok(count) => count,
            Err(Errno::EAGAIN | Errno::EINTR) => 0,
            // The terminal has been hung up, so nothing will ever read this.
            Err(_) => bytes.len(),
        }
    }

    fn end_of_file(&self) -> Option<u8> {
        let modes = tcgetattr(self).ok()?;
        let key = modes.control_chars[Key::VEOF as usize];
        (modes.local_flags.contains(LocalFlags::ICANON) && key != _POSIX_VDISABLE).then_some(key)
    }
}

fn ended() -> io::Error {
    io::Error::other("the session has ended")
}
