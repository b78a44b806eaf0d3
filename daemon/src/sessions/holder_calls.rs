//! Requests to a session's holder, which may have gone, be stopped, or have lost its socket.

use std::{io, time::Duration};

use bytes::Bytes;
use tokio::{net::UnixStream, time::timeout};
use transom_spec::wire::{ErrorCode, Refusal, SessionId};

use super::{Sessions, unknown};
use transom_holder::{
    protocol::{self, Reader, Reply, Request, Writer},
    record::Facts,
};

/// A holder answers within milliseconds, unless it is stopped or the machine is swamped.
pub const HOLDER_PATIENCE: Duration = Duration::from_secs(5);

impl Sessions {
    /// One request to the session's holder. `None` if the session has exited and its holder gone.
    pub(super) async fn ask(
        &self,
        id: &SessionId,
        request: Request,
        bytes: &[u8],
    ) -> Result<Option<Reply>, Refusal> {
        match self.call(id, &request, bytes).await? {
            Some((Reply::Refused(refusal), ..)) => Err(refusal),
            Some((Reply::Unknown, ..)) => Err(Refusal::new(
                ErrorCode::Unsupported,
                "That session was started by an older Transom, which can't do this.",
            )),
            called => Ok(called.map(|(reply, ..)| reply)),
        }
    }

    /// Like [`Self::ask`], but it judges no reply, and also gives the connection.
    pub(super) async fn call(
        &self,
        id: &SessionId,
        request: &Request,
        bytes: &[u8],
    ) -> Result<Option<(Reply, Reader, Writer)>, Refusal> {
        self.facts(id)?;
        let exchange = async {
            let (mut reader, mut writer) = protocol::split(self.connect(id).await?);
            writer.send(request, bytes).await?;
            let (reply, _): (_, Bytes) = reader.receive().await?;
            Ok((reply, reader, writer))
        };
        let called = match request {
            // These wait for the program to read. `discardInput` or an interrupt key ends that.
            Request::Submit { .. } | Request::Press { .. } => exchange.await,
            _ => timeout(HOLDER_PATIENCE, exchange).await.map_err(|_| not_answering())?,
        };
        match called {
            Ok(called) => Ok(Some(called)),
            Err(error) if is_gone(&error) => self.once_exited(id).await.map(|_| None),
            Err(error) => Err(unreachable(&error.to_string())),
        }
    }

    pub(super) async fn connect(&self, id: &SessionId) -> io::Result<UnixStream> {
        UnixStream::connect(self.paths.socket(id)).await
    }

    /// Waits for the news of an exit that has happened. `None` if the session has left the list.
    pub(super) async fn once_exited(&self, id: &SessionId) -> Result<Option<Facts>, Refusal> {
        let mut table = self.table.subscribe();
        let over = table.wait_for(|table| table.get(id).is_none_or(|it| it.facts.exit.is_some()));
        match timeout(HOLDER_PATIENCE, over).await {
            Ok(table) => Ok(table.map_err(|_| unknown())?.get(id).map(|it| it.facts.clone())),
            Err(_) => Err(unreachable(&format!(
                "its socket, {}, is gone. Closing it still works",
                self.paths.socket(id).display()
            ))),
        }
    }
}

pub fn is_gone(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    matches!(
        error.kind(),
        NotFound | ConnectionRefused | ConnectionReset | BrokenPipe | UnexpectedEof
    )
}

pub fn not_answering() -> Refusal {
    unreachable("its holder process doesn't answer, and may be stopped. Closing it still works")
}

fn unreachable(cause: &str) -> Refusal {
    Refusal::new(ErrorCode::Failed, format!("Could not reach the session: {cause}."))
}
