//! Makes a request take effect once, however often it is repeated and on whichever channel. A
//! client that loses its connection can't know whether its request arrived, so it sends it again.

use std::collections::VecDeque;

use parking_lot::Mutex;
use tokio::sync::watch;
use transom_spec::{
    limits,
    wire::{ErrorCode, Refusal},
};

/// `None` while the work goes on.
type Outcome<T> = watch::Receiver<Option<Result<T, Refusal>>>;

/// The outcomes of recent requests, by the key that names each.
pub struct Idempotent<K, T>(Mutex<VecDeque<(K, Outcome<T>)>>);

impl<K, T> Default for Idempotent<K, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq, T: Clone + Send + Sync + 'static> Idempotent<K, T> {
    /// Starts the work unless it has succeeded or is under way for this key, and gives its outcome.
    /// The work runs on its own task, so it completes even if the caller's channel ends.
    pub fn run<W, F>(
        &self,
        key: K,
        work: F,
    ) -> impl Future<Output = Result<T, Refusal>> + use<K, T, W, F>
    where
        F: FnOnce() -> W,
        W: Future<Output = Result<T, Refusal>> + Send + 'static,
    {
        let outcome = self.find_or_start(key, work);
        async move {
            let failed = || Refusal::new(ErrorCode::Failed, "The request failed; see the log.");
            let mut outcome = outcome?;
            let settled = outcome.wait_for(Option::is_some).await.ok();
            settled.and_then(|outcome| outcome.clone()).ok_or_else(failed)?
        }
    }

    /// Lets the next request with this key run again, unless its outcome `is_final`.
    pub fn forget_unless(&self, key: &K, is_final: impl Fn(&T) -> bool) {
        let is_kept = |outcome: &Outcome<T>| outcome.borrow().iter().flatten().all(&is_final);
        self.0.lock().retain(|(other, outcome)| other != key || is_kept(outcome));
    }

    fn find_or_start<W>(&self, key: K, work: impl FnOnce() -> W) -> Result<Outcome<T>, Refusal>
    where
        W: Future<Output = Result<T, Refusal>> + Send + 'static,
    {
        let mut known = self.0.lock();
        known.retain(|(_, outcome)| !matches!(*outcome.borrow(), Some(Err(_))));
        if let Some((_, outcome)) = known.iter().find(|(other, _)| *other == key) {
            return Ok(outcome.clone());
        }
        if known.len() >= limits::REMEMBERED_REQUESTS {
            let busy = || Refusal::new(ErrorCode::Busy, "Too many such requests are under way.");
            let oldest_done = known.iter().position(|(_, outcome)| outcome.borrow().is_some());
            known.remove(oldest_done.ok_or_else(busy)?);
        }
        let ((settle, outcome), work) = (watch::channel(None), work());
        tokio::spawn(async move { settle.send_replace(Some(work.await)) });
        known.push_back((key, outcome.clone()));
        Ok(outcome)
    }
}

/// Refuses a key that is too long to remember. `field` is its name in the request.
pub fn check_key(field: &str, key: &str) -> Result<(), Refusal> {
    if key.len() > limits::SUBMIT_ID {
        let msg = format!("A {field} is at most {} bytes.", limits::SUBMIT_ID);
        return Err(Refusal::new(ErrorCode::BadMessage, msg));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use super::*;

    #[tokio::test]
    async fn a_success_is_kept_and_a_failure_may_be_tried_again() {
        let requests = Idempotent::default();
        let refusal = Refusal::new(ErrorCode::Failed, "no");
        assert!(requests.run("key", || async { Err(refusal) }).await.is_err());
        drop(requests.run("key", || async { Ok(1) }));
        assert_eq!(requests.run("key", || async { Ok(2) }).await, Ok(1));
        assert_eq!(requests.run("other", || async { Ok(3) }).await, Ok(3));
    }

    #[tokio::test]
    async fn only_finished_work_is_forgotten() {
        let requests = Idempotent::default();
        assert_eq!(requests.run(0, || async { Ok(()) }).await, Ok(()));
        (1..=limits::REMEMBERED_REQUESTS).for_each(|key| drop(requests.run(key, pending)));
        assert_eq!(requests.run(0, || async { Ok(()) }).await.unwrap_err().code, ErrorCode::Busy);
    }
}
