//! When a viewer is skipped ahead of a flood, and when its history is made whole again. No I/O.

use std::time::{Duration, Instant};

use transom_spec::limits;

/// A burst is sent whole if the viewer catches up with it within about this long.
const PATIENCE: Duration = Duration::from_secs(1);
/// Between two looks at a flood's screen, on a link that could carry more.
const FRAME: Duration = Duration::from_millis(50);
/// The soonest look after a key. Each later one waits as long as has passed since the key.
const AFTER_KEY: Duration = Duration::from_millis(3);
/// The share of the link that a flood's snapshots may take, so that no queue builds.
const SNAPSHOT_SHARE: f64 = 0.25;
/// With no skip for this long, the flood is over.
const CALM: Duration = Duration::from_millis(250);
/// With no skip and no key for this long, the link has time for history.
const SETTLED: Duration = Duration::from_secs(1);
/// Output this small is never worth a snapshot.
const TRIFLE: u64 = 4 << 10;
/// Bytes a second, for a link that hasn't been measured.
const ASSUMED_RATE: f64 = 500_000.0;

#[derive(Debug, Default)]
pub struct Skipper {
    /// Since when there has always been more output than the viewer was sent.
    behind_since: Option<Instant>,
    /// Output up to here has been judged, and goes out unless the user interrupts.
    accepted: u64,
    /// The viewer fell this far behind only because it was being sent a snapshot.
    excused: u64,
    last_look: Option<Instant>,
    last_skip: Option<Instant>,
    last_key: Option<Instant>,
    last_interrupt: Option<Instant>,
    screen_bytes: u64,
    owes_history: bool,
}

impl Skipper {
    /// An interrupt says that the user wants no more of what is on its way.
    pub fn on_key(&mut self, is_interrupt: bool, now: Instant) {
        self.last_key = Some(now);
        if is_interrupt {
            (self.last_interrupt, self.accepted) = (Some(now), 0);
        }
    }

    /// The viewer is at `seq`, and output ends at `head`. `rate` is in bytes a second.
    pub fn must_skip(&mut self, seq: u64, head: u64, rate: Option<f64>, now: Instant) -> bool {
        let behind_for = now - *self.behind_since.get_or_insert(now);
        if seq < self.accepted {
            return false;
        }
        let carried = |time: Duration| (rate.unwrap_or(ASSUMED_RATE) * time.as_secs_f64()) as u64;
        let since_look = self.last_look.replace(now).map_or(FRAME, |look| now - look);
        if is_within(self.last_skip, CALM, now) {
            self.accepted = head;
            return head - seq > carried(since_look.min(CALM)).max(self.screen_bytes).max(TRIFLE);
        }
        if is_within(self.last_interrupt, CALM, now) {
            return head - seq > carried(FRAME / 2).max(2 * TRIFLE);
        }
        behind_for > PATIENCE
            && head - seq > carried(PATIENCE / 2).max(limits::RESUME_GAP) + self.excused
    }

    pub fn on_caught_up(&mut self) {
        (self.behind_since, self.excused) = (None, 0);
    }

    /// A snapshot of the screen alone went out in place of output.
    pub fn on_skipped(&mut self, bytes: usize, now: Instant) {
        self.on_caught_up();
        (self.last_skip, self.last_look, self.accepted) = (Some(now), Some(now), 0);
        (self.screen_bytes, self.owes_history) = (bytes as u64, true);
    }

    /// A snapshot with history went out.
    pub fn on_restored(&mut self, bytes: usize) {
        (self.behind_since, self.excused, self.owes_history) = (None, bytes as u64, false);
    }

    /// During a flood, the time to wait for before looking at the output again.
    pub fn next_look(&self, seq: u64, rate: Option<f64>, now: Instant) -> Option<Instant> {
        let is_pausing = seq >= self.accepted && is_within(self.last_skip, CALM, now);
        let look = self.last_look.filter(|_| is_pausing)?;
        let affordable = self.screen_bytes as f64 / (rate.unwrap_or(ASSUMED_RATE) * SNAPSHOT_SHARE);
        let regular = look + Duration::from_secs_f64(affordable).clamp(FRAME, CALM * 3 / 4);
        let prompt = self
            .last_key
            .map(|key| look.max(key) + AFTER_KEY.max(look.saturating_duration_since(key)));
        Some(prompt.map_or(regular, |prompt| prompt.min(regular)))
    }

    /// When to send the history that skipping left out, if any is owed.
    pub fn history_due(&self) -> Option<Instant> {
        self.last_skip.max(self.last_key).filter(|_| self.owes_history).map(|at| at + SETTLED)
    }
}

fn is_within(event: Option<Instant>, span: Duration, now: Instant) -> bool {
    event.is_some_and(|at| now.saturating_duration_since(at) < span)
}
