//! Tracks how much of a session's output this terminal has been given. No I/O.

use bytes::Bytes;
use transom_spec::wire::{Attached, Ref};

use super::replay;

/// The position of one attachment in the session's output.
pub struct OutputPosition {
    pub attachment: Ref,
    /// The offset of the next byte. `None` inside a snapshot.
    seq: Option<u64>,
    /// Output below this offset was written while we were disconnected, and is being replayed.
    head: u64,
    replay: Vec<u8>,
}

impl OutputPosition {
    pub fn new(attached: &Attached, is_resumed: bool) -> Self {
        Self {
            attachment: attached.r#ref,
            seq: (!attached.snapshot).then_some(attached.seq),
            head: if is_resumed { attached.head } else { 0 },
            replay: Vec::new(),
        }
    }

    /// The `lastSeq` to attach with after a reconnection. `None` asks for a snapshot.
    pub fn resume_from(&self) -> Option<u64> {
        self.seq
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

    /// Call with `None` when a snapshot begins, and with the offset when it ends.
    pub fn move_to(&mut self, seq: Option<u64>) {
        (self.seq, self.head, self.replay) = (seq, 0, Vec::new());
    }
}
