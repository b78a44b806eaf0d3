//! `searchFile`: searches all of one file, and what is appended to it.

use std::path::PathBuf;

use encoding_rs::Encoding;
use grep_regex::RegexMatcher;
use transom_spec::{
    limits,
    wire::{
        Refusal,
        search::{Event, Line, SearchFile, Tally},
    },
};

use super::{pattern, scan::Scan, selection::Selection, send};
use crate::{
    BaseDirs, OpenRead, blocking,
    blocks::{Blocks, FOLLOW_INTERVAL, Step},
    content::{Content, default_encoding, named_encoding},
    open_read::{Producer, Stop},
    paths, refusals,
};

/// Opens the file and starts to search. The header is its path, and the data are the events.
pub async fn search_file(dirs: BaseDirs, request: SearchFile) -> Result<OpenRead<String>, Refusal> {
    let asked = dirs.resolve(&request.file.path)?;
    let named = named_encoding(request.file.charset.as_deref())?;
    refusals::unless_followable(&asked, request.follow, request.file.gunzip)?;
    blocking::run_and_continue(asked.clone(), move || {
        let matcher = pattern::compile(&request.query)?;
        let mut content = Content::open(&asked, request.file.gunzip)?;
        Ok(OpenRead::with_job(paths::to_text(&content.file.path), move |producer| {
            let encoding =
                named.unwrap_or_else(|| default_encoding(&content.detect_type(limits::TEXT_READ)));
            let search = FileSearch { request: &request, matcher: &matcher, encoding, producer };
            search.run(Blocks::new(content, 0, u64::MAX), asked).map(|()| false)
        }))
    })
    .await
}

struct FileSearch<'a> {
    request: &'a SearchFile,
    matcher: &'a RegexMatcher,
    encoding: &'static Encoding,
    producer: &'a Producer,
}

impl<'a> FileSearch<'a> {
    fn run(&self, mut blocks: Blocks, name: PathBuf) -> Result<(), Stop> {
        let follow = self.request.follow;
        if follow {
            blocks.follow(name)?;
        }
        let mut scan = self.new_scan();
        // Where the last `searched` was sent.
        let mut caught_up_at = None;
        loop {
            match blocks.step()? {
                Step::Block(block) => {
                    let lines = scan.push(block)?;
                    let is_due = self.producer.is_progress_due()? && caught_up_at.is_none();
                    self.send(lines, is_due.then(|| Event::Progress(tally(&scan, &blocks))))?;
                }
                Step::End if follow => {
                    if caught_up_at.replace(blocks.position) != Some(blocks.position) {
                        let lines = scan.reach_end(true)?;
                        self.send(lines, Some(Event::Searched(tally(&scan, &blocks))))?;
                    }
                    self.producer.pause(FOLLOW_INTERVAL)?;
                }
                Step::End => {
                    let lines = scan.reach_end(false)?;
                    let whole = blocks.content.check_end(blocks.position);
                    let last = if whole.is_ok() { Event::Searched } else { Event::Progress };
                    self.send(lines, Some(last(tally(&scan, &blocks))))?;
                    return Ok(whole?);
                }
                Step::Reset => {
                    self.send(scan.reach_end(false)?, Some(Event::Reset))?;
                    (scan, caught_up_at) = (self.new_scan(), None);
                    // A file that differs at every look must not make this a busy loop.
                    self.producer.pause(FOLLOW_INTERVAL)?;
                }
            }
        }
    }

    fn new_scan(&self) -> Scan<'a> {
        let SearchFile { limit, after, before, follow, query, .. } = self.request;
        let count =
            limit.unwrap_or(limits::DEFAULT_SEARCH_LINES).min(limits::SEARCH_LINES) as usize;
        let selection = match before {
            _ if *follow => Selection::last(count, u64::MAX),
            Some(before) => Selection::last(count, *before),
            None => Selection::first(count, after.unwrap_or(0)),
        };
        Scan::new(self.matcher, self.encoding, selection, query.context)
    }

    fn send(&self, lines: Vec<Line>, last: Option<Event>) -> Result<(), Stop> {
        send(self.producer, lines.into_iter().map(Event::Line).chain(last))
    }
}

fn tally(scan: &Scan, blocks: &Blocks) -> Tally {
    let (bytes, size) = (blocks.position, blocks.content.size());
    Tally { total: scan.total, bytes, size: Some(size.max(bytes)), ..Tally::default() }
}
