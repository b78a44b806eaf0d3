//! Keeps the uplink to one address: dials, falls back, replaces what is in doubt, returns to QUIC.

use std::{
    future::pending,
    net::SocketAddr,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use tokio::time::{Instant, sleep, timeout};
use tracing::{info, warn};
use transom_net::{Backoff, random};
use transom_spec::{
    relay::handshake::Purpose,
    wire::{Transport, UplinkState, UplinkStatus},
};

use super::{
    Shared, Target,
    board::Claim,
    carrier::Carrier,
    dial::{Error, Greeted},
    health::Health,
};

/// While phones are waiting: a relay that comes back is found within about this long.
const EAGER: Duration = Duration::from_secs(1);
/// While nothing depends on it, or only a person can mend it.
const PATIENT: Duration = Duration::from_secs(10);
const BACKOFF: Backoff = Backoff::new(Duration::from_millis(100), PATIENT);
/// How long QUIC has before a WebSocket is tried beside it.
const QUIC_HEAD_START: Duration = Duration::from_secs(1);
/// When the relay comes back and a WebSocket finds it first, QUIC gets this long to do so too.
const QUIC_SECOND_CHANCE: Duration = Duration::from_millis(400);
/// An uplink that ends sooner is backed off from: a copy of this machine may be replacing it.
const SETTLED: Duration = Duration::from_secs(5);

struct Keeper<'a> {
    shared: &'a Arc<Shared>,
    target: Target,
    /// Where to dial QUIC, unless that is ruled out.
    udp: Option<SocketAddr>,
    has_worked: bool,
    /// The failure worth showing, of those since the uplink was last up.
    failure: Mutex<Option<Error>>,
}

pub async fn keep(shared: Arc<Shared>, target: Target) {
    let udp = target.map(|ip| SocketAddr::new(ip, shared.link.quic_port));
    let udp = udp.filter(|_| shared.only != Some(Transport::Ws));
    let mut keeper =
        Keeper { shared: &shared, target, udp, has_worked: false, failure: Mutex::default() };
    let mut backoff = BACKOFF;
    loop {
        let greeted = keeper.dial().await;
        let instance = greeted.relay.instance;
        let Some(claim) = shared.board.claim(instance) else {
            drop(greeted);
            keeper.has_worked = true;
            shared.board.set(target, None);
            shared.board.released(instance).await;
            continue;
        };
        let transport = greeted.transport();
        let pause = match keeper.join(greeted, Purpose::Replace).await {
            Ok(carrier) => {
                keeper.has_worked = true;
                let opened = Instant::now();
                keeper.hold(carrier, claim).await;
                if opened.elapsed() >= SETTLED {
                    backoff = BACKOFF;
                }
                next_delay(&mut backoff, EAGER)
            }
            Err(error) => keeper.fail(transport, error, &mut backoff),
        };
        sleep(pause).await;
    }
}

impl<'a> Keeper<'a> {
    /// Tries each transport over and over, until one of them reaches the relay.
    async fn dial(&self) -> Greeted {
        let websocket = async {
            match self.shared.only {
                Some(Transport::Quic) => pending().await,
                _ if self.udp.is_some() => sleep(QUIC_HEAD_START).await,
                _ => {}
            }
            let (greeted, retried) = self.persist(Transport::Ws).await;
            if retried
                && let Ok(Ok(quic)) = timeout(QUIC_SECOND_CHANCE, self.greet(Transport::Quic)).await
            {
                return quic;
            }
            greeted
        };
        tokio::select! {
            (greeted, _) = self.persist(Transport::Quic) => greeted,
            greeted = websocket => greeted,
        }
    }

    /// Also says whether it took more than one attempt.
    async fn persist(&self, transport: Transport) -> (Greeted, bool) {
        let (mut backoff, mut retried) = (BACKOFF, false);
        loop {
            match self.greet(transport).await {
                Ok(greeted) => return (greeted, retried),
                Err(error) => sleep(self.fail(transport, error, &mut backoff)).await,
            }
            retried = true;
        }
    }

    /// Never completes for QUIC where that is ruled out.
    async fn greet(&self, transport: Transport) -> Result<Greeted, Error> {
        let Shared { link, dialler, .. } = &**self.shared;
        match (transport, self.udp) {
            (Transport::Ws, _) => Greeted::over_websocket(link, &dialler.at(self.target)).await,
            (Transport::Quic, Some(udp)) => Greeted::over_quic(link, udp).await,
            (Transport::Quic, None) => pending().await,
        }
    }

    async fn join(&self, greeted: Greeted, purpose: Purpose) -> Result<Carrier, Error> {
        let transport = greeted.transport();
        let connection = greeted.prove(&self.shared.link, &self.shared.key, purpose).await?;
        info!(relay = self.address(transport), ?transport, "uplink opened");
        let carrier = Carrier::start(self.shared, connection);
        self.show(UplinkState::Connected, transport, None);
        Ok(carrier)
    }

    /// Returns once there is no uplink any more.
    async fn hold(&self, mut carrier: Carrier, claim: Claim<'a>) {
        let mut claim = Some(claim);
        let relay = self.target.map(|ip| SocketAddr::new(ip, self.shared.link.quic_port));
        let transport = loop {
            let transport = if carrier.quic.is_some() { Transport::Quic } else { Transport::Ws };
            let health = Health::new(relay, carrier.quic.clone());
            let greeted = tokio::select! {
                cause = carrier.lost() => {
                    warn!(relay = self.address(transport), cause, "uplink lost");
                    None
                }
                greeted = self.stand_in(health, transport, &mut claim) => greeted,
                greeted = self.back_to_quic(), if transport == Transport::Ws => Some(greeted),
            };
            let Some(greeted) = greeted else { break transport };
            let is_sound = claim.is_some();
            let instance = greeted.relay.instance;
            if claim.as_ref().is_none_or(|claim| claim.instance != instance) {
                match self.shared.board.claim(instance) {
                    Some(other) => claim = Some(other),
                    // Behind a proxy, QUIC may lead to a replica that already has its uplink.
                    None if is_sound => {
                        sleep(PATIENT).await;
                        continue;
                    }
                    None => break transport,
                }
            }
            let purpose = if is_sound { Purpose::TakeOver } else { Purpose::Replace };
            // If this fails the relay may have switched all the same, so neither can be trusted.
            let Ok(newer) = self.join(greeted, purpose).await else { break transport };
            let older = std::mem::replace(&mut carrier, newer);
            if is_sound {
                older.let_finish();
            }
        };
        self.show(UplinkState::Connecting, transport, None);
    }

    /// While the uplink is in doubt, dials, and lets the instance's other addresses do so too.
    /// Gives nothing if one of those was quicker.
    async fn stand_in(
        &self,
        mut health: Health,
        transport: Transport,
        claim: &mut Option<Claim<'a>>,
    ) -> Option<Greeted> {
        loop {
            health.until(true).await;
            let instance = claim.take()?.instance;
            self.show(UplinkState::Connecting, transport, None);
            tokio::select! {
                greeted = self.dial() => return Some(greeted),
                () = health.until(false) => *claim = Some(self.shared.board.claim(instance)?),
            }
            self.show(UplinkState::Connected, transport, None);
        }
    }

    async fn back_to_quic(&self) -> Greeted {
        let mut backoff = BACKOFF;
        loop {
            sleep(next_delay(&mut backoff, PATIENT)).await;
            if let Ok(greeted) = self.greet(Transport::Quic).await {
                return greeted;
            }
        }
    }

    /// Reports a failure, and says how long to wait.
    fn fail(&self, transport: Transport, error: Error, backoff: &mut Backoff) -> Duration {
        let refused = matches!(error, Error::Refused(_));
        // Silence on UDP says the least, so it hides no other failure.
        let mut shown = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
        let weight = |error: &Error| match error {
            Error::Quic(..) => 0,
            Error::Refused(_) => 2,
            _ => 1,
        };
        let is_news =
            |old: &Error| weight(&error) >= weight(old) && error.to_string() != old.to_string();
        let spare = !self.has_worked && self.shared.board.any_connected();
        if shown.as_ref().is_none_or(is_news) {
            if !spare {
                warn!(relay = self.address(transport), %error, "no uplink");
            }
            let state = if refused { UplinkState::Refused } else { UplinkState::Connecting };
            self.show(state, transport, Some(error.to_string()));
            *shown = Some(error);
        }
        next_delay(backoff, if refused || spare { PATIENT } else { EAGER })
    }

    fn show(&self, state: UplinkState, transport: Transport, error: Option<String>) {
        if error.is_none() {
            *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = None;
        }
        let address = Some(self.address(transport));
        self.shared.board.set(self.target, Some(UplinkStatus { state, transport, address, error }));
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

impl Drop for Keeper<'_> {
    fn drop(&mut self) {
        self.shared.board.set(self.target, None);
    }
}

fn next_delay(backoff: &mut Backoff, longest: Duration) -> Duration {
    Backoff::jitter(backoff.next_delay().min(longest), random::<1>()[0])
}
