//! Keeps each session's messages in the order that they came, one at a time.

use tokio::sync::watch;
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
    /// Returns when the earlier messages are done, or this one is cancelled.
    pub async fn come(&self) {
        let is_due = |queue: &Queue| {
            let first = queue.places.iter().find(|(session, _)| *session == self.place.0);
            first.is_none_or(|first| first.1 >= self.place.1)
        };
        let _ = self.queue.subscribe().wait_for(is_due).await;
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
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn one_who_gives_up_lets_nobody_pass_the_first() {
        let (turns, id) = (Turns::default(), SessionId("a".into()));
        let has_come = |turn: &Turn| turn.come().now_or_never().is_some();
        let [first, second, third] = [(); 3].map(|()| turns.join(&id));
        assert!(has_come(&first) && has_come(&turns.join(&SessionId("b".into()))));
        drop(second);
        assert!(!has_come(&third));
        drop(first);
        assert!(has_come(&third) && !third.is_cancelled());
    }

    #[test]
    fn cancelling_ends_the_wait_and_spares_later_messages() {
        let (turns, id) = (Turns::default(), SessionId("a".into()));
        let [_first, second] = [(); 2].map(|()| turns.join(&id));
        turns.cancel(&id);
        let later = turns.join(&id);
        assert!(second.come().now_or_never().is_some() && second.is_cancelled());
        assert!(!later.is_cancelled());
    }
}
