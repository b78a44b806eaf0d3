//! How long to wait before trying again.

use std::time::Duration;

/// Delays that double with each failure, up to a limit. It neither reads the clock nor sleeps.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    first: Duration,
    longest: Duration,
    failures: u32,
}

impl Backoff {
    /// The first delay is `first`, and none is longer than `longest`.
    pub const fn new(first: Duration, longest: Duration) -> Self {
        Self { first, longest, failures: 0 }
    }

    /// Counts a failure, and gives the delay before the next attempt.
    pub fn next_delay(&mut self) -> Duration {
        let delay = self.delay_after(self.failures);
        self.failures = self.failures.saturating_add(1);
        delay
    }

    /// The delay for a failure that follows `earlier` others, for a caller that stores the count.
    pub fn delay_after(&self, earlier: u32) -> Duration {
        self.longest.min(self.first.saturating_mul(2_u32.saturating_pow(earlier)))
    }

    /// Forgets the failures, so that the next delay is the first again.
    pub fn reset(&mut self) {
        self.failures = 0;
    }

    /// Shortens `delay` by up to half, as `random` goes from 0 to 255. Clients that failed together
    /// then don't all retry together.
    pub fn jitter(delay: Duration, random: u8) -> Duration {
        delay - delay / 512 * u32::from(random)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn delays_double_up_to_the_limit_and_stay_there_until_a_reset() {
        let mut backoff = Backoff::new(SECOND / 10, SECOND);
        let delays: Vec<_> = (0..100).map(|_| backoff.next_delay().as_millis()).collect();
        assert_eq!(delays[..5], [100, 200, 400, 800, 1000]);
        assert_eq!(delays[99], 1000);
        assert_eq!(backoff.delay_after(u32::MAX), SECOND);
        backoff.reset();
        assert_eq!(backoff.next_delay().as_millis(), 100);
    }

    #[test]
    fn jitter_takes_off_at_most_half() {
        assert_eq!(Backoff::jitter(SECOND, 0), SECOND);
        assert_eq!(Backoff::jitter(SECOND, u8::MAX).as_millis(), 501);
    }
}
