//! Flow control for data that a client sends under one ref: terminal input, an upload or a forward.
//!
//! Both sides count the stream's bytes from 0. The *credit* is the offset up to which the sender
//! may send. Whenever the receiver has consumed some bytes, it grants a new credit, which lies past
//! them by the size of its buffer. So that buffer never overflows, and a stream whose consumer is
//! slow holds up no other stream on the channel.

/// The receiver's account of one stream.
#[derive(Clone, Debug)]
pub struct ReceiveCredit {
    buffer_size: u64,
    length: u64,
    received: u64,
    credit: u64,
}

/// The sender's account of one stream. The default has no credit yet.
#[derive(Clone, Debug, Default)]
pub struct SendCredit {
    sent: u64,
    consumed: u64,
    credit: u64,
}

/// The sender broke the protocol by sending more than it may.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("data was sent beyond its credit or the stream's length")]
pub struct Overrun;

impl ReceiveCredit {
    /// For a stream that buffers at most `buffer_size` bytes and, if that is known, has `length`
    /// bytes in all. Nothing may be received before the first [`Self::grant`].
    pub fn new(buffer_size: u64, length: Option<u64>) -> Self {
        Self { buffer_size, length: length.unwrap_or(u64::MAX), received: 0, credit: 0 }
    }

    /// Notes that the bytes up to offset `consumed` have left the buffer. Returns the new credit,
    /// which the sender must be told.
    pub fn grant(&mut self, consumed: u64) -> u64 {
        self.credit = consumed.saturating_add(self.buffer_size);
        self.credit
    }

    /// The first grant of a stream that resumes at `offset`: the bytes before it count as received.
    pub fn start_at(&mut self, offset: u64) -> u64 {
        self.received = offset;
        self.grant(offset)
    }

    /// Counts `bytes` that have arrived, unless they are more than the sender may send.
    pub fn receive(&mut self, bytes: usize) -> Result<(), Overrun> {
        let end = self.received.checked_add(bytes as u64);
        self.received = end.filter(|&end| end <= self.credit.min(self.length)).ok_or(Overrun)?;
        Ok(())
    }
}

impl SendCredit {
    /// Notes the receiver's latest grant: it has consumed up to `consumed`, and allows `credit`.
    pub fn on_grant(&mut self, consumed: u64, credit: u64) {
        (self.consumed, self.credit) = (consumed, credit);
    }

    /// Returns how many of `waiting` bytes may be sent now, and counts those as sent.
    pub fn take(&mut self, waiting: usize) -> usize {
        let allowed = self.credit.saturating_sub(self.sent).min(waiting as u64);
        self.sent += allowed;
        allowed as usize
    }

    /// The bytes that were sent and are not yet known to be consumed.
    pub fn unconsumed(&self) -> u64 {
        self.sent.saturating_sub(self.consumed)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn nothing_is_received_before_the_first_grant_or_past_the_length() {
        let mut receiver = ReceiveCredit::new(100, Some(30));
        assert_eq!(receiver.receive(1), Err(Overrun));
        assert_eq!(receiver.grant(0), 100);
        assert_eq!(receiver.receive(30), Ok(()));
        assert_eq!(receiver.receive(1), Err(Overrun));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_sender_fills_the_buffer_and_never_overruns_it_however_late_grants_arrive(
            buffer_size in 1..100_u64,
            steps in vec((0..150_usize, 0..80_u64, 0..3_usize), 1..40),
        ) {
            let mut receiver = ReceiveCredit::new(buffer_size, None);
            let (mut sender, mut grants) = (SendCredit::default(), VecDeque::new());
            let (mut sent, mut consumed, mut known) = (0, 0, None);
            for (waiting, consumes, grants_arriving) in steps {
                consumed = u64::min(consumed + consumes, sent);
                grants.push_back((consumed, receiver.grant(consumed)));
                for (consumed, credit) in grants.drain(..grants_arriving.min(grants.len())) {
                    sender.on_grant(consumed, credit);
                    known = Some(consumed);
                }
                let bytes = sender.take(waiting);
                let room = known.map_or(0, |known| known + buffer_size - sent);
                prop_assert_eq!(bytes as u64, room.min(waiting as u64));
                prop_assert_eq!(receiver.receive(bytes), Ok(()));
                sent += bytes as u64;
                prop_assert_eq!(sender.unconsumed(), sent - known.unwrap_or(0));

                let free = (consumed + buffer_size - sent) as usize;
                prop_assert_eq!(receiver.clone().receive(free), Ok(()));
                prop_assert_eq!(receiver.clone().receive(free + 1), Err(Overrun));
            }
        }
    }
}
