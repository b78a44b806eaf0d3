//! Counters, and their text for Prometheus. None of them names a machine or an address.

use std::{
    fmt::Write,
    sync::atomic::{AtomicU64, Ordering},
};

#[derive(Default)]
pub struct Metrics {
    pub quic_uplinks: Metric,
    pub websocket_uplinks: Metric,
    pub channels: Metric,
    pub channels_opened: Metric,
    pub pairings: Metric,
    pub bytes_to_daemons: Metric,
    pub bytes_to_devices: Metric,
    pub quic_retries: Metric,
    pub over_limit: Metric,
    pub bad_handshakes: Metric,
    pub offline: Metric,
    pub evictions: Metric,
}

/// A counter or a gauge.
#[derive(Default)]
pub struct Metric(AtomicU64);

/// Adds one to a gauge until it is dropped.
pub struct GaugeGuard<'a>(&'a Metric);

impl Metric {
    pub fn add(&self, amount: usize) {
        self.0.fetch_add(amount as u64, Ordering::Relaxed);
    }

    pub fn hold(&self) -> GaugeGuard<'_> {
        self.add(1);
        GaugeGuard(self)
    }

    fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

impl Drop for GaugeGuard<'_> {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Metrics {
    pub fn render(&self, connections: u32, buffered: usize) -> String {
        let mut text = String::new();
        let mut family = |name: &str, help: &str, samples: &[(&str, u64)]| {
            let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
            let name = format!("transom_relay_{name}");
            let _ = writeln!(text, "# HELP {name} {help}\n# TYPE {name} {kind}");
            for (labels, value) in samples {
                let _ = writeln!(text, "{name}{labels} {value}");
            }
        };
        family("connections", "Open TCP and QUIC connections.", &[("", connections.into())]);
        family(
            "uplinks",
            "Daemons' uplinks.",
            &[
                (r#"{transport="quic"}"#, self.quic_uplinks.get()),
                (r#"{transport="ws"}"#, self.websocket_uplinks.get()),
            ],
        );
        family("channels", "Open channels.", &[("", self.channels.get())]);
        family("buffered_bytes", "The buffer budget in use.", &[("", buffered as u64)]);
        family("channels_opened_total", "Channels spliced.", &[("", self.channels_opened.get())]);
        family("pairings_total", "Pairing requests forwarded.", &[("", self.pairings.get())]);
        family(
            "spliced_bytes_total",
            "Bytes of frames passed on.",
            &[
                (r#"{to="daemon"}"#, self.bytes_to_daemons.get()),
                (r#"{to="device"}"#, self.bytes_to_devices.get()),
            ],
        );
        family("quic_retries_total", "QUIC Retry packets sent.", &[("", self.quic_retries.get())]);
        family(
            "refusals_total",
            "Connections, channels and requests turned away or cut off.",
            &[
                (r#"{cause="limit"}"#, self.over_limit.get()),
                (r#"{cause="handshake"}"#, self.bad_handshakes.get()),
                (r#"{cause="offline"}"#, self.offline.get()),
                (r#"{cause="budget"}"#, self.evictions.get()),
            ],
        );
        text
    }
}
