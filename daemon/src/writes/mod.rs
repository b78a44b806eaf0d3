//! The requests that change a user's files: saving, staging and committing.
//!
//! Each runs on a task of its own, so that a channel which ends leaves none half done.

mod staging;

use std::path::Path;

use transom_files as files;
use transom_spec::{
    limits,
    wire::{
        ErrorCode, Refusal, SessionId,
        write::{Commit, Save, SaveOutcome},
    },
};

pub use self::staging::{Direction, Staging};
use crate::{
    home::at_home,
    idempotency::{Idempotent, check_key},
    sessions::{FirstViewer, Sessions},
};

/// Takes the message as its first argument, where no shell reads it. GnuPG asks for a passphrase on
/// the terminal that `GPG_TTY` names, and only the session knows which that is.
const COMMIT_SCRIPT: &str = r#"GPG_TTY=$(tty) exec git commit --message="$1""#;

/// What all channels share of their writes.
#[derive(Default)]
pub struct Writes {
    /// Staging and unstaging.
    pub staging: Staging,
    /// By `saveId`.
    saves: Idempotent<String, SaveOutcome>,
    /// By `commitId`.
    commits: Idempotent<String, SessionId>,
}

impl Writes {
    /// Saves a file, unless this request has already.
    pub fn save(
        &self,
        request: Save,
    ) -> Result<impl Future<Output = Result<SaveOutcome, Refusal>> + use<>, Refusal> {
        check_key("saveId", &request.save_id)?;
        // A conflict wrote nothing, and the file may be as it was by the next try.
        let is_final = |outcome: &SaveOutcome| *outcome == SaveOutcome::Written;
        self.saves.forget_unless(&request.save_id, is_final);
        Ok(self.saves.run(request.save_id.clone(), || files::save(at_home(), request)))
    }

    /// Starts the session that commits, unless this request has already.
    pub fn commit(
        &self,
        sessions: Sessions,
        request: Commit,
        viewer: FirstViewer,
    ) -> Result<impl Future<Output = Result<SessionId, Refusal>> + use<>, Refusal> {
        let Commit { commit_id, root, message, staged, id, .. } = request;
        check_key("commitId", &commit_id)?;
        check_message(&message)?;
        Ok(self.commits.run(commit_id, || async move {
            let root = files::ready_to_commit(at_home(), &root, &staged).await?;
            let (name, arguments) =
                (session_name(&root), ["-c", COMMIT_SCRIPT, "commit", &message]);
            sessions.start_beside(id.as_ref(), name, "/bin/sh", &arguments, root, viewer).await
        }))
    }
}

fn check_message(message: &str) -> Result<(), Refusal> {
    if message.len() > limits::COMMIT_MESSAGE {
        let msg = format!("A commit's message has at most {} KiB.", limits::COMMIT_MESSAGE >> 10);
        return Err(Refusal::new(ErrorCode::TooLarge, msg));
    }
    let fault = if message.trim().is_empty() {
        "A commit needs a message."
    } else if message.contains('\0') {
        "A commit's message can't hold a NUL character."
    } else {
        return Ok(());
    };
    Err(Refusal::new(ErrorCode::BadMessage, fault))
}

fn session_name(root: &Path) -> String {
    format!("Commit in {}", root.file_name().unwrap_or_default().display())
}
