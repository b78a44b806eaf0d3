//! What each control message does. Nothing here waits: slow work goes to a task of the channel.

use transom_spec::{
    Size, limits,
    wire::{
        Attach, ClientMessage, DaemonMessage, DeviceId, Envelope, ErrorCode, Refusal, ReqId,
        SessionId, Target,
        send::{self, SpawnOnce},
    },
};

use super::{Channel, Peer, attachment::Attachment};
use crate::clock;

const MOST_UNANSWERED: usize = 256;
const PEEK_ROWS: u16 = 8;

type Outcome = Result<DaemonMessage, Refusal>;

impl Channel {
    /// `json` is the message as it came, for the fields that later releases have added.
    pub(super) fn request(
        &mut self,
        message: ClientMessage,
        json: &[u8],
        req_id: Option<ReqId>,
    ) -> Result<(), Refusal> {
        let daemon = self.daemon.clone();
        let answer = match message {
            ClientMessage::Hello(_) | ClientMessage::Ack { .. } => {
                return Err(Refusal::new(ErrorCode::BadMessage, "`hello` comes only once."));
            }
            ClientMessage::Ping => DaemonMessage::Pong,

            ClientMessage::List => DaemonMessage::Sessions { sessions: daemon.sessions.list() },
            ClientMessage::Spawn(spawn) => {
                let size = size(spawn.cols, spawn.rows)?;
                let once = Envelope::<SpawnOnce>::decode(json).map_err(|it| it.message)?.message;
                let started = async move {
                    daemon.sessions.spawn(spawn, once.spawn_id, size).await.map(from_start)
                };
                return self.attach(req_id, size, started);
            }
            ClientMessage::Restart { id, cols, rows } => {
                let size = size(cols, rows)?;
                let started =
                    async move { daemon.sessions.restart(&id, size).await.map(from_start) };
                return self.attach(req_id, size, started);
            }
            ClientMessage::Attach(attach) => {
                return self.attach(req_id, size(attach.cols, attach.rows)?, async { Ok(attach) });
            }
            ClientMessage::Detach { r#ref } => {
                self.attachments.remove(&r#ref);
                DaemonMessage::Ok
            }
            ClientMessage::Resize { r#ref, cols, rows } => {
                let size = size(Some(cols), Some(rows))?;
                if let Some((attachment, size)) = self.attachments.get(&r#ref).zip(size) {
                    attachment.resize(size);
                }
                DaemonMessage::Ok
            }
            ClientMessage::Signal { target, sig } => {
                let id = self.session(target)?;
                return self
                    .later(req_id, async move { daemon.sessions.signal(&id, &sig).await.map(ok) });
            }
            ClientMessage::Close(target) => {
                let id = self.session(target)?;
                return self.later(req_id, async move { daemon.sessions.close(&id).await.map(ok) });
            }
            ClientMessage::Update { id, name, pinned } => {
                let update = async move { daemon.sessions.update(&id, name, pinned).await.map(ok) };
                return self.later(req_id, update);
            }
            ClientMessage::Peek { id, rows } => {
                return self.later(req_id, async move {
                    let lines = daemon.sessions.peek(&id, rows.unwrap_or(PEEK_ROWS).into()).await?;
                    Ok(DaemonMessage::Preview { id, lines })
                });
            }
            ClientMessage::Submit(submit) => {
                let submitted = DaemonMessage::Submitted { submit_id: submit.submit_id.clone() };
                let work = daemon.sessions.submit(submit)?;
                return self.later(req_id, async move { work.await.map(|()| submitted) });
            }

            ClientMessage::Stat(stat) => return self.reads.stat(req_id, stat),
            ClientMessage::Read(read) => return self.reads.read(req_id, read),
            ClientMessage::Locate(locate) => return self.reads.locate(req_id, locate),
            ClientMessage::Browse(browse) => return self.reads.browse(req_id, browse),
            ClientMessage::Find(find) => return self.reads.find(req_id, find),
            ClientMessage::Changes(changes) => return self.reads.changes(req_id, changes),
            ClientMessage::Diff(diff) => return self.reads.diff(req_id, diff),
            ClientMessage::Cancel { r#ref } => {
                self.reads.cancel(r#ref);
                self.uploads.cancel(r#ref);
                return Ok(());
            }
            ClientMessage::Upload { name, size } => return self.uploads.begin(req_id, name, size),

            ClientMessage::Watch { r#ref, visible } => {
                self.attachments.get(&r#ref).inspect(|attachment| attachment.watch(visible));
                DaemonMessage::Ok
            }
            ClientMessage::Mute { id, muted } => {
                return self
                    .later(req_id, async move { daemon.sessions.mute(&id, muted).await.map(ok) });
            }
            ClientMessage::Notify { id, message } => {
                let message = message.unwrap_or_default();
                return self.later(req_id, async move {
                    daemon.sessions.notify(&id, &message).await.map(ok)
                });
            }
            ClientMessage::Show { id, path } => return self.reads.show(req_id, id, path),
            ClientMessage::PushSubscribe(subscription) => {
                let device = self.subscriber()?;
                return self.later(req_id, async move {
                    daemon.notifier.subscribe(device, subscription).await.map(ok)
                });
            }
            ClientMessage::PushUnsubscribe => {
                daemon.notifier.unsubscribe(&self.subscriber()?).map(ok)?
            }
            ClientMessage::PushTest => {
                let device = self.subscriber()?;
                return self.later(req_id, async move {
                    daemon.notifier.test(&daemon, &device).await.map(ok)
                });
            }

            ClientMessage::Pair => {
                let (maker, outbox) = (self.peer.device().cloned(), self.outbox.clone());
                return self.later(req_id, async move {
                    let origin = daemon.reach.reachable_origin().await?;
                    daemon.access.offer(origin, maker, outbox)
                });
            }
            ClientMessage::ListDevices => {
                DaemonMessage::Devices { devices: daemon.access.devices() }
            }
            ClientMessage::RenameDevice { id, label } => {
                daemon.access.rename(&id, &label).map(ok)?
            }
            ClientMessage::Revoke { id, cascade } => daemon.access.revoke(&id, cascade).map(ok)?,

            ClientMessage::Status => {
                return self.later(req_id, async move {
                    Ok(DaemonMessage::Status(daemon.status().await))
                });
            }
            ClientMessage::Reload | ClientMessage::Shutdown if self.peer != Peer::Local => {
                return Err(Refusal::new(ErrorCode::Denied, "That can be done only at the desk."));
            }
            ClientMessage::Reload => {
                return self.later(req_id, async move { daemon.reload().await.map(ok) });
            }
            ClientMessage::Shutdown => {
                daemon.stop.cancel();
                DaemonMessage::Ok
            }
        };
        self.outbox.settle(req_id, Ok(answer));
        Ok(())
    }

    /// A request of the `send` capability.
    pub(super) fn send_request(&mut self, json: &[u8]) -> Result<(), Refusal> {
        let Envelope { message, req_id } = Envelope::decode(json).map_err(|it| it.message)?;
        let (sessions, outbox) = (self.daemon.sessions.clone(), self.outbox.clone());
        let message = match message {
            send::Request::Send(message) => message,
            send::Request::Clock => {
                outbox.answer(req_id, send::Answer::Clock { now: clock::now_millis() });
                return Ok(());
            }
            send::Request::DiscardInput { id } => {
                let work = sessions.discard_input(id);
                return self.later(req_id, async move { work.await.map(ok) });
            }
        };
        // Before the message is on its way, since a refusal says that nothing happened.
        self.make_room()?;
        let submit_id = message.submit_id.clone();
        let work = sessions.send(message)?;
        self.tasks.spawn(async move {
            match work.await {
                Ok(outcome) => outbox.answer(req_id, send::Answer::Sent { submit_id, outcome }),
                Err(refusal) => outbox.settle(req_id, Err(refusal)),
            }
        });
        Ok(())
    }

    /// Answers when `work` is done.
    fn later(
        &mut self,
        req_id: Option<ReqId>,
        work: impl Future<Output = Outcome> + Send + 'static,
    ) -> Result<(), Refusal> {
        self.make_room()?;
        let outbox = self.outbox.clone();
        self.tasks.spawn(async move { outbox.settle(req_id, work.await) });
        Ok(())
    }

    fn make_room(&mut self) -> Result<(), Refusal> {
        while self.tasks.try_join_next().is_some() {}
        if self.tasks.len() >= MOST_UNANSWERED {
            return Err(Refusal::new(ErrorCode::Busy, "256 requests are already unanswered."));
        }
        Ok(())
    }

    fn attach(
        &mut self,
        req_id: Option<ReqId>,
        size: Option<Size>,
        request: impl Future<Output = Result<Attach, Refusal>> + Send + 'static,
    ) -> Result<(), Refusal> {
        self.attachments.retain(|_, attachment| !attachment.is_over());
        if self.attachments.len() >= limits::ATTACHMENTS_PER_CHANNEL {
            return Err(Refusal::new(
                ErrorCode::Busy,
                "A channel can have 64 attachments at most.",
            ));
        }
        let (id, attachment) =
            Attachment::open(&self.outbox, &self.daemon.sessions, req_id, size, request);
        self.attachments.insert(id, attachment);
        Ok(())
    }

    fn subscriber(&self) -> Result<DeviceId, Refusal> {
        let local = || Refusal::new(ErrorCode::Denied, "Only a paired device can get pushes.");
        self.peer.device().cloned().ok_or_else(local)
    }

    fn session(&self, target: Target) -> Result<SessionId, Refusal> {
        match target {
            Target::Session { id } => Ok(id),
            Target::Attachment { r#ref } => {
                let id = self.attachments.get(&r#ref).and_then(Attachment::session).cloned();
                id.ok_or_else(|| Refusal::new(ErrorCode::NotFound, "There is no such attachment."))
            }
        }
    }
}

fn size(cols: Option<u32>, rows: Option<u32>) -> Result<Option<Size>, Refusal> {
    let usual = Size::default();
    let size = Size::clamped(cols.unwrap_or(usual.cols.into()), rows.unwrap_or(usual.rows.into()))
        .map_err(|error| Refusal::new(ErrorCode::BadMessage, format!("Bad size: {error}.")))?;
    Ok(cols.or(rows).map(|_| size))
}

fn from_start(id: SessionId) -> Attach {
    Attach { id, last_seq: Some(0), ..Attach::default() }
}

fn ok((): ()) -> DaemonMessage {
    DaemonMessage::Ok
}
