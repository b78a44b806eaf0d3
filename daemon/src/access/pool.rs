//! A bounded set of channels that have not yet proved who they are.

use std::{collections::VecDeque, convert::Infallible};

use tokio::sync::oneshot;

#[derive(Default)]
pub struct Pool(VecDeque<oneshot::Sender<Infallible>>);

/// Resolves when the place is lost. Dropping it gives the place up.
pub type Place = oneshot::Receiver<Infallible>;

impl Pool {
    /// If the pool is full, its oldest member makes room.
    pub fn enter(&mut self, capacity: usize) -> Place {
        self.0.retain(|member| !member.is_closed());
        if self.0.len() >= capacity {
            self.0.pop_front();
        }
        let (member, place) = oneshot::channel();
        self.0.push_back(member);
        place
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot::error::TryRecvError;

    use super::*;

    #[test]
    fn the_oldest_makes_room_only_when_the_pool_is_full() {
        let mut pool = Pool::default();
        let [mut first, second, mut third] = [(); 3].map(|()| pool.enter(3));
        drop(second);
        let _fourth = pool.enter(3);
        assert_eq!(first.try_recv(), Err(TryRecvError::Empty));
        let _fifth = pool.enter(3);
        assert_eq!(first.try_recv(), Err(TryRecvError::Closed));
        assert_eq!(third.try_recv(), Err(TryRecvError::Empty));
    }
}
