//! Runs file system calls where a hang costs nobody else.
//!
//! A call into a dead network mount can't be interrupted. In a shared pool, enough of them would
//! take every thread, so each job gets a thread of its own, which nothing ever joins.

use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash, RandomState},
    sync::{Arc, LazyLock, Mutex, PoisonError, Weak},
};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use transom_spec::{
    limits,
    wire::{ErrorCode, Refusal},
};

static THREADS: Semaphore = Semaphore::const_new(limits::FILE_THREADS);

/// Jobs on the same `subject` that may run at once. A client that keeps asking about one dead
/// path therefore can't use up the threads.
const JOBS_PER_SUBJECT: usize = 4;

/// Runs `job`, which touches the paths in `subject`.
pub async fn run<T: Send + 'static>(
    subject: impl Hash,
    job: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    run_and_stay(subject, move || Ok((job()?, || ()))).await
}

/// Like [`run`], but `job` also returns work that goes on, on the same thread, after its answer.
pub async fn run_and_stay<T: Send + 'static, Rest: FnOnce()>(
    subject: impl Hash,
    job: impl FnOnce() -> Result<(T, Rest), Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    let turn = take_turn(subject).await?;
    let thread = THREADS.try_acquire().map_err(|_| overloaded())?;
    let (answer, answered) = oneshot::channel();
    let work = move || {
        let _thread = thread;
        let outcome = job();
        drop(turn);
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

/// Waits until few enough jobs are at work on `subject`.
pub async fn take_turn(subject: impl Hash) -> Result<OwnedSemaphorePermit, Refusal> {
    turns_for(subject).acquire_owned().await.map_err(|_| overloaded())
}

fn turns_for(subject: impl Hash) -> Arc<Semaphore> {
    static TURNS: LazyLock<Mutex<HashMap<u64, Weak<Semaphore>, RandomState>>> =
        LazyLock::new(Mutex::default);

    let mut turns = TURNS.lock().unwrap_or_else(PoisonError::into_inner);
    let key = turns.hasher().hash_one(subject);
    if let Some(shared) = turns.get(&key).and_then(Weak::upgrade) {
        return shared;
    }
    turns.retain(|_, turns| turns.strong_count() > 0);
    let fresh = Arc::new(Semaphore::new(JOBS_PER_SUBJECT));
    turns.insert(key, Arc::downgrade(&fresh));
    fresh
}

fn overloaded() -> Refusal {
    Refusal::new(ErrorCode::Busy, "Too many requests are waiting for the file system.")
}
