//! Runs file system calls where a hang costs nobody else.
//!
//! A call into a dead network mount can't be interrupted. In a shared pool, enough of them would
//! take every thread, so each job gets a thread of its own, which nothing ever joins.

use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash, RandomState},
    sync::{Arc, LazyLock, Weak},
};

use parking_lot::Mutex;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use transom_spec::{
    limits,
    wire::{ErrorCode, Refusal},
};

static THREADS: Semaphore = Semaphore::const_new(limits::FILE_THREADS);

/// Jobs on the same `subject` that may run at once. A client that keeps asking about one dead
/// path therefore can't use up the threads.
const JOBS_PER_SUBJECT: usize = 4;

/// Runs `job` on a new thread. `subject` names what it touches, usually its paths.
pub async fn run<T: Send + 'static>(
    subject: impl Hash,
    job: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    run_and_continue(subject, move || Ok((job()?, || ()))).await
}

/// Like [`run`], but `job` also returns more work, which runs on the same thread after the answer.
pub async fn run_and_continue<T: Send + 'static, Rest: FnOnce()>(
    subject: impl Hash,
    job: impl FnOnce() -> Result<(T, Rest), Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    let permit = acquire_permit(subject).await?;
    let thread = THREADS.try_acquire().map_err(|_| overloaded())?;
    let (answer, answered) = oneshot::channel();
    let work = move || {
        let _thread = thread;
        let outcome = job();
        drop(permit);
        match outcome {
            Ok((value, rest)) => {
                if answer.send(Ok(value)).is_ok() {
                    rest();
                }
            }
            Err(refusal) => drop(answer.send(Err(refusal))),
        }
    };
    std::thread::Builder::new().name("files".into()).spawn(work).map_err(|_| overloaded())?;
    answered.await.map_err(|_| Refusal::new(ErrorCode::Failed, "The file request crashed."))?
}

/// Waits until fewer than `JOBS_PER_SUBJECT` jobs are at work on `subject`.
pub async fn acquire_permit(subject: impl Hash) -> Result<OwnedSemaphorePermit, Refusal> {
    semaphore_for(subject).acquire_owned().await.map_err(|_| overloaded())
}

fn semaphore_for(subject: impl Hash) -> Arc<Semaphore> {
    static SEMAPHORES: LazyLock<Mutex<HashMap<u64, Weak<Semaphore>, RandomState>>> =
        LazyLock::new(Mutex::default);

    let mut semaphores = SEMAPHORES.lock();
    let key = semaphores.hasher().hash_one(subject);
    if let Some(shared) = semaphores.get(&key).and_then(Weak::upgrade) {
        return shared;
    }
    semaphores.retain(|_, semaphore| semaphore.strong_count() > 0);
    let fresh = Arc::new(Semaphore::new(JOBS_PER_SUBJECT));
    semaphores.insert(key, Arc::downgrade(&fresh));
    fresh
}

fn overloaded() -> Refusal {
    Refusal::new(ErrorCode::Busy, "Too many requests are waiting for the file system.")
}
