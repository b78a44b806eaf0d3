//! What a program says of its own state by OSC 7501: `key=value` pairs joined by colons.

/// What a report means for a message's Enter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramStatus {
    /// It shows options, one of which Enter would pick.
    AsksToChoose,
    /// It is idle, working or done.
    AsksNothing,
    /// It asks something else, or has not said.
    Unknown,
}

impl ProgramStatus {
    /// Reads the foreground program's latest report, if it has made one.
    pub fn of(report: Option<&str>) -> Self {
        let value = |key: &str| {
            let mut pairs = report?.split(':').filter_map(|pair| pair.split_once('='));
            pairs.find(|&(name, _)| name == key).map(|(_, value)| value)
        };
        match (value("state"), value("kind")) {
            (Some("blocked"), Some("permission")) => Self::AsksToChoose,
            // At a question Claude Code takes text as the answer. Codex files it as a note, and
            // answers with the option that is highlighted.
            (Some("blocked"), _) if value("app") == Some("codex") => Self::AsksToChoose,
            (Some("idle" | "working" | "done"), _) => Self::AsksNothing,
            _ => Self::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_are_read_in_any_order() {
        for (report, status) in [
            ("app=codex:state=blocked:kind=permission", ProgramStatus::AsksToChoose),
            ("msg=YQ==:kind=permission:state=blocked", ProgramStatus::AsksToChoose),
            ("state=blocked:kind=question", ProgramStatus::Unknown),
            ("state=blocked:kind=question:app=codex", ProgramStatus::AsksToChoose),
            ("state=working:app=claude-code", ProgramStatus::AsksNothing),
            ("state=clear", ProgramStatus::Unknown),
            ("=:state", ProgramStatus::Unknown),
        ] {
            assert_eq!(ProgramStatus::of(Some(report)), status, "{report}");
        }
    }
}
