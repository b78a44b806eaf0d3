//! A session's terminal without its I/O: the emulator, the recent output, the viewers, the activity
//! tracker, and the record that follows from them.

use std::{path::PathBuf, time::Instant};

use bytes::Bytes;
use transom_screen::{Effects, Event, Screen};
use transom_spec::{Size, limits, text};

use super::{
    activity::ActivityTracker,
    final_snapshot::{FinalSnapshot, Summary},
    protocol::{OUTPUT_CHUNK, Reply},
    record::{OsText, SessionRecord},
    ring::Ring,
    viewers::Viewers,
};

/// How many bytes of output a viewer can fall behind, and still be given every one.
const RING: usize = 4 << 20;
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
    effects: Effects,
}

impl Terminal {
    pub fn new(record: SessionRecord, history_lines: usize) -> Self {
        Self {
            screen: Screen::new(record.size, history_lines),
            ring: Ring::new(RING, record.size),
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

    /// Takes the size of the viewer that was active last. Gives that size if it is a change.
    pub fn follow_viewers(&mut self) -> Option<Size> {
        let is_new = |size: &Size| *size != self.record.size && self.record.exit.is_none();
        let size = self.viewers.size().filter(is_new)?;
        self.screen.resize(size);
        self.ring.resize(size);
        self.record.size = size;
        Some(size)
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
            screen: screen.bytes.into(),
            history: self.screen.snapshot(usize::MAX).bytes.into(),
        }
    }

    /// Passes the emulator's results on to the ring and the tracker, and gives its answers to
    /// queries.
    fn apply_effects(&mut self) -> Vec<u8> {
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
