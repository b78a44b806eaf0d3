//! What is kept of an agent's conversation, so that its session can be read and resumed after its exit.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use transom_holder::SessionRecord;
use transom_transcripts::Transcript;

use super::{
    Kind,
    command_line::{Rewriter, arguments, quoted},
    process::AgentProcess,
};
use crate::sessions::{Replacement, environment};

/// What a session's holder keeps of its agent's conversation. It is stored, so change it only by
/// adding fields with defaults.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resumable {
    pub kind: Kind,
    /// The conversation's id.
    pub id: String,
    pub transcript: PathBuf,
    /// The agent's process, its arguments and its directory.
    pid: i32,
    arguments: Vec<String>,
    directory: PathBuf,
    /// Where it kept its transcripts, if a variable chose that.
    home: Option<PathBuf>,
}

impl Resumable {
    pub fn new(process: &AgentProcess, id: &str, transcript: &Transcript) -> Self {
        Self {
            kind: process.kind,
            id: id.into(),
            transcript: transcript.path.clone(),
            pid: process.pids[0].as_raw(),
            arguments: arguments(process.kind, &process.arguments, id),
            directory: process.directory.clone(),
            home: process.has_own_home.then(|| process.home.clone()),
        }
    }

    /// The conversation of an exited session, if the agent was its command or still ran at its end.
    pub fn of(record: &SessionRecord) -> Option<Self> {
        let kept = Self::from_json(&record.conversation)?;
        (record.agent.is_some() || kept.in_command(&argv(record)).is_some()).then_some(kept)
    }

    pub fn from_json(json: &Value) -> Option<Self> {
        Self::deserialize(json).ok()
    }

    pub fn to_json(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// Whether this is the conversation of that very process.
    pub fn is_of(&self, process: &AgentProcess) -> bool {
        (self.kind, self.pid) == (process.kind, process.pids[0].as_raw())
    }

    pub fn transcript(&self) -> Option<Transcript> {
        Some(Transcript { format: self.kind.format()?, path: self.transcript.clone() })
    }

    /// What the session should run to resume. `None` if it should simply run its command again: the
    /// conversation never began, or the command starts the agent in a way that we can't rewrite.
    pub fn command(&self, record: &SessionRecord) -> Option<Replacement> {
        let argv = Some(argv(record)).filter(|_| self.transcript.exists())?;
        let home = self.kind.home_variable().zip(self.home.as_ref());
        let variable = home.map(|(name, home)| format!("{name}={}", home.display()));
        Some(match self.in_command(&argv) {
            Some(argv) => Replacement { argv, directory: None, variable },
            None => Replacement {
                argv: self.at_prompt(&argv)?,
                directory: Some(self.directory.clone()),
                variable,
            },
        })
    }

    /// The command for an agent that was typed at the prompt of a session's shell. It leaves a shell
    /// when the agent exits.
    fn at_prompt(&self, argv: &[String]) -> Option<Vec<String>> {
        let shell = environment::login_shell().into_string().ok()?;
        let (first, options) = argv.split_first()?;
        let is_bare_shell = Path::new(first).file_name() == Path::new(&shell).file_name()
            && options.iter().all(|word| ["-l", "-i"].contains(&&word[..]));
        let (program, again) = (self.kind.program(), shlex::try_quote(&shell).ok()?);
        let line = format!("{program} {}; exec {again} -l", quoted(&self.arguments)?);
        is_bare_shell.then(|| [&shell, "-l", "-i", "-c", &line].map(String::from).into())
    }

    fn in_command(&self, argv: &[String]) -> Option<Vec<String>> {
        Rewriter { kind: self.kind, id: &self.id, expanded: &self.arguments }.in_command(argv)
    }
}

fn argv(record: &SessionRecord) -> Vec<String> {
    record.argv.iter().map(|word| String::from_utf8_lossy(word.as_bytes()).into()).collect()
}
