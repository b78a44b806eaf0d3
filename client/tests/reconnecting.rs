//! Reconnecting, with a dialler that fails as it is told to.
#![cfg(test)]

use std::time::{Duration, Instant};

use tokio::io;
use transom_client::{Backoff, Connection, Error, FramedChannel, ReconnectingChannel};

fn connection() -> Connection {
    Connection::open(FramedChannel::over_bytes(io::empty(), io::sink()), &[])
}

/// Dialling and resuming first fail with these errors, and then succeed.
async fn reconnect(
    deadline: Option<Instant>,
    dial_errors: Vec<Error>,
    resume_errors: Vec<Error>,
) -> Result<(), Error> {
    let (mut dial_errors, mut resume_errors) = (dial_errors.into_iter(), resume_errors.into_iter());
    let dial = async || dial_errors.next().map_or_else(|| Ok(connection()), Err);
    let backoff = Backoff::new(Duration::ZERO, Duration::ZERO);
    let mut channel = ReconnectingChannel::new(connection(), backoff, dial);
    let outcome =
        channel.reconnect(deadline, async |_| resume_errors.next().map_or(Ok(()), Err)).await;
    assert_eq!(channel.connection().is_ok(), outcome.is_ok());
    outcome
}

#[tokio::test]
async fn transient_errors_are_retried_whether_in_dialling_or_in_resuming() {
    reconnect(None, vec![Error::Closed, Error::Silent], vec![Error::Closed]).await.unwrap();
}

#[tokio::test]
async fn a_lasting_error_or_the_deadline_ends_the_attempts() {
    let revoked = reconnect(None, vec![Error::Closed, Error::Revoked], vec![]).await;
    assert!(matches!(revoked, Err(Error::Revoked)));
    let past = Instant::now() - Duration::from_millis(1);
    assert!(matches!(reconnect(Some(past), vec![Error::Silent], vec![]).await, Err(Error::Silent)));
}
