//! A channel's file requests. Dropping [`Reads`] ends them all.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering},
};

use tokio::{task::JoinSet, time::timeout};
use tokio_util::task::AbortOnDropHandle;
use transom_spec::{
    limits,
    wire::{
        DaemonMessage, ErrorCode, FrameType, Ref, Refusal, ReqId, SessionId,
        files::{Browse, Changes, Diff, Eof, File, Find, Locate, Read, Stat},
    },
};

use super::outbox::{Lane, Outbox};
use crate::{
    files::{self, Browser, Content, Piece, Places},
    home::user_home,
    session::Sessions,
};

type Accepted = Result<(), Refusal>;

pub struct Reads {
    outbox: Outbox,
    sessions: Sessions,
    open: Vec<(Arc<Progress>, AbortOnDropHandle<()>)>,
    /// Apart from the channel's other requests, which a dead mount must not crowd out.
    lookups: JoinSet<()>,
    browser: Browser,
}

#[derive(Default)]
struct Progress {
    r#ref: OnceLock<Ref>,
    /// Set before the last message is queued, so a client that has seen it finds the place free.
    is_over: AtomicBool,
}

impl Reads {
    pub fn new(outbox: Outbox, sessions: Sessions) -> Self {
        let (lookups, browser) = Default::default();
        Self { outbox, sessions, open: Vec::new(), lookups, browser }
    }

    pub fn stat(&mut self, req_id: Option<ReqId>, Stat { id, paths }: Stat) -> Accepted {
        let entries = files::stat(self.places(id.as_ref())?, paths);
        self.look_up(req_id, entries, |entries| DaemonMessage::Stats { entries })
    }

    pub fn locate(&mut self, req_id: Option<ReqId>, request: Locate) -> Accepted {
        let places = self.places(request.id.as_ref())?;
        let located = files::locate(places, request.paths, request.search);
        self.look_up(req_id, located, DaemonMessage::Located)
    }

    pub fn browse(&mut self, req_id: Option<ReqId>, request: Browse) -> Accepted {
        let listing = self.browser.clone().browse(self.places(request.id.as_ref())?, request);
        self.look_up(req_id, listing, DaemonMessage::Listing)
    }

    pub fn find(&mut self, req_id: Option<ReqId>, Find { id, query }: Find) -> Accepted {
        self.look_up(req_id, files::find(self.places(id.as_ref())?, query), DaemonMessage::Found)
    }

    pub fn changes(&mut self, req_id: Option<ReqId>, Changes { id }: Changes) -> Accepted {
        self.look_up(req_id, files::changes(self.places(id.as_ref())?), DaemonMessage::Changed)
    }

    pub fn read(&mut self, req_id: Option<ReqId>, request: Read) -> Accepted {
        self.stream(req_id, files::read(self.places(request.id.as_ref())?, request))
    }

    pub fn diff(&mut self, req_id: Option<ReqId>, Diff { id, path, area }: Diff) -> Accepted {
        self.stream(req_id, files::diff(self.places(id.as_ref())?, path, area))
    }

    /// Offers a file to the session's user, if it can be read.
    pub fn show(&mut self, req_id: Option<ReqId>, id: SessionId, path: String) -> Accepted {
        let probe = Read { path, raw: true, length: Some(0), ..Read::default() };
        let sessions = self.sessions.clone();
        let offered = async move {
            sessions.once_listed(&id).await;
            let path = files::read(places_of(&sessions, &id)?, probe).await?.header.path;
            sessions.offer(&id, path).await
        };
        self.look_up(req_id, offered, |()| DaemonMessage::Ok)
    }

    pub fn cancel(&mut self, r#ref: Ref) {
        self.open.retain(|(progress, _)| progress.r#ref.get() != Some(&r#ref));
    }

    fn places(&self, id: Option<&SessionId>) -> Result<Places, Refusal> {
        id.map_or_else(|| Ok(Places::at_home(user_home())), |id| places_of(&self.sessions, id))
    }

    fn look_up<T: 'static>(
        &mut self,
        req_id: Option<ReqId>,
        work: impl Future<Output = Result<T, Refusal>> + Send + 'static,
        answer: fn(T) -> DaemonMessage,
    ) -> Accepted {
        while self.lookups.try_join_next().is_some() {}
        if self.lookups.len() >= limits::LOOKUPS_PER_CHANNEL {
            return Err(Refusal::new(ErrorCode::Busy, "Too many file requests are unanswered."));
        }
        let outbox = self.outbox.clone();
        self.lookups.spawn(async move { outbox.settle(req_id, in_time(work).await.map(answer)) });
        Ok(())
    }

    fn stream(
        &mut self,
        req_id: Option<ReqId>,
        opening: impl Future<Output = Result<Content, Refusal>> + Send + 'static,
    ) -> Accepted {
        self.open.retain(|(progress, _)| !progress.is_over.load(Ordering::SeqCst));
        if self.open.len() >= limits::READS_PER_CHANNEL {
            return Err(Refusal::new(ErrorCode::Busy, "Two files are already being read."));
        }
        let progress = Arc::<Progress>::default();
        let task = tokio::spawn(serve(self.outbox.clone(), req_id, progress.clone(), opening));
        self.open.push((progress, AbortOnDropHandle::new(task)));
        Ok(())
    }
}

fn places_of(sessions: &Sessions, id: &SessionId) -> Result<Places, Refusal> {
    let found = sessions.directories(id)?;
    Ok(Places { home: user_home(), current: found.current, earlier: found.earlier })
}

async fn in_time<T>(work: impl Future<Output = Result<T, Refusal>>) -> Result<T, Refusal> {
    let late = || Err(Refusal::new(ErrorCode::Failed, "The file system isn't answering."));
    timeout(limits::FILE_ANSWER, work).await.unwrap_or_else(|_| late())
}

async fn serve(
    outbox: Outbox,
    req_id: Option<ReqId>,
    progress: Arc<Progress>,
    opening: impl Future<Output = Result<Content, Refusal>>,
) {
    let content = match in_time(opening).await {
        Ok(content) => content,
        Err(refusal) => {
            progress.is_over.store(true, Ordering::SeqCst);
            return outbox.settle(req_id, Err(refusal));
        }
    };
    let lane = outbox.open_lane();
    let r#ref = *progress.r#ref.get_or_init(|| lane.id());
    lane.message(req_id, DaemonMessage::File(File { r#ref, ..content.header.clone() }));
    let eof = send(&lane, content).await;
    progress.is_over.store(true, Ordering::SeqCst);
    lane.message(None, DaemonMessage::Eof(eof));
    lane.finish();
}

async fn send(lane: &Lane, mut content: Content) -> Eof {
    let mut eof = Eof { r#ref: lane.id(), bytes: 0, truncated: false, error: None };
    loop {
        match content.next().await {
            Piece::Data(mut block) => {
                eof.bytes += block.len() as u64;
                while !block.is_empty() {
                    let chunk = block.split_to(block.len().min(limits::FILE_CHUNK));
                    lane.data(FrameType::FileChunk, chunk).await;
                }
            }
            Piece::Reset => lane.message(None, DaemonMessage::Reset { r#ref: lane.id() }),
            Piece::End { truncated } => return Eof { truncated, ..eof },
            Piece::Failed(error) => return Eof { error: Some(error), ..eof },
        }
    }
}
