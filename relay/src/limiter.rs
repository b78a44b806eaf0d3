//! Limits on connections and on the rate of attempts, in total and for each client address.
//!
//! They are checked before any costly work. Each attempt adds a fixed time to its address's debt,
//! and debt runs down with the clock. An attempt is refused if it would bring the debt over a
//! minute. So a minute's worth may come at once, and after that they pass at the steady rate.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    num::NonZeroU32,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};

const MINUTE: Duration = Duration::from_secs(60);
/// Addresses remembered at once, which bounds the table at some tens of megabytes.
const MAX_CLIENTS: usize = 200_000;

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Open connections, in all
    #[arg(long, value_name = "N", env = "TRANSOM_RELAY_MAX_CONNECTIONS", default_value_t = Self::DEFAULT.max_connections)]
    pub max_connections: NonZeroU32,
    /// Open connections from one address (for IPv6, one /64)
    #[arg(long, value_name = "N", env = "TRANSOM_RELAY_CONNECTIONS_PER_ADDRESS", default_value_t = Self::DEFAULT.connections_per_address)]
    pub connections_per_address: NonZeroU32,
    /// New channels and uplinks from one address; it may make twice as many connections
    #[arg(long, value_name = "N", env = "TRANSOM_RELAY_HANDSHAKES_PER_MINUTE", default_value_t = Self::DEFAULT.handshakes_per_minute)]
    pub handshakes_per_minute: NonZeroU32,
    /// Pairing attempts from one address
    #[arg(long, value_name = "N", env = "TRANSOM_RELAY_PAIRINGS_PER_MINUTE", default_value_t = Self::DEFAULT.pairings_per_minute)]
    pub pairings_per_minute: NonZeroU32,
    /// Memory for slow readers and large frames, in all
    #[arg(long, value_name = "MIB", env = "TRANSOM_RELAY_MAX_BUFFERED_MIB", default_value_t = Self::DEFAULT.max_buffered_mib)]
    pub max_buffered_mib: NonZeroU32,
}

impl Limits {
    /// Roomy enough for an office or a transport's NAT behind one address.
    pub const DEFAULT: Self = Self {
        max_connections: NonZeroU32::new(20_000).unwrap(),
        connections_per_address: NonZeroU32::new(512).unwrap(),
        handshakes_per_minute: NonZeroU32::new(1200).unwrap(),
        pairings_per_minute: NonZeroU32::new(60).unwrap(),
        max_buffered_mib: NonZeroU32::new(256).unwrap(),
    };
}

/// Who is counted as one client: an IPv4 address, or the /64 that one IPv6 customer gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClientAddress(IpAddr);

impl From<IpAddr> for ClientAddress {
    fn from(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        })
    }
}

/// The kinds of attempt, each of which has its own rate.
#[derive(Clone, Copy)]
pub enum Attempt {
    Connection,
    Handshake,
    Pairing,
}

/// Enforces the [`Limits`].
pub struct Limiter {
    limits: Limits,
    state: Mutex<State>,
}

/// One open connection. Dropping it makes room for another.
pub struct ConnectionPermit {
    limiter: Arc<Limiter>,
    client: Option<ClientAddress>,
}

struct State {
    clients: HashMap<ClientAddress, Usage>,
    connections: u32,
    swept: Instant,
}

struct Usage {
    connections: u32,
    /// For each kind of attempt, when those made so far will have been paid off.
    paid_off: [Instant; 3],
}

impl Limiter {
    pub fn new(limits: Limits) -> Arc<Self> {
        let state = State { clients: HashMap::new(), connections: 0, swept: Instant::now() };
        Arc::new(Self { limits, state: Mutex::new(state) })
    }

    /// Counts an attempt, or gives false if the address has used up its allowance.
    pub fn allows(&self, attempt: Attempt, address: IpAddr, now: Instant) -> bool {
        let mut state = self.lock();
        let paid_off = &mut state.usage(address.into(), now).paid_off[attempt as usize];
        let later = now.max(*paid_off) + self.cost(attempt);
        let allowed = later <= now + MINUTE;
        if allowed {
            *paid_off = later;
        }
        allowed
    }

    /// Whether a handshake from this address would be refused. It counts and remembers nothing.
    pub fn is_exhausted(&self, address: IpAddr, now: Instant) -> bool {
        self.lock().clients.get(&address.into()).is_some_and(|usage| {
            let paid_off = usage.paid_off[Attempt::Handshake as usize];
            usage.connections >= self.limits.connections_per_address.get()
                || paid_off + self.cost(Attempt::Handshake) > now + MINUTE
        })
    }

    /// Counts a connection in the total.
    pub fn enter(self: &Arc<Self>) -> Option<ConnectionPermit> {
        let mut state = self.lock();
        (state.connections < self.limits.max_connections.get()).then(|| {
            state.connections += 1;
            ConnectionPermit { limiter: self.clone(), client: None }
        })
    }

    /// Counts a connection against the address that it is for.
    pub fn enter_from(self: &Arc<Self>, address: IpAddr) -> Option<ConnectionPermit> {
        let mut state = self.lock();
        let usage = state.usage(address.into(), Instant::now());
        (usage.connections < self.limits.connections_per_address.get()).then(|| {
            usage.connections += 1;
            ConnectionPermit { limiter: self.clone(), client: Some(address.into()) }
        })
    }

    /// Makes every check for a connection that comes straight from its client, with no proxy.
    pub fn admit(self: &Arc<Self>, address: IpAddr) -> Option<[ConnectionPermit; 2]> {
        let permits = [self.enter()?, self.enter_from(address)?];
        self.allows(Attempt::Connection, address, Instant::now()).then_some(permits)
    }

    pub fn connections(&self) -> u32 {
        self.lock().connections
    }

    fn cost(&self, attempt: Attempt) -> Duration {
        match attempt {
            Attempt::Connection => MINUTE / self.limits.handshakes_per_minute.get() / 2,
            Attempt::Handshake => MINUTE / self.limits.handshakes_per_minute.get(),
            Attempt::Pairing => MINUTE / self.limits.pairings_per_minute.get(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }
}

impl State {
    fn usage(&mut self, client: ClientAddress, now: Instant) -> &mut Usage {
        // When the table is full, debts are forgotten. That lets a few extra attempts through,
        // whereas refusing new addresses would lock everyone out.
        let full = self.clients.len() >= MAX_CLIENTS;
        if now >= self.swept + if full { Duration::from_secs(1) } else { MINUTE } {
            self.swept = now;
            self.clients.retain(|_, usage| {
                usage.connections > 0 || !full && usage.paid_off.iter().any(|time| *time > now)
            });
        }
        self.clients.entry(client).or_insert(Usage { connections: 0, paid_off: [now; 3] })
    }
}

impl Drop for ConnectionPermit {
    fn drop(&mut self) {
        let mut state = self.limiter.lock();
        match self.client {
            None => state.connections -= 1,
            Some(client) => {
                state.clients.entry(client).and_modify(|usage| usage.connections -= 1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ip(text: &str) -> IpAddr {
        text.parse().unwrap()
    }

    #[test]
    fn a_minute_of_attempts_may_come_at_once_and_then_they_trickle() {
        let (limiter, start) = (Limiter::new(Limits::DEFAULT), Instant::now());
        let allowed = |address, seconds| {
            let now = start + Duration::from_secs(seconds);
            (0..100).filter(|_| limiter.allows(Attempt::Pairing, ip(address), now)).count()
        };
        assert_eq!(allowed("192.0.2.1", 0), 60);
        assert_eq!(allowed("192.0.2.2", 0), 60);
        assert_eq!(allowed("192.0.2.1", 5), 5);
        assert_eq!(allowed("192.0.2.1", 3600), 60);
        assert_eq!(limiter.lock().clients.len(), 1, "an address that owes nothing is forgotten");
    }

    #[test]
    fn ipv6_counts_by_its_64_and_mapped_ipv4_as_itself() {
        let client = |text| ClientAddress::from(ip(text));
        assert_eq!(client("2001:db8:0:1::1"), client("2001:db8:0:1:ffff::2"));
        assert_ne!(client("2001:db8:0:1::1"), client("2001:db8:0:2::1"));
        assert_eq!(client("::ffff:192.0.2.1"), client("192.0.2.1"));
        assert_ne!(client("::ffff:192.0.2.1"), client("::ffff:192.0.2.2"));
    }

    #[test]
    fn a_closed_connection_makes_room() {
        let limiter = Limiter::new(Limits {
            max_connections: 3.try_into().unwrap(),
            connections_per_address: 2.try_into().unwrap(),
            ..Limits::DEFAULT
        });
        let [first, _second] = [(); 2].map(|()| limiter.admit(ip("192.0.2.1")).unwrap());
        assert!(limiter.admit(ip("192.0.2.1")).is_none());
        let _third = limiter.admit(ip("192.0.2.2")).unwrap();
        assert!(limiter.admit(ip("192.0.2.3")).is_none());
        drop(first);
        assert!(limiter.admit(ip("192.0.2.1")).is_some());
    }
}
