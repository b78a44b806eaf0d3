//! Serves an exited session's output and snapshots from the final snapshot that its holder stored.

use std::{io, sync::Arc};

use bytes::Bytes;
use tokio::{sync::Semaphore, task::spawn_blocking};
use transom_screen::Screen;
use transom_spec::{
    Size,
    wire::{ErrorCode, Exit, Refusal, SessionId},
};

use super::{LOST, Read, Sessions, Snapshot, unknown};
use transom_holder::{
    FinalSnapshotFile,
    protocol::{HistoryQuery, OUTPUT_CHUNK, Reply},
};

/// Shortening or searching a history takes a whole emulator's memory, so one is replayed at a time.
static REPLAYS: Semaphore = Semaphore::const_new(1);

/// An exited session, as a viewer's source of output.
pub struct ExitedSession {
    /// `None` if the holder vanished before it could store one.
    screen: Option<Arc<FinalSnapshotFile>>,
    /// The output that ends at `head`.
    output: Bytes,
    pub head: u64,
    pub size: Size,
    exit: Exit,
}

impl Sessions {
    /// `None` if the session left nothing.
    pub(super) async fn open_final_snapshot(
        &self,
        id: &SessionId,
    ) -> Result<Option<FinalSnapshotFile>, Refusal> {
        let (paths, id) = (self.paths.clone(), id.clone());
        match on_disk(move || FinalSnapshotFile::open(&paths, &id)).await {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            opened => opened.map(Some).map_err(unreadable),
        }
    }

    /// Answers as the session's holder would have.
    pub(super) async fn query_stored(
        &self,
        id: &SessionId,
        query: HistoryQuery,
    ) -> Result<(Reply, Bytes), Refusal> {
        let lost =
            || Refusal::new(ErrorCode::Failed, "The session was lost, and its history with it.");
        let stored = self.open_final_snapshot(id).await?.ok_or_else(lost)?;
        let permit = REPLAYS.acquire().await;
        let answered = on_disk(move || {
            let _permit = permit;
            Ok(query.answer(&stored.replay()?))
        });
        answered.await.map(|(reply, bytes)| (reply, bytes.into())).map_err(unreadable)
    }

    pub(super) async fn open_exited(&self, id: &SessionId) -> Result<ExitedSession, Refusal> {
        let record = self.expect_exit(id).await?.ok_or_else(unknown)?;
        let exit = record.exit.unwrap_or(LOST);
        let Some(screen) = self.open_final_snapshot(id).await?.map(Arc::new) else {
            return Ok(ExitedSession::without_screen(record.size, exit));
        };
        let (head, size, file) = (screen.summary.head, screen.summary.size, screen.clone());
        let output = on_disk(move || file.output()).await.map_err(unreadable)?;
        Ok(ExitedSession { screen: Some(screen), output, head, size, exit })
    }
}

impl ExitedSession {
    pub fn without_screen(size: Size, exit: Exit) -> Self {
        Self { screen: None, output: Bytes::new(), head: 0, size, exit }
    }

    pub fn has_screen(&self) -> bool {
        self.screen.is_some()
    }

    /// The offset of the oldest output that was stored.
    pub fn tail(&self) -> u64 {
        self.head - self.output.len() as u64
    }

    pub fn read(&self, from: u64) -> Read {
        if from >= self.head {
            return Read::Exited(self.exit);
        }
        let Some(start) = from.checked_sub(self.tail()) else { return Read::Gone };
        let rest = self.output.slice(start as usize..);
        let bytes = rest.slice(..rest.len().min(OUTPUT_CHUNK));
        Read::Output { bytes, size: self.size, head: self.head }
    }

    /// A snapshot with up to `history` lines. It is empty if none was stored, or it can't be read.
    pub async fn snapshot(&self, history: usize) -> Snapshot {
        let (screen, size, permit) = (self.screen.clone(), self.size, REPLAYS.acquire().await);
        let made = on_disk(move || {
            let _permit = permit;
            screen.map(|screen| screen.snapshot(history)).transpose()
        });
        let made = made.await.inspect_err(|error| tracing::error!(%error, "unreadable screen"));
        let empty = || (Screen::new(size, 0).snapshot(0).bytes.into(), 0);
        let (bytes, omitted) = made.ok().flatten().unwrap_or_else(empty);
        Snapshot { bytes, size, seq: self.head, omitted }
    }
}

async fn on_disk<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    spawn_blocking(work).await?
}

fn unreadable(error: io::Error) -> Refusal {
    Refusal::new(ErrorCode::Failed, format!("The session's stored screen can't be read: {error}."))
}
