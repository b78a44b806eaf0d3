//! Keeps the computer awake while its sessions are in use. This file gathers the facts, [`policy`]
//! decides, and [`inhibitor`] holds the system's lock.

mod inhibitor;
mod policy;

use std::{
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::{select, sync::watch, task::spawn_blocking, time::sleep_until};
use transom_platform as platform;
use transom_spec::wire::{
    agents::AgentState,
    awake::{AwakeReason, AwakeStatus},
    notify::Activity,
};

pub use self::policy::LINGER;
use self::{
    inhibitor::{Inhibitor, LockState},
    policy::{Facts, Policy, Verdict},
};
use crate::{agents::Agents, clock, sessions::Sessions};

/// The part of the daemon that keeps the computer awake. Clones share it.
#[derive(Clone)]
pub struct Awake {
    told: watch::Sender<Told>,
    /// The inhibitor is there exactly while the verdict is to stay awake.
    outcome: Arc<Mutex<(Verdict, Option<Inhibitor>)>>,
}

/// Counts as one attachment of a paired device, until it is dropped.
pub struct DeviceAttachment(watch::Sender<Told>);

/// The facts that come from the layers above.
#[derive(Clone, Copy)]
struct Told {
    is_enabled: bool,
    device_attachments: usize,
}

impl Awake {
    /// Holds nothing until [`Self::run`] is polled. `is_enabled` is the `keepAwake` setting.
    pub fn new(is_enabled: bool) -> Self {
        let reason = if is_enabled { AwakeReason::Idle } else { AwakeReason::Off };
        Self {
            told: watch::Sender::new(Told { is_enabled, device_attachments: 0 }),
            outcome: Arc::new(Mutex::new((Verdict { reason, until: None }, None))),
        }
    }

    /// Follows a change of the setting.
    pub fn set_enabled(&self, is_enabled: bool) {
        self.told.send_modify(|told| told.is_enabled = is_enabled);
    }

    /// Notes that a paired device attaches to a session.
    pub fn device_attachment(&self) -> DeviceAttachment {
        self.told.send_modify(|told| told.device_attachments += 1);
        DeviceAttachment(self.told.clone())
    }

    /// Whether the computer is being kept awake at this moment, and why.
    pub fn status(&self) -> AwakeStatus {
        let (Verdict { reason, until }, inhibitor) = &*self.outcome.lock();
        let (held, error) = match inhibitor.as_ref().map(Inhibitor::state) {
            Some(LockState::Held) => (true, None),
            Some(LockState::Failed(cause)) => (false, Some(cause)),
            Some(LockState::Requested) | None => (false, None),
        };
        let left = until.map(|end| end.saturating_duration_since(Instant::now()));
        let until = left.map(|left| clock::now() + left.as_secs());
        AwakeStatus { held, reason: *reason, until, error }
    }

    /// Takes and releases the lock as the sessions come and go.
    pub async fn run(self, sessions: Sessions, agents: Agents) -> Infallible {
        let (mut session_changes, mut agent_changes) = (sessions.changes(), agents.changes());
        let (mut told, mut policy) = (self.told.subscribe(), Policy::default());
        loop {
            let (now, latest) = (Instant::now(), *told.borrow_and_update());
            policy.observe(now, facts(latest, &sessions, &agents));
            if policy.is_power_due(now) {
                policy.set_power(now, spawn_blocking(platform::is_on_mains).await.unwrap_or(false));
            }
            self.follow(policy.verdict());
            let next_look = policy.next_look();
            select! {
                _ = told.changed() => {}
                _ = session_changes.changed() => {}
                _ = agent_changes.changed() => {}
                () = sleep_until(next_look.unwrap_or(now).into()), if next_look.is_some() => {}
            }
        }
    }

    fn follow(&self, verdict: Verdict) {
        let (current, inhibitor) = &mut *self.outcome.lock();
        *current = verdict;
        *inhibitor =
            verdict.stays_awake().then(|| inhibitor.take().unwrap_or_else(Inhibitor::start));
    }
}

impl Drop for DeviceAttachment {
    fn drop(&mut self) {
        self.0.send_modify(|told| told.device_attachments -= 1);
    }
}

fn facts(told: Told, sessions: &Sessions, agents: &Agents) -> Facts {
    let agents = agents.list();
    let any_agent = |state| agents.iter().any(|agent| agent.state == state);
    let is_working = sessions.last_active_among(Activity::Working).is_some();
    let needs = [
        (AwakeReason::Working, is_working || any_agent(AgentState::Working)),
        (AwakeReason::Decision, any_agent(AgentState::NeedsDecision)),
        (AwakeReason::Device, told.device_attachments > 0),
    ];
    let waiting_active_at = sessions.last_active_among(Activity::Waiting);
    let waiting_quiet_for = waiting_active_at.and_then(|at| clock::now().checked_sub(at));
    Facts {
        is_enabled: told.is_enabled,
        need: needs.into_iter().find_map(|(reason, applies)| applies.then_some(reason)),
        waiting_quiet_for: waiting_quiet_for.map(Duration::from_secs),
    }
}
