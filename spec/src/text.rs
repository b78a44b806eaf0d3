//! Text from users and programs, made fit to show.

use crate::limits;

/// The quotes and brackets that people copy along with a link.
pub const LINK_QUOTES: [char; 4] = ['\'', '"', '<', '>'];

/// Drops what could move a cursor, break a line or turn the reading direction.
pub fn printable(text: &str) -> String {
    let is_directional = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().filter(|&c| !c.is_control() && !is_directional(c)).collect()
}

/// A device's label or a session's name, as it is stored.
pub fn label(text: &str) -> String {
    let kept: String = printable(text).trim_start().chars().take(limits::LABEL_CHARS).collect();
    kept.trim_end().to_owned()
}

/// Prose of any length and layout, as the one short line of a notification.
pub fn notice(text: &str) -> String {
    let words = text.split_whitespace().take(limits::NOTICE_CHARS).map(printable);
    let line = words.collect::<Vec<_>>().join(" ");
    match line.chars().nth(limits::NOTICE_CHARS) {
        Some(_) => line.chars().take(limits::NOTICE_CHARS - 1).chain(['…']).collect(),
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_one_short_printable_line() {
        assert_eq!(label(" \u{1b}[2JAda’s\r\n\u{202e} phone\u{9b} "), "[2JAda’s phone");
        assert_eq!(label(&"é".repeat(100)), "é".repeat(64));
    }
}
