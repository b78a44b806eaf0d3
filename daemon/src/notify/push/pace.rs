//! When a device's next push may leave: by our own limit, and by what its service has asked.

use std::time::Duration;

use tokio::time::Instant;
use transom_net::Backoff;
use transom_spec::limits::{PUSH_BURST, PUSH_INTERVAL};

const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_secs(300);
/// A service that asks for more than a day is taken to be mistaken.
const LONGEST_HOLD: Duration = Duration::from_secs(24 * 3600);

pub struct Pace {
    /// When the whole burst will be available again.
    rested_at: Instant,
    /// Set by the service.
    held_until: Instant,
    retry_at: Instant,
    backoff: Backoff,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self {
            rested_at: now,
            held_until: now,
            retry_at: now,
            backoff: Backoff::new(FIRST_RETRY, LONGEST_RETRY),
        }
    }

    /// The wait that even a test must keep.
    pub fn required_wait(&self, now: Instant) -> Duration {
        let owed = self.rested_at.saturating_duration_since(now);
        let by_rate = owed.saturating_sub(PUSH_INTERVAL * (PUSH_BURST - 1));
        by_rate.max(self.held_until.saturating_duration_since(now))
    }

    pub fn ready_at(&self, now: Instant) -> Instant {
        self.retry_at.max(now + self.required_wait(now))
    }

    pub fn answered(&mut self, now: Instant) {
        self.spend(now);
        self.retry_at = now;
        self.backoff.reset();
    }

    pub fn put_off(&mut self, now: Instant, retry_after: Option<Duration>) {
        self.spend(now);
        self.held_until = now + retry_after.unwrap_or_default().min(LONGEST_HOLD);
        self.retry_at = now + self.backoff.next_delay();
    }

    fn spend(&mut self, now: Instant) {
        self.rested_at = self.rested_at.max(now) + PUSH_INTERVAL;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_leaves_at_once_and_the_rest_at_the_interval() {
        let start = Instant::now();
        let (mut pace, mut now) = (Pace::new(start), start);
        for sent in 0..3 * PUSH_BURST {
            now = pace.ready_at(now);
            assert_eq!(now - start, PUSH_INTERVAL * (sent + 1).saturating_sub(PUSH_BURST));
            pace.answered(now);
        }
    }

    #[test]
    fn failures_back_off_and_the_services_word_comes_first() {
        let now = Instant::now();
        let mut pace = Pace::new(now);
        pace.put_off(now, None);
        pace.put_off(now, None);
        assert_eq!(pace.ready_at(now) - now, 2 * FIRST_RETRY);
        assert_eq!(pace.required_wait(now), Duration::ZERO);
        pace.put_off(now, Some(Duration::from_secs(900)));
        assert_eq!((pace.ready_at(now) - now).as_secs(), 900);
        pace.put_off(now, Some(Duration::MAX));
        assert_eq!(pace.required_wait(now), LONGEST_HOLD);
    }
}
