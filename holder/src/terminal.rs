//! A session's terminal without its I/O: the emulator, the recent output, the viewers, the activity
//! tracker, and the record that follows from them.

use std::{path::PathBuf, time::Instant};

use bytes::Bytes;
use transom_screen::{Effects, Event, Screen};
use transom_spec::{Size, limits, text};

use super::{
    activity::ActivityTracker,
    directory_log::{DirectoryLog, Job},
    final_snapshot::{FinalSnapshot, Summary},
    protocol::{Launch, OUTPUT_CHUNK, Reply},
    record::{OsText, SessionRecord},
    ring::Ring,
    sampling::leading_words,
    viewers::Viewers,
};

/// How many bytes of output a viewer can fall behind, and still be given every one.
const RING: usize = 4 << 20;
/// The room for output while no viewer is behind: enough to resume after a reconnection.
const RING_AT_REST: usize = limits::RESUME_GAP as usize;
/// Earlier working directories that are kept, to resolve relative paths in older output.
const DIRECTORIES_KEPT: usize = 16;
const TITLE_CHARS: usize = 256;

/// The state that changes with the program's output.
pub struct Terminal {
    pub screen: Screen,
    pub ring: Ring,
    pub viewers: Viewers,
    pub tracker: ActivityTracker,
    pub record: SessionRecord,
    pub directory_log: DirectoryLog,
    effects: Effects,
}

impl Terminal {
    pub fn new(record: SessionRecord, launch: &Launch) -> Self {
        let mut screen = Screen::new(record.size, launch.history_lines);
        screen.set_profile(launch.profile.clone().unwrap_or_default(), &mut Effects::default());
        let argv = record.argv.iter().map(|word| String::from_utf8_lossy(word.as_bytes()).into());
        let directory = record.started_in.clone();
        let program = Job { argv: leading_words(argv), directory, ..Job::default() };
        let started_at = record.created_at * 1000 + u64::from(record.created_nanos / 1_000_000);
        Self {
            directory_log: DirectoryLog::new(program, started_at),
            screen,
            ring: Ring::new(RING_AT_REST, record.size),
            viewers: Viewers::default(),
            tracker: ActivityTracker::new(Instant::now()),
            record,
            effects: Effects::default(),
        }
    }

    /// Takes in the program's output, and gives the answers to its queries.
    pub fn feed(&mut self, output: &[u8]) -> Vec<u8> {
        self.screen.feed(output, &mut self.effects);
        self.apply_effects()
    }

    /// Call when the program has ended, to flush the emulator.
    pub fn finish(&mut self) {
        self.screen.finish(&mut self.effects);
        self.apply_effects();
        self.note_title();
        self.record.foreground.clear();
    }

    /// Takes the active viewer's profile, and gives what the program is to be told of that.
    pub fn follow_profile(&mut self) -> Vec<u8> {
        if let Some(profile) = self.viewers.active().and_then(|viewer| viewer.profile.clone()) {
            self.screen.set_profile(profile, &mut self.effects);
        }
        std::mem::take(&mut self.effects.replies)
    }

    /// Takes the active viewer's size. Gives that size if it is a change.
    pub fn follow_size(&mut self) -> Option<Size> {
        let is_new = |size: &Size| *size != self.record.size && self.record.exit.is_none();
        // The emulator keeps within the limits, and the PTY and the record must agree with it.
        let wanted = self.viewers.active()?.size?;
        let size = Size::clamped(wanted.cols.into(), wanted.rows.into()).ok().filter(is_new)?;
        self.screen.resize(size);
        self.ring.resize(size);
        self.record.size = size;
        Some(size)
    }

    /// Whether the ring has grown for a viewer that is no longer behind.
    pub fn has_spare_output(&self) -> bool {
        self.ring.allocated() > RING_AT_REST && self.output_to_keep(0) == RING_AT_REST
    }

    /// Shrinks the ring if it can, and says whether it did.
    pub fn release_output(&mut self) -> bool {
        let has_spare = self.has_spare_output();
        if has_spare {
            self.ring.set_capacity(RING_AT_REST);
            self.ring.shrink();
        }
        has_spare
    }

    pub fn note_title(&mut self) {
        self.record.title =
            text::printable(self.screen.title()).chars().take(TITLE_CHARS).collect();
    }

    pub fn note_directory(&mut self, directory: PathBuf) {
        let directory = OsText::from(directory);
        self.record.directories.retain(|earlier| *earlier != directory);
        self.record.directories.insert(0, directory);
        self.record.directories.truncate(DIRECTORIES_KEPT);
    }

    /// The reply to a `Read` from a viewer that knows the size `known`, or `None` if it must wait.
    pub fn read(&self, from: u64, known: Size) -> Option<(Reply, Vec<u8>)> {
        let Some((output, size)) = self.ring.read(from, OUTPUT_CHUNK) else {
            return Some((Reply::Gone, Vec::new()));
        };
        if !output.is_empty() || size != known {
            return Some((Reply::Output { head: self.ring.head(), size }, output));
        }
        self.record.exit.map(|exit| (Reply::Exited { exit }, output))
    }

    pub fn snapshot(&mut self, history: usize) -> (Reply, Vec<u8>) {
        let snapshot = self.screen.snapshot(history);
        let (seq, size) = (self.ring.head(), self.record.size);
        (Reply::Snapshot { seq, size, omitted: snapshot.omitted_lines }, snapshot.bytes)
    }

    /// What is stored when the session exits.
    pub fn final_snapshot(&mut self) -> FinalSnapshot {
        let (head, size) = (self.ring.head(), self.record.size);
        let reach = head.saturating_sub(limits::RESUME_GAP);
        let from = reach.max(self.ring.tail()).max(self.ring.last_resize());
        let output = self.ring.read(from, usize::MAX).map(|(output, _)| Bytes::from(output));
        let screen = self.screen.snapshot(0);
        let preview = self.screen.preview(size.rows.into());
        FinalSnapshot {
            summary: Summary { head, size, history_lines: screen.omitted_lines, preview },
            output: output.unwrap_or_default(),
            directory_log: self.directory_log.for_storage(&self.screen, &self.record.argv),
            screen: screen.bytes.into(),
            history: self.screen.snapshot(usize::MAX).bytes.into(),
        }
    }

    /// How many bytes the ring must hold once `coming` more have been added.
    fn output_to_keep(&self, coming: usize) -> usize {
        let head = self.ring.head() + coming as u64;
        let unread = self.viewers.oldest_seq().map_or(0, |seq| head.saturating_sub(seq));
        unread.clamp(RING_AT_REST as u64, RING as u64) as usize
    }

    /// Passes the emulator's results on to the ring and the tracker, and gives its answers to
    /// queries.
    fn apply_effects(&mut self) -> Vec<u8> {
        self.ring.set_capacity(self.output_to_keep(self.effects.output.len()));
        self.ring.push(&self.effects.output);
        let now = Instant::now();
        self.tracker.output(now, &self.effects.output);
        self.effects.output.clear();
        for event in std::mem::take(&mut self.effects.events) {
            self.tracker.event(now, &event);
            if let Event::Directory(path) = event
                && path.len() <= limits::PATH
            {
                self.note_directory(OsText::Bytes(path).to_path());
            }
        }
        std::mem::take(&mut self.effects.replies)
    }
}
