//! A session's terminal without its I/O: the emulator, the ring and the facts that follow from them.

use std::{path::PathBuf, time::Instant};

use bytes::Bytes;
use transom_screen::{Effects, Event, Screen};
use transom_spec::{Size, limits, text};

use super::{
    activity::Tracker,
    protocol::{OUTPUT_CHUNK, Reply},
    record::{About, Facts, OsText, Remains},
    ring::Ring,
    viewers::Viewers,
};

/// How far a viewer can fall behind and still be given every byte.
const RING: usize = 4 << 20;
/// Enough for the relative paths that are still in a session's history.
const DIRECTORIES_KEPT: usize = 16;
const TITLE_CHARS: usize = 256;

pub struct Terminal {
    pub screen: Screen,
    pub ring: Ring,
    pub viewers: Viewers,
    pub tracker: Tracker,
    pub facts: Facts,
    effects: Effects,
}

impl Terminal {
    pub fn new(facts: Facts, history_lines: usize) -> Self {
        Self {
            screen: Screen::new(facts.size, history_lines),
            ring: Ring::new(RING, facts.size),
            viewers: Viewers::default(),
            tracker: Tracker::new(Instant::now()),
            facts,
            effects: Effects::default(),
        }
    }

    /// Takes in the program's output, and gives the answers to its queries.
    pub fn feed(&mut self, output: &[u8]) -> Vec<u8> {
        self.screen.feed(output, &mut self.effects);
        self.apply_effects()
    }

    /// The program has ended.
    pub fn finish(&mut self) {
        self.screen.finish(&mut self.effects);
        self.apply_effects();
        self.note_title();
        self.facts.foreground.clear();
    }

    /// Follows the viewer that was active last. Gives the size if it has changed.
    pub fn follow_viewers(&mut self) -> Option<Size> {
        let is_new = |size: &Size| *size != self.facts.size && self.facts.exit.is_none();
        let size = self.viewers.size().filter(is_new)?;
        self.screen.resize(size);
        self.ring.resize(size);
        self.facts.size = size;
        Some(size)
    }

    pub fn note_title(&mut self) {
        self.facts.title = text::printable(self.screen.title()).chars().take(TITLE_CHARS).collect();
    }

    pub fn note_directory(&mut self, directory: PathBuf) {
        let directory = OsText::from(directory);
        self.facts.directories.retain(|earlier| *earlier != directory);
        self.facts.directories.insert(0, directory);
        self.facts.directories.truncate(DIRECTORIES_KEPT);
    }

    /// The reply to a read, or `None` if it must wait.
    pub fn read(&self, from: u64, known: Size) -> Option<(Reply, Vec<u8>)> {
        let Some((output, size)) = self.ring.read(from, OUTPUT_CHUNK) else {
            return Some((Reply::Gone, Vec::new()));
        };
        if !output.is_empty() || size != known {
            return Some((Reply::Output { head: self.ring.head(), size }, output));
        }
        self.facts.exit.map(|exit| (Reply::Exited { exit }, output))
    }

    pub fn snapshot(&mut self, history: usize) -> (Reply, Vec<u8>) {
        let snapshot = self.screen.snapshot(history);
        let (seq, size) = (self.ring.head(), self.facts.size);
        (Reply::Snapshot { seq, size, omitted: snapshot.omitted_lines }, snapshot.bytes)
    }

    pub fn remains(&mut self) -> Remains {
        let (head, size) = (self.ring.head(), self.facts.size);
        let reach = head.saturating_sub(limits::RESUME_GAP);
        let from = reach.max(self.ring.tail()).max(self.ring.last_resize());
        let output = self.ring.read(from, usize::MAX).map(|(output, _)| Bytes::from(output));
        let screen = self.screen.snapshot(0);
        let preview = self.screen.preview(size.rows.into());
        Remains {
            about: About { head, size, history_lines: screen.omitted_lines, preview },
            output: output.unwrap_or_default(),
            screen: screen.bytes.into(),
            history: self.screen.snapshot(usize::MAX).bytes.into(),
        }
    }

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
