//! What a program says of its own state by OSC 7501: `key=value` pairs joined by colons.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It shows options, one of which Enter would pick.
    AsksToChoose,
    AsksNothing,
    /// It asks something else, or has not said.
    Unknown,
}

impl Status {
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
            ("app=codex:state=blocked:kind=permission", Status::AsksToChoose),
            ("msg=YQ==:kind=permission:state=blocked", Status::AsksToChoose),
            ("state=blocked:kind=question", Status::Unknown),
            ("state=blocked:kind=question:app=codex", Status::AsksToChoose),
            ("state=working:app=claude-code", Status::AsksNothing),
            ("state=clear", Status::Unknown),
            ("=:state", Status::Unknown),
        ] {
            assert_eq!(Status::of(Some(report)), status, "{report}");
        }
    }
}
