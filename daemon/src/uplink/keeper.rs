//! Keeps the uplink to one address: dials, falls back, replaces what is in doubt, returns to QUIC.

use std::{
    future::pending,
    net::SocketAddr,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use tokio::time::{Instant, sleep, timeout};
use tracing::{info, warn};
use transom_relay::transport::random;
use transom_spec::{
    relay::handshake::Purpose,
    wire::{Transport, UplinkState, UplinkStatus},
};

use super::{
    Shared, Target,
    backoff::{Backoff, EAGER, PATIENT},
    board::Claim,
    carrier::Carrier,
    dial::{Error, Greeted},
    health::Health,
};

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

struct Uplink<'a> {
    carrier: Carrier,
    claim: Claim<'a>,
}

pub async fn keep(shared: Arc<Shared>, target: Target) {
    let udp = target.map(|ip| SocketAddr::new(ip, shared.link.quic_port));
    let udp = udp.filter(|_| shared.only != Some(Transport::Ws));
    let mut keeper =
        Keeper { shared: &shared, target, udp, has_worked: false, failure: Mutex::default() };
    let mut backoff = Backoff::default();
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
                keeper.hold(Uplink { carrier, claim }).await;
                if opened.elapsed() >= SETTLED {
                    backoff = Backoff::default();
                }
                backoff.next(EAGER, jitter())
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
        let (mut backoff, mut retried) = (Backoff::default(), false);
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
        let Shared { link, route, .. } = &**self.shared;
        match (transport, self.udp) {
            (Transport::Ws, _) => Greeted::over_websocket(link, &route.at(self.target)).await,
            (Transport::Quic, Some(udp)) => Greeted::over_quic(link, udp).await,
            (Transport::Quic, None) => pending().await,
        }
    }

    async fn join(&self, greeted: Greeted, purpose: Purpose) -> Result<Carrier, Error> {
        let transport = greeted.transport();
        let connection = greeted.prove(&self.shared.link, &self.shared.key, purpose).await?;
        info!(relay = self.address(transport), ?transport, "uplink opened");
        *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = None;
        let carrier = Carrier::start(self.shared, connection);
        self.show(UplinkState::Connected, transport, None);
        Ok(carrier)
    }

    /// Returns once there is no uplink any more.
    async fn hold(&self, mut uplink: Uplink<'a>) {
        loop {
            let transport =
                if uplink.carrier.quic.is_some() { Transport::Quic } else { Transport::Ws };
            let relay = self.target.map(|ip| SocketAddr::new(ip, self.shared.link.quic_port));
            let health = Health::new(relay, uplink.carrier.quic.clone());
            let (greeted, purpose) = tokio::select! {
                cause = uplink.carrier.lost() => {
                    warn!(relay = self.address(transport), cause, "uplink lost");
                    return self.show(UplinkState::Connecting, transport, None);
                }
                greeted = self.stand_in(health, transport) => (greeted, Purpose::Replace),
                greeted = self.back_to_quic(), if transport == Transport::Ws => {
                    (greeted, Purpose::TakeOver)
                }
            };
            let instance = greeted.relay.instance;
            if instance != uplink.claim.instance {
                match self.shared.board.claim(instance) {
                    Some(claim) => uplink.claim = claim,
                    None if purpose == Purpose::TakeOver => {
                        sleep(PATIENT).await;
                        continue;
                    }
                    None => return self.show(UplinkState::Connecting, transport, None),
                }
            }
            // If this fails the relay may have switched all the same, so neither can be trusted.
            let Ok(carrier) = self.join(greeted, purpose).await else {
                return self.show(UplinkState::Connecting, transport, None);
            };
            let older = std::mem::replace(&mut uplink.carrier, carrier);
            if purpose == Purpose::TakeOver {
                older.let_finish();
            }
        }
    }

    /// Dials whenever the uplink is in doubt, and gives that up if it recovers first.
    async fn stand_in(&self, mut health: Health, transport: Transport) -> Greeted {
        loop {
            health.until(true).await;
            self.show(UplinkState::Connecting, transport, None);
            tokio::select! {
                greeted = self.dial() => return greeted,
                () = health.until(false) => self.show(UplinkState::Connected, transport, None),
            }
        }
    }

    async fn back_to_quic(&self) -> Greeted {
        let mut backoff = Backoff::default();
        loop {
            sleep(backoff.next(PATIENT, jitter())).await;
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
        backoff.next(if refused || spare { PATIENT } else { EAGER }, jitter())
    }

    fn show(&self, state: UplinkState, transport: Transport, error: Option<String>) {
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

fn jitter() -> u8 {
    random::<1>()[0]
}
