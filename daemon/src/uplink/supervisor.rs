//! The task that keeps an uplink open to one address of the relay.
//!
//! It dials until the relay answers, claims the instance that it reached, and opens the uplink.
//! It then waits for one of three things: the uplink is lost; it becomes suspect, and a new
//! connection is made before it recovers; or it is a WebSocket, and QUIC starts to work. This file
//! does the dialling and waiting, and [`Policy`] makes the decisions.

use std::{future::pending, net::SocketAddr, sync::Arc, time::Instant};

use parking_lot::Mutex;
use tokio::time::{sleep, timeout};
use tracing::{info, warn};
use transom_spec::{
    relay::handshake::Purpose,
    wire::{Transport, UplinkState, UplinkStatus},
};

use super::{
    RelayAddress, Shared,
    active::ActiveUplink,
    dial::{Error, PendingUplink},
    health::HealthCheck,
    policy::{Policy, Replacement, Step},
    table::InstanceClaim,
};

struct Supervisor<'a> {
    shared: &'a Arc<Shared>,
    target: RelayAddress,
    /// Where to dial QUIC, unless that is ruled out.
    udp: Option<SocketAddr>,
    /// In a mutex because the two transports are dialled concurrently.
    policy: Mutex<Policy>,
}

/// Keeps an uplink to `target` until the task is dropped.
pub async fn run(shared: Arc<Shared>, target: RelayAddress) {
    let udp = target.map(|ip| SocketAddr::new(ip, shared.link.quic_port));
    let udp = udp.filter(|_| shared.only != Some(Transport::Ws));
    let only = shared.only.or(udp.is_none().then_some(Transport::Ws));
    let supervisor = Supervisor { shared: &shared, target, udp, policy: Policy::new(only).into() };
    loop {
        let reached = supervisor.dial().await;
        let instance = reached.relay.instance;
        let Some(claim) = shared.table.claim(instance) else {
            drop(reached);
            supervisor.policy.lock().on_duplicate();
            shared.table.set(target, None);
            shared.table.released(instance).await;
            continue;
        };
        let transport = reached.transport();
        match supervisor.open(reached, Purpose::Replace).await {
            Ok(uplink) => {
                supervisor.policy.lock().on_opened(Instant::now());
                supervisor.maintain(uplink, claim).await;
                let delay = supervisor.policy.lock().on_lost(Instant::now(), random_byte());
                sleep(delay).await;
            }
            Err(error) => supervisor.report_and_wait(Step::Prove, transport, error).await,
        }
    }
}

impl<'a> Supervisor<'a> {
    /// Dials both transports repeatedly, until one of them reaches the relay.
    async fn dial(&self) -> PendingUplink {
        let websocket_delay = self.policy.lock().start_dialling();
        let websocket = async {
            match websocket_delay {
                None => pending().await,
                Some(delay) if delay.is_zero() => {}
                Some(delay) => sleep(delay).await,
            }
            let reached = self.dial_repeatedly(Transport::Ws).await;
            let second_chance = self.policy.lock().quic_second_chance();
            if let Some(time) = second_chance
                && let Ok(Ok(quic)) = timeout(time, self.dial_once(Transport::Quic)).await
            {
                return quic;
            }
            reached
        };
        tokio::select! {
            reached = self.dial_repeatedly(Transport::Quic) => reached,
            reached = websocket => reached,
        }
    }

    async fn dial_repeatedly(&self, transport: Transport) -> PendingUplink {
        loop {
            match self.dial_once(transport).await {
                Ok(reached) => return reached,
                Err(error) => self.report_and_wait(Step::Dial(transport), transport, error).await,
            }
        }
    }

    /// Never completes for QUIC if that is ruled out.
    async fn dial_once(&self, transport: Transport) -> Result<PendingUplink, Error> {
        let Shared { link, dialler, .. } = &**self.shared;
        match (transport, self.udp) {
            (Transport::Ws, _) => {
                PendingUplink::over_websocket(link, &dialler.at(self.target)).await
            }
            (Transport::Quic, Some(udp)) => PendingUplink::over_quic(link, udp).await,
            (Transport::Quic, None) => pending().await,
        }
    }

    /// Finishes the handshake, and starts to accept streams.
    async fn open(&self, reached: PendingUplink, purpose: Purpose) -> Result<ActiveUplink, Error> {
        let transport = reached.transport();
        let connection = reached.prove(&self.shared.link, &self.shared.key, purpose).await?;
        info!(relay = self.address(transport), ?transport, "uplink opened");
        let uplink = ActiveUplink::start(self.shared, connection);
        self.show(UplinkState::Connected, transport, None);
        Ok(uplink)
    }

    /// Replaces the uplink whenever a better one can be had. Returns once there is none.
    async fn maintain(&self, mut uplink: ActiveUplink, claim: InstanceClaim<'a>) {
        // The claim is released while the uplink is suspect, so it also says whether it is healthy.
        let mut claim = Some(claim);
        let relay = self.target.map(|ip| SocketAddr::new(ip, self.shared.link.quic_port));
        let transport = loop {
            let transport = if uplink.quic.is_some() { Transport::Quic } else { Transport::Ws };
            let health = HealthCheck::new(relay, uplink.quic.clone());
            let reached = tokio::select! {
                cause = uplink.lost() => {
                    warn!(relay = self.address(transport), cause, "uplink lost");
                    None
                }
                reached = self.dial_while_suspect(health, transport, &mut claim) => reached,
                reached = self.return_to_quic(), if transport == Transport::Ws => Some(reached),
            };
            let Some(reached) = reached else { break transport };
            let is_healthy = claim.is_some();
            let is_taken = !self.move_claim(&mut claim, &reached);
            let purpose = match Replacement::choose(is_healthy, is_taken) {
                Replacement::Open(purpose) => purpose,
                Replacement::Postpone(delay) => {
                    sleep(delay).await;
                    continue;
                }
                Replacement::GiveUp => break transport,
            };
            // If this fails the relay may have switched anyway, so neither uplink can be trusted.
            let Ok(newer) = self.open(reached, purpose).await else { break transport };
            let older = std::mem::replace(&mut uplink, newer);
            if purpose == Purpose::TakeOver {
                older.let_finish();
            }
        };
        self.show(UplinkState::Connecting, transport, None);
    }

    /// Claims the instance that was reached, in place of any other. False if it is taken.
    fn move_claim(&self, claim: &mut Option<InstanceClaim<'a>>, reached: &PendingUplink) -> bool {
        let instance = reached.relay.instance;
        if claim.as_ref().is_none_or(|claim| claim.instance != instance) {
            let Some(other) = self.shared.table.claim(instance) else { return false };
            *claim = Some(other);
        }
        true
    }

    /// Whenever the uplink is suspect, dials a new one, and releases the claim so that the
    /// instance's other addresses dial too. Gives `None` if the uplink recovered, but one of those
    /// had claimed the instance by then.
    async fn dial_while_suspect(
        &self,
        mut health: HealthCheck,
        transport: Transport,
        claim: &mut Option<InstanceClaim<'a>>,
    ) -> Option<PendingUplink> {
        loop {
            health.until_suspect().await;
            let instance = claim.take()?.instance;
            self.show(UplinkState::Connecting, transport, None);
            tokio::select! {
                reached = self.dial() => return Some(reached),
                () = health.until_healthy() => *claim = Some(self.shared.table.claim(instance)?),
            }
            self.show(UplinkState::Connected, transport, None);
        }
    }

    /// Retries QUIC in the background. Its failures are not reported, since the WebSocket works.
    async fn return_to_quic(&self) -> PendingUplink {
        self.policy.lock().start_return_to_quic();
        loop {
            let delay = self.policy.lock().next_quic_attempt(random_byte());
            sleep(delay).await;
            if let Ok(reached) = self.dial_once(Transport::Quic).await {
                return reached;
            }
        }
    }

    async fn report_and_wait(&self, step: Step, transport: Transport, error: Error) {
        let is_online = self.shared.table.any_connected();
        let retry = self.policy.lock().on_failure(step, &error, is_online, random_byte());
        if retry.should_log {
            warn!(relay = self.address(transport), %error, "no uplink");
        }
        if let Some(state) = retry.show {
            self.show(state, transport, Some(error.to_string()));
        }
        sleep(retry.delay).await;
    }

    /// Sets what `transom status` says about this address.
    fn show(&self, state: UplinkState, transport: Transport, error: Option<String>) {
        if error.is_none() {
            self.policy.lock().on_failure_cleared();
        }
        let address = Some(self.address(transport));
        self.shared.table.set(self.target, Some(UplinkStatus { state, transport, address, error }));
    }

    fn address(&self, transport: Transport) -> String {
        let link = &self.shared.link;
        match (self.target, transport) {
            (Some(ip), Transport::Quic) => SocketAddr::new(ip, link.quic_port).to_string(),
            (Some(ip), Transport::Ws) => SocketAddr::new(ip, link.origin.port()).to_string(),
            (None, _) => link.origin.authority(),
        }
    }
}

impl Drop for Supervisor<'_> {
    fn drop(&mut self) {
        self.shared.table.set(self.target, None);
    }
}

fn random_byte() -> u8 {
    transom_net::random::<1>()[0]
}
