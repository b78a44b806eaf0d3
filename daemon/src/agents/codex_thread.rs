//! Works out which of Codex's threads a terminal shows.
//!
//! Codex's terminals share one background server, which writes every transcript, and nothing on
//! disk names a thread's terminal. So a thread is matched by what can be seen from both sides: when
//! its turn started, its words on the screen, and its name in the title. Where two threads fit
//! equally well, neither is chosen.

use std::time::{Duration, SystemTime};

use transom_holder::protocol::StatusReport;
use transom_transcripts::{Action, Conversation, Turn, codex};

use super::{Kind, process::AgentProcess};
use crate::sessions::{ProgramStatus, Sight};

/// How far apart, in milliseconds, the terminal and the transcript may date a turn's start.
const SAME_TURN: u64 = 2000;
/// By how many milliseconds the best thread's start must be closer than the next one's.
const CLEAR_LEAD: u64 = 200;
/// The letters at either end of a text that are looked for on the screen.
const SAMPLE: usize = 24;

/// A thread that was matched with the terminal.
#[derive(Clone, Debug)]
pub struct Thread {
    pub conversation: Conversation,
    /// The start of the terminal's latest turn when the match was first made.
    since_turn: Option<u64>,
    /// The terminal's topic when it was last checked.
    topic: Option<String>,
}

/// What the terminal shows of its thread.
struct Clues {
    turn_start: Option<u64>,
    topic: Option<String>,
    letters: String,
}

impl Thread {
    /// A thread that is known for another reason.
    pub fn known(conversation: Conversation) -> Self {
        Self { conversation, since_turn: None, topic: None }
    }

    /// The thread that the command line resumes by its id.
    pub fn resumed_by(process: &AgentProcess) -> Option<Self> {
        process.arguments.iter().find(|word| *word == "resume")?;
        let mut past = codex::past(&process.home, &process.directory).into_iter();
        past.find(|it| process.arguments.contains(&it.id)).map(Self::known)
    }

    /// The terminal's thread now, given the one that it had before.
    pub fn find(before: Option<Self>, process: &AgentProcess, sight: &Sight) -> Option<Self> {
        let clues = Clues {
            turn_start: turn_start(&sight.look.reports),
            topic: Kind::Codex.topic(sight.screen.title()),
            letters: sight.screen.rows().flat_map(|row| letters(&row)).collect(),
        };
        let matched = |conversation: Conversation| {
            let same = before.as_ref().filter(|it| it.conversation.id == conversation.id);
            let since_turn = same.map_or(clues.turn_start, |it| it.since_turn);
            Self { conversation, since_turn, topic: clues.topic.clone() }
        };
        let mut timed = clues.started_in_time(process);
        if timed.len() == 1 {
            return timed.pop().map(matched);
        } else if !timed.is_empty() {
            // An earlier turn may have told them apart.
            let is_among = |it: &Self| timed.iter().any(|other| other.id == it.conversation.id);
            return before.filter(|it| it.since_turn != clues.turn_start && is_among(it));
        }
        match &before {
            Some(thread) if !thread.has_been_left(&clues) => {
                Some(matched(thread.conversation.clone()))
            }
            _ => clues.named(process).map(matched),
        }
    }

    /// Whether the terminal has gone to a new thread, or resumed another.
    fn has_been_left(&self, clues: &Clues) -> bool {
        let renamed = || codex::of_rollout(&self.conversation.transcript.path);
        self.topic.is_some()
            && self.topic != clues.topic
            && !renamed().is_some_and(|it| clues.names(&it) || clues.shows(&turn_of(&it)))
    }
}

impl Clues {
    /// The threads on the screen whose turn started with the terminal's, or the one that clearly
    /// fits best.
    fn started_in_time(&self, process: &AgentProcess) -> Vec<Conversation> {
        let Some(start) = self.turn_start else { return Vec::new() };
        let since = SystemTime::UNIX_EPOCH + Duration::from_millis(start.saturating_sub(SAME_TURN));
        let changed = codex::changed_since(&process.home, since).into_iter();
        let mut fitting: Vec<_> = changed
            .filter_map(|conversation| {
                let turn = turn_of(&conversation);
                let gap = turn.started_at?.abs_diff(start);
                let of_prompt = turn.prompt.as_ref().map(|it| self.parts_shown(it));
                let fit = (conversation.directory == process.directory, of_prompt);
                (gap <= SAME_TURN && self.shows(&turn)).then_some((fit, gap, conversation))
            })
            .collect();
        let best = fitting.iter().map(|&(fit, ..)| fit).max();
        fitting.retain(|&(fit, ..)| Some(fit) == best);
        let least = fitting.iter().map(|&(_, gap, _)| gap).min().unwrap_or_default();
        fitting
            .into_iter()
            .filter(|(_, gap, _)| gap - least < CLEAR_LEAD)
            .map(|(.., it)| it)
            .collect()
    }

    /// The one thread of the directory that the title names and the screen shows.
    fn named(&self, process: &AgentProcess) -> Option<Conversation> {
        self.topic.as_ref()?;
        let past = codex::past(&process.home, &process.directory).into_iter();
        let mut fitting = past.filter(|it| self.names(it) && self.shows(&turn_of(it)));
        fitting.next().filter(|_| fitting.next().is_none())
    }

    fn names(&self, conversation: &Conversation) -> bool {
        let topic = self.topic.as_deref().map(|it| it.trim_end_matches(['…', '.']));
        topic.is_some_and(|topic| conversation.title.starts_with(topic))
    }

    /// Whether the start or the end of the turn's prompt, answer or pending command is on screen.
    fn shows(&self, turn: &Turn) -> bool {
        let commands = turn.pending.iter().filter_map(|call| match &call.action {
            Action::Command { command, .. } => Some(command),
            _ => None,
        });
        turn.prompt
            .iter()
            .chain(&turn.answer)
            .chain(commands)
            .any(|text| self.parts_shown(text) > 0)
    }

    /// How many of these are on the screen: the text's start, its end, and all of it.
    fn parts_shown(&self, text: &str) -> usize {
        let all = letters(text);
        let length = all.len().min(SAMPLE);
        let parts = [&all[..length], &all[all.len() - length..], &all[..]].map(String::from_iter);
        parts.iter().filter(|part| !part.is_empty() && self.letters.contains(*part)).count()
    }
}

/// When the agent last went to work from rest, as opposed to going on after a question.
fn turn_start(reports: &[StatusReport]) -> Option<u64> {
    let is = |report: &StatusReport, states: &[&str]| {
        ProgramStatus(&report.text).state().is_some_and(|state| states.contains(&state))
    };
    let starts = |&index: &usize| {
        let was_at_rest = index == 0 || !is(&reports[index - 1], &["working", "blocked"]);
        is(&reports[index], &["working"]) && was_at_rest
    };
    (0..reports.len()).rfind(starts).map(|index| reports[index].at)
}

fn turn_of(conversation: &Conversation) -> Turn {
    conversation.transcript.latest_turn().unwrap_or_default()
}

/// Wrapping and the rendering of Markdown leave these as they are.
fn letters(text: &str) -> Vec<char> {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}
