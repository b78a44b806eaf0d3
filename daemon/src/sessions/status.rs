//! What a program says of its own state by OSC 7501: `key=value` pairs joined by colons.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use transom_spec::text;

/// One report. Any program can make one, so none of it is more than a claim.
#[derive(Clone, Copy, Debug, Default)]
pub struct ProgramStatus<'a>(pub &'a str);

impl<'a> ProgramStatus<'a> {
    /// Such as `idle`, `working`, `blocked` or `done`.
    pub fn state(self) -> Option<&'a str> {
        self.value("state")
    }

    /// What the program calls itself, such as `codex`.
    pub fn app(self) -> Option<&'a str> {
        self.value("app")
    }

    /// The program's own words, as one short line.
    pub fn message(self) -> Option<String> {
        let bytes = STANDARD_NO_PAD.decode(self.value("msg")?.trim_end_matches('=')).ok()?;
        Some(text::notice(&String::from_utf8_lossy(&bytes))).filter(|it| !it.is_empty())
    }

    /// Whether it shows options, one of which Enter would pick.
    pub fn asks_to_choose(self) -> bool {
        // At a question Claude Code takes text as the answer. Codex files it as a note, and answers
        // with the option that is highlighted.
        self.state() == Some("blocked")
            && (self.value("kind") == Some("permission") || self.app() == Some("codex"))
    }

    /// Whether it says that no question is open.
    pub fn asks_nothing(self) -> bool {
        matches!(self.state(), Some("idle" | "working" | "done"))
    }

    fn value(self, key: &str) -> Option<&'a str> {
        let mut pairs = self.0.split(':').filter_map(|pair| pair.split_once('='));
        pairs.find(|&(name, _)| name == key).map(|(_, value)| value)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reports_are_read_in_any_order() {
        for (report, asks_to_choose, asks_nothing) in [
            ("app=codex:state=blocked:kind=permission", true, false),
            ("msg=YQ==:kind=permission:state=blocked", true, false),
            ("state=blocked:kind=question", false, false),
            ("state=blocked:kind=question:app=codex", true, false),
            ("state=working:app=claude-code", false, true),
            ("state=clear", false, false),
            ("=:state", false, false),
        ] {
            let status = ProgramStatus(report);
            let read = (status.asks_to_choose(), status.asks_nothing());
            assert_eq!(read, (asks_to_choose, asks_nothing), "{report}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_message_is_one_short_printable_line(bytes: Vec<u8>, copies in 1..20_usize) {
            let report = format!("msg={}", STANDARD_NO_PAD.encode(bytes.repeat(copies)));
            let message = ProgramStatus(&report).message().unwrap_or_default();
            prop_assert!(message.chars().count() <= 200 && !message.contains(char::is_control));
        }
    }
}
