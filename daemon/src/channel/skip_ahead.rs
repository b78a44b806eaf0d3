//! Decides when a viewer is skipped ahead of a flood of output.
//!
//! A program can print faster than a link carries. Sending all of that would leave the viewer ever
//! further behind, and Ctrl-C would seem to do nothing. So a viewer that stays far behind, or whose
//! user interrupts, gets a snapshot of the screen in place of the output. While the flood lasts,
//! the output is polled at intervals, and each poll sends the new output if the link can carry it,
//! or else another snapshot. Those snapshots have no history, so one with history follows when the
//! flood is over and the user has stopped typing.
//!
//! It does no I/O, and is told the time.

use std::time::{Duration, Instant};

use transom_spec::limits;

/// A burst is sent whole if the viewer catches up with it within about this long.
const CATCH_UP_TIME: Duration = Duration::from_secs(1);
/// The time between two polls during a flood, unless the link is too slow for that.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The wait from a key to the next poll, which should find its echo. The waits then double.
const AFTER_KEY: Duration = Duration::from_millis(3);
/// The share of the link that a flood's snapshots may take, so that no queue builds.
const SNAPSHOT_SHARE: f64 = 0.25;
/// With no skip for this long, the flood is over.
const FLOOD_OVER: Duration = Duration::from_millis(250);
/// With no skip and no key for this long, the link has time for history.
const HISTORY_DELAY: Duration = Duration::from_secs(1);
/// Output this small is never worth a snapshot.
const SMALL_OUTPUT: u64 = 4 << 10;
/// Bytes a second, for a link that hasn't been measured.
const ASSUMED_RATE: f64 = 500_000.0;

/// The state of one viewer. Offsets count bytes of output, and rates are in bytes a second.
#[derive(Debug, Default)]
pub struct SkipAhead {
    /// Since when there has always been more output than the viewer was sent.
    behind_since: Option<Instant>,
    /// The output up to this offset was found small enough, and is sent unless the user interrupts.
    accepted: u64,
    /// The viewer fell this far behind only because it was being sent a snapshot.
    snapshot_lag: u64,
    last_poll: Option<Instant>,
    last_skip: Option<Instant>,
    last_key: Option<Instant>,
    last_interrupt: Option<Instant>,
    /// The size of the last snapshot without history.
    screen_bytes: u64,
    owes_history: bool,
}

impl SkipAhead {
    /// Notes input. An interrupt key says that the user wants no more of what is on its way.
    pub fn on_key(&mut self, is_interrupt: bool, now: Instant) {
        self.last_key = Some(now);
        if is_interrupt {
            (self.last_interrupt, self.accepted) = (Some(now), 0);
        }
    }

    /// Whether to send a snapshot in place of the output from the viewer's offset `seq` to the
    /// latest offset `head`. `rate` is the link's, if known.
    pub fn must_skip(&mut self, seq: u64, head: u64, rate: Option<f64>, now: Instant) -> bool {
        let behind_for = now - *self.behind_since.get_or_insert(now);
        if seq < self.accepted {
            return false;
        }
        let carried = |time: Duration| (rate.unwrap_or(ASSUMED_RATE) * time.as_secs_f64()) as u64;
        let since_poll = self.last_poll.replace(now).map_or(POLL_INTERVAL, |poll| now - poll);
        if is_within(self.last_skip, FLOOD_OVER, now) {
            self.accepted = head;
            return head - seq
                > carried(since_poll.min(FLOOD_OVER)).max(self.screen_bytes).max(SMALL_OUTPUT);
        }
        if is_within(self.last_interrupt, FLOOD_OVER, now) {
            return head - seq > carried(POLL_INTERVAL / 2).max(2 * SMALL_OUTPUT);
        }
        behind_for > CATCH_UP_TIME
            && head - seq > carried(CATCH_UP_TIME / 2).max(limits::RESUME_GAP) + self.snapshot_lag
    }

    /// Notes that the viewer has been sent all output.
    pub fn on_caught_up(&mut self) {
        (self.behind_since, self.snapshot_lag) = (None, 0);
    }

    /// Notes that a snapshot of `bytes` without history was sent in place of output.
    pub fn on_skipped(&mut self, bytes: usize, now: Instant) {
        self.on_caught_up();
        (self.last_skip, self.last_poll, self.accepted) = (Some(now), Some(now), 0);
        (self.screen_bytes, self.owes_history) = (bytes as u64, true);
    }

    /// Notes that a snapshot of `bytes` with history was sent.
    pub fn on_history_sent(&mut self, bytes: usize) {
        (self.behind_since, self.snapshot_lag, self.owes_history) = (None, bytes as u64, false);
    }

    /// When to poll the output again. `None` outside a flood, when there is no need to wait.
    pub fn next_poll(&self, seq: u64, rate: Option<f64>, now: Instant) -> Option<Instant> {
        let is_pausing = seq >= self.accepted && is_within(self.last_skip, FLOOD_OVER, now);
        let poll = self.last_poll.filter(|_| is_pausing)?;
        let affordable = self.screen_bytes as f64 / (rate.unwrap_or(ASSUMED_RATE) * SNAPSHOT_SHARE);
        let regular =
            poll + Duration::from_secs_f64(affordable).clamp(POLL_INTERVAL, FLOOD_OVER * 3 / 4);
        let prompt = self
            .last_key
            .map(|key| poll.max(key) + AFTER_KEY.max(poll.saturating_duration_since(key)));
        Some(prompt.map_or(regular, |prompt| prompt.min(regular)))
    }

    /// When to send the history that skipping left out, if any is owed.
    pub fn history_due(&self) -> Option<Instant> {
        self.last_skip.max(self.last_key).filter(|_| self.owes_history).map(|at| at + HISTORY_DELAY)
    }
}

fn is_within(event: Option<Instant>, span: Duration, now: Instant) -> bool {
    event.is_some_and(|at| now.saturating_duration_since(at) < span)
}
