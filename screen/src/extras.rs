//! Attributes that few cells have: a hyperlink, combining marks, rare styles. Each combination is
//! stored once, and a cell holds only its id, which keeps cells small.

use std::collections::HashMap;
use std::ops::Index;
use std::sync::Arc;

use crate::limits::EXTRAS_BYTES;
use crate::style::RareStyle;

/// What an entry costs beyond its text. It also keeps their number within an [`ExtraId`].
const ENTRY_BYTES: usize = 160;
const _: () = assert!(EXTRAS_BYTES / ENTRY_BYTES < u16::MAX as usize / 4 * 3);

/// An index into [`Extras`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExtraId(u16);

impl ExtraId {
    pub const NONE: Self = Self(0);
}

/// The body of an OSC 8: parameters, a semicolon and the URL.
pub type Link = Arc<str>;

/// One combination of such attributes.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Extra {
    pub link: Option<Link>,
    pub marks: Box<str>,
    pub rare: RareStyle,
}

/// The table of all combinations that are in use.
pub struct Extras {
    entries: Vec<Arc<Extra>>,
    ids: HashMap<Arc<Extra>, ExtraId>,
    bytes: usize,
}

impl Default for Extras {
    fn default() -> Self {
        let none = Arc::new(Extra::default());
        Self { entries: vec![none.clone()], ids: [(none, ExtraId::NONE)].into(), bytes: 0 }
    }
}

impl Extras {
    pub fn intern(&mut self, extra: Extra) -> ExtraId {
        self.ids.get(&extra).copied().unwrap_or_else(|| self.insert(Arc::new(extra)))
    }

    pub fn is_full(&self) -> bool {
        self.bytes > EXTRAS_BYTES
    }

    /// Empties the table, and returns a function that copies an old entry into it and gives the new
    /// id. Once the table is half full that function gives `NONE`, so call it for the newest cells
    /// first.
    pub fn renumber(&mut self) -> impl FnMut(ExtraId) -> ExtraId {
        let old = std::mem::take(self).entries;
        let mut moved = vec![None; old.len()];
        moved[0] = Some(ExtraId::NONE);
        move |ExtraId(id)| {
            *moved[usize::from(id)].get_or_insert_with(|| match self.bytes < EXTRAS_BYTES / 2 {
                true => self.insert(old[usize::from(id)].clone()),
                false => ExtraId::NONE,
            })
        }
    }

    fn insert(&mut self, extra: Arc<Extra>) -> ExtraId {
        let id = ExtraId(self.entries.len() as u16);
        self.bytes += ENTRY_BYTES + extra.marks.len() + extra.link.as_deref().map_or(0, str::len);
        self.entries.push(extra.clone());
        self.ids.insert(extra, id);
        id
    }
}

impl Index<ExtraId> for Extras {
    type Output = Extra;

    fn index(&self, id: ExtraId) -> &Extra {
        &self.entries[usize::from(id.0)]
    }
}

pub fn write_link(link: Option<&str>, out: &mut Vec<u8>) {
    put!(out, "\x1b]8;{}\x1b\\", link.unwrap_or(";"));
}
