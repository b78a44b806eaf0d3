//! A repository's commits and branches.

use futures_util::future::try_join_all;
use transom_spec::{
    limits,
    wire::{
        ErrorCode, Refusal,
        review::{CommitInfo, ObjectId},
    },
};

use super::{
    change::fields,
    repository::{LIST_OUTPUT, Repository},
};

/// What a branch that others start from is usually called.
const TRUNKS: [&str; 4] = ["main", "master", "trunk", "develop"];
/// Each candidate for the default base costs a git of its own.
const MAX_BASES: usize = 12;
/// Characters that are kept of a subject or a name, and of a body, so that any answer fits.
const LINE_CHARS: usize = 300;
const BODY_CHARS: usize = 16_000;

/// A commit, with its first parent.
pub struct Commit {
    pub info: CommitInfo,
    pub parent: Option<ObjectId>,
}

/// The branch that is checked out. Empty when HEAD is detached.
pub async fn current_branch(repository: &Repository) -> Result<String, Refusal> {
    repository.line(&["branch", "--show-current"]).await
}

/// The commit that `name` means, if any.
pub async fn resolve(repository: &Repository, name: &str) -> Result<Option<ObjectId>, Refusal> {
    if name.len() > limits::PATH || name.contains('\0') {
        return Ok(None);
    }
    let name = format!("{}^{{commit}}", name.trim());
    let arguments = ["rev-parse", "--verify", "--quiet", "--end-of-options", &name];
    Ok(repository.line(&arguments).await?.parse().ok())
}

/// The commit `id`, with the body of its message.
pub async fn commit(repository: &Repository, id: &ObjectId) -> Result<Commit, Refusal> {
    let missing = || Refusal::new(ErrorCode::Failed, "Git couldn't read that commit.");
    log(repository, id, 1, "%b").await?.pop().ok_or_else(missing)
}

/// The last commits of HEAD, without their bodies.
pub async fn recent_commits(repository: &Repository) -> Result<Vec<CommitInfo>, Refusal> {
    let Some(head) = resolve(repository, "HEAD").await? else { return Ok(Vec::new()) };
    let commits = log(repository, &head, limits::RECENT_REVISIONS, "").await?;
    Ok(commits.into_iter().map(|commit| commit.info).collect())
}

/// The branches that were committed to last, and the trunks however old they are.
pub async fn other_branches(repository: &Repository) -> Result<Vec<String>, Refusal> {
    let all = ["--sort=-committerdate", "refs/heads", "refs/remotes"].map(str::to_owned);
    let (mut names, recent) = tokio::try_join!(trunks(repository), branches(repository, &all))?;
    for name in recent {
        if names.len() < limits::RECENT_REVISIONS && !names.contains(&name) {
            names.push(name);
        }
    }
    Ok(names)
}

/// The trunk that HEAD has the fewest commits beyond.
pub async fn default_base(repository: &Repository) -> Result<Option<String>, Refusal> {
    let names = trunks(repository).await?;
    let counts = try_join_all(names.iter().map(|name| commits_beyond(repository, name))).await?;
    Ok(names.into_iter().zip(counts).min_by_key(|(_, count)| *count).map(|(name, _)| name))
}

/// How many commits HEAD has that `base` hasn't.
pub async fn commits_beyond(repository: &Repository, base: &str) -> Result<u64, Refusal> {
    let count =
        repository.line(&["rev-list", "--count", "HEAD", &format!("^{base}"), "--"]).await?;
    Ok(count.parse().unwrap_or(0))
}

/// The local ones first.
async fn trunks(repository: &Repository) -> Result<Vec<String>, Refusal> {
    let local = TRUNKS.iter().map(|name| format!("refs/heads/{name}"));
    let remote = TRUNKS.iter().chain(&["HEAD"]).map(|name| format!("refs/remotes/*/{name}"));
    let mut names = branches(repository, &Vec::from_iter(local.chain(remote))).await?;
    names.dedup();
    names.truncate(MAX_BASES);
    Ok(names)
}

/// The branches that `selection` chooses, apart from the current one. A remote's HEAD gives the
/// branch that it points to.
async fn branches(repository: &Repository, selection: &[String]) -> Result<Vec<String>, Refusal> {
    let format =
        "--format=%(HEAD)%(if)%(symref)%(then)%(symref:short)%(else)%(refname:short)%(end)";
    let count = format!("--count={}", limits::RECENT_REVISIONS + 1);
    let mut arguments = vec!["for-each-ref", format, &count];
    arguments.extend(selection.iter().map(String::as_str));
    let output = repository.git(&arguments, LIST_OUTPUT).await?.text();
    Ok(output.lines().filter_map(|line| line.strip_prefix(' ')).map(str::to_owned).collect())
}

async fn log(
    repository: &Repository,
    from: &ObjectId,
    count: usize,
    body_format: &str,
) -> Result<Vec<Commit>, Refusal> {
    let format = format!("--format=%H%x00%P%x00%an%x00%ct%x00%s%x00{body_format}");
    let count = format!("--max-count={count}");
    // Showing a signature would run the program that `gpg.program` names.
    let options = ["log", "-z", "--no-show-signature", "--encoding=UTF-8"];
    let arguments = [&options[..], &[&format, &count, from.as_str(), "--"]].concat();
    let output = repository.git(&arguments, LIST_OUTPUT).await?;
    let output = String::from_utf8_lossy(&output.bytes);
    let cut = |text: &str, chars| text.trim().chars().take(chars).collect::<String>();
    let commit = |&[id, parents, author, time, subject, body]: &[&str; 6]| {
        let info = CommitInfo {
            id: id.parse().ok()?,
            subject: cut(subject, LINE_CHARS),
            body: Some(cut(body, BODY_CHARS)).filter(|body| !body.is_empty()),
            author: cut(author, LINE_CHARS),
            time: time.parse().unwrap_or(0),
        };
        Some(Commit { info, parent: parents.split(' ').next()?.parse().ok() })
    };
    Ok(Vec::from_iter(fields(&output)).as_chunks().0.iter().filter_map(commit).collect())
}
