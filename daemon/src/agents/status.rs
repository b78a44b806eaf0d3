//! Decides what to say of an agent, from one look at it after another. It does no I/O.
//!
//! An agent reports a new state a moment before its screen and its transcript have caught up. So
//! for a short time after a change, a state is held back until its details are known: a push should
//! name the command, and a card should not appear in one form and then in another.

use std::time::{Duration, Instant};

use transom_holder::protocol::Marks;
use transom_spec::wire::agents::AgentState;

use super::{dialog::Dialog, phase::Phase};

/// How long a question is held back while its dialog can't be matched with a call.
const FOR_DIALOG: Duration = Duration::from_millis(500);
/// Agents put off a dialog while someone types. It is waited for until this long after the last key.
const AFTER_TYPING: Duration = Duration::from_millis(2000);
/// How long the end of a turn is held back, for its last answer or the question about its plan.
const FOR_LAST_ANSWER: Duration = Duration::from_millis(250);
/// For this long after a change, the agent's files may still be catching up.
const SETTLING: Duration = Duration::from_millis(1500);

/// What has been decided about one agent.
pub struct Status {
    /// `None` while the agent shows nothing that we understand.
    pub state: Option<AgentState>,
    /// Names the open question or the turn's end. It stays the same for as long as that does.
    pub event: String,
    /// The open dialog, and the marks under which it can be answered.
    pub dialog: Option<(Dialog, Marks)>,
    /// Whether the last look was held back.
    pub is_held: bool,
    /// What names the open question apart from any other, once that is known.
    identity: Option<String>,
    /// The status report with which `event` began. `None` if that was before this daemon.
    event_report: Option<u64>,
    last_seen: Option<Seen>,
    /// When the agent last showed something new.
    pub changed_at: Instant,
}

/// The parts of a look whose change starts a time of settling.
#[derive(PartialEq)]
struct Seen {
    phase: Option<Phase>,
    report: u64,
    /// Only at a question do keys matter.
    keys: Option<u64>,
    has_dialog: bool,
}

/// One look at an agent.
pub struct Observation {
    pub phase: Option<Phase>,
    pub marks: Marks,
    pub since_key: Duration,
    pub dialog: Option<Dialog>,
    /// Whether a dialog could be matched with a call in a transcript.
    pub has_transcript: bool,
}

impl Status {
    /// `earlier` is the state and the event that a daemon before this one had reached.
    pub fn new(now: Instant, earlier: Option<(AgentState, String)>) -> Self {
        let (state, event) = earlier.unzip();
        Self {
            state,
            event: event.unwrap_or_default(),
            dialog: None,
            is_held: false,
            identity: None,
            event_report: None,
            last_seen: None,
            changed_at: now,
        }
    }

    /// Whether to look again soon, even if the terminal shows nothing new.
    pub fn is_settling(&self, now: Instant) -> bool {
        now - self.changed_at < SETTLING
    }

    /// Takes in a look.
    pub fn observe(&mut self, now: Instant, observation: Observation) {
        let Observation { phase, marks, since_key, dialog, has_transcript } = observation;
        let keys = (phase == Some(Phase::Blocked)).then_some(marks.keys);
        let seen = Some(Seen { phase, report: marks.status, keys, has_dialog: dialog.is_some() });
        if self.last_seen != seen {
            (self.last_seen, self.changed_at) = (seen, now);
        }
        let state = phase.map(|phase| phase.state(self.state));
        let held_for = match state {
            Some(AgentState::NeedsDecision) => match &dialog {
                Some(dialog) if dialog.call.is_some() || !has_transcript => Duration::ZERO,
                None if since_key < AFTER_TYPING => SETTLING,
                _ => FOR_DIALOG,
            },
            Some(AgentState::Finished) => FOR_LAST_ANSWER,
            _ => Duration::ZERO,
        };
        self.is_held = now - self.changed_at < held_for;
        if self.is_held {
            // A redraw, as at a resize, doesn't take a card away. A key or a report does.
            let has_moved_on = |then: Marks| (then.keys, then.status) != (marks.keys, marks.status);
            self.dialog.take_if(|(_, then)| has_moved_on(*then) || keys.is_none());
            return;
        }

        let identity =
            dialog.as_ref().map(|it| it.call.clone().unwrap_or(it.summary.replace(' ', "")));
        let is_new = state != self.state
            || match (&self.identity, &identity) {
                (Some(before), Some(now)) => before != now,
                _ => self.event_report.is_some_and(|report| report != marks.status),
            };
        if is_new {
            self.event = format!("{}.{}", marks.status, marks.head);
            self.identity = None;
        }
        self.identity = identity.or(self.identity.take());
        (self.state, self.event_report) = (state, Some(marks.status));
        self.dialog = dialog.map(|dialog| (dialog, marks));
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option, prelude::*, sample::select};

    use super::*;

    fn seen(phase: Phase, status: u64, keys: u64) -> Observation {
        let marks = Marks { head: 100 * (status + keys), keys, status };
        Observation {
            phase: Some(phase),
            marks,
            since_key: Duration::MAX,
            dialog: None,
            has_transcript: true,
        }
    }

    /// Looks now and again once nothing is held back, and gives the state and the event.
    fn settle(status: &mut Status, look: impl Fn() -> Observation) -> (AgentState, String) {
        let now = status.changed_at + 2 * SETTLING;
        status.observe(now, look());
        status.observe(now + SETTLING, look());
        (status.state.unwrap(), status.event.clone())
    }

    #[test]
    fn a_question_is_one_event_through_keys_and_a_restart_of_the_daemon() {
        let mut status = Status::new(Instant::now(), None);
        let first = settle(&mut status, || seen(Phase::Blocked, 1, 0));
        assert_eq!(settle(&mut status, || seen(Phase::Blocked, 1, 5)), first);
        let mut restarted = Status::new(Instant::now(), Some(first.clone()));
        assert_eq!(settle(&mut restarted, || seen(Phase::Blocked, 1, 6)), first);
        assert_ne!(settle(&mut restarted, || seen(Phase::Blocked, 3, 6)).1, first.1);
    }

    #[test]
    fn a_question_is_held_back_briefly_for_its_dialog() {
        let now = Instant::now();
        let mut status = Status::new(now, None);
        status.observe(now, seen(Phase::Working, 1, 0));
        status.observe(now, seen(Phase::Blocked, 2, 0));
        assert_eq!(status.state, Some(AgentState::Working));
        status.observe(now + FOR_DIALOG, seen(Phase::Blocked, 2, 0));
        assert_eq!(status.state, Some(AgentState::NeedsDecision));
    }

    #[test]
    fn an_agent_that_is_ready_has_finished_only_if_it_has_worked() {
        let mut status = Status::new(Instant::now(), None);
        let phases = [
            Phase::Ready,
            Phase::Working,
            Phase::Ready,
            Phase::Ready,
            Phase::Blocked,
            Phase::Ready,
        ];
        let states = phases.map(|phase| settle(&mut status, || seen(phase, 0, 0)).0);
        use AgentState::*;
        assert_eq!(states, [Idle, Working, Finished, Finished, NeedsDecision, Idle]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn whatever_came_before_a_lasting_phase_is_let_through(
            steps in vec((
                option::of(select(vec![Phase::Working, Phase::Blocked, Phase::Done, Phase::Idle])),
                0..3_u64,
                0..700_u64,
            ), 1..20),
        ) {
            let mut now = Instant::now();
            let mut status = Status::new(now, None);
            let look = |phase, serial| Observation { phase, ..seen(Phase::Idle, serial, serial) };
            for &(phase, serial, pause) in &steps {
                now += Duration::from_millis(pause);
                status.observe(now, look(phase, serial));
            }
            let (phase, serial, _) = steps[steps.len() - 1];
            status.observe(now + SETTLING, look(phase, serial));
            prop_assert!(!status.is_held && !status.is_settling(now + SETTLING));
            prop_assert_eq!(status.state, phase.map(|it| it.state(None)));
        }
    }
}
