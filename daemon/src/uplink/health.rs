//! Notices that an uplink may be dead, long before a timeout would.
//!
//! Twice a second it checks whether the computer has slept or its address has changed. A WebSocket
//! is then suspect for good. QUIC can survive both, so it moves to a new socket, and is suspect
//! only while the relay doesn't acknowledge what is sent.

use std::{
    net::{IpAddr, SocketAddr},
    time::{Duration, Instant, SystemTime},
};

use super::quic;

const CHECK_EVERY: Duration = Duration::from_millis(500);
/// Long enough for several retransmissions, even on a poor link.
const UNANSWERED: Duration = Duration::from_secs(2);
/// A gap this long between checks, by the wall clock, means that the computer has slept.
const SLEPT: Duration = Duration::from_secs(5);

/// Watches one uplink.
pub struct HealthCheck {
    relay: Option<SocketAddr>,
    quic: Option<(quinn::Endpoint, quinn::Connection)>,
    own_address: Option<IpAddr>,
    checked: SystemTime,
    silence: Silence,
    /// Whether a WebSocket has been through a change of address, which TCP doesn't survive, or
    /// through sleep, which it may not have.
    disturbed: bool,
}

impl HealthCheck {
    pub fn new(
        relay: Option<SocketAddr>,
        quic: Option<(quinn::Endpoint, quinn::Connection)>,
    ) -> Self {
        let (own_address, checked) = (relay.and_then(own_address), SystemTime::now());
        Self { relay, quic, own_address, checked, silence: Silence::default(), disturbed: false }
    }

    /// Completes when the uplink may be dead.
    pub async fn until_suspect(&mut self) {
        self.until(true).await;
    }

    /// Completes when the relay answers again, which only a QUIC uplink can show.
    pub async fn until_healthy(&mut self) {
        self.until(false).await;
    }

    async fn until(&mut self, suspect: bool) {
        loop {
            tokio::time::sleep(CHECK_EVERY).await;
            if self.is_suspect() == suspect {
                return;
            }
        }
    }

    fn is_suspect(&mut self) -> bool {
        let own_address = self.relay.and_then(own_address);
        let moved = std::mem::replace(&mut self.own_address, own_address) != own_address;
        let checked = std::mem::replace(&mut self.checked, SystemTime::now());
        let disturbed = moved || checked.elapsed().is_ok_and(|gap| gap > SLEPT);
        let Some((endpoint, connection)) = &self.quic else {
            self.disturbed |= disturbed;
            return self.disturbed;
        };
        // Rebinding sends a packet at once, which shows the relay where the daemon now is.
        if disturbed && let Ok(socket) = quic::socket(connection.remote_address()) {
            let _ = endpoint.rebind(socket);
        }
        let stats = connection.stats();
        let asked = stats.frame_tx.stream + stats.frame_tx.ping + stats.frame_tx.immediate_ack;
        let waited = self.silence.observe(asked, stats.frame_rx.acks, Instant::now());
        waited >= UNANSWERED.max(4 * stats.path.rtt)
    }
}

/// The address from which this computer would reach `relay`. No packet is sent.
fn own_address(relay: SocketAddr) -> Option<IpAddr> {
    let socket = quic::socket(relay).ok()?;
    socket.connect(relay).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

/// Measures how long frames have gone without any acknowledgement.
#[derive(Default)]
struct Silence {
    asked: u64,
    answered: u64,
    since: Option<Instant>,
}

impl Silence {
    fn observe(&mut self, asked: u64, answered: u64, now: Instant) -> Duration {
        if answered != self.answered {
            self.since = None;
        } else if asked != self.asked {
            self.since.get_or_insert(now);
        }
        (self.asked, self.answered) = (asked, answered);
        self.since.map_or(Duration::ZERO, |since| now - since)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unanswered_frames_count_as_silence() {
        let (mut silence, start) = (Silence::default(), Instant::now());
        let mut at = |seconds, asked, answered| {
            silence.observe(asked, answered, start + Duration::from_secs(seconds)).as_secs()
        };
        assert_eq!([at(0, 1, 1), at(9, 1, 1)], [0, 0], "an idle uplink is not silent");
        assert_eq!([at(10, 2, 1), at(11, 3, 1), at(13, 3, 1)], [0, 1, 3]);
        assert_eq!([at(14, 4, 2), at(20, 4, 2)], [0, 0]);
    }
}
