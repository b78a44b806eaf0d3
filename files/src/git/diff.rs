//! `readDiffs` and `readBlob`: the lines that differ in a file, and content that git has stored.

use std::{os::unix::ffi::OsStrExt, path::PathBuf};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use ring::digest::{SHA256, digest};
use transom_spec::{
    limits,
    wire::{
        ErrorCode, Ref, Refusal,
        files::{Area, ChangeStatus, File},
        review::{FileDiff, FileSides, ObjectId, ReadDiffs, Side},
    },
};

use super::{
    change::Change,
    repository::{Output, Repository},
};
use crate::{
    BaseDirs, OpenRead, blocking,
    content_type::{ContentType, guess_encoding_of, sniff_all},
    paths, refusals,
};

/// Arguments for a plain diff that runs no external program, whatever the configuration says.
pub const DIFF: [&str; 6] = [
    "diff",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--ignore-submodules=dirty",
    "--submodule=short",
];
/// The form that `review.md` promises.
const REVIEW_FORMAT: [&str; 3] = ["--unified=3", "--inter-hunk-context=0", "--full-index"];
/// Diffs that are made at once, each by a git of its own.
const PARALLEL_DIFFS: usize = 4;

/// Streams one [`FileDiff`] for each of the request's files.
pub async fn read_diffs(dirs: BaseDirs, request: ReadDiffs) -> Result<OpenRead<()>, Refusal> {
    paths::check_count(&request.files)?;
    let repository = Repository::containing(&dirs.resolve(&request.root)?).await?;
    let limit = request.limit.unwrap_or(u64::MAX).min(limits::TEXT_READ);
    Ok(OpenRead::with_task((), move |lines| async move {
        let diffs = stream::iter(request.files).map(|file| file_diff(&repository, file, limit));
        let mut diffs = diffs.buffered(PARALLEL_DIFFS);
        while let Some(diff) = diffs.next().await {
            lines.send(&[diff]).await;
        }
        Ok(())
    }))
}

/// Reads the content that git has stored as `blob`.
pub async fn read_blob(dirs: BaseDirs, root: String, blob: ObjectId) -> Result<OpenRead, Refusal> {
    let repository = Repository::containing(&dirs.resolve(&root)?).await?;
    let output = repository.git(&["cat-file", "blob", blob.as_str()], limits::TEXT_READ).await?;
    if output.truncated {
        let msg = format!("This version has more than {} MiB.", limits::TEXT_READ >> 20);
        return Err(Refusal::new(ErrorCode::TooLarge, msg));
    }
    let mut read = in_memory(blob.to_string(), output, sniff_all).await?;
    read.header.etag = blob.to_string();
    Ok(read)
}

/// The sides between which the file at `path` is compared in `area`. `listed` is its entry in git's
/// status.
pub fn sides_of(
    path: String,
    area: Area,
    listed: Option<&Change>,
    head: Option<&ObjectId>,
) -> FileSides {
    let head = head.cloned().map_or(Side::Empty, Side::Commit);
    let (old, new) = match area {
        Area::Staged => (head, Side::Index),
        _ if listed.is_some_and(|it| it.status == ChangeStatus::Conflicted) => {
            (head, Side::Working)
        }
        Area::Unstaged => (Side::Index, Side::Working),
        Area::Untracked => (Side::Empty, Side::Working),
    };
    FileSides { path, from: listed.and_then(|it| it.from.clone()), old, new }
}

/// The arguments that make `git diff` compare `old` with `new`.
pub async fn side_arguments(
    repository: &Repository,
    old: &Side,
    new: &Side,
) -> Result<Vec<String>, Refusal> {
    let unordered = || Refusal::new(ErrorCode::BadMessage, "These sides can't be compared.");
    let tree = match old {
        Side::Index if *new == Side::Working => return Ok(Vec::new()),
        Side::Commit(id) => id.to_string(),
        // Its id depends on the repository's hash function.
        Side::Empty => repository.line(&["hash-object", "-t", "tree", "/dev/null"]).await?,
        Side::Index | Side::Working => return Err(unordered()),
    };
    match new {
        Side::Commit(id) => Ok(vec![tree, id.to_string()]),
        Side::Index => Ok(vec!["--cached".into(), tree]),
        Side::Working => Ok(vec![tree]),
        Side::Empty => Err(unordered()),
    }
}

/// A pathspec that means `path`, whatever characters it has.
pub fn literal(path: &str) -> String {
    format!(":(literal){path}")
}

/// Up to `limit` bytes of git's diff of one file, with the further options `format`.
pub async fn unified_diff(
    repository: &Repository,
    file: &FileSides,
    format: &[&str],
    limit: u64,
) -> Result<Output, Refusal> {
    let path = repository.relative(&file.path)?;
    let operands = if (&file.old, &file.new) == (&Side::Empty, &Side::Working) {
        if let Some(target) = untracked_link(repository.path_of(&path)).await? {
            return Ok(diff_of_new_link(&path, &target));
        }
        let path = if path == "-" { "./-".into() } else { path };
        vec!["--no-index".into(), "--".into(), "/dev/null".into(), path]
    } else {
        let mut operands = side_arguments(repository, &file.old, &file.new).await?;
        operands.extend(["--".into(), literal(&path)]);
        operands.push(match &file.from {
            // Without its old name, a renamed file would look new.
            Some(from) => literal(&repository.relative(from)?),
            // A directory that has taken the file's name would match too. `?*` spares a submodule.
            None => format!(":(exclude){}/?*", escape_glob(&path)),
        });
        operands
    };
    let options = ["--find-renames", "--src-prefix=a/", "--dst-prefix=b/"];
    let arguments = [&DIFF, &options[..], format].concat().into_iter();
    repository
        .git(&Vec::from_iter(arguments.chain(operands.iter().map(String::as_str))), limit)
        .await
}

/// A read of what git has printed, under the name `path`.
pub async fn in_memory(
    path: String,
    output: Output,
    judge: fn(&Bytes) -> ContentType,
) -> Result<OpenRead, Refusal> {
    blocking::run(path.clone(), move || {
        let data = Bytes::from(output.bytes);
        let content_type = judge(&data);
        let header = File {
            r#ref: Ref::default(),
            path,
            size: data.len() as u64,
            mime: content_type.mime(),
            kind: content_type.kind(),
            truncated: output.truncated,
            etag: hex::encode(&digest(&SHA256, &data).as_ref()[..16]),
            mtime: 0,
            offset: 0,
            unchanged: false,
        };
        Ok(OpenRead::in_memory(header, data))
    })
    .await
}

async fn file_diff(repository: &Repository, file: FileSides, limit: u64) -> FileDiff {
    let making = async {
        let output = unified_diff(repository, &file, &REVIEW_FORMAT, limit).await?;
        if output.truncated {
            return Ok(FileDiff::TooLarge(true));
        }
        blocking::run(&file.path, move || {
            let data = Bytes::from(output.bytes);
            Ok(FileDiff::Text(guess_encoding_of(&data).decode_without_bom_handling(&data).0.into()))
        })
        .await
    };
    making.await.unwrap_or_else(|refusal| FileDiff::Error(refusal.msg))
}

/// The target, if `path` is a symlink. Refuses whatever else is no regular file, because
/// `git diff --no-index` would open a FIFO too.
async fn untracked_link(path: PathBuf) -> Result<Option<PathBuf>, Refusal> {
    blocking::run(path.clone(), move || {
        let refuse = |error| refusals::from_io(&path, &error);
        match path.symlink_metadata().map_err(refuse)? {
            link if link.is_symlink() => path.read_link().map(Some).map_err(refuse),
            metadata => refusals::unless_regular(&path, &metadata).map(|()| None),
        }
    })
    .await
}

/// What git prints once the link is added. Before that, it would follow a link to a directory.
fn diff_of_new_link(path: &str, target: &std::path::Path) -> Output {
    let path = path.replace(char::is_control, "\u{fffd}");
    let lines = Vec::from_iter(target.as_os_str().as_bytes().split(|&byte| byte == b'\n'));
    let header = format!(
        "diff --git a/{path} b/{path}\nnew file mode 120000\n--- /dev/null\n+++ b/{path}\n\
         @@ -0,0 +1,{} @@\n+",
        lines.len()
    );
    let bytes = [header.as_bytes(), &lines.join(&b"\n+"[..]), b"\n\\ No newline at end of file\n"];
    Output { bytes: bytes.concat(), truncated: false }
}

fn escape_glob(path: &str) -> String {
    path.chars().flat_map(|c| r"\*?[".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
