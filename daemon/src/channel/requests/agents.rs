//! Requests about coding agents, as `spec/agents.md` describes them.

use transom_spec::wire::{
    SessionId,
    agents::{AgentInfo, Answer, Decision},
    conversation::ReadConversation,
};

use super::reply::{Handled, Reply};
use crate::{
    agents::{self, Agents},
    channel::{events::SentList, streams::Streams},
    sessions::LoginEnvironment,
};

/// `listAgents`: what the agent in each session is doing.
pub fn list(agents: &Agents, sent: &SentList<AgentInfo>, reply: Reply) -> Handled {
    reply.now(Answer::Agents { agents: sent.answer(agents.list()) })
}

/// `question`: the question that a session's agent has open.
pub fn question(agents: &Agents, id: SessionId, reply: Reply) -> Handled {
    reply.now(Answer::Question { question: agents.question(&id)?, id })
}

/// `decide`: answers that question.
pub fn decide(agents: &Agents, decision: Decision, mut reply: Reply) -> Handled {
    // Checked before the decision is on its way, since a refusal says that nothing was typed.
    reply.check_room()?;
    let work = agents.decide(decision);
    reply.later(async move { work.await.map(|outcome| Answer::Decided { outcome }) })
}

/// `interrupt`: stops an agent's turn.
pub fn interrupt(agents: &Agents, id: SessionId, reply: Reply) -> Handled {
    let agents = agents.clone();
    reply.ok_later(async move { agents.interrupt(&id).await })
}

/// `readConversation`: opens a stream of a session's conversation.
pub fn read_conversation(
    agents: &Agents,
    streams: &mut Streams,
    request: ReadConversation,
    reply: Reply,
) -> Handled {
    let transcript = agents.transcript(&request.id, &request.conversation)?;
    streams.conversation(reply.req_id, transcript, request)
}

/// `findAgents`: the installed agents, and their past conversations in a directory.
pub fn find(login: LoginEnvironment, cwd: String, reply: Reply) -> Handled {
    reply.later(async move {
        let (installed, conversations) = agents::find_installed(login, cwd).await;
        Ok(Answer::AgentsFound { installed, conversations })
    })
}
