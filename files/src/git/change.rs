//! One changed file as git's lists give it, and the parser for the list between two commits.

use serde::Serialize;
use transom_spec::wire::{
    files::{Area, ChangeStatus},
    review::ObjectId,
};

/// A file that differs between two sides.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub path: String,
    /// Its old path, if it was renamed.
    pub from: Option<String>,
    pub status: ChangeStatus,
    /// `None` between two commits.
    pub area: Option<Area>,
    pub old: Object,
    pub new: Object,
}

/// What a side has at a path.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Object {
    /// Git's mode. It is 0 for a missing file, and for an untracked one.
    pub mode: u32,
    /// `None` for a missing file, and for one in the working tree.
    pub id: Option<ObjectId>,
}

impl Object {
    pub const SYMLINK: u32 = 0o120_000;
    pub const SUBMODULE: u32 = 0o160_000;

    /// From git's own words. An id of zeros means none.
    pub fn parse(mode: &str, id: &str) -> Self {
        let id = id.parse().ok().filter(|_| id.bytes().any(|digit| digit != b'0'));
        Self { mode: u32::from_str_radix(mode, 8).unwrap_or(0), id }
    }

    /// The id of its content. A submodule has none: its id is that of a commit.
    pub fn blob(&self) -> Option<ObjectId> {
        self.id.clone().filter(|_| self.mode != Self::SUBMODULE)
    }
}

impl Change {
    /// The mode that it has now, or had before it was deleted.
    pub fn mode(&self) -> u32 {
        if self.status == ChangeStatus::Deleted { self.old.mode } else { self.new.mode }
    }
}

/// The status that one of git's letters stands for.
pub fn status_of(letter: char) -> ChangeStatus {
    match letter {
        'A' | 'C' => ChangeStatus::Added,
        'D' => ChangeStatus::Deleted,
        'R' => ChangeStatus::Renamed,
        _ => ChangeStatus::Modified,
    }
}

/// The fields of output that git wrote with `-z`. One that was cut off has no NUL, and is left out.
pub fn fields(output: &str) -> impl Iterator<Item = &str> {
    output.split_inclusive('\0').filter_map(|field| field.strip_suffix('\0'))
}

/// Reads the output of `git diff --raw -z`.
pub fn parse_raw(output: &str) -> Vec<Change> {
    let mut fields = fields(output);
    let next = || {
        let words: Vec<_> = fields.next()?.strip_prefix(':')?.split(' ').collect();
        let [old_mode, new_mode, old_id, new_id, letters] = words[..] else { return None };
        let status = status_of(letters.chars().next()?);
        let from = if status == ChangeStatus::Renamed { Some(fields.next()?.into()) } else { None };
        let (old, new) = (Object::parse(old_mode, old_id), Object::parse(new_mode, new_id));
        Some(Change { path: fields.next()?.into(), from, status, area: None, old, new })
    };
    std::iter::from_fn(next).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_name_survives_and_a_cut_record_is_dropped(
            name in "[^\0]{1,20}",
            old in "[^\0]{1,20}",
            cut in 1..20_usize,
        ) {
            let (id, none) = ("a".repeat(40), "0".repeat(40));
            let added = format!(":000000 120000 {none} {id} A\0last\0");
            let whole = format!(":100644 100755 {id} {id} R90\0{old}\0{name}\0{added}");
            let changes = parse_raw(&whole);
            prop_assert_eq!((&changes[0].path, changes[0].from.as_ref()), (&name, Some(&old)));
            prop_assert_eq!((&changes[1].old, changes[1].mode()), (&Object::default(), Object::SYMLINK));
            prop_assert_eq!(&parse_raw(&whole[..whole.len() - cut])[..], &changes[..1]);
        }
    }
}
