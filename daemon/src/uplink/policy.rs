//! When to dial one address of the relay, over which transport, and what to tell the user.
//!
//! A phone can reach the machine only while an uplink is up, so a lost one must be back within
//! about a second. But a daemon must not flood a relay that is down, and many networks silently
//! drop the UDP that QUIC needs. The policy is:
//!
//! - QUIC is preferred, and has a head start before a WebSocket is dialled in parallel. While the
//!   uplink is a WebSocket, QUIC is retried in the background.
//! - Retries back off to one a second. They back off to one in ten seconds if the relay refuses
//!   us, or if the address has never worked while another does, as with IPv6 that has no route.
//! - A healthy uplink that is replaced may finish its open channels. A suspect one is closed.
//! - Of the failures since the uplink was last up, the most informative is shown, and only once.
//!
//! [`Policy`] does no I/O: the supervisor gives it events, the time and random numbers.

use std::time::{Duration, Instant};

use transom_net::Backoff;
use transom_spec::{
    relay::handshake::Purpose,
    wire::{Transport, UplinkState},
};

use super::dial::Error;

/// The longest delay while phones may be waiting. A relay that comes back is found this soon.
const URGENT_RETRY: Duration = Duration::from_secs(1);
/// The longest delay while nothing depends on the attempt, or only a person can make it succeed.
const SLOW_RETRY: Duration = Duration::from_secs(10);
const BACKOFF: Backoff = Backoff::new(Duration::from_millis(100), SLOW_RETRY);
/// How long QUIC is given before a WebSocket is dialled in parallel.
const QUIC_HEAD_START: Duration = Duration::from_secs(1);
/// When the relay comes back and a WebSocket finds it first, QUIC gets this long to find it too.
const QUIC_SECOND_CHANCE: Duration = Duration::from_millis(400);
/// An uplink that ends sooner than this counts as a failure. A copy of this machine's keys may be
/// in use elsewhere, and the two daemons would otherwise replace each other in a tight loop.
const STABLE_AFTER: Duration = Duration::from_secs(5);

/// The decisions for one address of the relay.
pub struct Policy {
    /// The one transport that may be used, if the other is ruled out.
    only: Option<Transport>,
    /// Whether this address has ever led to the relay.
    has_worked: bool,
    opened_at: Option<Instant>,
    /// The failure that the status shows.
    shown: Option<Error>,
    has_websocket_failed: bool,
    dial_quic: Backoff,
    dial_websocket: Backoff,
    /// Between rounds of dialling, when the relay answers but the uplink is refused or doesn't last.
    reopen: Backoff,
    return_to_quic: Backoff,
}

/// The step at which an attempt failed.
#[derive(Clone, Copy)]
pub enum Step {
    /// Reaching the relay, up to its proof of identity.
    Dial(Transport),
    /// Proving the daemon's own identity and token.
    Prove,
}

/// What to do about a failure.
pub struct Retry {
    pub delay: Duration,
    /// The state to show with the error, unless the error that is already shown should stay.
    pub show: Option<UplinkState>,
    pub should_log: bool,
}

/// What to do with a second connection to the relay, made while an uplink is open.
#[derive(Debug, PartialEq, Eq)]
pub enum Replacement {
    /// Make it the uplink, for this purpose.
    Open(Purpose),
    /// Keep the present uplink, and look for a better one again after this long.
    Postpone(Duration),
    /// Close both, since another address now holds the uplink to that instance.
    GiveUp,
}

impl Policy {
    pub fn new(only: Option<Transport>) -> Self {
        Self {
            only,
            has_worked: false,
            opened_at: None,
            shown: None,
            has_websocket_failed: false,
            dial_quic: BACKOFF,
            dial_websocket: BACKOFF,
            reopen: BACKOFF,
            return_to_quic: BACKOFF,
        }
    }

    /// Begins a round of dialling. Gives the delay before a WebSocket is dialled, if it is at all.
    pub fn start_dialling(&mut self) -> Option<Duration> {
        self.dial_quic.reset();
        self.dial_websocket.reset();
        self.has_websocket_failed = false;
        match self.only {
            Some(Transport::Quic) => None,
            Some(Transport::Ws) => Some(Duration::ZERO),
            None => Some(QUIC_HEAD_START),
        }
    }

    /// How long to try QUIC once more, now that a WebSocket has reached the relay. If an earlier
    /// WebSocket failed too, the relay was down, and QUIC's failures don't show that UDP is blocked.
    pub fn quic_second_chance(&self) -> Option<Duration> {
        self.has_websocket_failed.then_some(QUIC_SECOND_CHANCE)
    }

    /// An attempt failed. `is_online` says whether any address has an uplink.
    pub fn on_failure(&mut self, step: Step, error: &Error, is_online: bool, random: u8) -> Retry {
        let is_refused = matches!(error, Error::Refused(_));
        let is_unneeded = !self.has_worked && is_online;
        let is_news = self.shown.as_ref().is_none_or(|shown| {
            informativeness(error) >= informativeness(shown)
                && error.to_string() != shown.to_string()
        });
        if is_news {
            self.shown = Some(error.clone());
        }
        self.has_websocket_failed |= matches!(step, Step::Dial(Transport::Ws));
        let backoff = match step {
            Step::Dial(Transport::Quic) => &mut self.dial_quic,
            Step::Dial(Transport::Ws) => &mut self.dial_websocket,
            Step::Prove => &mut self.reopen,
        };
        let longest = if is_refused || is_unneeded { SLOW_RETRY } else { URGENT_RETRY };
        let state = if is_refused { UplinkState::Refused } else { UplinkState::Connecting };
        Retry {
            delay: Backoff::jitter(backoff.next_delay().min(longest), random),
            show: is_news.then_some(state),
            should_log: is_news && !is_unneeded,
        }
    }

    /// The status no longer shows a failure, so the next one is shown whatever it is.
    pub fn on_failure_cleared(&mut self) {
        self.shown = None;
    }

    /// The relay answered, but another address already has the uplink to that instance.
    pub fn on_duplicate(&mut self) {
        self.has_worked = true;
    }

    /// An uplink has opened where there was none.
    pub fn on_opened(&mut self, now: Instant) {
        self.has_worked = true;
        self.opened_at = Some(now);
    }

    /// The uplink has ended without a replacement. Gives the delay before dialling again.
    pub fn on_lost(&mut self, now: Instant, random: u8) -> Duration {
        if self.opened_at.take().is_some_and(|opened| now - opened >= STABLE_AFTER) {
            self.reopen.reset();
        }
        Backoff::jitter(self.reopen.next_delay().min(URGENT_RETRY), random)
    }

    /// The uplink is a WebSocket, so the background attempts at QUIC begin.
    pub fn start_return_to_quic(&mut self) {
        self.return_to_quic.reset();
    }

    /// The delay before the next background attempt at QUIC.
    pub fn next_quic_attempt(&mut self, random: u8) -> Duration {
        Backoff::jitter(self.return_to_quic.next_delay(), random)
    }
}

impl Replacement {
    /// `is_healthy` is about the present uplink. `is_taken` says whether another address holds the
    /// uplink to the instance that the new connection reached.
    pub fn choose(is_healthy: bool, is_taken: bool) -> Self {
        match (is_healthy, is_taken) {
            (true, false) => Self::Open(Purpose::TakeOver),
            (false, false) => Self::Open(Purpose::Replace),
            // Behind a reverse proxy, QUIC and the WebSocket may lead to different replicas.
            (true, true) => Self::Postpone(SLOW_RETRY),
            (false, true) => Self::GiveUp,
        }
    }
}

/// A refusal says the most about what to mend, and silence on UDP the least.
fn informativeness(error: &Error) -> u8 {
    match error {
        Error::Quic(..) => 0,
        Error::WebSocket(_) | Error::Interrupted(_) => 1,
        Error::Refused(_) => 2,
    }
}

#[cfg(test)]
mod tests {
    use transom_net::dial::DialError;
    use transom_spec::relay::handshake::Failure;

    use super::*;

    const QUIC: Step = Step::Dial(Transport::Quic);
    const WEBSOCKET: Step = Step::Dial(Transport::Ws);
    const REFUSED: Error = Error::Refused(Failure::WrongRelay);
    const BUSY: Error = Error::WebSocket(DialError::Busy);

    fn silence() -> Error {
        Error::Quic(([127, 0, 0, 1], 443).into(), "no answer".into())
    }

    /// The delay, in milliseconds, that repeated failures settle at.
    fn settled(policy: &mut Policy, error: &Error, is_online: bool) -> u128 {
        [(); 20].map(|()| policy.on_failure(WEBSOCKET, error, is_online, 0))[19].delay.as_millis()
    }

    #[test]
    fn quic_has_a_head_start_unless_one_transport_is_ruled_out() {
        let delay = |only| Policy::new(only).start_dialling();
        assert_eq!(delay(None), Some(QUIC_HEAD_START));
        assert_eq!(delay(Some(Transport::Ws)), Some(Duration::ZERO));
        assert_eq!(delay(Some(Transport::Quic)), None);
    }

    #[test]
    fn quic_gets_a_second_chance_only_if_the_relay_was_down_in_this_round() {
        let mut policy = Policy::new(None);
        policy.on_failure(QUIC, &silence(), false, 0);
        assert_eq!(policy.quic_second_chance(), None);
        policy.on_failure(WEBSOCKET, &BUSY, false, 0);
        assert_eq!(policy.quic_second_chance(), Some(QUIC_SECOND_CHANCE));
        policy.start_dialling();
        assert_eq!(policy.quic_second_chance(), None);
    }

    #[test]
    fn each_transport_backs_off_by_itself_and_afresh_in_each_round() {
        let mut policy = Policy::new(None);
        for _round in 0..2 {
            policy.start_dialling();
            let delays = [QUIC, QUIC, WEBSOCKET, QUIC, WEBSOCKET]
                .map(|step| policy.on_failure(step, &BUSY, false, 0).delay.as_millis());
            assert_eq!(delays, [100, 200, 100, 400, 200]);
        }
    }

    #[test]
    fn retries_slow_down_only_when_refused_or_when_the_address_is_not_needed() {
        assert_eq!(settled(&mut Policy::new(None), &BUSY, false), 1000);
        assert_eq!(settled(&mut Policy::new(None), &REFUSED, false), 10_000);
        let mut policy = Policy::new(None);
        assert!(!policy.on_failure(QUIC, &silence(), true, 0).should_log);
        assert_eq!(settled(&mut policy, &BUSY, true), 10_000);
        policy.on_duplicate();
        assert_eq!(settled(&mut policy, &BUSY, true), 1000, "it has led to the relay before");
    }

    #[test]
    fn a_failure_is_shown_once_and_never_hides_a_more_informative_one() {
        use UplinkState::{Connecting, Refused};

        let mut policy = Policy::new(None);
        let shown = [silence(), silence(), BUSY, silence(), REFUSED, BUSY].map(|error| {
            let retry = policy.on_failure(QUIC, &error, false, 0);
            assert_eq!(retry.should_log, retry.show.is_some());
            retry.show
        });
        assert_eq!(shown, [Some(Connecting), None, Some(Connecting), None, Some(Refused), None]);
        policy.on_failure_cleared();
        assert_eq!(policy.on_failure(QUIC, &silence(), false, 0).show, Some(Connecting));
    }

    #[test]
    fn uplinks_that_end_at_once_are_backed_off_from_until_one_lasts() {
        let (mut policy, now) = (Policy::new(None), Instant::now());
        let delays = [0, 4, 0, 0, 0, 5, 0].map(|seconds| {
            policy.start_dialling();
            policy.on_opened(now);
            policy.on_lost(now + Duration::from_secs(seconds), 0).as_millis()
        });
        assert_eq!(delays, [100, 200, 400, 800, 1000, 100, 200]);
    }

    #[test]
    fn background_attempts_at_quic_slow_down_and_start_afresh_for_each_websocket() {
        let mut policy = Policy::new(None);
        assert_eq!([(); 20].map(|()| policy.next_quic_attempt(0))[19], SLOW_RETRY);
        policy.start_return_to_quic();
        assert_eq!(policy.next_quic_attempt(0).as_millis(), 100);
    }

    #[test]
    fn only_a_healthy_uplink_keeps_its_channels_or_is_worth_waiting_on() {
        assert_eq!(Replacement::choose(true, false), Replacement::Open(Purpose::TakeOver));
        assert_eq!(Replacement::choose(false, false), Replacement::Open(Purpose::Replace));
        assert_eq!(Replacement::choose(true, true), Replacement::Postpone(SLOW_RETRY));
        assert_eq!(Replacement::choose(false, true), Replacement::GiveUp);
    }
}
