//! `searchProject`: searches the text files of a project, one after another.

use std::path::Path;

use grep_regex::RegexMatcher;
use transom_spec::{
    limits,
    wire::{
        Refusal,
        search::{Event, Line, SearchProject, Tally},
    },
};

use super::{pattern, scan::Scan, selection::Selection, send};
use crate::{
    BaseDirs, OpenRead, blocking,
    blocks::Blocks,
    content::Content,
    content_type::ContentType,
    open_read::{Producer, Stop},
    paths, refusals,
    walk::project_entries,
};

/// Starts to search. The header is the project's root, and the data are the events.
pub async fn search_project(
    dirs: BaseDirs,
    request: SearchProject,
) -> Result<OpenRead<String>, Refusal> {
    blocking::run_and_continue(dirs.clone(), move || {
        let matcher = pattern::compile(&request.query)?;
        let root = dirs.search_root();
        root.read_dir().map_err(|error| refusals::from_io(&root, &error))?;
        Ok(OpenRead::with_job(paths::to_text(&root), move |producer| {
            let context = request.query.context;
            let search = ProjectSearch { matcher, context, producer, counts: Counts::default() };
            search.run(&root, request.ignored)
        }))
    })
    .await
}

struct ProjectSearch<'a> {
    matcher: RegexMatcher,
    context: Option<u32>,
    producer: &'a Producer,
    counts: Counts,
}

#[derive(Default)]
struct Counts {
    total: u64,
    sent: u64,
    bytes: u64,
    files: u64,
    binary: u64,
    unreadable: u64,
}

impl ProjectSearch<'_> {
    /// Gives whether it stopped at the limit.
    fn run(mut self, root: &Path, with_ignored: bool) -> Result<bool, Stop> {
        let mut entries = project_entries(root, with_ignored);
        for entry in entries.sort_by_file_name(Ord::cmp).build() {
            if self.counts.sent >= limits::SEARCH_LINES.into() {
                return send(self.producer, [Event::Progress(self.counts.tally())]).map(|()| true);
            }
            self.counts.report_progress(self.producer)?;
            let outcome = match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    self.search_file(root, entry.path())
                }
                Ok(_) => Ok(()),
                Err(error) => error.into_io_error().map_or(Ok(()), |error| Err(error.into())),
            };
            match outcome {
                Err(Stop::Failed(_)) => self.counts.unreadable += 1,
                outcome => outcome?,
            }
        }
        send(self.producer, [Event::Searched(self.counts.tally())]).map(|()| false)
    }

    fn search_file(&mut self, root: &Path, path: &Path) -> Result<(), Stop> {
        let mut content = Content::open(path, false).map_err(std::io::Error::other)?;
        let ContentType::Text(encoding) = content.detect_type(0) else {
            self.counts.binary += 1;
            return Ok(());
        };
        let limit = limits::SEARCH_LINES_PER_FILE;
        let selection = Selection::first(limit as usize, 0);
        let mut scan = Scan::new(&self.matcher, encoding, selection, self.context);
        let mut blocks = Blocks::new(content, 0, u64::MAX);
        let mut lines = Vec::new();
        while let Some(block) = blocks.next_block()? {
            self.counts.bytes += block.len() as u64;
            lines.extend(scan.push(block)?);
            self.counts.report_progress(self.producer)?;
        }
        lines.extend(scan.reach_end(false)?);

        let total = scan.total;
        self.counts.files += 1;
        self.counts.total += total;
        self.counts.sent += total.min(limit.into());
        let path = paths::to_text(path.strip_prefix(root).unwrap_or(path));
        let heading = (total > 0).then_some(Event::File { path, total });
        let lines = lines.into_iter().map(|line| Event::Line(Line { index: None, ..line }));
        send(self.producer, heading.into_iter().chain(lines))
    }
}

impl Counts {
    fn report_progress(&self, producer: &Producer) -> Result<(), Stop> {
        send(producer, producer.is_progress_due()?.then(|| Event::Progress(self.tally())))
    }

    fn tally(&self) -> Tally {
        let &Self { total, bytes, files, binary, unreadable, .. } = self;
        let [files, binary, unreadable] = [files, binary, unreadable].map(Some);
        Tally { total, bytes, size: None, files, binary, unreadable }
    }
}
