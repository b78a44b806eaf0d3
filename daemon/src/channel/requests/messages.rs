//! Requests that type a composed message into a session, as `spec/messages.md` describes them.

use transom_spec::wire::{DaemonMessage, SessionId, Submit, send};

use super::reply::{Handled, Reply};
use crate::{clock, sessions::Sessions};

/// `submit`: types text and then Enter, whatever is on the screen.
pub fn submit(sessions: &Sessions, submit: Submit, reply: Reply) -> Handled {
    let submitted = DaemonMessage::Submitted { submit_id: submit.submit_id.clone() };
    let work = sessions.submit(submit)?;
    reply.later(async move { work.await.map(|()| submitted) })
}

/// `send`: types text, and Enter only once the program has taken the text.
pub fn send(sessions: &Sessions, message: send::Message, mut reply: Reply) -> Handled {
    // Checked before the message is on its way, since a refusal says that nothing was typed.
    reply.check_room()?;
    let submit_id = message.submit_id.clone();
    let work = sessions.send(message)?;
    reply.later(async move { work.await.map(|outcome| send::Answer::Sent { submit_id, outcome }) })
}

/// `discardInput`: drops the input that a session's program hasn't read.
pub fn discard_input(sessions: &Sessions, id: SessionId, reply: Reply) -> Handled {
    reply.ok_later(sessions.discard_input(id))
}

/// `clock`: the daemon's time, by which a client dates its messages.
pub fn clock(reply: Reply) -> Handled {
    reply.now(send::Answer::Clock { now: clock::now_millis() })
}
