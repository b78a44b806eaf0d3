//! `changes` and `diff`: what isn't committed in the repository around a session's directory.

use bytes::Bytes;
use transom_spec::{
    limits,
    wire::{
        Refusal,
        files::{Area, Changed, ChangedFile},
    },
};

use super::{
    change::Change,
    diff::{in_memory, sides_of, unified_diff},
    repository::Repository,
    status::Status,
};
use crate::{
    BaseDirs, OpenRead,
    content_type::{ContentType, guess_encoding_of},
    paths, take_while_fits,
};

/// The changed files of the repository that contains the current directory.
pub async fn changes(dirs: BaseDirs) -> Result<Changed, Refusal> {
    let repository = Repository::containing(&dirs.current).await?;
    let status = Status::of_all(&repository).await?;
    let count = status.changes.len();
    let listed =
        status.changes.into_iter().filter_map(|Change { path, area, status, from, .. }| {
            Some(ChangedFile { path, area: area?, status, from })
        });
    let files = take_while_fits(listed.take(limits::CHANGED_FILES));
    Ok(Changed {
        root: paths::to_text(&repository.root),
        branch: status.branch,
        truncated: status.truncated || files.len() < count,
        files,
    })
}

/// The unified diff of the file at `text`, which is absolute or relative to the repository's root.
pub async fn diff(dirs: BaseDirs, text: String, area: Area) -> Result<OpenRead, Refusal> {
    paths::check(&text)?;
    let repository = Repository::containing(&dirs.current).await?;
    let path = repository.relative(&text)?;
    let status = match area {
        Area::Untracked => Status::default(),
        _ => Status::of_tracked(&repository).await?,
    };
    // Only the list knows of a conflict, and of a renamed file's old name.
    let listed = status.changes.iter().find(|it| it.path == path && it.area == Some(area));
    let file = sides_of(path, area, listed, status.head.as_ref());
    let output = unified_diff(&repository, &file, &[], limits::TEXT_READ).await?;
    let name = paths::to_text(&repository.path_of(&file.path));
    let as_text = |data: &Bytes| ContentType::Text(guess_encoding_of(data));
    in_memory(name, output, as_text).await
}
