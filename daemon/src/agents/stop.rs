//! Stops an agent's turn: on request, and before its session is closed.

use std::time::Duration;

use tokio::time::timeout;
use transom_spec::wire::{ErrorCode, Refusal, SessionId};

use super::{Agents, Kind, phase::Phase};
use crate::sessions::Sight;

/// How often Esc is pressed. The first may only close a list of completions, and opencode asks for
/// a second.
const PRESSES: usize = 3;
/// For an agent to react to Esc. Two in quick succession at its prompt would open its history.
const REACTION: Duration = Duration::from_millis(1200);

impl Agents {
    /// Stops the turn of a working agent.
    pub async fn interrupt(&self, id: &SessionId) -> Result<(), Refusal> {
        let entry = self.entry(id)?;
        let name = &entry.info.name;
        let failed = |msg: String| Err(Refusal::new(ErrorCode::Failed, msg));
        let Some(kind) = entry.kind else { return failed(format!("Stop {name} in its terminal.")) };
        let _typing = entry.keyboard.lock().await;
        match self.escape_while(id, kind, &[Phase::Working]).await? {
            Some(0) => failed(format!("{name} isn't working.")),
            Some(_) => Ok(()),
            None => failed(format!("{name} has not stopped. Look at its terminal.")),
        }
    }

    /// Closes a session. Codex's turn runs in a background server, and would go on without it.
    /// That starts at the call, and goes on if the future is dropped.
    pub fn close(&self, id: SessionId) -> impl Future<Output = Result<(), Refusal>> + use<> {
        let agents = self.clone();
        let closing = tokio::spawn(async move {
            let is_running = agents.sessions.record(&id)?.exit.is_none();
            let has_codex = agents.entry(&id).is_ok_and(|it| it.kind == Some(Kind::Codex));
            let in_turn = [Phase::Working, Phase::Blocked];
            let may_go_on = is_running
                && has_codex
                && !matches!(agents.escape_while(&id, Kind::Codex, &in_turn).await, Ok(Some(_)));
            agents.sessions.close(&id).await?;
            let msg = "The session is closed, but Codex may go on with its turn in the background. \
                       To stop it, open it with `codex resume`.";
            if may_go_on { Err(Refusal::new(ErrorCode::Failed, msg)) } else { Ok(()) }
        });
        async move {
            closing
                .await
                .unwrap_or_else(|error| Err(Refusal::new(ErrorCode::Failed, error.to_string())))
        }
    }

    /// Presses Esc until the agent has left these phases. Gives how often, or `None` if it hasn't.
    async fn escape_while(
        &self,
        id: &SessionId,
        kind: Kind,
        phases: &[Phase],
    ) -> Result<Option<usize>, Refusal> {
        let goes_on = |sight: &Sight| {
            Phase::read(Some(kind), sight.status(), &sight.screen)
                .is_some_and(|it| phases.contains(&it))
        };
        for presses in 0..=PRESSES {
            let mut sight = self.sessions.look(id).await?;
            if !goes_on(&sight) {
                return Ok(Some(presses));
            } else if presses < PRESSES
                && self.sessions.press(id, sight.look.marks, b"\x1b").await?
            {
                let stopped = async {
                    while goes_on(&sight) {
                        sight = self.sessions.look_after(id, sight.look.marks, true).await?;
                    }
                    Ok::<_, Refusal>(())
                };
                timeout(REACTION, stopped).await.unwrap_or(Ok(()))?;
            }
        }
        Ok(None)
    }
}
