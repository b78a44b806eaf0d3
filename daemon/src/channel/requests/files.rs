//! Requests that look up, read or upload files.
//!
//! A *lookup* has one answer. Reads, diffs, searches and uploads are streams.

use std::sync::Arc;

use tokio::time::timeout;
use transom_files::{self as files, BaseDirs, DirectoryPager};
use transom_spec::{
    limits,
    wire::{
        DaemonMessage, Envelope, ErrorCode, Ref, Refusal, SessionId,
        files::{Browse, Changes, Diff, Find, Locate, Read, Stat},
        search::{self, Gunzip, ReadLines, SearchFile, SearchProject},
    },
};

use super::reply::{Handled, Reply, Tasks};
use crate::{channel::streams::Streams, home::user_home, inbox::Inbox, sessions::Sessions};

/// What one channel's lookups and reads share. Dropping it abandons the lookups.
pub struct FileRequests {
    /// A relative path starts in a session's directory.
    sessions: Sessions,
    /// Counted apart from the channel's other requests, which a hung mount must not crowd out.
    lookups: Tasks,
    pager: DirectoryPager,
}

impl FileRequests {
    /// With no lookup under way.
    pub fn new(sessions: Sessions) -> Self {
        let busy = "Too many file requests are unanswered.";
        let lookups = Tasks::new(limits::LOOKUPS_PER_CHANNEL, busy);
        Self { sessions, lookups, pager: DirectoryPager::default() }
    }

    /// `stat`: whether paths exist, and what they are.
    pub fn stat(&mut self, Stat { id, paths }: Stat, reply: Reply) -> Handled {
        let entries = files::stat(self.base_dirs(id.as_ref())?, paths);
        self.look_up(entries, |entries| DaemonMessage::Stats { entries }, reply)
    }

    /// `locate`: the files that paths from a terminal's output may mean.
    pub fn locate(&mut self, request: Locate, reply: Reply) -> Handled {
        let base_dirs = self.base_dirs(request.id.as_ref())?;
        let located = files::locate(base_dirs, request.paths, request.search);
        self.look_up(located, DaemonMessage::Located, reply)
    }

    /// `browse`: one page of a directory's entries.
    pub fn browse(&mut self, request: Browse, reply: Reply) -> Handled {
        let listing = self.pager.clone().browse(self.base_dirs(request.id.as_ref())?, request);
        self.look_up(listing, DaemonMessage::Listing, reply)
    }

    /// `find`: the files whose paths best match a query.
    pub fn find(&mut self, Find { id, query }: Find, reply: Reply) -> Handled {
        self.look_up(files::find(self.base_dirs(id.as_ref())?, query), DaemonMessage::Found, reply)
    }

    /// `changes`: the files that git reports as changed.
    pub fn changes(&mut self, Changes { id }: Changes, reply: Reply) -> Handled {
        self.look_up(files::changes(self.base_dirs(id.as_ref())?), DaemonMessage::Changed, reply)
    }

    /// `show`: offers a file to the session's user, if it can be read.
    pub fn show(&mut self, id: SessionId, path: String, reply: Reply) -> Handled {
        let probe = Read { path, raw: true, length: Some(0), ..Read::default() };
        let sessions = self.sessions.clone();
        let offered = async move {
            sessions.once_listed(&id).await;
            let path = files::read(base_dirs_of(&sessions, &id)?, probe, false).await?.header.path;
            sessions.offer(&id, path).await
        };
        self.look_up(offered, |()| DaemonMessage::Ok, reply)
    }

    /// `read`: streams a file. `json` is the request as it came.
    pub fn read(&self, streams: &mut Streams, request: Read, json: &[u8], reply: Reply) -> Handled {
        let Gunzip { gunzip } = Envelope::decode(json).map_err(|it| it.message)?.message;
        let opening = files::read(self.base_dirs(request.id.as_ref())?, request, gunzip);
        streams.read(reply.req_id, within_deadline(opening))
    }

    /// `searchFile`: streams the lines of a file that match.
    pub fn search_file(&self, streams: &mut Streams, request: SearchFile, reply: Reply) -> Handled {
        let opening = files::search_file(self.base_dirs(request.file.id.as_ref())?, request);
        streams.search(reply.req_id, within_deadline(opening), searching)
    }

    /// `searchProject`: streams the lines of a project's files that match.
    pub fn search_project(
        &self,
        streams: &mut Streams,
        request: SearchProject,
        reply: Reply,
    ) -> Handled {
        let opening = files::search_project(self.base_dirs(request.id.as_ref())?, request);
        streams.search(reply.req_id, within_deadline(opening), searching)
    }

    /// `readLines`: streams a part of a file, once the lines before it are counted.
    pub fn read_lines(&self, streams: &mut Streams, request: ReadLines, reply: Reply) -> Handled {
        let opening = files::read_lines(self.base_dirs(request.file.id.as_ref())?, request);
        let counting = |r#ref, ()| search::Answer::Counting { r#ref };
        streams.search(reply.req_id, within_deadline(opening), counting)
    }

    /// `diff`: streams git's diff of a file.
    pub fn diff(&self, streams: &mut Streams, request: Diff, reply: Reply) -> Handled {
        let opening = files::diff(self.base_dirs(request.id.as_ref())?, request.path, request.area);
        streams.read(reply.req_id, within_deadline(opening))
    }

    fn base_dirs(&self, id: Option<&SessionId>) -> Result<BaseDirs, Refusal> {
        id.map_or_else(|| Ok(BaseDirs::at_home(user_home())), |id| base_dirs_of(&self.sessions, id))
    }

    fn look_up<T: 'static>(
        &mut self,
        work: impl Future<Output = Result<T, Refusal>> + Send + 'static,
        answer: fn(T) -> DaemonMessage,
        reply: Reply,
    ) -> Handled {
        reply.among(&mut self.lookups).later(async move { within_deadline(work).await.map(answer) })
    }
}

/// `upload`: receives a file of `size` bytes into the inbox.
pub fn upload(
    inbox: &Arc<Inbox>,
    streams: &mut Streams,
    name: String,
    size: u64,
    reply: Reply,
) -> Handled {
    streams.upload(reply.req_id, inbox.clone(), name, size)
}

/// `cancel`: ends a read, a search or an upload, but no attachment. It is never answered.
pub fn cancel(streams: &mut Streams, r#ref: Ref) -> Handled {
    if streams.attachment(r#ref).is_none() {
        streams.cancel(r#ref);
    }
    Ok(())
}

fn searching(r#ref: Ref, path: String) -> search::Answer {
    search::Answer::Searching { r#ref, path }
}

fn base_dirs_of(sessions: &Sessions, id: &SessionId) -> Result<BaseDirs, Refusal> {
    let found = sessions.directories(id)?;
    Ok(BaseDirs { home: user_home(), current: found.current, earlier: found.earlier })
}

/// Gives up on `work` if the file system hangs.
async fn within_deadline<T>(work: impl Future<Output = Result<T, Refusal>>) -> Result<T, Refusal> {
    let late = || Err(Refusal::new(ErrorCode::Failed, "The file system isn't answering."));
    timeout(limits::FILE_ANSWER, work).await.unwrap_or_else(|_| late())
}
