//! Sends each control message to its handler.
//!
//! Each enum of requests has an arm in [`Dispatcher::dispatch_optional`] and a `dispatch` function, and each
//! request has a handler in the file of its subject. A handler takes only the services that it
//! uses. It never waits, since the channel's next message may be a key press: slow work goes to
//! [`Reply::later`], and a flow of data to [`Streams`].

mod agents;
mod attachments;
mod devices;
mod files;
mod forwards;
mod history;
mod messages;
mod notify;
mod reply;
mod server;
mod sessions;
mod uploads;
mod writes;

use serde::{Deserialize, Serialize};
use transom_pairing::ChannelError;
use transom_spec::wire::{
    self, ClientMessage, DaemonMessage, Envelope, ErrorCode, Refusal, ReqId, forward, lists, names,
    origins, review, search, send, terminal, upload, write,
};

use self::{
    files::FileRequests,
    reply::{Handled, Reply, Tasks},
};
use super::{
    events::{PreviewFollower, SentLists},
    outbox::Outbox,
    services::{Peer, Services},
    streams::{Streams, Upload},
};
use crate::{forwards::pump::Inlet, inbox::UploadKey, writes::Direction};

/// Requests that one channel may have unanswered, apart from file requests.
const MAX_UNANSWERED: usize = 256;

/// Handles one channel's control messages. Dropping it abandons those that are unanswered.
pub struct Dispatcher {
    services: Services,
    peer: Peer,
    outbox: Outbox,
    tasks: Tasks,
    files: FileRequests,
    sent: SentLists,
    /// Made by the first `followPreviews`.
    previews: Option<PreviewFollower>,
}

impl Dispatcher {
    /// For the channel of `peer`, whose answers go to `outbox`.
    pub fn new(services: Services, peer: Peer, sent: SentLists, outbox: Outbox) -> Self {
        let tasks = Tasks::new(MAX_UNANSWERED, "256 requests are already unanswered.");
        let files = FileRequests::new(services.sessions.clone());
        Self { services, peer, outbox, tasks, files, sent, previews: None }
    }

    /// Handles one control message. A refusal is sent to the client; an error ends the channel.
    pub fn receive(&mut self, json: &[u8], streams: &mut Streams) -> Result<(), ChannelError> {
        let (handled, req_id) = match Envelope::decode(json) {
            Ok(Envelope { message: ClientMessage::Ack { bytes }, .. }) => {
                return self.outbox.acknowledge(bytes);
            }
            Ok(Envelope { message, req_id }) => {
                (self.dispatch(message, json, req_id.clone(), streams), req_id)
            }
            Err(Envelope { message: refusal, req_id }) => {
                (self.dispatch_optional(json, streams).unwrap_or(Err(refusal)), req_id)
            }
        };
        if let Err(refusal) = handled {
            self.outbox.refuse(req_id, refusal);
        }
        Ok(())
    }

    /// `json` is the message as it came, for the fields that [`ClientMessage`] doesn't have.
    fn dispatch(
        &mut self,
        message: ClientMessage,
        json: &[u8],
        req_id: Option<ReqId>,
        streams: &mut Streams,
    ) -> Handled {
        use ClientMessage as M;

        let Self { services, peer, outbox, tasks, files, sent, .. } = self;
        let Services { sessions, agents, awake, access, notifier, inbox, server, .. } = services;
        let reply = Reply::new(req_id, outbox, tasks);
        match message {
            M::Hello(_) | M::Ack { .. } => {
                Err(Refusal::new(ErrorCode::BadMessage, "`hello` comes only once."))
            }
            M::Ping => reply.now(DaemonMessage::Pong),

            M::List => sessions::list(sessions, &sent.sessions, reply),
            M::Signal { target, sig } => sessions::signal(sessions, streams, target, sig, reply),
            M::Close(target) => sessions::close(agents, streams, target, reply),
            M::Update { id, name, pinned } => sessions::update(sessions, id, name, pinned, reply),
            M::Peek { id, rows } => sessions::peek(sessions, id, rows, reply),

            M::Spawn(spawn) => attachments::spawn(sessions, streams, spawn, json, reply),
            M::Restart { id, cols, rows } => {
                attachments::restart(sessions, agents, streams, id, cols, rows, reply)
            }
            M::Attach(attach) => attachments::attach(sessions, streams, attach, reply),
            M::Detach { r#ref } => attachments::detach(streams, r#ref, reply),
            M::Resize { r#ref, cols, rows } => {
                attachments::resize(streams, r#ref, cols, rows, reply)
            }
            M::Watch { r#ref, visible } => attachments::watch(streams, r#ref, visible, reply),

            M::Submit(submit) => messages::submit(sessions, submit, reply),

            M::Stat(stat) => files.stat(stat, reply),
            M::Locate(locate) => files.locate(locate, reply),
            M::Browse(browse) => files.browse(browse, reply),
            M::Find(find) => files.find(find, reply),
            M::Changes(changes) => files.changes(changes, reply),
            M::Show { id, path } => files.show(id, path, reply),
            M::Read(read) => files.read(streams, read, json, reply),
            M::Diff(diff) => files.diff(streams, diff, reply),
            M::Upload { name, size } => {
                uploads::open(inbox, streams, Upload { name, size, key: None }, reply)
            }
            M::Cancel { r#ref } => files::cancel(inbox, streams, r#ref),

            M::Mute { id, muted } => notify::mute(sessions, id, muted, reply),
            M::Notify { id, message } => notify::alert(sessions, id, message, reply),
            M::PushSubscribe(subscription) => {
                notify::subscribe(notifier, peer, subscription, reply)
            }
            M::PushUnsubscribe => notify::unsubscribe(notifier, peer, reply),
            M::PushTest => notify::test(notifier, peer, reply),

            M::Pair => devices::pair(access, server, peer, outbox, reply),
            M::ListDevices => devices::list(access, reply),
            M::RenameDevice { id, label } => devices::rename(access, &id, &label, reply),
            M::Revoke { id, cascade } => devices::revoke(access, &id, cascade, reply),

            M::Status => server::status(server, awake, reply),
            M::Reload => server::reload(server, peer, reply),
            M::Shutdown => server::shut_down(server, peer, reply),
        }
    }

    /// The requests of the capabilities, which have an enum each. `None` if `json` is none of them.
    fn dispatch_optional(&mut self, json: &[u8], streams: &mut Streams) -> Option<Handled> {
        #[derive(Serialize, Deserialize)]
        struct Tag {
            r#type: String,
        }
        // Each enum is asked about the type alone, since the whole message may have a megabyte.
        let tag = &serde_json::to_vec(&serde_json::from_slice::<Tag>(json).ok()?).ok()?;
        Some(match tag {
            _ if send::Request::has_type_of(tag) => self.dispatch_send(json),
            _ if wire::agents::Request::has_type_of(tag) => self.dispatch_agents(json, streams),
            _ if terminal::Request::has_type_of(tag) => self.dispatch_terminal(json, streams),
            _ if search::Request::has_type_of(tag) => self.dispatch_search(json, streams),
            _ if names::Request::has_type_of(tag) => self.dispatch_names(json),
            _ if origins::Request::has_type_of(tag) => self.dispatch_origins(json),
            _ if review::Request::has_type_of(tag) => self.dispatch_review(json, streams),
            _ if write::Request::has_type_of(tag) => self.dispatch_write(json, streams),
            _ if forward::Request::has_type_of(tag) => self.dispatch_forward(json, streams),
            _ if upload::Request::has_type_of(tag) => self.dispatch_upload(json, streams),
            _ if lists::Request::has_type_of(tag) => self.dispatch_lists(json),
            _ => return None,
        })
    }

    /// The requests of the `send` capability.
    fn dispatch_send(&mut self, json: &[u8]) -> Handled {
        let Envelope { message, req_id } = Envelope::decode(json).map_err(|it| it.message)?;
        let sessions = &self.services.sessions;
        let reply = Reply::new(req_id, &self.outbox, &mut self.tasks);
        match message {
            send::Request::Send(message) => messages::send(sessions, message, reply),
            send::Request::DiscardInput { id } => messages::discard_input(sessions, id, reply),
            send::Request::Clock => messages::clock(reply),
        }
    }

    /// The requests of the `terminal` capability.
    fn dispatch_terminal(&mut self, json: &[u8], streams: &mut Streams) -> Handled {
        use terminal::Request as R;

        let Envelope { message, req_id } = Envelope::decode(json).map_err(|it| it.message)?;
        let sessions = &self.services.sessions;
        let reply = Reply::new(req_id, &self.outbox, &mut self.tasks);
        match message {
            R::DescribeTerminal(profile) => attachments::describe(streams, profile, reply),
            R::ReadHistory { id, page } => history::page(sessions, streams, id, page, reply),
            R::ReadHistoryText { id } => history::text(sessions, streams, id, reply),
            R::SearchHistory { id, search } => history::search(sessions, id, search, reply),
        }
    }

    /// The requests of the `search` capability.
    fn dispatch_search(&mut self, json: &[u8], streams: &mut Streams) -> Handled {
        use search::Request as R;

        let Envelope { message, req_id } = Envelope::decode(json).map_err(|it| it.message)?;
        let reply = Reply::new(req_id, &self.outbox, &mut self.tasks);
        match message {
            R::SearchFile(request) => self.files.search_file(streams, request, reply),
            R::SearchProject(request) => self.files.search_project(streams, request, reply),
            R::ReadLines(request) => self.files.read_lines(streams, request, reply),
        }
    }

    /// The requests of the `names` capability.
    fn dispatch_names(&mut self, json: &[u8]) -> Handled {
        let Envelope { message, req_id } = Envelope::decode(json).map_err(|it| it.message)?;
        let reply = Reply::new(req_id, &self.outbox, &mut self.tasks);
        match message {
            names::Request::LocateNames(request) => self.files.locate_names(request, reply),
            names::Request::FindFiles(request) => self.files.find_files(request, reply),
        }
    }

    /// The request of the `origins` capability.
    fn dispatch_origins(&mut self, json: &[u8]) -> Handled {
        let Envelope { message, req_id } = Envelope::decode(json).map_err(|it| it.message)?;
        let origins::Request::DescribeDevice(claim) = message;
        let reply = Reply::new(req_id, &self.outbox, &mut self.tasks);
        devices::describe(&self.services.access, &self.services.server, &self.peer, claim, reply)
    }

    /// The request of the `listChanges` capability.
    fn dispatch_lists(&mut self, json: &[u8]) -> Handled {
        let Envelope { message, req_id } = Envelope::decode(json).map_err(|it| it.message)?;
        let lists::Request::FollowPreviews { ids } = message;
        let begin = || PreviewFollower::new(self.services.sessions.clone(), self.outbox.clone());
        self.previews.get_or_insert_with(begin).follow(ids);
        Reply::new(req_id, &self.outbox, &mut self.tasks).ok()
    }

    /// The requests of the `review` capability.
    fn dispatch_review(&mut self, json: &[u8], streams: &mut Streams) -> Handled {
        use review::Request as R;

        let Envelope { message, req_id } = Envelope::decode(json).map_err(|it| it.message)?;
        let reply = Reply::new(req_id, &self.outbox, &mut self.tasks);
        match message {
            R::DescribeRepository(request) => self.files.describe_repository(request, reply),
            R::Compare(request) => self.files.compare(streams, request, reply),
            R::ReadDiffs(request) => files::read_diffs(streams, request, reply),
            R::ReadBlob { root, blob } => files::read_blob(streams, root, blob, reply),
        }
    }

    /// The requests of the `write` capability.
    fn dispatch_write(&mut self, json: &[u8], streams: &Streams) -> Handled {
        use write::Request as R;

        let Envelope { message, req_id } = Envelope::decode(json).map_err(|it| it.message)?;
        let Services { writes: all, sessions, .. } = &self.services;
        let reply = Reply::new(req_id, &self.outbox, &mut self.tasks);
        match message {
            R::CheckSave { path } => self.files.check_save(path, reply),
            R::Save(request) => writes::save(all, request, reply),
            R::Stage(request) => writes::stage(all, sessions, Direction::Stage, request, reply),
            R::Unstage(request) => writes::stage(all, sessions, Direction::Unstage, request, reply),
            R::Commit(request) => writes::commit(all, sessions, request, streams.profile(), reply),
        }
    }

    /// The requests of the `forward` capability.
    fn dispatch_forward(&mut self, json: &[u8], streams: &mut Streams) -> Handled {
        use forward::Request as R;

        let Envelope { message, req_id } = Envelope::decode(json).map_err(|it| it.message)?;
        let Services { forwards: all, sessions, .. } = &self.services;
        let reply = Reply::new(req_id, &self.outbox, &mut self.tasks);
        match message {
            R::OpenForward(request) => return forwards::open(all, streams, request, reply),
            R::ListPorts { id } => return forwards::list_ports(all, sessions, id, reply),
            R::ForwardCredit { r#ref, credit } => {
                streams.with_forward(r#ref, |it| it.grant(credit))
            }
            R::ForwardEnd { r#ref } => streams.with_forward(r#ref, Inlet::end),
        }
        Ok(())
    }

    /// The requests of the `resumableUpload` capability.
    fn dispatch_upload(&mut self, json: &[u8], streams: &mut Streams) -> Handled {
        use upload::Request as R;

        let Envelope { message, req_id } = Envelope::decode(json).map_err(|it| it.message)?;
        let inbox = &self.services.inbox;
        let key = |id| UploadKey { device: self.peer.device().cloned(), id };
        let reply = Reply::new(req_id, &self.outbox, &mut self.tasks);
        match message {
            R::OpenUpload { upload_id, name, size } => {
                let upload = Upload { name, size, key: Some(key(upload_id)) };
                uploads::open(inbox, streams, upload, reply)
            }
            R::DiscardUpload { upload_id } => uploads::discard(inbox, &key(upload_id), reply),
        }
    }

    /// The requests of the `agents` capability.
    fn dispatch_agents(&mut self, json: &[u8], streams: &mut Streams) -> Handled {
        use wire::agents::Request as R;

        let Envelope { message, req_id } = Envelope::decode(json).map_err(|it| it.message)?;
        let all = &self.services.agents;
        let reply = Reply::new(req_id, &self.outbox, &mut self.tasks);
        match message {
            R::ListAgents => agents::list(all, &self.sent.agents, reply),
            R::Question { id } => agents::question(all, id, reply),
            R::Decide(decision) => agents::decide(all, decision, reply),
            R::Interrupt { id } => agents::interrupt(all, id, reply),
            R::ReadConversation(request) => agents::read_conversation(all, streams, request, reply),
            R::FindAgents { cwd } => {
                agents::find(self.services.sessions.login_environment(), cwd, reply)
            }
        }
    }
}
