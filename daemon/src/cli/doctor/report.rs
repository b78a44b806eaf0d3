//! The lines that `doctor` prints.

use std::fmt::Display;

/// The findings so far.
#[derive(Default)]
pub struct Report {
    pub lines: Vec<String>,
    pub has_failed: bool,
}

impl Report {
    pub fn fine(&mut self, check: &str, finding: impl Display) {
        self.lines.push(format!("ok    {check:<10} {finding}"));
    }

    pub fn problem(
        &mut self,
        is_fatal: bool,
        check: &str,
        finding: impl Display,
        fix: impl Display,
    ) {
        self.has_failed |= is_fatal;
        let verdict = if is_fatal { "FAIL" } else { "warn" };
        self.lines.extend([format!("{verdict}  {check:<10} {finding}"), format!("{:17}{fix}", "")]);
    }
}
