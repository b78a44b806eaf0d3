//! A channel that can be replaced by a new one when the network fails.

use std::time::Instant;

use tokio::time::sleep;
use transom_net::Backoff;

use crate::{Connection, Error};

/// A [`Connection`], together with the means to dial it again.
///
/// Attachments and reads end with their channel, and only the caller knows how far it got. So the
/// caller reconnects when it meets a [transient](Error::is_transient) error, and says how to resume.
pub struct ReconnectingChannel<D> {
    connection: Option<Connection>,
    dial: D,
    backoff: Backoff,
}

impl<D: AsyncFnMut() -> Result<Connection, Error>> ReconnectingChannel<D> {
    /// Starts with `connection`. `dial` opens each later one, after a delay from `backoff`.
    pub fn new(connection: Connection, backoff: Backoff, dial: D) -> Self {
        Self { connection: Some(connection), dial, backoff }
    }

    /// The present connection. Gives [`Error::Closed`] if reconnecting failed or was cancelled.
    pub fn connection(&mut self) -> Result<&mut Connection, Error> {
        self.connection.as_mut().ok_or(Error::Closed)
    }

    /// Drops the present connection, and dials until `resume` succeeds on a new one.
    ///
    /// Gives up at an error that is not transient, or at any error after `deadline`.
    pub async fn reconnect<T>(
        &mut self,
        deadline: Option<Instant>,
        mut resume: impl AsyncFnMut(&mut Connection) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.connection = None;
        self.backoff.reset();
        loop {
            sleep(self.backoff.next_delay()).await;
            let attempt = async {
                let mut connection = (self.dial)().await?;
                let resumed = resume(&mut connection).await?;
                self.connection = Some(connection);
                Ok::<T, Error>(resumed)
            };
            match attempt.await {
                Err(error)
                    if error.is_transient() && deadline.is_none_or(|end| Instant::now() <= end) => {
                }
                outcome => return outcome,
            }
        }
    }

    /// Closes the present connection, as [`Connection::close`] does.
    pub async fn close(self) {
        if let Some(connection) = self.connection {
            connection.close().await;
        }
    }
}
