//! What a push says.

use transom_spec::{
    MachineId, text,
    wire::{
        SessionId, SessionInfo,
        notify::{Activity, Push},
    },
};

use crate::sessions::{Sessions, command_as_typed};

/// Words pushes from the present state of the sessions.
#[derive(Clone)]
pub struct Composer {
    sessions: Sessions,
    machine_id: MachineId,
    machine_name: String,
}

impl Composer {
    /// For pushes that say they come from this machine.
    pub fn new(sessions: Sessions, machine_id: MachineId, machine_name: &str) -> Self {
        Self { sessions, machine_id, machine_name: text::label(machine_name) }
    }

    /// The push that says why a session waits. `None` if there is no longer anything to tell,
    /// because the session has been looked at, answered or muted.
    pub fn about(&self, id: &SessionId) -> Option<Push> {
        let alert = self.sessions.alerts().remove(id)?;
        let sessions = self.sessions.reported();
        let session = sessions.iter().find(|it| it.id == *id && !it.attention.muted)?;
        let agent = self.sessions.record(id).ok()?.agent;
        let offer = session.attention.offer.as_ref();
        Some(Push {
            session: Some(id.clone()),
            title: text::label(&name_of(session, agent.map(|it| it.title))),
            body: session.attention.notice.clone()?,
            offer: offer.filter(|_| alert.is_offer).map(|offer| offer.serial),
            ..self.test()
        })
    }

    /// The push that `pushTest` asks for.
    pub fn test(&self) -> Push {
        let is_waiting = |session: &&SessionInfo| session.attention.activity == Activity::Waiting;
        Push {
            machine: self.machine_id.to_string(),
            machine_name: self.machine_name.clone(),
            session: None,
            title: "Transom".into(),
            body: "Notifications work.".into(),
            offer: None,
            waiting: self.sessions.reported().iter().filter(is_waiting).count(),
        }
    }
}

/// An agent's own title has spinners and states, so `agent` stands in for it.
fn name_of(session: &SessionInfo, agent: Option<String>) -> String {
    let names = [&session.name, agent.as_ref().unwrap_or(&session.title), &session.foreground];
    names
        .into_iter()
        .find(|name| !name.is_empty())
        .cloned()
        .unwrap_or_else(|| command_as_typed(&session.cmd))
}
