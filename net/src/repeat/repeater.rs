//! Decides which writes to a stream are repeated, and when.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep};
use transom_spec::relay::{HURRY, REPEAT_BYTES, REPEAT_DELAY, Repeat};

/// The sign of a key follows the key, so its echo may have passed already. Writes up to this old
/// are still repeated then.
const RECENT: Duration = Duration::from_millis(30);

/// Watches one stream's writes. Clones share it. Use it within a Tokio runtime.
#[derive(Clone)]
pub struct Repeater(Arc<Shared>);

struct Shared {
    send: Box<dyn Fn(Repeat) + Send + Sync>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    written: u64,
    burst: Option<Burst>,
    hurried_at: Option<Instant>,
    /// Whether a timer runs that will take `burst`.
    is_due: bool,
}

/// Writes that came close together, and would share a repeat.
struct Burst {
    began: Instant,
    /// `None` once they are too much for one. That is bulk data, whose later packets show any gap.
    repeat: Option<Repeat>,
}

impl Repeater {
    /// `send` is given each repeat, and must not wait.
    pub fn new(send: impl Fn(Repeat) + Send + Sync + 'static) -> Self {
        Self(Arc::new(Shared { send: Box::new(send), state: Mutex::default() }))
    }

    /// Notes the next bytes of the stream.
    pub fn on_written(&self, bytes: &[u8]) {
        self.change(|state, now| state.on_written(bytes, now));
    }

    /// Notes that someone is typing, so that small writes are repeated for a while.
    pub fn hurry(&self) {
        self.change(|state, now| state.hurried_at = Some(now));
    }

    fn change(&self, change: impl FnOnce(&mut State, Instant)) {
        let (mut state, now) = (self.0.state.lock(), Instant::now());
        if !state.is_due {
            state.burst.take_if(|burst| now - burst.began > RECENT);
        }
        change(&mut state, now);
        let is_hurried = state.hurried_at.is_some_and(|at| now - at < HURRY);
        if is_hurried && state.burst.is_some() && !std::mem::replace(&mut state.is_due, true) {
            tokio::spawn(self.clone().repeat_soon());
        }
    }

    async fn repeat_soon(self) {
        sleep(REPEAT_DELAY).await;
        let burst = {
            let mut state = self.0.state.lock();
            state.is_due = false;
            state.burst.take()
        };
        if let Some(repeat) = burst.and_then(|burst| burst.repeat) {
            (self.0.send)(repeat);
        }
    }
}

impl State {
    fn on_written(&mut self, bytes: &[u8], now: Instant) {
        if bytes.is_empty() {
            return;
        }
        let repeat = Some(Repeat { offset: self.written, bytes: Vec::new() });
        let burst = self.burst.get_or_insert(Burst { began: now, repeat });
        match &mut burst.repeat {
            Some(repeat) if repeat.bytes.len() + bytes.len() <= REPEAT_BYTES => {
                repeat.bytes.extend(bytes);
            }
            too_much => *too_much = None,
        }
        self.written += bytes.len() as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Sent = Vec<(u64, Vec<u8>)>;

    /// A repeater, and a function that waits a while and gives what it has sent meanwhile.
    fn watched() -> (Repeater, impl AsyncFn(Duration) -> Sent) {
        let (sender, sent) = std::sync::mpsc::channel();
        let repeater = Repeater::new(move |it| drop(sender.send((it.offset, it.bytes))));
        (repeater, async move |time| {
            sleep(time).await;
            sent.try_iter().collect()
        })
    }

    #[tokio::test(start_paused = true)]
    async fn small_writes_are_repeated_only_around_a_key() {
        let (repeater, sent_in) = watched();
        repeater.on_written(b"old");
        assert_eq!(sent_in(2 * RECENT).await, []);
        repeater.on_written(b"ec");
        repeater.hurry();
        repeater.on_written(b"ho");
        assert_eq!(sent_in(REPEAT_DELAY / 2).await, []);
        assert_eq!(sent_in(REPEAT_DELAY).await, [(3, b"echo".into())]);
        repeater.on_written(b"$ ");
        assert_eq!(sent_in(HURRY).await, [(7, b"$ ".into())]);
        repeater.on_written(b"spinner");
        assert_eq!(sent_in(HURRY).await, []);
    }

    #[tokio::test(start_paused = true)]
    async fn bulk_data_is_not_repeated_but_is_counted() {
        let (repeater, sent_in) = watched();
        repeater.hurry();
        (0..3).for_each(|_| repeater.on_written(&[0; REPEAT_BYTES / 2 + 1]));
        assert_eq!(sent_in(2 * REPEAT_DELAY).await, []);
        repeater.on_written(b"a");
        assert_eq!(sent_in(2 * REPEAT_DELAY).await, [(1503, b"a".into())]);
    }
}
