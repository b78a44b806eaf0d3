//! When a device's next push may leave: by our own limit, and by what its service has asked.

use std::time::Duration;

use tokio::time::Instant;
use transom_net::Backoff;
use transom_spec::limits::{PUSH_BURST, PUSH_INTERVAL};

const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_secs(300);
/// A service that asks for more than a day is taken to be mistaken.
const LONGEST_HOLD: Duration = Duration::from_secs(24 * 3600);

/// One subscription's rate limit, and its back-off after failures.
pub struct Pace {
    /// When the whole burst will be available again.
    burst_refilled_at: Instant,
    /// Set by the service's `Retry-After`.
    held_until: Instant,
    retry_at: Instant,
    backoff: Backoff,
}

impl Pace {
    /// With the whole burst available.
    pub fn new(now: Instant) -> Self {
        Self {
            burst_refilled_at: now,
            held_until: now,
            retry_at: now,
            backoff: Backoff::new(FIRST_RETRY, LONGEST_RETRY),
        }
    }

    /// The wait that the rate limit and the service require. A test push keeps only this one, and
    /// ignores the back-off.
    pub fn required_wait(&self, now: Instant) -> Duration {
        let owed = self.burst_refilled_at.saturating_duration_since(now);
        let by_rate = owed.saturating_sub(PUSH_INTERVAL * (PUSH_BURST - 1));
        by_rate.max(self.held_until.saturating_duration_since(now))
    }

    /// When the next queued push may leave.
    pub fn ready_at(&self, now: Instant) -> Instant {
        self.retry_at.max(now + self.required_wait(now))
    }

    /// Notes a push that was delivered, or refused for good.
    pub fn on_answered(&mut self, now: Instant) {
        self.spend(now);
        self.retry_at = now;
        self.backoff.reset();
    }

    /// Notes a push that failed and will be tried again.
    pub fn on_temporary_failure(&mut self, now: Instant, retry_after: Option<Duration>) {
        self.spend(now);
        self.held_until = now + retry_after.unwrap_or_default().min(LONGEST_HOLD);
        self.retry_at = now + self.backoff.next_delay();
    }

    fn spend(&mut self, now: Instant) {
        self.burst_refilled_at = self.burst_refilled_at.max(now) + PUSH_INTERVAL;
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
            pace.on_answered(now);
        }
    }

    #[test]
    fn failures_back_off_and_the_services_word_comes_first() {
        let now = Instant::now();
        let mut pace = Pace::new(now);
        pace.on_temporary_failure(now, None);
        pace.on_temporary_failure(now, None);
        assert_eq!(pace.ready_at(now) - now, 2 * FIRST_RETRY);
        assert_eq!(pace.required_wait(now), Duration::ZERO);
        pace.on_temporary_failure(now, Some(Duration::from_secs(900)));
        assert_eq!((pace.ready_at(now) - now).as_secs(), 900);
        pace.on_temporary_failure(now, Some(Duration::MAX));
        assert_eq!(pace.required_wait(now), LONGEST_HOLD);
    }
}
