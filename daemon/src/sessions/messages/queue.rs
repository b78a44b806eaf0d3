//! Keeps each session's messages in the order that they came, one at a time.

use std::time::Duration;

use tokio::{sync::watch, time::timeout};
use transom_spec::wire::SessionId;

#[derive(Default)]
pub struct Turns(watch::Sender<Queue>);

/// A place in a session's queue. Dropping it lets the next message go.
pub struct Turn {
    queue: watch::Sender<Queue>,
    place: (SessionId, u64),
}

#[derive(Default)]
struct Queue {
    places: Vec<(SessionId, u64)>,
    given: u64,
}

impl Turns {
    pub fn join(&self, id: &SessionId) -> Turn {
        let mut place = (id.clone(), 0);
        self.0.send_modify(|queue| {
            queue.given += 1;
            place.1 = queue.given;
            queue.places.push(place.clone());
        });
        Turn { queue: self.0.clone(), place }
    }

    /// Cancels the message that is being typed into the session, and those that wait behind it.
    pub fn cancel(&self, id: &SessionId) {
        self.0.send_modify(|queue| queue.places.retain(|(session, _)| session != id));
    }
}

impl Turn {
    /// Waits until the earlier messages are done, or this one is cancelled. False if one of them
    /// has taken longer than `patience`.
    pub async fn comes(&self, patience: Duration) -> bool {
        let ahead = |queue: &Queue| {
            let first = queue.places.iter().find(|(session, _)| *session == self.place.0);
            first.map(|&(_, number)| number).filter(|&number| number < self.place.1)
        };
        let mut queue = self.queue.subscribe();
        loop {
            let first @ Some(_) = ahead(&queue.borrow()) else { return true };
            if timeout(patience, queue.wait_for(|queue| ahead(queue) != first)).await.is_err() {
                return false;
            }
        }
    }

    pub fn is_cancelled(&self) -> bool {
        !self.queue.borrow().places.contains(&self.place)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.queue.send_modify(|queue| queue.places.retain(|place| *place != self.place));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATIENCE: Duration = Duration::from_secs(10);

    #[tokio::test(start_paused = true)]
    async fn one_who_gives_up_lets_nobody_pass_the_first() {
        let (turns, id) = (Turns::default(), SessionId("a".into()));
        let [first, second, third] = [(); 3].map(|()| turns.join(&id));
        assert!(first.comes(PATIENCE).await);
        assert!(turns.join(&SessionId("b".into())).comes(PATIENCE).await);
        drop(second);
        assert!(!third.comes(PATIENCE).await);
        drop(first);
        assert!(third.comes(PATIENCE).await && !third.is_cancelled());
    }

    #[tokio::test(start_paused = true)]
    async fn a_queue_that_moves_may_be_of_any_length() {
        let (turns, id) = (Turns::default(), SessionId("a".into()));
        let (earlier, last) = ([(); 5].map(|()| turns.join(&id)), turns.join(&id));
        tokio::spawn(async {
            for _turn in earlier {
                tokio::time::sleep(PATIENCE / 2).await;
            }
        });
        assert!(last.comes(PATIENCE).await);
    }

    #[tokio::test(start_paused = true)]
    async fn cancelling_ends_the_wait_and_spares_later_messages() {
        let (turns, id) = (Turns::default(), SessionId("a".into()));
        let [_first, second] = [(); 2].map(|()| turns.join(&id));
        turns.cancel(&id);
        let later = turns.join(&id);
        assert!(second.comes(PATIENCE).await && second.is_cancelled());
        assert!(!later.is_cancelled());
    }
}
