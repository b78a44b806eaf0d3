//! Sends pushes to one device, in order and no faster than is allowed.

use std::collections::VecDeque;

use parking_lot::Mutex;
use tokio::{
    sync::{Notify, watch},
    time::{Instant, sleep_until},
};
use transom_spec::{
    Origin,
    wire::{ErrorCode, Refusal, SessionId, notify::Push},
};

use super::{
    compose::Composer,
    push::{Pace, Recipient, Undelivered, subject},
};

/// One subscription's queue of pushes.
pub struct PushSender {
    /// The subscription's URL at the push service.
    pub endpoint: String,
    recipient: Recipient,
    composer: Composer,
    /// The relay's origin, which a push names as its sender.
    relay: watch::Receiver<Origin>,
    /// Holds sessions, not texts, so that a push which had to wait says what is true when it leaves.
    queue: Mutex<VecDeque<SessionId>>,
    pace: Mutex<Pace>,
    has_work: Notify,
}

impl PushSender {
    /// With an empty queue. Nothing in the queue is sent unless [`Self::run`] is running.
    pub fn new(
        endpoint: String,
        recipient: Recipient,
        composer: Composer,
        relay: watch::Receiver<Origin>,
    ) -> Self {
        let (queue, has_work) = Default::default();
        let pace = Pace::new(Instant::now()).into();
        Self { endpoint, recipient, composer, relay, queue, pace, has_work }
    }

    /// Queues a push about a session, unless one is queued already.
    pub fn enqueue(&self, id: &SessionId) {
        let mut queue = self.queue.lock();
        if !queue.contains(id) {
            queue.push_back(id.clone());
        }
        self.has_work.notify_one();
    }

    /// Sends what is queued, until the push service says that the subscription has ended.
    pub async fn run(&self) {
        loop {
            let id = self.next().await;
            let Some(push) = self.composer.about(&id) else { continue };
            match self.send(&push).await {
                Ok(()) => {}
                Err(Undelivered::Gone) => return,
                Err(error) => {
                    tracing::warn!(session = %id, %error, "a push wasn't delivered");
                    if matches!(error, Undelivered::Temporary { .. }) {
                        self.enqueue(&id);
                    }
                }
            }
        }
    }

    /// Sends a test push now, ahead of the queue, unless the rate limit forbids it.
    pub async fn test(&self) -> Result<(), Refusal> {
        let wait = self.pace.lock().required_wait(Instant::now());
        if !wait.is_zero() {
            let msg = format!("Too many pushes. Try again in {} s.", wait.as_secs() + 1);
            return Err(Refusal::new(ErrorCode::Busy, msg));
        }
        Ok(self.send(&self.composer.test()).await?)
    }

    /// Waits until a push is queued and may leave.
    async fn next(&self) -> SessionId {
        loop {
            let now = Instant::now();
            let ready_at = self.pace.lock().ready_at(now);
            if ready_at > now {
                sleep_until(ready_at).await;
            } else if let Some(id) = self.queue.lock().pop_front() {
                return id;
            } else {
                self.has_work.notified().await;
            }
        }
    }

    async fn send(&self, push: &Push) -> Result<(), Undelivered> {
        let subject = subject(&self.relay.borrow());
        let plaintext = serde_json::to_vec(push).expect("a push holds only what JSON can");
        let outcome = self.recipient.post(&plaintext, &subject).await;
        let mut pace = self.pace.lock();
        match outcome {
            Err(Undelivered::Temporary { retry_after, .. }) => {
                pace.on_temporary_failure(Instant::now(), retry_after)
            }
            _ => pace.on_answered(Instant::now()),
        }
        outcome
    }
}
