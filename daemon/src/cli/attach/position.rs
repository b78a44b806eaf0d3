//! Tracks how much of a session's output this terminal has shown, and whether it needs a snapshot.
//! No I/O.

use std::collections::VecDeque;

use bytes::Bytes;
use transom_spec::{
    Size,
    wire::{Attached, Ref},
};

use super::replay;

/// The position of one attachment in the session's output.
pub struct OutputPosition {
    pub attachment: Ref,
    /// The offset of the next byte. `None` inside a snapshot, or when the terminal needs one.
    seq: Option<u64>,
    /// Output below this offset was written while we were disconnected, and is being replayed.
    head: u64,
    replay: Vec<u8>,
    /// Sizes that we asked for, oldest first. The last is our terminal's.
    asked: VecDeque<Size>,
    /// Output has been laid out for another viewer's size.
    has_other_size: bool,
}

impl OutputPosition {
    pub fn new(attached: &Attached, own_size: Option<Size>, is_resumed: bool) -> Self {
        Self {
            attachment: attached.r#ref,
            seq: (!attached.snapshot).then_some(attached.seq),
            head: if is_resumed { attached.head } else { 0 },
            replay: Vec::new(),
            asked: own_size.into_iter().collect(),
            has_other_size: false,
        }
    }

    /// The `lastSeq` to attach with after a reconnection. `None` asks for a snapshot.
    pub fn resume_from(&self) -> Option<u64> {
        self.seq.filter(|_| !self.has_other_size)
    }

    /// Takes a frame's output, and gives what to show. A replay is held back until it is complete,
    /// so that bells and clipboard writes can be removed from it.
    pub fn advance(&mut self, mut output: Bytes) -> Bytes {
        let Some(seq) = &mut self.seq else { return output };
        let missing = self.head.saturating_sub(*seq) as usize - self.replay.len();
        if missing == 0 {
            *seq += output.len() as u64;
            return output;
        }
        self.replay.extend(output.split_to(missing.min(output.len())));
        if *seq + (self.replay.len() as u64) < self.head {
            return Bytes::new();
        }
        *seq = self.head + output.len() as u64;
        [&replay::without_side_effects(&std::mem::take(&mut self.replay))[..], &output]
            .concat()
            .into()
    }

    /// Call with `None` when a snapshot begins or the terminal was drawn over, and with the offset
    /// when a snapshot ends.
    pub fn move_to(&mut self, seq: Option<u64>) {
        (self.seq, self.head, self.replay) = (seq, 0, Vec::new());
    }

    pub fn on_own_resize(&mut self, size: Size) {
        self.asked.push_back(size);
    }

    /// The session's size has changed. True if it is back at ours after another viewer's, in which
    /// case the terminal needs a snapshot.
    pub fn on_size(&mut self, size: Size) -> bool {
        match self.asked.iter().position(|&asked| asked == size) {
            Some(position) => drop(self.asked.drain(..position)),
            None => self.has_other_size = !self.asked.is_empty(),
        }
        self.asked.back() == Some(&size) && std::mem::take(&mut self.has_other_size)
    }
}
