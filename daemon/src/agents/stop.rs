//! Stops an agent's turn: on request, and before its session is closed.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use transom_spec::wire::{ErrorCode, Refusal, SessionId};

use super::{Agents, Kind, blocking, phase::Phase, resume::Resumable};

/// How often Esc is pressed. The first may only close a list of completions, and opencode asks for
/// a second.
const PRESSES: usize = 3;
/// For an agent to react to Esc. Two in quick succession at its prompt would open its history.
const REACTION: Duration = Duration::from_millis(1200);
/// For an agent's screen to follow its report.
const REDRAW: Duration = Duration::from_millis(250);
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
const MAY_GO_ON: &str = "The session is closed, but Codex may go on with its turn in the background. \
                         To stop it, open it with `codex resume`.";

impl Agents {
    /// Stops the turn of a working agent.
    pub async fn interrupt(&self, id: &SessionId) -> Result<(), Refusal> {
        let entry = self.entry(id)?;
        let name = &entry.info.name;
        let failed = |msg: String| Err(Refusal::new(ErrorCode::Failed, msg));
        let Some(kind) = entry.kind else { return failed(format!("Stop {name} in its terminal.")) };
        let _typing = entry.keyboard.lock().await;
        let before = self.sessions.look(id).await?;
        match self.escape_while(id, kind, &[Phase::Working]).await? {
            Some(0) => failed(format!("{name} isn't working.")),
            Some(presses) if kind == Kind::Claude && !before.has_draft() => {
                self.clear_returned_prompt(id, before.look.marks.keys + presses as u64).await
            }
            Some(_) => Ok(()),
            None => failed(format!("{name} has not stopped. Look at its terminal.")),
        }
    }

    /// Stopped before its first word, Claude Code puts the prompt back into its input line. The next
    /// message would be added to that unseen. Ctrl-C moves it to the history instead, unless anyone
    /// else has typed: `keys` is the count with only our own.
    async fn clear_returned_prompt(&self, id: &SessionId, keys: u64) -> Result<(), Refusal> {
        sleep(REDRAW).await;
        let sight = self.sessions.look(id).await?;
        if sight.has_draft()
            && sight.look.marks.keys == keys
            && sight.status().state() == Some("idle")
        {
            self.sessions.press(id, sight.look.marks, b"\x03").await?;
        }
        Ok(())
    }

    /// Closes a session. Codex's turn runs in a background server, so it is stopped first, and the
    /// result is a notice if it may go on. All this starts at the call, and goes on if the future is
    /// dropped.
    pub fn close(
        &self,
        id: SessionId,
    ) -> impl Future<Output = Result<Option<String>, Refusal>> + use<> {
        let agents = self.clone();
        let closing = tokio::spawn(async move {
            let may_go_on = !agents.stop_codex(&id).await;
            agents.sessions.close(&id).await?;
            Ok(may_go_on.then(|| MAY_GO_ON.to_owned()))
        });
        async move {
            closing
                .await
                .unwrap_or_else(|error| Err(Refusal::new(ErrorCode::Failed, error.to_string())))
        }
    }

    /// False if Codex has a turn in this session that could not be stopped.
    async fn stop_codex(&self, id: &SessionId) -> bool {
        let Ok(record) = self.sessions.record(id) else { return true };
        if record.exit.is_none() && self.entry(id).is_ok_and(|it| it.kind == Some(Kind::Codex)) {
            let stopping = self.escape_while(id, Kind::Codex, &[Phase::Working, Phase::Blocked]);
            return matches!(stopping.await, Ok(Some(_)));
        }
        // Its terminal may be suspended, or have been killed.
        let kept = Resumable::from_json(&record.conversation).filter(|it| it.kind == Kind::Codex);
        let turn = blocking(move || kept?.transcript()?.latest_turn().ok()).await;
        turn.is_none_or(|turn| turn.is_over || turn.started_at.is_none())
    }

    /// Presses Esc until the agent has left these phases. Gives how often, or `None` if it hasn't.
    async fn escape_while(
        &self,
        id: &SessionId,
        kind: Kind,
        phases: &[Phase],
    ) -> Result<Option<usize>, Refusal> {
        let (mut presses, mut next_press) = (0, Instant::now());
        loop {
            let sight = self.sessions.look(id).await?;
            let phase = Phase::read(Some(kind), sight.status(), &sight.screen);
            if !phase.is_some_and(|phase| phases.contains(&phase)) {
                return Ok(Some(presses));
            }
            if Instant::now() >= next_press {
                if presses == PRESSES {
                    return Ok(None);
                }
                self.sessions.press_after(id, &sight, b"\x1b").await?;
                (presses, next_press) = (presses + 1, Instant::now() + REACTION);
            }
            sleep(BETWEEN_LOOKS).await;
        }
    }
}
