//! Keeps each session's messages in the order that they came, one at a time.

use std::time::Duration;

use tokio::{sync::watch, time::timeout};
use transom_spec::wire::SessionId;

/// The messages that wait to be typed, for all sessions.
#[derive(Default)]
pub struct MessageQueue(watch::Sender<Queue>);

/// A message's place in the queue. Dropping it lets the session's next message go.
pub struct Ticket {
    queue: watch::Sender<Queue>,
    place: (SessionId, u64),
}

#[derive(Default)]
struct Queue {
    places: Vec<(SessionId, u64)>,
    issued: u64,
}

impl MessageQueue {
    /// Takes the last place among the session's messages.
    pub fn join(&self, id: &SessionId) -> Ticket {
        let mut place = (id.clone(), 0);
        self.0.send_modify(|queue| {
            queue.issued += 1;
            place.1 = queue.issued;
            queue.places.push(place.clone());
        });
        Ticket { queue: self.0.clone(), place }
    }

    /// Cancels the message that is being typed into the session, and those that wait behind it.
    pub fn cancel(&self, id: &SessionId) {
        self.0.send_modify(|queue| queue.places.retain(|(session, _)| session != id));
    }
}

impl Ticket {
    /// Waits until the earlier messages are done, or this one is cancelled. False if one of them
    /// has taken longer than `limit`.
    pub async fn wait(&self, limit: Duration) -> bool {
        let ahead = |queue: &Queue| {
            let first = queue.places.iter().find(|(session, _)| *session == self.place.0);
            first.map(|&(_, number)| number).filter(|&number| number < self.place.1)
        };
        let mut queue = self.queue.subscribe();
        loop {
            let first @ Some(_) = ahead(&queue.borrow()) else { return true };
            if timeout(limit, queue.wait_for(|queue| ahead(queue) != first)).await.is_err() {
                return false;
            }
        }
    }

    /// Whether [`MessageQueue::cancel`] has removed this message.
    pub fn is_cancelled(&self) -> bool {
        !self.queue.borrow().places.contains(&self.place)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.queue.send_modify(|queue| queue.places.retain(|place| *place != self.place));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMIT: Duration = Duration::from_secs(10);

    #[tokio::test(start_paused = true)]
    async fn one_who_gives_up_lets_nobody_pass_the_first() {
        let (queue, id) = (MessageQueue::default(), SessionId("a".into()));
        let [first, second, third] = [(); 3].map(|()| queue.join(&id));
        assert!(first.wait(LIMIT).await);
        assert!(queue.join(&SessionId("b".into())).wait(LIMIT).await);
        drop(second);
        assert!(!third.wait(LIMIT).await);
        drop(first);
        assert!(third.wait(LIMIT).await && !third.is_cancelled());
    }

    #[tokio::test(start_paused = true)]
    async fn a_queue_that_moves_may_be_of_any_length() {
        let (queue, id) = (MessageQueue::default(), SessionId("a".into()));
        let (earlier, last) = ([(); 5].map(|()| queue.join(&id)), queue.join(&id));
        tokio::spawn(async {
            for _ticket in earlier {
                tokio::time::sleep(LIMIT / 2).await;
            }
        });
        assert!(last.wait(LIMIT).await);
    }

    #[tokio::test(start_paused = true)]
    async fn cancelling_ends_the_wait_and_spares_later_messages() {
        let (queue, id) = (MessageQueue::default(), SessionId("a".into()));
        let [_first, second] = [(); 2].map(|()| queue.join(&id));
        queue.cancel(&id);
        let later = queue.join(&id);
        assert!(second.wait(LIMIT).await && second.is_cancelled());
        assert!(!later.is_cancelled());
    }
}
