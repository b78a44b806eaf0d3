//! Writes unified diffs.

use std::time::{Duration, Instant};

use similar::{Algorithm, ChangeTag, DiffOp};

/// The path on the side of a diff where the file doesn't exist.
pub const NO_FILE: &str = "/dev/null";
/// The header of a hunk whose place in its file isn't known.
pub const UNPLACED: &str = "@@ @@\n";

const CONTEXT_LINES: usize = 3;
/// After this long the search settles for a diff that is right, but not the shortest.
const PATIENCE: Duration = Duration::from_millis(100);

pub fn header(old: &str, new: &str) -> String {
    // A line end in a path could otherwise forge lines of the diff.
    let quoted = |path: &str| match path.contains(char::is_control) {
        true => format!("{path:?}"),
        false => path.to_owned(),
    };
    format!("--- {}\n+++ {}\n", quoted(old), quoted(new))
}

/// The hunks between two versions of a whole file.
pub fn hunks(old: &str, new: &str) -> String {
    let (old, new) = (lines(old), lines(new));
    let mut diff = String::new();
    for group in similar::group_diff_ops(compare(&old, &new), CONTEXT_LINES) {
        let range = |side: fn(&DiffOp) -> std::ops::Range<usize>| {
            let ranges = group.iter().map(side).filter(|range| !range.is_empty());
            let start = ranges.clone().next().map_or(0, |first| first.start + 1);
            format!("{start},{}", ranges.map(|range| range.len()).sum::<usize>())
        };
        diff += &format!("@@ -{} +{} @@\n", range(DiffOp::old_range), range(DiffOp::new_range));
        diff += &body(&group, &old, &new, "\n\\ No newline at end of file\n");
    }
    diff
}

/// The hunk between two versions of a part of a file.
pub fn unplaced_hunk(old: &str, new: &str) -> String {
    let (old, new) = (lines(old), lines(new));
    UNPLACED.to_owned() + &body(&compare(&old, &new), &old, &new, "\n")
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

fn compare(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let deadline = Some(Instant::now() + PATIENCE);
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline)
}

fn body(operations: &[DiffOp], old: &[&str], new: &[&str], missing_line_end: &str) -> String {
    let changes = operations.iter().flat_map(|it| it.iter_changes(old, new));
    let lines = changes.map(|change| {
        let sign = match change.tag() {
            ChangeTag::Equal => ' ',
            ChangeTag::Delete => '-',
            ChangeTag::Insert => '+',
        };
        let line = change.value();
        format!("{sign}{line}{}", if line.ends_with('\n') { "" } else { missing_line_end })
    });
    lines.collect()
}
