//! Requests to a session's holder, which may have gone, be stopped, or have lost its socket.

use std::{io, time::Duration};

use bytes::Bytes;
use tokio::{
    net::UnixStream,
    time::{error::Elapsed, timeout},
};
use transom_spec::wire::{ErrorCode, Refusal, SessionId};

use super::Sessions;
use transom_holder::{
    SessionRecord,
    protocol::{self, Reader, Reply, Request, Writer},
};

/// A holder answers within milliseconds, unless it is stopped or the machine is swamped.
pub const HOLDER_TIMEOUT: Duration = Duration::from_secs(5);

/// A holder's first reply on a connection, and that connection.
pub(super) struct Answered {
    pub reply: Reply,
    pub bytes: Bytes,
    pub reader: Reader,
    pub writer: Writer,
}

impl Sessions {
    /// Sends one request to the session's holder, and turns a `Refused` or `Unknown` reply into an
    /// error. `None` if the session has exited and its holder has gone.
    pub(super) async fn ask(
        &self,
        id: &SessionId,
        request: Request,
        bytes: &[u8],
    ) -> Result<Option<Reply>, Refusal> {
        match self.call(id, &request, bytes).await?.map(|answered| answered.reply) {
            Some(Reply::Refused(refusal)) => Err(refusal),
            Some(Reply::Unknown) => Err(too_old()),
            reply => Ok(reply),
        }
    }

    /// Like [`Self::ask`], but it gives any reply as it is, and the connection too.
    pub(super) async fn call(
        &self,
        id: &SessionId,
        request: &Request,
        bytes: &[u8],
    ) -> Result<Option<Answered>, Refusal> {
        self.record(id)?;
        let exchange = async {
            let (mut reader, mut writer) = protocol::split(self.connect(id).await?);
            writer.send(request, bytes).await?;
            let (reply, bytes) = reader.receive().await?;
            Ok(Answered { reply, bytes, reader, writer })
        };
        let called = match request {
            // No timeout: these wait for the program to read. `discardInput` or an interrupt key
            // ends the wait.
            Request::Submit { .. } | Request::Press { .. } => exchange.await,
            Request::Look { after: Some(_), .. } => exchange.await,
            _ => timeout(HOLDER_TIMEOUT, exchange).await.map_err(|_| not_answering())?,
        };
        match called {
            Ok(called) => Ok(Some(called)),
            Err(error) if is_gone(&error) => self.expect_exit(id).await.map(|_| None),
            Err(error) => Err(unreachable(&error.to_string())),
        }
    }

    pub(super) async fn connect(&self, id: &SessionId) -> io::Result<UnixStream> {
        UnixStream::connect(self.paths.socket(id)).await
    }

    /// Waits until the session is listed as exited, and gives its record. `None` if it has been
    /// removed instead.
    pub(super) async fn wait_for_exit(
        &self,
        id: &SessionId,
        limit: Duration,
    ) -> Result<Option<SessionRecord>, Elapsed> {
        let mut table = self.table.subscribe();
        let over = table.wait_for(|table| table.get(id).is_none_or(|it| it.record.exit.is_some()));
        // `wait_for` fails only without a sender, and `self` holds one.
        let table = timeout(limit, over).await?.ok();
        Ok(table.and_then(|table| table.get(id).map(|it| it.record.clone())))
    }

    /// For a session whose socket has gone. Its exit is normally about to be listed; if it isn't,
    /// someone has deleted the socket of a running holder.
    pub(super) async fn expect_exit(
        &self,
        id: &SessionId,
    ) -> Result<Option<SessionRecord>, Refusal> {
        self.wait_for_exit(id, HOLDER_TIMEOUT).await.map_err(|_| {
            let socket = self.paths.socket(id);
            unreachable(&format!(
                "its socket, {}, is gone. Closing it still works",
                socket.display()
            ))
        })
    }
}

/// Whether the error means that no holder is at the other end.
pub fn is_gone(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    matches!(
        error.kind(),
        NotFound | ConnectionRefused | ConnectionReset | BrokenPipe | UnexpectedEof
    )
}

/// The refusal for a holder that is there but doesn't reply in time.
pub fn not_answering() -> Refusal {
    unreachable("its holder process doesn't answer, and may be stopped. Closing it still works")
}

/// The refusal for a request that the holder doesn't know.
pub fn too_old() -> Refusal {
    let msg = "That session was started by an older Transom, which can't do this.";
    Refusal::new(ErrorCode::Unsupported, msg)
}

fn unreachable(cause: &str) -> Refusal {
    Refusal::new(ErrorCode::Failed, format!("Could not reach the session: {cause}."))
}
