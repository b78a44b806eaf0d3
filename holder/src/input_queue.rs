//! Input that the terminal hasn't taken yet, from all writers, in the order that it came. No I/O.
//!
//! A program that isn't reading lets the PTY fill up, and then input waits here, also after its
//! sender has left. In line mode the kernel silently drops what a line has beyond its limit. So a
//! line that nears the limit is followed by the end-of-file key, which in mid-line only hands the
//! text so far to the program and is not itself read.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use bytes::{Buf, Bytes};

use super::paste;
use transom_platform as platform;

/// The length at which a line is handed over with the end-of-file key. It is a little under the
/// kernel's limit, since that key may have to wait for a byte that isn't a control character.
const LONG_LINE: usize = platform::LONGEST_LINE - 64;

/// The writing end of a PTY.
pub trait Sink {
    /// How many bytes it took. Zero if it is full.
    fn write(&mut self, bytes: &[u8]) -> usize;
    /// The end-of-file key, if the terminal is in line mode and has one.
    fn end_of_file(&self) -> Option<u8>;
}

/// The queue. `R` is a receipt: whatever the caller wants back once a piece has been written or
/// dropped.
pub struct InputQueue<R> {
    pieces: VecDeque<Piece<R>>,
    bytes: usize,
    /// When the first piece's pause ends, once it has begun.
    resume_at: Option<Instant>,
    /// An upper bound on the length of the kernel's unfinished line.
    line: usize,
    /// The last byte written made that line long, so the end-of-file key must come next.
    owes_end_of_file: bool,
    /// The last bytes written, enough to hold a paste's marker.
    latest: [u8; paste::END.len()],
    is_in_paste: bool,
}

struct Piece<R> {
    bytes: Bytes,
    pause: Duration,
    receipt: R,
}

/// What writing has to wait for.
#[derive(Debug, PartialEq, Eq)]
pub enum WaitFor {
    /// The queue is empty.
    Input,
    /// The terminal is full.
    Room,
    /// The end of the next piece's pause.
    Time(Instant),
}

impl<R> Default for InputQueue<R> {
    fn default() -> Self {
        Self {
            pieces: VecDeque::new(),
            bytes: 0,
            resume_at: None,
            line: 0,
            owes_end_of_file: false,
            latest: Default::default(),
            is_in_paste: false,
        }
    }
}

impl<R> InputQueue<R> {
    /// The piece is written `pause` after the one before it.
    pub fn push(&mut self, bytes: Bytes, pause: Duration, receipt: R) {
        self.bytes += bytes.len();
        self.pieces.push_back(Piece { bytes, pause, receipt });
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether the terminal has taken the start of a bracketed paste, and not its end.
    pub fn is_in_paste(&self) -> bool {
        self.is_in_paste
    }

    /// Drops the pieces whose receipts match, and gives those receipts.
    pub fn discard(&mut self, matches: impl Fn(&R) -> bool) -> Vec<R> {
        let (dropped, kept): (VecDeque<_>, _) =
            self.pieces.drain(..).partition(|piece| matches(&piece.receipt));
        (self.pieces, self.resume_at, self.owes_end_of_file) = (kept, None, false);
        self.bytes = self.pieces.iter().map(|piece| piece.bytes.len()).sum();
        dropped.into_iter().map(|piece| piece.receipt).collect()
    }

    /// Writes all that it can, and hands back the receipts of the pieces that are done.
    pub fn write_to(
        &mut self,
        sink: &mut impl Sink,
        now: Instant,
        mut done: impl FnMut(R),
    ) -> WaitFor {
        loop {
            if self.owes_end_of_file {
                if let Some(key) = sink.end_of_file()
                    && sink.write(&[key]) == 0
                {
                    return WaitFor::Room;
                }
                (self.line, self.owes_end_of_file) = (0, false);
            }
            let Some(piece) = self.pieces.front() else { return WaitFor::Input };
            let resume_at = *self.resume_at.get_or_insert(now + piece.pause);
            if now < resume_at {
                return WaitFor::Time(resume_at);
            }
            if piece.bytes.is_empty() {
                self.resume_at = None;
                self.pieces.pop_front().map(|piece| piece.receipt).map(&mut done);
                continue;
            }
            let is_line_mode = sink.end_of_file().is_some();
            let may_be_cut = is_line_mode && self.line + piece.bytes.len() >= LONG_LINE;
            let step = if may_be_cut { self.until_line_is_long(&piece.bytes) } else { None };
            let bytes = piece.bytes.slice(..step.unwrap_or(piece.bytes.len()));
            let count = sink.write(&bytes);
            if count == 0 {
                return WaitFor::Room;
            }
            self.note_written(&bytes[..count]);
            if !is_line_mode {
                self.line = 0;
            }
            self.owes_end_of_file = step == Some(count);
            self.pieces[0].bytes.advance(count);
        }
    }

    /// How many of `bytes` to write before the end-of-file key: up to the first byte of text that
    /// makes a line long. A control character may have erased the line, and on an empty line that
    /// key would end the program's input.
    fn until_line_is_long(&self, bytes: &[u8]) -> Option<usize> {
        let mut line = self.line;
        let last = bytes.iter().position(|&byte| {
            line = line_after(line, byte);
            line >= LONG_LINE && (byte == b'\t' || !byte.is_ascii_control())
        });
        last.map(|index| index + 1)
    }

    fn note_written(&mut self, bytes: &[u8]) {
        self.bytes -= bytes.len();
        for &byte in bytes {
            self.line = line_after(self.line, byte);
            self.latest.rotate_left(1);
            self.latest[paste::END.len() - 1] = byte;
            self.is_in_paste =
                self.latest == paste::START || self.is_in_paste && self.latest != paste::END;
        }
    }
}

fn line_after(line: usize, byte: u8) -> usize {
    if matches!(byte, b'\r' | b'\n') { 0 } else { line + 1 }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select};

    use super::*;

    const END_OF_FILE: u8 = 4;
    const KILL_LINE: u8 = 0x15;

    /// A terminal that cuts lines as the kernel does, and takes `room` bytes before it is full.
    #[derive(Default)]
    struct Kernel {
        is_raw: bool,
        room: usize,
        line: Vec<u8>,
        read: Vec<u8>,
        has_ended_input: bool,
    }

    impl Sink for Kernel {
        fn write(&mut self, bytes: &[u8]) -> usize {
            let count = bytes.len().min(self.room);
            self.room -= count;
            for &byte in &bytes[..count] {
                match byte {
                    _ if self.is_raw => self.read.push(byte),
                    END_OF_FILE if self.line.is_empty() => self.has_ended_input = true,
                    END_OF_FILE => self.read.append(&mut self.line),
                    KILL_LINE => self.line.clear(),
                    b'\n' => self.read.extend(self.line.drain(..).chain([byte])),
                    _ if self.line.len() < platform::LONGEST_LINE => self.line.push(byte),
                    _ => {}
                }
            }
            count
        }

        fn end_of_file(&self) -> Option<u8> {
            (!self.is_raw).then_some(END_OF_FILE)
        }
    }

    /// Gives the kernel, and the pieces' numbers in the order that they were done.
    fn play(pieces: &[Vec<u8>], room: usize, is_raw: bool) -> (Kernel, Vec<usize>) {
        let (mut queue, mut done) = (InputQueue::default(), Vec::new());
        let mut kernel = Kernel { is_raw, ..Kernel::default() };
        for (number, piece) in pieces.iter().enumerate() {
            queue.push(piece.clone().into(), Duration::ZERO, number);
            while queue.write_to(&mut kernel, Instant::now(), |it| done.push(it)) == WaitFor::Room {
                kernel.room = room;
            }
        }
        assert_eq!(queue.bytes(), 0);
        (kernel, done)
    }

    fn runs_of(bytes: &'static [u8]) -> impl Strategy<Value = Vec<Vec<u8>>> {
        let run =
            (select(bytes), prop_oneof![0..3_usize, LONG_LINE - 3..LONG_LINE + 3, 0..9000_usize]);
        vec(run.prop_map(|(byte, count)| vec![byte; count]), 0..6)
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn lines_of_any_length_arrive_whole(
            mut pieces in runs_of(b"ab\t\n"),
            room in 1..10_000_usize,
            is_raw: bool,
        ) {
            pieces.push(b"\n".into());
            let (kernel, done) = play(&pieces, room, is_raw);
            prop_assert!(kernel.read == pieces.concat());
            prop_assert_eq!(done, Vec::from_iter(0..pieces.len()));
        }

        #[test]
        fn editing_a_long_line_never_ends_the_input(
            pieces in runs_of(&[b'a', KILL_LINE]),
            room in 1..10_000_usize,
        ) {
            prop_assert!(!play(&pieces, room, false).0.has_ended_input);
        }
    }

    #[test]
    fn a_pause_counts_from_the_end_of_the_piece_before() {
        let (mut queue, mut kernel) = (InputQueue::default(), Kernel::default());
        let (start, pause) = (Instant::now(), Duration::from_secs(1));
        queue.push("text".into(), Duration::ZERO, ());
        queue.push("\n".into(), pause, ());
        assert_eq!(queue.write_to(&mut kernel, start, drop), WaitFor::Room);
        kernel.room = 100;
        let later = start + 5 * pause;
        assert_eq!(queue.write_to(&mut kernel, later, drop), WaitFor::Time(later + pause));
        assert_eq!(queue.write_to(&mut kernel, later + pause, drop), WaitFor::Input);
        assert_eq!(kernel.read, b"text\n");
    }

    #[test]
    fn a_paste_that_was_cut_short_is_known() {
        let (mut queue, mut kernel) = (InputQueue::default(), Kernel::default());
        queue.push(paste::encode(b"some text", true).into(), Duration::ZERO, "paste");
        for room in [3, 5] {
            kernel.room = room;
            queue.write_to(&mut kernel, Instant::now(), drop);
        }
        assert_eq!(queue.discard(|_| true), ["paste"]);
        assert!(queue.is_in_paste());
    }
}
