//! Decides when the computer should stay awake.
//!
//! The problem: a computer sleeps when nobody touches it, which is just when its owner relies on a
//! phone. But one that never sleeps wastes power, and drains a battery.
//!
//! The policy: it stays awake while something needs it and for [`LINGER`] afterwards, unless the
//! setting is off or it runs on a battery. The power source sends us no events, so it is read at
//! intervals, but only while it could change the verdict.
//!
//! This does no I/O. It is given the time and the facts.

use std::time::{Duration, Instant};

use transom_spec::wire::awake::AwakeReason;

/// Long enough to notice the push about a finished job, and to answer it.
pub const LINGER: Duration = Duration::from_secs(30 * 60);
/// An unplugged laptop may be on its way into a bag, so it must soon be free to sleep.
const POWER_INTERVAL: Duration = Duration::from_secs(15);

/// What is going on at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    /// The `keepAwake` setting.
    pub is_enabled: bool,
    /// `Working`, `Decision` or `Device`, if one of them applies.
    pub need: Option<AwakeReason>,
    /// The time since the last input or output in any session that waits for its user. Such a
    /// session isn't listed as working, though it may have sent a notification and gone on.
    pub waiting_quiet_for: Option<Duration>,
}

/// Whether the computer should stay awake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub reason: AwakeReason,
    /// When the reason `Recent` ends.
    pub until: Option<Instant>,
}

/// The facts, and what must be remembered of earlier ones.
#[derive(Default)]
pub struct Policy {
    facts: Facts,
    lingers_until: Option<Instant>,
    is_on_mains: bool,
    power_read_at: Option<Instant>,
}

impl Verdict {
    /// Whether a lock against sleep should be held.
    pub fn stays_awake(self) -> bool {
        use AwakeReason::*;
        matches!(self.reason, Working | Decision | Device | Recent)
    }
}

impl Policy {
    /// Takes the present facts. Call it when they may have changed, and at [`Self::next_look`].
    pub fn observe(&mut self, now: Instant, facts: Facts) {
        // The earlier need lasted until now.
        let after_need = self.facts.need.map(|_| LINGER);
        let after_output = facts.waiting_quiet_for.and_then(|quiet| LINGER.checked_sub(quiet));
        let extended = after_need.max(after_output).map(|left| now + left);
        self.lingers_until = self.lingers_until.max(extended).filter(|&end| now < end);
        self.facts = facts;
    }

    /// Whether [`Self::set_power`] must be called before the next verdict.
    pub fn is_power_due(&self, now: Instant) -> bool {
        self.power_matters() && self.power_read_at.is_none_or(|at| at + POWER_INTERVAL <= now)
    }

    /// Takes a reading of the power source.
    pub fn set_power(&mut self, now: Instant, is_on_mains: bool) {
        (self.power_read_at, self.is_on_mains) = (Some(now), is_on_mains);
    }

    /// What follows from the last observation.
    pub fn verdict(&self) -> Verdict {
        let reason = match self.facts.need {
            _ if !self.facts.is_enabled => AwakeReason::Off,
            _ if !self.power_matters() => AwakeReason::Idle,
            _ if !self.is_on_mains => AwakeReason::Battery,
            need => need.unwrap_or(AwakeReason::Recent),
        };
        Verdict { reason, until: self.lingers_until.filter(|_| reason == AwakeReason::Recent) }
    }

    /// When the verdict could change even if the facts don't.
    pub fn next_look(&self) -> Option<Instant> {
        let power = self.power_read_at.map(|at| at + POWER_INTERVAL);
        power.into_iter().chain(self.lingers_until).min().filter(|_| self.power_matters())
    }

    fn power_matters(&self) -> bool {
        self.facts.is_enabled && (self.facts.need.is_some() || self.lingers_until.is_some())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option, prelude::*, sample::select};

    use super::*;

    #[derive(Clone, Copy, Debug)]
    enum Event {
        Enable(bool),
        Need(Option<AwakeReason>),
        OutputWhileWaiting,
        Plug(bool),
    }

    /// Events, each with the seconds that pass after it.
    fn histories() -> impl Strategy<Value = Vec<(Event, u64)>> {
        let needs = select(&[AwakeReason::Working, AwakeReason::Decision, AwakeReason::Device]);
        let event = prop_oneof![
            1 => prop::bool::weighted(0.8).prop_map(Event::Enable),
            4 => option::of(needs).prop_map(Event::Need),
            1 => Just(Event::OutputWhileWaiting),
            2 => prop::bool::weighted(0.7).prop_map(Event::Plug),
        ];
        vec((event, prop_oneof![1..40_u64, 1700..1900_u64]), 1..20)
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        /// The policy is woken only by changed facts and at the times that it names, and its verdict
        /// is checked every second.
        #[test]
        fn it_stays_awake_exactly_while_needed_and_is_never_woken_in_vain(history in histories()) {
            let (mut policy, mut now) = (Policy::default(), Instant::now());
            let mut facts = Facts { is_enabled: true, ..Facts::default() };
            let (mut is_plugged, mut plug_settles_at) = (true, now);
            let (mut needed_at, mut output_at) = (None, None::<Instant>);
            for (event, seconds) in history {
                needed_at = facts.need.map(|_| now).or(needed_at);
                match event {
                    Event::Enable(is_enabled) => facts.is_enabled = is_enabled,
                    Event::Need(need) => facts.need = need,
                    Event::OutputWhileWaiting => (needed_at, output_at) = (Some(now), Some(now)),
                    Event::Plug(it) => (is_plugged, plug_settles_at) = (it, now + POWER_INTERVAL),
                }
                for second in 0..seconds {
                    let is_told = second == 0 && !matches!(event, Event::Plug(_));
                    let is_first = second == 0 && policy.facts.is_enabled != facts.is_enabled;
                    let is_wanted = facts.need.is_some() || needed_at.is_some_and(|at| now < at + LINGER);
                    if is_told || is_first || policy.next_look().is_some_and(|at| at <= now) {
                        facts.waiting_quiet_for = output_at.map(|at| now - at);
                        policy.observe(now, facts);
                        if policy.is_power_due(now) {
                            prop_assert!(is_wanted && facts.is_enabled);
                            policy.set_power(now, is_plugged);
                        }
                    }

                    let verdict = policy.verdict();
                    prop_assert_eq!(policy.next_look().is_some(), is_wanted && facts.is_enabled);
                    prop_assert!(policy.next_look().is_none_or(|at| now < at));
                    let (reason, until) = match facts.need {
                        _ if !facts.is_enabled => (AwakeReason::Off, None),
                        _ if !is_wanted => (AwakeReason::Idle, None),
                        // The last reading may be from before the plug was moved.
                        _ if now < plug_settles_at => (verdict.reason, verdict.until),
                        _ if !is_plugged => (AwakeReason::Battery, None),
                        Some(need) => (need, None),
                        None => (AwakeReason::Recent, needed_at.map(|at| at + LINGER)),
                    };
                    prop_assert_eq!(verdict, Verdict { reason, until });
                    now += Duration::from_secs(1);
                }
            }
        }
    }
}
