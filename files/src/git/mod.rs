//! `changes` and `diff`: what has changed in a session's git repository.

mod repository;
mod status;

use std::path::{Component, Path};

use bytes::Bytes;
use ring::digest::{SHA256, digest};
use transom_spec::{
    limits,
    wire::{
        ErrorCode, Ref, Refusal,
        files::{Area, ChangeStatus, Changed, ContentKind, File},
    },
};

use self::{repository::Repository, status::Status};
use super::{
    BaseDirs, OpenRead, blocking,
    content_type::{ContentType, guess_encoding},
    paths, refusals, take_while_fits,
};

/// Arguments for a plain unified diff that runs no external program, whatever the configuration
/// says.
const DIFF: [&str; 9] = [
    "diff",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--ignore-submodules=dirty",
    "--submodule=short",
    "--find-renames",
    "--src-prefix=a/",
    "--dst-prefix=b/",
];

/// The changed files of the repository that contains the current directory.
pub async fn changes(dirs: BaseDirs) -> Result<Changed, Refusal> {
    let repository = Repository::containing(&dirs.current).await?;
    let status = Status::of(&repository, "--untracked-files=all").await?;
    let count = status.files.len();
    let files = take_while_fits(status.files.into_iter().take(limits::CHANGED_FILES));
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
    let path = repository.root.join(paths::from_text(&text));
    let relative = &*within(&repository.root, &path)?;

    let status;
    let mut arguments = DIFF.to_vec();
    if area == Area::Untracked {
        check_comparable(&path).await?;
        arguments.extend(["--no-index", "--", "/dev/null"]);
        arguments.push(if relative == "-" { "./-" } else { relative });
    } else {
        status = Status::of(&repository, "--untracked-files=no").await?;
        let listed = status.files.iter().find(|file| file.path == relative && file.area == area);
        if area == Area::Staged {
            arguments.push("--cached");
        } else if listed.is_some_and(|file| file.status == ChangeStatus::Conflicted) {
            arguments.push("HEAD");
        }
        arguments.extend(["--", relative]);
        // Without its old name, a renamed file would look new.
        arguments.extend(listed.and_then(|file| file.from.as_deref()));
    }
    let output = repository.git(&arguments, limits::TEXT_READ).await?;
    let (data, truncated) = (Bytes::from(output.bytes), output.truncated);
    blocking::run(path.clone(), move || {
        Ok(OpenRead::in_memory(describe(&path, &data, truncated), data))
    })
    .await
}

fn within(root: &Path, path: &Path) -> Result<String, Refusal> {
    let descends = |rest: &&Path| rest.components().all(|part| part != Component::ParentDir);
    let relative = path.strip_prefix(root).ok().filter(descends).map(paths::to_text);
    let outside = || refusals::about(path, ErrorCode::BadPath, "is not a file of this repository");
    relative.filter(|relative| !relative.is_empty()).ok_or_else(outside)
}

/// Refuses anything but a regular file or a symlink. `git diff --no-index` would open a FIFO too.
async fn check_comparable(path: &Path) -> Result<(), Refusal> {
    let path = path.to_owned();
    blocking::run(path.clone(), move || match path.symlink_metadata() {
        Ok(link) if link.is_symlink() && !path.is_dir() => Ok(()),
        Ok(_) | Err(_) => {
            let metadata = path.metadata().map_err(|error| refusals::from_io(&path, &error))?;
            refusals::unless_regular(&path, &metadata)
        }
    })
    .await
}

fn describe(path: &Path, data: &Bytes, truncated: bool) -> File {
    let blocks = data.chunks(limits::FILE_CHUNK).map(|block| data.slice_ref(block));
    File {
        r#ref: Ref::default(),
        path: paths::to_text(path),
        size: data.len() as u64,
        mime: ContentType::Text(guess_encoding(&[], blocks)).mime(),
        kind: ContentKind::Text,
        truncated,
        etag: hex::encode(&digest(&SHA256, data).as_ref()[..16]),
        mtime: 0,
        offset: 0,
        unchanged: false,
    }
}
