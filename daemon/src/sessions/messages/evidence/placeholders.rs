//! Looks for what programs show in place of a pasted text: a placeholder such as `[Pasted text
//! #1]`, a mask such as `****`, or nothing at all at a password prompt.

use super::ScreenText;

/// How agents' placeholders for a long paste or a picture's path begin, in lower case.
const PLACEHOLDERS: [&str; 3] = ["[paste", "[image", "[pdf"];
/// What prompts show for each character of a secret.
const MASKS: [char; 5] = ['*', '•', '●', '·', '∙'];
/// What a prompt for hidden input names, in lower case and without spaces.
const SECRET_PROMPTS: [&str; 9] = [
    "passw",
    "passphrase",
    "passcode",
    "enterpin",
    "verificationcode",
    "motdepasse",
    "contraseña",
    "пароль",
    "密码",
];

impl ScreenText {
    /// How many placeholders there are, anywhere on the screen.
    pub(super) fn count_placeholders(&self) -> usize {
        let all = self.rows.concat().to_lowercase();
        PLACEHOLDERS.iter().map(|start| all.matches(start).count()).sum()
    }

    /// Whether a new placeholder or a mask of the text's length ends at the cursor, or the cursor
    /// is at an unchanged password prompt.
    pub(super) fn has_substitute_at_cursor(&self, text: &str, before: &Self) -> bool {
        let masks = |screen: &Self| {
            screen.up_to_cursor().chars().rev().take_while(|c| MASKS.contains(c)).count()
        };
        let placeholder = self.placeholder_at_cursor();
        let is_new_placeholder = placeholder.as_ref().is_some_and(|shown| {
            placeholder != before.placeholder_at_cursor() || self.count(shown) > before.count(shown)
        });
        let is_one_line = !text.contains(['\r', '\n']);
        is_new_placeholder
            || masks(self) == masks(before) + text.chars().count()
            || is_one_line && self.asks_for_secret() && self.before_cursor == before.before_cursor
    }

    fn placeholder_at_cursor(&self) -> Option<String> {
        let text = self.up_to_cursor();
        let bracketed = &text[text.strip_suffix(']')?.rfind('[')?..];
        let name = bracketed.to_lowercase();
        PLACEHOLDERS.iter().any(|start| name.starts_with(start)).then(|| bracketed.to_owned())
    }

    /// Whether the cursor is at a password prompt. Those are normally in line mode and never get
    /// here, but behind ssh or tmux the terminal is raw.
    fn asks_for_secret(&self) -> bool {
        let prompt = self.prompt.to_lowercase();
        prompt.ends_with([':', '：'])
            && !prompt.contains('?')
            && SECRET_PROMPTS.iter().any(|word| prompt.contains(word))
    }
}
