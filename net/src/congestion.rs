//! QUIC's congestion control: BBR, with a ceiling on its window.
//!
//! The default, Cubic, mistakes the random losses of a radio link for congestion. But quinn's BBR
//! stays in its start-up until it has once filled the link, and until then adds every acknowledged
//! byte to its window. An uplink that carries only terminals never fills the link, so after a day
//! its window would let a whole file out in one burst. The ceiling is twice what was lately in
//! flight, as in RFC 7661, so a window that is in use still doubles in each round trip.

use std::{
    any::Any,
    sync::Arc,
    time::{Duration, Instant},
};

use quinn::congestion::{BbrConfig, Controller, ControllerFactory};
use quinn_proto::RttEstimator;

/// How long the most that was in flight is remembered. It spans the pauses of a transfer.
const PEAK_LIFETIME: Duration = Duration::from_secs(5);

/// For `TransportConfig::congestion_controller_factory`.
pub fn bbr() -> Arc<impl ControllerFactory + Send + Sync> {
    Arc::new(Factory)
}

struct Factory;

struct CappedBbr {
    bbr: Box<dyn Controller>,
    /// The most bytes in flight of late, and when that was.
    peak: (u64, Instant),
}

impl ControllerFactory for Factory {
    fn build(self: Arc<Self>, now: Instant, mtu: u16) -> Box<dyn Controller> {
        Box::new(CappedBbr { bbr: Arc::new(BbrConfig::default()).build(now, mtu), peak: (0, now) })
    }
}

impl Controller for CappedBbr {
    fn window(&self) -> u64 {
        self.bbr.window().min(self.initial_window().max(2 * self.peak.0))
    }

    fn on_end_acks(&mut self, now: Instant, in_flight: u64, is_idle: bool, largest: Option<u64>) {
        if in_flight >= self.peak.0 || now.duration_since(self.peak.1) > PEAK_LIFETIME {
            self.peak = (in_flight, now);
        }
        self.bbr.on_end_acks(now, in_flight, is_idle, largest);
    }

    fn on_sent(&mut self, now: Instant, bytes: u64, last_packet: u64) {
        self.bbr.on_sent(now, bytes, last_packet);
    }

    fn on_ack(
        &mut self,
        now: Instant,
        sent: Instant,
        size: u64,
        is_idle: bool,
        rtt: &RttEstimator,
    ) {
        self.bbr.on_ack(now, sent, size, is_idle, rtt);
    }

    fn on_congestion_event(&mut self, now: Instant, sent: Instant, is_lasting: bool, lost: u64) {
        self.bbr.on_congestion_event(now, sent, is_lasting, lost);
    }

    fn on_mtu_update(&mut self, mtu: u16) {
        self.bbr.on_mtu_update(mtu);
    }

    fn initial_window(&self) -> u64 {
        self.bbr.initial_window()
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self { bbr: self.bbr.clone_box(), peak: self.peak })
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
