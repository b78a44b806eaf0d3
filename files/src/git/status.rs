//! Git's status, in its second porcelain format.

use transom_spec::wire::{
    Refusal,
    files::{Area, ChangeStatus},
    review::ObjectId,
};

use super::{
    change::{Change, Object, fields, status_of},
    repository::{LIST_OUTPUT, Repository},
    short_digest,
};

#[derive(Debug, Default)]
pub struct Status {
    /// Empty when HEAD is detached.
    pub branch: String,
    /// `None` ahead of the first commit.
    pub head: Option<ObjectId>,
    pub changes: Vec<Change>,
    pub truncated: bool,
}

impl Status {
    /// Of the files that git tracks.
    pub async fn of_tracked(repository: &Repository) -> Result<Self, Refusal> {
        Self::ask(repository, "--untracked-files=no").await
    }

    /// With untracked files. A repository among them is one change, whose path ends in a slash.
    pub async fn of_all(repository: &Repository) -> Result<Self, Refusal> {
        Self::ask(repository, "--untracked-files=all").await
    }

    pub fn staged(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.area == Some(Area::Staged))
    }

    /// Changes with whatever a commit would be made of: its branch, its parent and its files.
    pub fn staged_digest(&self) -> String {
        short_digest(&(&self.branch, &self.head, Vec::from_iter(self.staged())))
    }

    async fn ask(repository: &Repository, untracked: &str) -> Result<Self, Refusal> {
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
        let output = repository.git(&arguments, LIST_OUTPUT).await?;
        Ok(Self { truncated: output.truncated, ..Self::parse(&output.text()) })
    }

    fn parse(output: &str) -> Self {
        let mut status = Self::default();
        let mut records = fields(output);
        while let Some(record) = records.next() {
            // The path comes last, and may have spaces.
            let words = |count: usize| Vec::from_iter(record.splitn(count, ' '));
            match record.split_once(' ') {
                Some(("#", header)) => status.read_header(header),
                Some(("1", _)) => status.add_tracked(&words(9), None),
                Some(("2", _)) => status.add_tracked(&words(10), records.next()),
                Some(("u", _)) => status.add_conflict(&words(11)),
                Some(("?", path)) => status.changes.push(Change {
                    path: path.into(),
                    from: None,
                    status: ChangeStatus::Added,
                    area: Some(Area::Untracked),
                    old: Object::default(),
                    new: Object::default(),
                }),
                _ => {}
            }
        }
        status
    }

    fn read_header(&mut self, header: &str) {
        match header.split_once(' ') {
            Some(("branch.head", name)) if name != "(detached)" => self.branch = name.into(),
            Some(("branch.oid", id)) => self.head = id.parse().ok(),
            _ => {}
        }
    }

    fn add_tracked(&mut self, words: &[&str], from: Option<&str>) {
        let [_, letters, _, head_mode, index_mode, working_mode, head_id, index_id, .., path] =
            *words
        else {
            return;
        };
        let index = Object::parse(index_mode, index_id);
        let areas = [
            (Area::Staged, Object::parse(head_mode, head_id), index.clone()),
            (Area::Unstaged, index, Object::parse(working_mode, "")),
        ];
        for (letter, (area, old, new)) in letters.chars().zip(areas).filter(|it| it.0 != '.') {
            let (path, status) = (path.into(), status_of(letter));
            let from = from.filter(|_| status == ChangeStatus::Renamed).map(str::to_owned);
            self.changes.push(Change { path, from, status, area: Some(area), old, new });
        }
    }

    fn add_conflict(&mut self, words: &[&str]) {
        let [.., our_mode, _, working_mode, _, our_id, _, path] = *words else { return };
        self.changes.push(Change {
            path: path.into(),
            from: None,
            status: ChangeStatus::Conflicted,
            area: Some(Area::Unstaged),
            old: Object::parse(our_mode, our_id),
            new: Object::parse(working_mode, ""),
        });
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
                "2 RM N... 100644 100644 100644 aa bb R90 {name}\0{old}\0\
                 u UU N... 100644 100644 100644 100644 aa bb cc {name}\0? {name}\0{cut}"
            ));
            let files = status.changes.iter().map(|it| (&it.path, it.area.unwrap(), it.from.as_ref()));
            prop_assert_eq!(Vec::from_iter(files), [
                (&name, Area::Staged, Some(&old)),
                (&name, Area::Unstaged, None),
                (&name, Area::Unstaged, None),
                (&name, Area::Untracked, None),
            ]);
        }
    }
}
