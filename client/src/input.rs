//! Input that waits for the daemon's credit.

use std::collections::HashMap;

use bytes::{Bytes, BytesMut};
use transom_spec::{
    credit::SendCredit,
    wire::{Ref, send},
};

/// The waiting input and the credit of each attachment. No I/O.
#[derive(Debug, Default)]
pub struct InputQueues {
    attachments: HashMap<Ref, Queue>,
}

#[derive(Debug, Default)]
struct Queue {
    waiting: BytesMut,
    credit: SendCredit,
}

impl InputQueues {
    /// Records the credit from an `attached` or an `inputAck`, and gives the input that may now be
    /// sent.
    pub fn grant(&mut self, attachment: Ref, written: u64, credit: u64) -> Bytes {
        let queue = self.attachments.entry(attachment).or_default();
        queue.credit.on_grant(written, credit);
        queue.release()
    }

    /// Gives what may be sent at once. Input for an attachment that isn't open is dropped.
    pub fn push(&mut self, attachment: Ref, input: &[u8]) -> Bytes {
        let Some(queue) = self.attachments.get_mut(&attachment) else { return Bytes::new() };
        queue.waiting.extend_from_slice(input);
        queue.release()
    }

    pub fn drop_waiting(&mut self, attachment: Ref) {
        self.attachments.entry(attachment).and_modify(|queue| queue.waiting.clear());
    }

    /// Handles an `inputDiscarded`. The waiting input is the rest of what the daemon dropped, so it
    /// is dropped too, unless it begins with the interrupt key that caused the discard.
    pub fn on_discarded(&mut self, attachment: Ref) {
        let first = self.attachments.get(&attachment).and_then(|queue| queue.waiting.get(..1));
        if !first.is_some_and(send::is_interrupt) {
            self.drop_waiting(attachment);
        }
    }

    pub fn forget(&mut self, attachment: Ref) {
        self.attachments.remove(&attachment);
    }

    pub fn has_waiting(&self) -> bool {
        self.attachments.values().any(|queue| !queue.waiting.is_empty())
    }

    /// Bytes that are not known to have reached a terminal.
    pub fn unwritten(&self) -> u64 {
        let unwritten = |q: &Queue| q.waiting.len() as u64 + q.credit.unconsumed();
        self.attachments.values().map(unwritten).sum()
    }
}

impl Queue {
    fn release(&mut self) -> Bytes {
        let allowed = self.credit.take(self.waiting.len());
        self.waiting.split_to(allowed).freeze()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn input_leaves_in_order_and_within_credit(
            steps in vec((vec(any::<u8>(), 0..40), 0..30_u64), 0..30),
        ) {
            let (mut queues, mut typed, mut sent) = (InputQueues::default(), vec![], vec![]);
            let mut credit = 0;
            for (input, more) in steps {
                credit += more;
                sent.extend(queues.grant(Ref(1), 0, credit));
                sent.extend(queues.push(Ref(1), &input));
                typed.extend(input);
                prop_assert_eq!(&sent[..], &typed[..typed.len().min(credit as usize)]);
                prop_assert_eq!(queues.unwritten(), typed.len() as u64);
            }
        }
    }
}
