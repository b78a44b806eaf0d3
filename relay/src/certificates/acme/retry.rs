//! When to order again after a failure.
//!
//! Let's Encrypt allows five failed validations an hour, and pauses a name that goes on failing
//! more than once a day. So the wait doubles up to a day, and a longer `Retry-After` is kept.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use transom_net::Backoff;

const HOUR: Duration = Duration::from_secs(3600);
/// The authority answered, so the failure may count against its rate limits.
const AFTER_REFUSAL: Backoff = Backoff::new(Duration::from_secs(120), HOUR.saturating_mul(24));
/// An authority that can't be reached counts nothing against the relay.
const AFTER_SILENCE: Backoff = Backoff::new(Duration::from_secs(2), HOUR);
/// Let's Encrypt's longest limits last a week. More than this is a mistake, or a wrong clock.
const LONGEST_PAUSE: Duration = HOUR.saturating_mul(8 * 24);

/// The failures since the last certificate. It is stored, so that restarts don't reset it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Failures {
    refusals: u32,
    /// From `Retry-After`, in Unix seconds.
    paused_until: u64,
    #[serde(skip)]
    silences: u32,
}

impl Failures {
    /// Counts a failure, and gives the time until the next order.
    pub fn note(&mut self, now: SystemTime, was_reached: bool, retry_after: Duration) -> Duration {
        let (count, backoff) = match was_reached {
            true => (&mut self.refusals, AFTER_REFUSAL),
            false => (&mut self.silences, AFTER_SILENCE),
        };
        let own_wait = backoff.delay_after(*count);
        *count = count.saturating_add(1);
        let pause = retry_after.min(LONGEST_PAUSE);
        self.paused_until = unix_seconds(now + pause);
        own_wait.max(pause)
    }

    /// What is left of the wait that the authority asked for. Our own back-off is not waited out
    /// after a restart, since an operator who has mended the cause restarts the relay to try at
    /// once.
    pub fn pause(&self, now: SystemTime) -> Option<Duration> {
        let left = Duration::from_secs(self.paused_until.saturating_sub(unix_seconds(now)));
        (!left.is_zero() && left <= LONGEST_PAUSE).then_some(left)
    }
}

fn unix_seconds(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs()
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: SystemTime = SystemTime::UNIX_EPOCH;

    #[test]
    fn refusals_come_down_to_one_a_day_and_silence_to_one_an_hour() {
        let mut failures = Failures::default();
        for (was_reached, last) in [(true, 24 * HOUR), (false, HOUR)] {
            let waits = [(); 99].map(|()| failures.note(START, was_reached, Duration::ZERO));
            assert!(waits.is_sorted() && waits[0] < HOUR / 10);
            assert_eq!((waits[98], failures.pause(START)), (last, None));
        }
    }

    #[test]
    fn a_pause_runs_out_and_is_bounded() {
        let mut failures = Failures::default();
        assert_eq!(failures.note(START, true, Duration::MAX), LONGEST_PAUSE);
        assert_eq!(failures.pause(START + LONGEST_PAUSE - HOUR), Some(HOUR));
        assert_eq!(failures.pause(START + LONGEST_PAUSE), None);
    }
}
