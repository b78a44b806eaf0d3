//! Takes a person's decision, checks it against the dialog that is open now, and has it typed.

use ring::digest::{SHA256, digest};
use tokio::time::sleep;
use transom_holder::protocol::Marks;
use transom_spec::{
    limits, text,
    wire::{
        ErrorCode, Refusal,
        agents::{Decision, DecisionOutcome as Outcome, Question},
    },
};

use super::{
    Agents, blocking,
    dialog::Dialog,
    typist::{DEAF_TIME, Typist, open_dialog},
};

/// The dialog's question, with the id that it has under these marks.
pub fn question(dialog: &Dialog, marks: Marks) -> Question {
    let named = serde_json::json!([marks.keys, marks.status, dialog.call, dialog.question]);
    let id = hex::encode(&digest(&SHA256, named.to_string().as_bytes()).as_ref()[..16]);
    Question { id, ..dialog.question.clone() }
}

impl Agents {
    /// Applies a decision. It starts at the call, and goes on if the future is dropped, so that a
    /// lost connection leaves no dialog half answered.
    pub fn decide(
        &self,
        decision: Decision,
    ) -> impl Future<Output = Result<Outcome, Refusal>> + use<> {
        let agents = self.clone();
        let typing = tokio::spawn(async move { agents.apply(decision).await });
        async move { typing.await.unwrap_or(Ok(Outcome::Unconfirmed)) }
    }

    async fn apply(
        &self,
        Decision { id, question: asked, choices, text }: Decision,
    ) -> Result<Outcome, Refusal> {
        if text.as_ref().is_some_and(|text| text.len() > limits::DECISION_TEXT) {
            return Err(Refusal::new(ErrorCode::TooLarge, "An answer can be at most 4 KiB."));
        }
        let words = text.iter().flat_map(|text| text.split_whitespace()).map(text::printable);
        let text = Some(words.collect::<Vec<_>>().join(" ")).filter(|it| !it.trim().is_empty());
        self.sessions.record(&id)?;
        let Ok(entry) = self.entry(&id) else { return Ok(Outcome::Stale) };
        let _typing = entry.keyboard.lock().await;
        let Some(kind) = entry.kind else { return Ok(Outcome::Stale) };

        sleep(DEAF_TIME.saturating_sub(entry.changed_at.elapsed())).await;
        let transcript = entry.transcript.clone();
        let turn = blocking(move || transcript?.latest_turn().ok()).await.unwrap_or_default();
        let sight = self.sessions.look(&id).await?;
        let marks = sight.look.marks;
        let open = open_dialog(kind, &sight, &turn).filter(|it| question(it, marks).id == asked);
        let Some(dialog) = open else { return Ok(Outcome::Stale) };
        check(&dialog.question, &choices, text.is_some())?;
        Typist::new(&self.sessions, &id, kind, turn, dialog, sight).answer(&choices, text).await
    }
}

fn check(question: &Question, choices: &[usize], has_text: bool) -> Result<(), Refusal> {
    let answers = choices.len() + usize::from(has_text);
    let cause = if choices.iter().any(|&index| index >= question.choices.len()) {
        "The question has no such choice."
    } else if has_text && !question.takes_text {
        "The question takes no text."
    } else if answers == 0 {
        "A decision needs a choice or a text."
    } else if answers > 1 && !question.multiple {
        "The question takes one choice, or a text."
    } else {
        return Ok(());
    };
    Err(Refusal::new(ErrorCode::BadMessage, cause))
}
