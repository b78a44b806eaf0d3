//! Requests that look up or read files.
//!
//! A *lookup* has one answer. Reads, diffs and searches are streams.

use tokio::time::timeout;
use transom_files::{self as files, BaseDirs, DirectoryPager};
use transom_spec::{
    limits,
    wire::{
        DaemonMessage, Envelope, ErrorCode, Ref, Refusal, SessionId,
        files::{Browse, Changes, Diff, Find, Locate, Read, Stat},
        names::{self, FindFiles, LocateNames},
        review::{self, Compare, InRepository, ObjectId, ReadDiffs},
        search::{self, Gunzip, ReadLines, SearchFile, SearchProject},
    },
};

use super::reply::{Handled, Reply, Tasks};
use crate::{
    channel::{outbox::ControlMessage, streams::Streams},
    home::{at_home, user_home},
    inbox::Inbox,
    sessions::Sessions,
};

/// The paths of a request that is about the session's directory itself.
const HERE: &[&str] = &["."];
/// The length of a read that goes to the end of its content.
const WHOLE: Option<u64> = Some(u64::MAX);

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
        let dirs = self.base_dirs(&id, &Vec::from_iter(paths.iter().map(String::as_str)))?;
        let entries = async { files::stat(dirs.await?, paths).await };
        self.look_up(entries, |entries| DaemonMessage::Stats { entries }, reply)
    }

    /// `locate`: the files that paths from a terminal's output may mean.
    pub fn locate(&mut self, request: Locate, reply: Reply) -> Handled {
        let dirs =
            self.base_dirs(&request.id, &Vec::from_iter(request.paths.iter().map(String::as_str)))?;
        let located =
            async move { files::locate(dirs.await?, request.paths, request.search).await };
        self.look_up(located, DaemonMessage::Located, reply)
    }

    /// `locateNames`: the files that names meant where they were printed.
    pub fn locate_names(&mut self, request: LocateNames, reply: Reply) -> Handled {
        let LocateNames { id, names, search } = request;
        files::check_count(&names)?;
        let (dirs, sessions) = (own_dirs(&self.sessions, &id)?, self.sessions.clone());
        let located = async move {
            let origins = sessions.origins(&id, &names).await?;
            files::locate_names(dirs, names.into_iter().zip(origins).collect(), search).await
        };
        self.look_up(located, names::Answer::NamesLocated, reply)
    }

    /// `browse`: one page of a directory's entries.
    pub fn browse(&mut self, request: Browse, reply: Reply) -> Handled {
        let (dirs, pager) = (self.base_dirs(&request.id, &[&request.path])?, self.pager.clone());
        let listing = async { pager.browse(dirs.await?, request).await };
        self.look_up(listing, DaemonMessage::Listing, reply)
    }

    /// `find`: the files whose paths best match a query.
    pub fn find(&mut self, Find { id, query }: Find, reply: Reply) -> Handled {
        let dirs = self.base_dirs(&id, HERE)?;
        self.look_up(async { files::find(dirs.await?, query).await }, DaemonMessage::Found, reply)
    }

    /// `findFiles`: the files that fit a name, a path or a pattern.
    pub fn find_files(&mut self, request: FindFiles, reply: Reply) -> Handled {
        let FindFiles { id, query, ignored } = request;
        let dirs = self.base_dirs(&id, &[query.trim()])?;
        let found = async move { files::find_files(dirs.await?, query, ignored).await };
        self.look_up(found, names::Answer::FilesFound, reply)
    }

    /// `changes`: the files that git reports as changed.
    pub fn changes(&mut self, Changes { id }: Changes, reply: Reply) -> Handled {
        let dirs = self.base_dirs(&id, HERE)?;
        self.look_up(async { files::changes(dirs.await?).await }, DaemonMessage::Changed, reply)
    }

    /// `show`: offers a file to the session's user, if it can be read.
    pub fn show(&mut self, id: SessionId, path: String, reply: Reply) -> Handled {
        let probe = Read { path, raw: true, length: Some(0), ..Read::default() };
        let sessions = self.sessions.clone();
        let offered = async move {
            sessions.once_listed(&id).await;
            let path = files::read(own_dirs(&sessions, &id)?, probe, false).await?.header.path;
            sessions.offer(&id, path).await
        };
        self.look_up(offered, |()| DaemonMessage::Ok, reply)
    }

    /// `read`: streams a file. `json` is the request as it came.
    pub fn read(&self, streams: &mut Streams, request: Read, json: &[u8], reply: Reply) -> Handled {
        let Gunzip { gunzip } = Envelope::decode(json).map_err(|it| it.message)?.message;
        let dirs = self.base_dirs(&request.id, &[&request.path])?;
        let length = if request.follow { None } else { request.length.or(WHOLE) };
        let opening = async move { files::read(dirs.await?, request, gunzip).await };
        streams.read(reply.req_id, within_deadline(opening), length)
    }

    /// `searchFile`: streams the lines of a file that match.
    pub fn search_file(&self, streams: &mut Streams, request: SearchFile, reply: Reply) -> Handled {
        let dirs = self.base_dirs(&request.file.id, &[&request.file.path])?;
        let opening = async { files::search_file(dirs.await?, request).await };
        streams.search(reply.req_id, within_deadline(opening), searching)
    }

    /// `searchProject`: streams the lines of a project's files that match.
    pub fn search_project(
        &self,
        streams: &mut Streams,
        request: SearchProject,
        reply: Reply,
    ) -> Handled {
        let dirs = self.base_dirs(&request.id, HERE)?;
        let opening = async { files::search_project(dirs.await?, request).await };
        streams.search(reply.req_id, within_deadline(opening), searching)
    }

    /// `readLines`: streams a part of a file, once the lines before it are counted.
    pub fn read_lines(&self, streams: &mut Streams, request: ReadLines, reply: Reply) -> Handled {
        let dirs = self.base_dirs(&request.file.id, &[&request.file.path])?;
        let opening = async { files::read_lines(dirs.await?, request).await };
        let counting = |r#ref, ()| search::Answer::Counting { r#ref };
        streams.search(reply.req_id, within_deadline(opening), counting)
    }

    /// `diff`: streams git's diff of a file.
    pub fn diff(&self, streams: &mut Streams, request: Diff, reply: Reply) -> Handled {
        let dirs = self.base_dirs(&request.id, HERE)?;
        let opening = async move { files::diff(dirs.await?, request.path, request.area).await };
        streams.read(reply.req_id, within_deadline(opening), WHOLE)
    }

    /// `describeRepository`: what can be compared in a repository.
    pub fn describe_repository(&mut self, request: InRepository, reply: Reply) -> Handled {
        let dirs = self.repository_dirs(&request)?;
        let described = async { files::describe_repository(dirs.await?, request.root).await };
        self.look_up(described, review::Answer::Repository, reply)
    }

    /// `compare`: streams the files that differ.
    pub fn compare(&self, streams: &mut Streams, request: Compare, reply: Reply) -> Handled {
        let dirs = self.repository_dirs(&request.repository)?;
        let opening = async { files::compare(dirs.await?, request).await };
        let comparing = |r#ref, summary| review::Answer::Comparing { r#ref, summary };
        streams.review(reply.req_id, within_deadline(opening), comparing)
    }

    /// `checkSave`: whether a file could be saved.
    pub fn check_save(&mut self, path: String, reply: Reply) -> Handled {
        self.look_up(files::check_save(at_home(), path), |()| DaemonMessage::Ok, reply)
    }

    /// An absolute `root` needs no session, so a review can outlast the one that it began in.
    fn repository_dirs(
        &self,
        InRepository { id, root }: &InRepository,
    ) -> Result<impl Future<Output = Result<BaseDirs, Refusal>> + use<>, Refusal> {
        let is_anchored = root.as_deref().is_some_and(files::is_anchored);
        self.base_dirs(&id.clone().filter(|_| !is_anchored), HERE)
    }

    /// Where `paths` start. Tmux is asked for its pane's directory only if one of them is relative.
    fn base_dirs(
        &self,
        id: &Option<SessionId>,
        paths: &[&str],
    ) -> Result<impl Future<Output = Result<BaseDirs, Refusal>> + use<>, Refusal> {
        let mut dirs =
            id.as_ref().map_or_else(|| Ok(at_home()), |id| own_dirs(&self.sessions, id))?;
        let is_relative = paths.iter().any(|path| !files::is_anchored(path));
        let (id, sessions) = (id.clone().filter(|_| is_relative), self.sessions.clone());
        Ok(async move {
            if let Some(id) = id
                && let Some(pane) = sessions.pane_directory(&id).await?
            {
                dirs.earlier.insert(0, std::mem::replace(&mut dirs.current, pane));
            }
            Ok(dirs)
        })
    }

    fn look_up<T: 'static, A: ControlMessage + 'static>(
        &mut self,
        work: impl Future<Output = Result<T, Refusal>> + Send + 'static,
        answer: fn(T) -> A,
        reply: Reply,
    ) -> Handled {
        reply.among(&mut self.lookups).later(async move { within_deadline(work).await.map(answer) })
    }
}

/// `readDiffs`: streams the diffs of some files.
pub fn read_diffs(streams: &mut Streams, request: ReadDiffs, reply: Reply) -> Handled {
    let opening = within_deadline(files::read_diffs(at_home(), request));
    streams.review(reply.req_id, opening, |r#ref, ()| review::Answer::Diffs { r#ref })
}

/// `readBlob`: streams content that git has stored.
pub fn read_blob(streams: &mut Streams, root: String, blob: ObjectId, reply: Reply) -> Handled {
    streams.read(reply.req_id, within_deadline(files::read_blob(at_home(), root, blob)), WHOLE)
}

/// `cancel`: ends a read, a search or an upload, but no attachment. It is never answered.
pub fn cancel(inbox: &Inbox, streams: &mut Streams, r#ref: Ref) -> Handled {
    let upload = streams.upload_key(r#ref).cloned();
    if streams.attachment(r#ref).is_none() {
        streams.cancel(r#ref);
    }
    if let Some(key) = upload {
        inbox.discard(&key);
    }
    Ok(())
}

fn searching(r#ref: Ref, path: String) -> search::Answer {
    search::Answer::Searching { r#ref, path }
}

/// Those of the session's own processes.
fn own_dirs(sessions: &Sessions, id: &SessionId) -> Result<BaseDirs, Refusal> {
    let found = sessions.directories(id)?;
    Ok(BaseDirs { home: user_home(), current: found.current, earlier: found.earlier })
}

/// Gives up on `work` if the file system hangs.
async fn within_deadline<T>(work: impl Future<Output = Result<T, Refusal>>) -> Result<T, Refusal> {
    let late = || Err(Refusal::new(ErrorCode::Failed, "The file system isn't answering."));
    timeout(limits::FILE_ANSWER, work).await.unwrap_or_else(|_| late())
}
