//! Carries pushes to one device, in order and no faster than is allowed.

use std::{
    collections::VecDeque,
    sync::{Mutex, MutexGuard, PoisonError},
};

use tokio::{
    sync::Notify,
    time::{Instant, sleep_until},
};
use transom_spec::wire::{ErrorCode, Refusal, SessionId, notify::Push};

use super::{
    compose,
    push::{Pace, Recipient, Undelivered, subject},
};
use crate::server::Daemon;

pub struct Courier {
    pub endpoint: String,
    recipient: Recipient,
    state: Mutex<State>,
    has_work: Notify,
}

struct State {
    /// Sessions, not texts: what was held back is put into words when it can leave.
    queue: VecDeque<SessionId>,
    pace: Pace,
}

impl Courier {
    pub fn new(endpoint: String, recipient: Recipient) -> Self {
        let state = State { queue: VecDeque::new(), pace: Pace::new(Instant::now()) };
        Self { endpoint, recipient, state: state.into(), has_work: Notify::new() }
    }

    pub fn enqueue(&self, id: &SessionId) {
        let queue = &mut self.state().queue;
        if !queue.contains(id) {
            queue.push_back(id.clone());
        }
        self.has_work.notify_one();
    }

    /// Returns when the subscription is gone.
    pub async fn run(&self, daemon: &Daemon) {
        loop {
            let id = self.next().await;
            let Some(push) = compose::about(daemon, &id) else { continue };
            match self.send(daemon, &push).await {
                Ok(()) => {}
                Err(Undelivered::Gone) => return,
                Err(error) => {
                    tracing::warn!(session = %id, %error, "a push wasn't delivered");
                    if matches!(error, Undelivered::ForNow { .. }) {
                        self.enqueue(&id);
                    }
                }
            }
        }
    }

    pub async fn test(&self, daemon: &Daemon) -> Result<(), Refusal> {
        let wait = self.state().pace.required_wait(Instant::now());
        if !wait.is_zero() {
            let msg = format!("Too many pushes. Try again in {} s.", wait.as_secs() + 1);
            return Err(Refusal::new(ErrorCode::Busy, msg));
        }
        Ok(self.send(daemon, &compose::test(daemon)).await?)
    }

    async fn next(&self) -> SessionId {
        loop {
            let now = Instant::now();
            let ready_at = self.state().pace.ready_at(now);
            if ready_at > now {
                sleep_until(ready_at).await;
            } else if let Some(id) = self.pop() {
                return id;
            } else {
                self.has_work.notified().await;
            }
        }
    }

    fn pop(&self) -> Option<SessionId> {
        self.state().queue.pop_front()
    }

    async fn send(&self, daemon: &Daemon, push: &Push) -> Result<(), Undelivered> {
        let subject = subject(&daemon.reach.describe().await.0);
        let plaintext = serde_json::to_vec(push).expect("a push holds only what JSON can");
        let outcome = self.recipient.post(&plaintext, &subject).await;
        let pace = &mut self.state().pace;
        match outcome {
            Err(Undelivered::ForNow { retry_after, .. }) => {
                pace.put_off(Instant::now(), retry_after)
            }
            _ => pace.answered(Instant::now()),
        }
        outcome
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
