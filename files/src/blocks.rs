//! Takes a file's content block by block, and notices when a followed file starts again.

use std::{
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use bytes::Bytes;
use transom_spec::limits;

use super::content::Content;

/// How much is read at once. Eight chunks share the cost of a hop between threads, and still fit
/// the processor's cache.
const BLOCK: usize = 8 * limits::FILE_CHUNK;
/// How often a followed file is polled. Change notifications would miss network mounts.
pub const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);
/// How many of the bytes already taken are read again at each poll. If they differ, the file was
/// truncated, even if it has since outgrown its old size.
const FOLLOW_OVERLAP: usize = 256;

/// A position in a file's content, which moves forward.
pub struct Blocks {
    pub content: Content,
    pub position: u64,
    /// How many more bytes may be taken.
    pub left: u64,
    followed: Option<Followed>,
}

struct Followed {
    /// The path as it was asked, which may come to mean another file.
    name: PathBuf,
    /// The last bytes before the position.
    overlap: Bytes,
}

/// What comes next in a file.
pub enum Step {
    Block(Bytes),
    /// There is no more, or no more yet.
    End,
    /// A followed file was truncated or replaced, and the position is 0 again.
    Reset,
}

impl Blocks {
    /// Gives up to `left` bytes from `position` on.
    pub fn new(content: Content, position: u64, left: u64) -> Self {
        Self { content, position, left, followed: None }
    }

    /// From now on, watches for a truncation, and for `name` leading to another file.
    pub fn follow(&mut self, name: PathBuf) -> io::Result<()> {
        let overlap = self.content.read_before(self.position, FOLLOW_OVERLAP)?;
        self.followed = Some(Followed { name, overlap });
        Ok(())
    }

    pub fn step(&mut self) -> io::Result<Step> {
        let Some(mut followed) = self.followed.take() else {
            return Ok(self.next_block()?.map_or(Step::End, Step::Block));
        };
        let step = self.step_following(&mut followed);
        self.followed = Some(followed);
        step
    }

    /// The next block, without a look at whether the file is still the same.
    pub fn next_block(&mut self) -> io::Result<Option<Bytes>> {
        let length = self.left.min(BLOCK as u64) as usize;
        let head = std::mem::take(&mut self.content.head);
        let mut block = match self.position == 0 && !head.is_empty() {
            true => head,
            false => self.content.read(self.position, length)?,
        };
        block.truncate(length);
        self.position += block.len() as u64;
        self.left -= block.len() as u64;
        Ok((!block.is_empty()).then_some(block))
    }

    fn step_following(&mut self, Followed { name, overlap }: &mut Followed) -> io::Result<Step> {
        // Check for a replacement before reading, so that the old file's last lines aren't missed.
        let replacement = self.replacement(name);
        if self.content.read_before(self.position, overlap.len())? == *overlap {
            if let Some(block) = self.next_block()? {
                let kept = &block[block.len().saturating_sub(FOLLOW_OVERLAP)..];
                let dropped = (overlap.len() + kept.len()).saturating_sub(FOLLOW_OVERLAP);
                *overlap = [&overlap[dropped..], kept].concat().into();
                return Ok(Step::Block(block));
            }
            match replacement.filter(|_| self.left > 0) {
                Some(replacement) => self.content = replacement,
                None => return Ok(Step::End),
            }
        }
        (self.position, self.content.head, *overlap) = (0, Bytes::new(), Bytes::new());
        Ok(Step::Reset)
    }

    /// The file that `name` now leads to, if that is no longer the one being read.
    fn replacement(&self, name: &Path) -> Option<Content> {
        let replaced = !self.content.file.is_same_file(&name.metadata().ok()?);
        replaced.then(|| Content::open(name, false).ok())?
    }
}
