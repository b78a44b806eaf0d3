//! The four messages that open an uplink: hello, challenge, proof and verdict.
//!
//! The daemon goes from [`Hello`] to [`Challenged`], and the relay from [`Challenge`] to
//! [`Admitted`]. Each message travels as one frame.

use ring::hmac;

use super::{Identity, SigningKey, Token};
use crate::MachineId;

/// The version of this handshake.
pub const VERSION: u8 = 1;
/// The most bytes in one message, so that a stranger can make the relay hold next to nothing.
pub const MESSAGE_LIMIT: usize = 512;
/// The verdict that admits a daemon; any other is a [`Refusal`].
pub const ACCEPTED: u8 = 0;

const RELAY_CONTEXT: &[u8] = b"transom uplink relay\0";
const DAEMON_CONTEXT: &[u8] = b"transom uplink daemon\0";

/// A random id of one relay process, by which a daemon sees that two addresses lead to the same
/// one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance(pub [u8; 16]);

/// What the new uplink is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Purpose {
    /// It replaces any older uplink, whose channels close.
    Replace = 0,
    /// It takes the new channels, while the older uplink finishes those that it has.
    TakeOver = 1,
    /// It only asks for the verdict.
    Probe = 2,
}

/// Why a relay turns a daemon away. The number is the verdict's byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[repr(u8)]
pub enum Refusal {
    /// The daemon didn't prove the relay's token.
    #[error("the relay refused the token in the join link; join again with a fresh link")]
    Token = 1,
    /// The daemon claimed an id that doesn't belong to its key.
    #[error("the relay refused this machine's id, which does not belong to its key")]
    Machine = 2,
    /// The daemon's message couldn't be read.
    #[error("the relay could not read the handshake")]
    Malformed = 3,
}

/// Why a daemon gives up on a handshake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The relay turned the daemon away.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The relay doesn't have the key that the join link names.
    #[error(
        "this is not the relay that made the join link, or its secret has changed; join again with a fresh link"
    )]
    WrongRelay,
    /// The relay speaks only a later version.
    #[error("the relay speaks a newer protocol; upgrade transom on this computer")]
    RelayIsNewer,
    /// The relay's message couldn't be read.
    #[error("the answer is not that of a Transom relay")]
    Malformed,
}

/// A daemon that is about to say hello.
pub struct Hello(Vec<u8>);

/// A daemon to which the relay has proved its identity.
pub struct Challenged {
    transcript: Vec<u8>,
    /// The relay process that answered.
    pub instance: Instance,
    /// The release of the relay's software, such as `0.1.0`.
    pub release: String,
}

/// A relay that has answered a hello.
pub struct Challenge {
    transcript: Vec<u8>,
    message: Vec<u8>,
}

/// A daemon that has proved the token and its own key.
#[derive(Debug, PartialEq, Eq)]
pub struct Admitted {
    /// The daemon's id.
    pub machine: MachineId,
    /// What it wants the uplink for.
    pub purpose: Purpose,
}

impl Hello {
    /// Begins a handshake. `nonce` must be fresh random bytes.
    pub fn new(nonce: [u8; 32]) -> Self {
        Self([&[VERSION][..], &nonce].concat())
    }

    /// The first message, for the relay.
    pub fn message(&self) -> &[u8] {
        &self.0
    }

    /// Checks that the challenge was signed by `relay`, for this hello.
    pub fn check(self, challenge: &[u8], relay: &Identity) -> Result<Challenged, Failure> {
        if challenge.first().is_some_and(|version| *version > VERSION) {
            return Err(Failure::RelayIsNewer);
        }
        let (body, signature) = challenge.split_last_chunk::<64>().ok_or(Failure::Malformed)?;
        let Some(([VERSION, ..], rest)) = body.split_first_chunk::<33>() else {
            return Err(Failure::Malformed);
        };
        let (instance, release) = rest.split_first_chunk().ok_or(Failure::Malformed)?;
        let transcript = [&relay.0[..], &self.0, body].concat();
        if !relay.has_signed(&[RELAY_CONTEXT, &transcript].concat(), signature) {
            return Err(Failure::WrongRelay);
        }
        if !release.iter().all(u8::is_ascii_graphic) {
            return Err(Failure::Malformed);
        }
        let release = String::from_utf8_lossy(release).into_owned();
        Ok(Challenged { transcript, instance: Instance(*instance), release })
    }
}

impl Challenged {
    /// The proof for `machine`, which the relay accepts only if that is the id of `key`.
    pub fn prove(
        self,
        machine: MachineId,
        purpose: Purpose,
        key: &SigningKey,
        token: &Token,
    ) -> Vec<u8> {
        let claim = [&machine.0[..], &key.identity().0, &[purpose as u8]].concat();
        let signed = [DAEMON_CONTEXT, &self.transcript, &claim].concat();
        let tag = hmac::sign(&token.hmac_key(), &signed);
        [&claim, key.sign(&signed).as_ref(), tag.as_ref()].concat()
    }
}

impl Challenge {
    /// Answers a hello. If the daemon offers a newer version the answer is still in this one, and
    /// the daemon must use it.
    pub fn new(
        hello: &[u8],
        nonce: [u8; 32],
        instance: Instance,
        release: &str,
        key: &SigningKey,
    ) -> Result<Self, Refusal> {
        let Some([VERSION..=u8::MAX, ..]) = hello.first_chunk::<33>() else {
            return Err(Refusal::Malformed);
        };
        let body = [&[VERSION][..], &nonce, &instance.0, release.as_bytes()].concat();
        let transcript = [&key.identity().0[..], hello, &body].concat();
        let signature = key.sign(&[RELAY_CONTEXT, &transcript].concat());
        Ok(Self { transcript, message: [&body, signature.as_ref()].concat() })
    }

    /// The second message, for the daemon.
    pub fn message(&self) -> &[u8] {
        &self.message
    }

    /// Checks the daemon's proof of the token and of its own key.
    pub fn judge(self, proof: &[u8], token: &Token) -> Result<Admitted, Refusal> {
        let (claim, rest) = proof.split_first_chunk::<49>().ok_or(Refusal::Malformed)?;
        let (signature, tag) = rest.split_first_chunk::<64>().ok_or(Refusal::Malformed)?;
        let signed = [DAEMON_CONTEXT, &self.transcript, claim].concat();
        // The cheap check comes first.
        hmac::verify(&token.hmac_key(), &signed, tag).map_err(|_| Refusal::Token)?;
        let key = Identity(std::array::from_fn(|index| claim[16 + index]));
        let machine = MachineId::of_signing_key(&key.0);
        if machine.0 != claim[..16] || !key.has_signed(&signed, signature) {
            return Err(Refusal::Machine);
        }
        let purpose = match claim[48] {
            0 => Purpose::Replace,
            1 => Purpose::TakeOver,
            2 => Purpose::Probe,
            _ => return Err(Refusal::Malformed),
        };
        Ok(Admitted { machine, purpose })
    }
}

/// Reads the relay's last message. `Ok` means that the daemon is admitted.
pub fn read_verdict(verdict: &[u8]) -> Result<(), Failure> {
    match verdict {
        [ACCEPTED] => Ok(()),
        [1] => Err(Refusal::Token.into()),
        [2] => Err(Refusal::Machine.into()),
        [3] => Err(Refusal::Malformed.into()),
        _ => Err(Failure::Malformed),
    }
}
