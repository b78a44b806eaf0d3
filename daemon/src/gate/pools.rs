//! The bounds on connections that have not yet proved who they are. No I/O.
//!
//! A relay opens only so many channels to one machine, so strangers who opened them all would lock
//! its devices out. To prevent that, each such connection waits in a small pool, and a full pool
//! evicts its oldest member: a real device needs its slot for only a round trip. There is one pool
//! for connections that have sent no valid first message, and one for each device, so that replays
//! of one device's handshake evict neither strangers nor other devices.

use std::{
    collections::{HashMap, VecDeque},
    convert::Infallible,
};

use tokio::sync::oneshot;
use transom_spec::{limits, wire::DeviceId};

/// All pools of one daemon.
#[derive(Default)]
pub struct Pools {
    anonymous: Pool,
    unconfirmed: HashMap<DeviceId, Pool>,
}

/// Membership of a pool. It resolves when the member is evicted, and dropping it leaves the pool.
pub type Slot = oneshot::Receiver<Infallible>;

/// The members, oldest first. Some may have left.
#[derive(Default)]
struct Pool(VecDeque<oneshot::Sender<Infallible>>);

impl Pools {
    /// A slot for a connection that has sent nothing valid yet.
    pub fn enter_anonymous(&mut self) -> Slot {
        self.anonymous.enter(limits::ANONYMOUS_CHANNELS)
    }

    /// A slot for a connection whose first message is `device`'s, but may be a replay.
    pub fn enter_unconfirmed(&mut self, device: &DeviceId, paired_devices: usize) -> Slot {
        self.unconfirmed.retain(|_, pool| pool.0.iter().any(|member| !member.is_closed()));
        self.unconfirmed.entry(device.clone()).or_default().enter(device_share(paired_devices))
    }
}

impl Pool {
    fn enter(&mut self, capacity: usize) -> Slot {
        self.0.retain(|member| !member.is_closed());
        if self.0.len() >= capacity {
            self.0.pop_front();
        }
        let (member, slot) = oneshot::channel();
        self.0.push_back(member);
        slot
    }
}

/// The size of each device's pool.
fn device_share(paired_devices: usize) -> usize {
    (limits::UNCONFIRMED_CHANNELS / paired_devices.max(1))
        .clamp(limits::LEAST_UNCONFIRMED_CHANNELS, limits::UNCONFIRMED_CHANNELS_PER_DEVICE)
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot::error::TryRecvError;

    use super::*;

    fn is_held(slot: &mut Slot) -> bool {
        slot.try_recv() == Err(TryRecvError::Empty)
    }

    fn count_held(slots: &mut [Slot]) -> usize {
        slots.iter_mut().map(is_held).filter(|&held| held).count()
    }

    #[test]
    fn the_oldest_makes_room_only_when_the_pool_is_full() {
        let mut pool = Pool::default();
        let [mut first, second, mut third] = [(); 3].map(|()| pool.enter(3));
        drop(second);
        let _fourth = pool.enter(3);
        assert!(is_held(&mut first));
        let _fifth = pool.enter(3);
        assert!(!is_held(&mut first) && is_held(&mut third));
    }

    #[test]
    fn strangers_and_replays_of_one_device_evict_no_other_device() {
        let (mut pools, id) = (Pools::default(), |name: &str| DeviceId(name.into()));
        let mut phone = pools.enter_unconfirmed(&id("phone"), 2);
        let mut strangers = [(); 500].map(|()| pools.enter_anonymous());
        let mut replays = [(); 500].map(|()| pools.enter_unconfirmed(&id("tablet"), 2));
        assert!(is_held(&mut phone));
        assert_eq!(count_held(&mut strangers), limits::ANONYMOUS_CHANNELS);
        assert_eq!(count_held(&mut replays), limits::UNCONFIRMED_CHANNELS_PER_DEVICE);
    }

    #[test]
    fn replays_of_many_devices_leave_room_among_a_machines_channels() {
        for devices in 1..=32 {
            let taken = devices * device_share(devices) + limits::ANONYMOUS_CHANNELS;
            assert!(taken + 64 <= limits::CHANNELS_PER_MACHINE, "{devices}");
        }
    }
}
