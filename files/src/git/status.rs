//! Git's status, in its second porcelain format.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

use transom_spec::wire::{
    Refusal,
    files::{Area, ChangeStatus, ChangedFile},
};

use super::repository::Repository;
use crate::paths::to_text;

/// Far more than one answer can list.
const OUTPUT_LIMIT: u64 = 4 << 20;

#[derive(Debug, Default)]
pub struct Status {
    pub branch: String,
    pub files: Vec<ChangedFile>,
    pub truncated: bool,
}

impl Status {
    pub async fn of(repository: &Repository, untracked: &str) -> Result<Self, Refusal> {
        let arguments = [
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--renames",
            // Looking inside a submodule would run git there, under the submodule's own config.
            "--ignore-submodules=dirty",
            untracked,
        ];
        let output = repository.git(&arguments, OUTPUT_LIMIT).await?;
        Ok(Self {
            truncated: output.truncated,
            ..Self::parse(&to_text(OsStr::from_bytes(&output.bytes).as_ref()))
        })
    }

    fn parse(output: &str) -> Self {
        let mut status = Self::default();
        // A record that was cut off has no terminator.
        let mut records = output.split_inclusive('\0').filter_map(|text| text.strip_suffix('\0'));
        while let Some(record) = records.next() {
            let path_after = |fields: usize| record.splitn(fields + 1, ' ').nth(fields);
            let letters = record.get(2..4).unwrap_or_default();
            match record.split_once(' ') {
                Some(("#", header)) => {
                    let name = header.strip_prefix("branch.head ");
                    status.branch.extend(name.filter(|name| *name != "(detached)"));
                }
                Some(("1", _)) => status.add_tracked(letters, path_after(8), None),
                Some(("2", _)) => status.add_tracked(letters, path_after(9), records.next()),
                Some(("u", _)) => {
                    status.add(path_after(10), Area::Unstaged, ChangeStatus::Conflicted, None);
                }
                Some(("?", path)) => {
                    status.add(Some(path), Area::Untracked, ChangeStatus::Added, None);
                }
                _ => {}
            }
        }
        status
    }

    fn add_tracked(&mut self, letters: &str, path: Option<&str>, from: Option<&str>) {
        for (letter, area) in letters.chars().zip([Area::Staged, Area::Unstaged]) {
            match letter {
                '.' => {}
                'A' | 'C' => self.add(path, area, ChangeStatus::Added, None),
                'D' => self.add(path, area, ChangeStatus::Deleted, None),
                'R' => self.add(path, area, ChangeStatus::Renamed, from),
                _ => self.add(path, area, ChangeStatus::Modified, None),
            }
        }
    }

    fn add(&mut self, path: Option<&str>, area: Area, status: ChangeStatus, from: Option<&str>) {
        let from = from.map(str::to_owned);
        self.files.extend(path.map(|path| ChangedFile { path: path.into(), area, status, from }));
    }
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
            cut in "[12u?#] [^\0]{0,40}",
        ) {
            let status = Status::parse(&format!(
                "2 RM N... 100644 100644 100644 aa bb R90 {name}\0{old}\0? {name}\0{cut}"
            ));
            let files: Vec<_> =
                status.files.iter().map(|file| (&file.path, file.area, file.from.as_ref())).collect();
            prop_assert_eq!(files, [
                (&name, Area::Staged, Some(&old)),
                (&name, Area::Unstaged, None),
                (&name, Area::Untracked, None),
            ]);
        }
    }
}
