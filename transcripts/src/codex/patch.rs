//! Reads the patches of Codex's `apply_patch`. Whatever is in doubt is not a patch.

use crate::edit::{Change, Edit, Hunk};

/// The patch in a command that does nothing but give a here-document to `apply_patch`.
pub fn in_heredoc(command: &str) -> Option<&str> {
    let (first, rest) = command.trim().split_once('\n')?;
    let word = first.strip_prefix("apply_patch")?.trim_start().strip_prefix("<<")?.trim();
    let unquoted = ['\'', '"'].iter().find_map(|&it| word.strip_prefix(it)?.strip_suffix(it));
    let delimiter = unquoted.unwrap_or(word);
    let (patch, last) = rest.rsplit_once('\n')?;
    let is_word = delimiter.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let ends_once = last == delimiter && !patch.lines().any(|line| line == delimiter);
    // Unless the delimiter is quoted, the shell runs the commands that it finds in the document.
    let is_inert = unquoted.is_some() || !patch.contains(['$', '`', '\\']);
    (is_word && ends_once && is_inert).then_some(patch)
}

pub fn parse(patch: &str) -> Option<Vec<Edit>> {
    let body = patch.trim().strip_prefix("*** Begin Patch\n")?.strip_suffix("\n*** End Patch")?;
    let mut edits: Vec<Edit> = Vec::new();
    for line in body.lines() {
        let path = |marker| line.strip_prefix(marker).map(str::trim_end);
        if let Some(path) = path("*** Add File: ") {
            edits.push(Edit::new(path, Change::Write(String::new())));
        } else if let Some(path) = path("*** Delete File: ") {
            edits.push(Edit::new(path, Change::Delete));
        } else if let Some(path) = path("*** Update File: ") {
            edits.push(Edit::new(path, Change::Patch(Vec::new())));
        } else {
            let edit = edits.last_mut()?;
            match (&mut edit.change, path("*** Move to: ")) {
                (Change::Write(content), _) => content.extend([line.strip_prefix('+')?, "\n"]),
                (Change::Patch(hunks), Some(target)) if hunks.is_empty() => {
                    edit.move_to = Some(target.to_owned());
                }
                (Change::Patch(hunks), _) => add_line(hunks, line)?,
                _ => return None,
            }
        }
    }
    Some(edits).filter(|edits| !edits.is_empty())
}

fn add_line(hunks: &mut Vec<Hunk>, line: &str) -> Option<()> {
    if let Some(rest) = line.strip_prefix("@@") {
        let after = rest.strip_prefix(' ').filter(|it| !it.is_empty()).map(str::to_owned);
        hunks.push(Hunk { after, ..Hunk::default() });
        return Some(());
    }
    if hunks.is_empty() {
        hunks.push(Hunk::default());
    }
    let hunk = hunks.last_mut()?;
    match line.chars().next() {
        None => hunk.lines.push(" ".into()),
        // Codex may take an indented marker for a marker, where we would show a line of context.
        Some(' ') if line.trim_start().starts_with("*** ") => return None,
        Some(' ' | '-' | '+') => hunk.lines.push(line.to_owned()),
        _ if line == "*** End of File" => hunk.is_at_end = true,
        _ => return None,
    }
    Some(())
}
