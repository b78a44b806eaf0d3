//! A logical line, packed: its text, and a run for each stretch that isn't plain.

use std::mem;

use transom_spec::wire::terminal::Position;

use crate::cell::{Cell, LAYOUT, width};
use crate::extras::{ExtraId, Extras};

/// Stands in the text for a cell in which nothing was printed.
pub const BLANK: char = '\0';
/// What the allocator adds to a piece's two allocations, roughly.
const OVERHEAD_BYTES: usize = 32;

/// A whole line, or part of a very long one, so that nothing has to unpack more than it shows.
pub struct Piece {
    pub start: Position,
    /// Its cells. Coloured blanks may follow them, which fill a row but never begin a new one.
    pub width: u32,
    /// With combining marks, so that it can be searched.
    text: Box<str>,
    /// Text after the last run is plain.
    runs: Box<[Run]>,
}

/// The text from the end of the run before, up to the byte `end`, is in the style of `pen`.
#[derive(Clone, Copy)]
struct Run {
    end: u32,
    pen: Cell,
}

/// Packs cells. Its buffers are reused, so that a piece is allocated once and exactly.
#[derive(Default)]
pub struct Packer {
    text: String,
    runs: Vec<Run>,
}

impl Piece {
    pub fn new(start: Position) -> Self {
        Self { start, width: 0, text: Box::default(), runs: Box::default() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + OVERHEAD_BYTES + self.text.len() + size_of_val(&*self.runs)
    }

    /// One cell for each character or blank. A wide character isn't yet split in halves.
    pub fn characters(&self) -> impl Iterator<Item = Cell> {
        let mut runs = self.runs.iter().peekable();
        // Marks are drawn from the pen's extras, as on the screen.
        let shown = self.text.char_indices().filter(|&(_, c)| c.is_ascii() || width(c) > 0);
        shown.map(move |(at, c)| {
            while runs.next_if(|run| run.end as usize <= at).is_some() {}
            let pen = runs.peek().map_or_else(Cell::default, |run| run.pen);
            if c == BLANK { Cell::blank(pen.bg) } else { Cell { c, ..pen } }
        })
    }

    pub fn renumber_extras(&mut self, renumber: &mut impl FnMut(ExtraId) -> ExtraId) {
        self.runs.iter_mut().rev().for_each(|run| run.pen.extra = renumber(run.pen.extra));
    }
}

impl Packer {
    /// Adds `cells` to the end of the piece's text. The caller sets its width.
    pub fn append(&mut self, piece: &mut Piece, cells: &[Cell], extras: &Extras) {
        let offset = piece.text.len();
        let (mut pen, mut is_styled) = (Cell::default(), false);
        self.text.clear();
        self.runs.clear();
        // Most rows of a flood are plain ASCII, and comparing styles would be most of its cost.
        let plain = cells.iter().take_while(|cell| cell.is_plain_ascii());
        self.text.extend(plain.map(|cell| char::from(cell.c as u8 & 0x7f)));
        let rest = &cells[self.text.len()..];
        for cell in rest.iter().filter(|cell| !cell.is_second_half()) {
            let own = Cell { c: '\0', flags: cell.flags - LAYOUT, ..*cell };
            // A blank has only a background, so it needn't end a run.
            if own != pen && (cell.c != BLANK || cell.bg != pen.bg) {
                self.end_run(offset, mem::replace(&mut pen, own));
                is_styled = own != Cell::default();
            }
            self.text.push(cell.c);
            if cell.extra != ExtraId::NONE {
                self.text.push_str(&extras[cell.extra].marks);
            }
        }
        if is_styled {
            self.end_run(offset, pen);
        }

        let mut text = String::from(mem::take(&mut piece.text));
        text.reserve_exact(self.text.len());
        piece.text = (text + &self.text).into();
        if !self.runs.is_empty() {
            let mut runs = Vec::from(mem::take(&mut piece.runs));
            // A style that goes on across the soft wrap leaves an empty plain run between.
            let covered = runs.last().map_or(0, |run| run.end);
            let new = &self.runs[usize::from(self.runs[0].end == covered)..];
            runs.reserve_exact(new.len());
            runs.extend_from_slice(new);
            piece.runs = runs.into();
        }
    }

    fn end_run(&mut self, offset: usize, pen: Cell) {
        self.runs.push(Run { end: (offset + self.text.len()) as u32, pen });
    }
}
