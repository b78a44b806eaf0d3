//! Where a viewer stands in a session's output, and whether its screen can be trusted. No I/O.

use std::collections::VecDeque;

use bytes::Bytes;
use transom_spec::{
    Size,
    wire::{Attached, Ref},
};

use super::replay;

pub struct Place {
    pub attachment: Ref,
    /// `None` inside a snapshot, or when the screen needs one.
    seq: Option<u64>,
    /// Output below this is a replay.
    head: u64,
    replay: Vec<u8>,
    /// Sizes that we asked for, oldest first. The last is our terminal's.
    asked: VecDeque<Size>,
    /// Output has been laid out for another viewer's size.
    was_foreign: bool,
}

impl Place {
    pub fn new(attached: &Attached, own_size: Option<Size>, is_return: bool) -> Self {
        Self {
            attachment: attached.r#ref,
            seq: (!attached.snapshot).then_some(attached.seq),
            head: if is_return { attached.head } else { 0 },
            replay: Vec::new(),
            asked: own_size.into_iter().collect(),
            was_foreign: false,
        }
    }

    /// The `lastSeq` to come back with.
    pub fn resume_from(&self) -> Option<u64> {
        self.seq.filter(|_| !self.was_foreign)
    }

    /// Takes in a frame, and gives what to show. A replay is held until all of it is there.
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
        [&replay::quieten(&std::mem::take(&mut self.replay))[..], &output].concat().into()
    }

    /// `None` at a snapshot's beginning or when the screen was drawn over, and the offset at its end.
    pub fn move_to(&mut self, seq: Option<u64>) {
        (self.seq, self.head, self.replay) = (seq, 0, Vec::new());
    }

    pub fn on_own_resize(&mut self, size: Size) {
        self.asked.push_back(size);
    }

    /// The session's size has changed. True if it is ours again, so that a snapshot is due.
    pub fn on_size(&mut self, size: Size) -> bool {
        match self.asked.iter().position(|&asked| asked == size) {
            Some(position) => drop(self.asked.drain(..position)),
            None => self.was_foreign = !self.asked.is_empty(),
        }
        self.asked.back() == Some(&size) && std::mem::take(&mut self.was_foreign)
    }
}
