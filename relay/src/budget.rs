//! The bound on what the relay buffers for all channels together.
//!
//! A channel that keeps up holds one small frame at a time, and pays nothing. One that falls
//! behind, or uses large frames, is charged the most that it could then hold. When the budget
//! runs out, the channel with the oldest charge is closed to make room.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::{Mutex, MutexGuard};
use tokio_util::sync::CancellationToken;
use transom_net::uplink::STREAM_WINDOW;
use transom_spec::limits;

/// Frames up to this size are not charged. It fits any Noise record, plus what is read ahead.
pub const FREE_FRAME: usize = 96 << 10;

/// The bytes that all channels together may have buffered.
pub struct Budget {
    limit: usize,
    ledger: Mutex<Ledger>,
}

/// One channel's handle on the budget, through which it is charged and told to close.
#[derive(Clone)]
pub struct Account {
    budget: Arc<Budget>,
    evicted: CancellationToken,
}

/// Bytes charged until this is dropped.
pub struct Charge {
    budget: Arc<Budget>,
    ticket: u64,
}

#[derive(Default)]
struct Ledger {
    charges: BTreeMap<u64, (usize, CancellationToken)>,
    used: usize,
    next_ticket: u64,
}

impl Budget {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self { limit, ledger: Mutex::default() })
    }

    pub fn account(self: &Arc<Self>) -> Account {
        Account { budget: self.clone(), evicted: CancellationToken::new() }
    }

    pub fn used(&self) -> usize {
        self.lock().used
    }

    fn lock(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock()
    }
}

impl Account {
    /// For a channel whose device is behind, so that its stream's window fills.
    pub fn charge_backlog(&self) -> Charge {
        self.charge(STREAM_WINDOW as usize)
    }

    /// For one direction of a channel, whose buffers grow to a frame and its copy and stay so.
    pub fn charge_large_frames(&self) -> Charge {
        self.charge(2 * limits::FRAME)
    }

    /// Completes when the channel must close to make room.
    pub async fn evicted(&self) {
        self.evicted.cancelled().await;
    }

    fn charge(&self, bytes: usize) -> Charge {
        let mut ledger = self.budget.lock();
        let ticket = ledger.next_ticket;
        ledger.next_ticket += 1;
        ledger.charges.insert(ticket, (bytes, self.evicted.clone()));
        ledger.used += bytes;
        while ledger.used > self.budget.limit
            && let Some((_, (bytes, evicted))) = ledger.charges.pop_first()
        {
            ledger.used -= bytes;
            evicted.cancel();
        }
        Charge { budget: self.budget.clone(), ticket }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        let mut ledger = self.budget.lock();
        if let Some((bytes, _)) = ledger.charges.remove(&self.ticket) {
            ledger.used -= bytes;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_channel_that_has_been_behind_longest_makes_room() {
        let budget = Budget::new(2 * STREAM_WINDOW as usize);
        let accounts = [(); 3].map(|()| budget.account());
        let caught_up = accounts[0].charge_backlog();
        let stalled = accounts[1].charge_backlog();
        drop(caught_up);
        let later = [accounts[0].charge_backlog(), accounts[2].charge_backlog()];
        assert_eq!(accounts.map(|account| account.evicted.is_cancelled()), [false, true, false]);
        drop((stalled, later));
        assert_eq!(budget.used(), 0);
    }
}
