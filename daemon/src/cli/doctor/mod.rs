//! `transom doctor`: tries each step between this computer and its relay, and says what to mend.

mod congestion;
mod fetch;
mod origins;
mod preview;
mod report;

use std::{
    net::{IpAddr, SocketAddr},
    process::ExitCode,
};

use anyhow::Result;
use futures_util::future::join_all;
use transom_net::dial::{DialError, Dialler};
use transom_spec::{
    relay::{
        JoinLink,
        handshake::{Failure, Purpose},
    },
    text,
    wire::{Status, Transport, UplinkState},
};

use self::report::Report;
use super::{
    destination::Destination,
    health::{self, Problem},
    output::say,
    status::fetch_status,
};
use crate::{
    RELEASE,
    home::Home,
    settings::Settings,
    uplink::{
        SigningKey,
        dial::{Error, PendingUplink},
    },
};

const REJOIN: &str =
    "Get a fresh link from `transom-relay invite` on the server, for `transom join`.";

/// What one address of the relay answered.
struct Probe {
    /// Names the address where there are several.
    label: String,
    https: Result<(), DialError>,
    quic: Option<Result<PendingUplink, Error>>,
    websocket: Result<PendingUplink, Error>,
}

pub async fn run(home: &Home) -> Result<ExitCode> {
    let mut report = Report::default();
    let mut relay_releases = Vec::new();
    let settings = Settings::load(home)?;
    let mut is_reachable = false;
    match &settings.relay {
        Some(link) => {
            say(format_args!("Checking {}\n", link.origin))?;
            let probes = report.resolve_and_try(link).await;
            report.connections(link, &probes);
            is_reachable = probes.iter().any(|probe| probe.https.is_ok());
            relay_releases = report.token(link, probes).await;
            if is_reachable {
                congestion::check(&mut report, &link.origin).await;
            }
        }
        None => report.problem(
            false,
            "Relay",
            "none is joined, so only this computer can reach Transom",
            "For a phone, set up a relay and run `transom join`; see `transom join --help`.",
        ),
    }
    let status = match Destination::Local(home.clone()).connect_if_up(&[]).await? {
        Some(mut connection) => Some(fetch_status(&mut connection).await?),
        None => None,
    };
    report.uplink(status.as_ref());
    report.versions(status.as_ref(), &relay_releases);
    if let Some(JoinLink { origin, .. }) = &settings.relay {
        origins::check(&mut report, home, origin, is_reachable, settings.static_app()).await?;
    }
    for Problem { subject, finding, fix } in health::problems(home).await {
        report.problem(true, subject, finding, fix);
    }
    report.lines.iter().try_for_each(|line| say(text::printable(line)))?;
    Ok(if report.has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Probe {
    async fn of(link: &JoinLink, dialler: Dialler, address: Option<IpAddr>, label: String) -> Self {
        let quic = async {
            let relay = SocketAddr::new(address?, link.quic_port);
            // One attempt is short, and a few lost packets would pass for a firewall.
            Some(match PendingUplink::over_quic(link, relay).await {
                Err(Error::Quic(..)) => PendingUplink::over_quic(link, relay).await,
                outcome => outcome,
            })
        };
        let (https, quic, websocket) = tokio::join!(
            dialler.check_health(),
            quic,
            PendingUplink::over_websocket(link, &dialler)
        );
        Self { label, https, quic, websocket }
    }
}

impl Report {
    async fn resolve_and_try(&mut self, link: &JoinLink) -> Vec<Probe> {
        let (dialler, host) = (Dialler::to(&link.origin), link.origin.host());
        let addresses = match dialler.resolve().await {
            Ok(addresses) => {
                let listed: Vec<_> = addresses.iter().map(IpAddr::to_string).collect();
                self.fine("DNS", listed.join(", "));
                addresses.into_iter().map(Some).collect()
            }
            Err(_) if dialler.is_proxied() => {
                self.fine("DNS", "left to the proxy in HTTPS_PROXY");
                vec![None]
            }
            Err(error) => {
                let fix = format!(
                    "Check that this computer is online, and that {host} has an A or AAAA record."
                );
                self.problem(true, "DNS", error, fix);
                Vec::new()
            }
        };
        let probes = addresses.iter().map(|&address| {
            let label = address.filter(|_| addresses.len() > 1).map(|ip| format!("{ip}: "));
            Probe::of(link, dialler.at(address), address, label.unwrap_or_default())
        });
        join_all(probes).await
    }

    /// Reports on TLS, WebSocket and UDP. It is not fatal if only some addresses fail, which most
    /// often means IPv6 on a network that has none.
    fn connections(&mut self, link: &JoinLink, probes: &[Probe]) {
        let (tcp, udp) = (link.origin.port(), link.quic_port);
        let no_https = probes.iter().all(|probe| probe.https.is_err());
        let no_uplink = !probes.iter().any(|it| it.quic.iter().chain([&it.websocket]).any(reached));
        for Probe { label, https, quic, websocket } in probes {
            match https {
                Ok(()) if link.origin.is_secure() => {
                    self.fine("TLS", format!("{label}the certificate is trusted"))
                }
                Ok(()) => self.problem(
                    false,
                    "TLS",
                    format!("{label}not in use"),
                    "A phone's browser needs an https:// relay.",
                ),
                Err(error) => {
                    let fix = match error {
                        DialError::BadCertificate { .. } => {
                            "Phones will refuse it too. See the relay's log, and check both clocks."
                                .into()
                        }
                        DialError::Proxy(_) => {
                            "Correct HTTPS_PROXY, or name the relay in NO_PROXY.".into()
                        }
                        DialError::Status { .. } => {
                            "Start the relay, and have the web server pass every path to it.".into()
                        }
                        _ => format!(
                            "Start the relay, see that its log shows a certificate, and open TCP port {tcp} in its firewalls."
                        ),
                    };
                    self.problem(no_https, "TLS", format!("{label}{error}"), fix);
                }
            }
            match websocket {
                // The lines on TLS and on the token explain these.
                _ if https.is_err() => {}
                Ok(_) | Err(Error::Refused(_)) => {
                    self.fine("WebSocket", format!("{label}gets through"))
                }
                Err(error) => {
                    let fix = "Phones need it: have the proxy pass on the Upgrade and Connection headers.";
                    self.problem(true, "WebSocket", format!("{label}{error}"), fix);
                }
            }
            match quic {
                None => {}
                Some(Ok(_) | Err(Error::Refused(_))) => {
                    self.fine("UDP", format!("{label}QUIC gets through to port {udp}"))
                }
                Some(Err(error)) => {
                    let fix = format!(
                        "For the quicker uplink, open UDP port {udp} in the firewalls; behind a proxy, see --quic-listen."
                    );
                    self.problem(no_uplink, "UDP", error, fix);
                }
            }
        }
    }

    /// Checks that each relay that answered accepts our token. Gives those relays' releases.
    async fn token(&mut self, link: &JoinLink, probes: Vec<Probe>) -> Vec<String> {
        let mut releases = Vec::new();
        for Probe { label, quic, websocket, .. } in probes {
            let Some(pending) = quic.into_iter().chain([websocket]).find(reached) else { continue };
            // A probe with a throwaway key can't disturb the daemon's uplink.
            let key = SigningKey::from_seed(&transom_pairing::random());
            let verdict = async {
                let pending = pending?;
                releases.push(pending.relay.release.clone());
                pending.prove(link, &key, Purpose::Probe).await
            };
            match verdict.await {
                Ok(_) => {
                    self.fine("Token", format!("{label}the relay is the right one, and accepts it"))
                }
                Err(error @ Error::Refused(Failure::RelayIsNewer)) => {
                    self.problem(
                        true,
                        "Versions",
                        error,
                        "Then run `transom down` and `transom up`.",
                    );
                }
                Err(error) => self.problem(true, "Token", format!("{label}{error}"), REJOIN),
            }
        }
        releases.sort();
        releases.dedup();
        releases
    }

    fn uplink(&mut self, status: Option<&Status>) {
        let Some(status) = status else {
            return self.problem(true, "Uplink", "the daemon isn't running", "Run `transom up`.");
        };
        for uplink in &status.uplinks {
            let address = uplink.address.as_deref().unwrap_or("the relay");
            let transport =
                if uplink.transport == Transport::Quic { "QUIC" } else { "a WebSocket" };
            if uplink.state == UplinkState::Connected {
                self.fine("Uplink", format!("connected to {address} over {transport}"));
                continue;
            }
            let fix = match self.has_failed {
                true => "Mend what failed above; the daemon keeps trying.",
                false => {
                    "The daemon may have other proxy or certificate settings than this shell: run `transom down`, then `transom up`."
                }
            };
            self.problem(
                true,
                "Uplink",
                uplink.error.as_deref().unwrap_or("not connected yet"),
                fix,
            );
        }
    }

    fn versions(&mut self, status: Option<&Status>, relays: &[String]) {
        let daemon = status.map(|status| ("the daemon", &status.release));
        let parts: Vec<_> =
            daemon.into_iter().chain(relays.iter().map(|it| ("the relay", it))).collect();
        match parts.iter().find(|(_, release)| *release != RELEASE) {
            None => {
                let others: String = parts.iter().map(|(part, _)| format!(", {part}")).collect();
                self.fine("Versions", format!("{RELEASE}: this program{others}"));
            }
            Some((part, release)) => self.problem(
                false,
                "Versions",
                format!("this program is {RELEASE}, and {part} is {release}"),
                "Upgrade the older one. `transom down` and `transom up` renew the daemon, and keep its sessions.",
            ),
        }
    }
}

/// Whether a relay answered, even if only to refuse.
fn reached(attempt: &Result<PendingUplink, Error>) -> bool {
    matches!(attempt, Ok(_) | Err(Error::Refused(_)))
}
