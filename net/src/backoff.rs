//! How long to wait before dialling again.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(100);
/// While phones are waiting: a relay that comes back is found within about this long.
pub const EAGER: Duration = Duration::from_secs(1);
/// While nothing depends on it, or only a person can mend it.
pub const PATIENT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Backoff {
    failures: u32,
}

impl Backoff {
    /// Doubles up to `ceiling`. `jitter` takes off up to half, so that daemons don't come in step.
    pub fn next(&mut self, ceiling: Duration, jitter: u8) -> Duration {
        let delay = ceiling.min(FIRST * (1 << self.failures.min(16)));
        self.failures = self.failures.saturating_add(1);
        delay - delay * u32::from(jitter) / 512
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_double_up_to_the_ceiling_and_stay_there() {
        let mut backoff = Backoff::default();
        let delays: Vec<_> = (0..100).map(|_| backoff.next(EAGER, 0).as_millis()).collect();
        assert_eq!(delays[..5], [100, 200, 400, 800, 1000]);
        assert_eq!(delays[99], 1000);
        assert_eq!(backoff.next(EAGER, u8::MAX).as_millis(), 501);
    }
}
