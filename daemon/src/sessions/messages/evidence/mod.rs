//! Judges whether a program has taken a pasted text, from its screen before and after. No I/O.
//!
//! A wrong "yes" presses Enter at a dialog, and a wrong "no" only costs the user a tap, so doubt
//! counts as no. There are two kinds of evidence: the text itself has appeared (`echo`), or
//! something that programs show in its place has (`placeholders`). Either counts for more at the
//! cursor, since shells, editors and coding agents keep the cursor at the end of the input, even
//! where they hide it.

mod echo;
mod next_prompt;
mod placeholders;
mod screen_text;
#[cfg(test)]
mod tests;

pub use self::screen_text::ScreenText;

/// How surely a screen shows that a text was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// The text is new somewhere on the screen.
    Shown,
    /// It ends where the cursor now is.
    AtCursor,
}

impl ScreenText {
    /// What this screen shows of `text`, which was pasted into the screen `before`.
    pub fn evidence_of(&self, text: &str, before: &Self) -> Option<Evidence> {
        if self.has_substitute_at_cursor(text, before) {
            return Some(Evidence::AtCursor);
        }
        let has_placeholder = self.count_placeholders() > before.count_placeholders();
        self.evidence_of_echo(text, before).or(has_placeholder.then_some(Evidence::Shown))
    }
}
