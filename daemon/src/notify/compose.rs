//! What a push says.

use transom_spec::{
    text,
    wire::{
        SessionId, SessionInfo,
        notify::{Activity, Push},
    },
};

use crate::server::Daemon;

/// `None` if there is no longer anything to tell: the wait has been seen, answered or muted.
pub fn about(daemon: &Daemon, id: &SessionId) -> Option<Push> {
    let alert = daemon.sessions.alerts().remove(id)?;
    let sessions = daemon.sessions.reported();
    let session = sessions.iter().find(|it| it.id == *id && !it.attention.muted)?;
    let offer = session.attention.offer.as_ref();
    Some(Push {
        session: Some(id.clone()),
        title: text::label(&name_of(session)),
        body: session.attention.notice.clone()?,
        offer: offer.filter(|_| alert.is_offer).map(|offer| offer.serial),
        ..test(daemon)
    })
}

pub fn test(daemon: &Daemon) -> Push {
    let sessions = daemon.sessions.reported();
    Push {
        machine: daemon.access.machine_id().to_string(),
        machine_name: text::label(daemon.access.machine_name()),
        session: None,
        title: "Transom".into(),
        body: "Notifications work.".into(),
        offer: None,
        waiting: sessions.iter().filter(|it| it.attention.activity == Activity::Waiting).count(),
    }
}

fn name_of(session: &SessionInfo) -> String {
    let names = [&session.name, &session.title, &session.foreground];
    names
        .into_iter()
        .find(|name| !name.is_empty())
        .cloned()
        .unwrap_or_else(|| session.cmd.join(" "))
}
