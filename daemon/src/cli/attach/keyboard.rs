//! Standard input, with the terminal's own reports taken out.

use std::{
    collections::VecDeque,
    io::{self, Read},
    thread,
    time::Duration,
};

use tokio::{
    sync::mpsc,
    time::{Instant, timeout_at},
};
use transom_spec::wire::terminal::Profile;

use super::reports::{Answers, Report, ReportFilter};

/// A terminal that hasn't answered by then is taken to answer nothing.
const LATEST_ANSWER: Duration = Duration::from_secs(1);

pub struct Keyboard {
    /// Reading starts only when it is needed, so that a failed start leaves piped input unread.
    reads: Option<mpsc::Receiver<Vec<u8>>>,
    /// Present if the terminal has been asked about itself.
    filter: Option<ReportFilter>,
    asked_at: Instant,
    answers: Answers,
    has_answered: bool,
    waiting: VecDeque<Typed>,
}

/// What came from standard input.
pub enum Typed {
    Keys(Vec<u8>),
    /// The terminal has answered, so [`Keyboard::profile`] may have changed.
    Profile,
    /// Its colours have changed, and should be asked for again.
    Scheme,
    /// Its cursor's row, from 0.
    Cursor(usize),
    End,
}

impl Keyboard {
    pub fn new(expects_reports: bool) -> Self {
        Self {
            reads: None,
            filter: expects_reports.then(ReportFilter::default),
            asked_at: Instant::now(),
            answers: Answers::default(),
            has_answered: false,
            waiting: VecDeque::new(),
        }
    }

    /// `None` unless the terminal has answered.
    pub fn profile(&self) -> Option<Profile> {
        self.has_answered.then(|| self.answers.profile())
    }

    /// Keeps what is typed meanwhile. Cancel-safe.
    pub async fn wait_for_profile(&mut self) {
        while !self.has_answered && !matches!(self.waiting.back(), Some(Typed::End)) {
            self.read(false).await;
        }
    }

    /// Call before giving the terminal back. Answers that came later would be typed into the shell.
    pub async fn let_answers_arrive(&mut self) {
        if self.filter.is_some() {
            let _ = timeout_at(self.asked_at + LATEST_ANSWER, self.wait_for_profile()).await;
        }
    }

    /// Cancel-safe.
    pub async fn next(&mut self, expects_cursor: bool) -> Typed {
        loop {
            if let Some(typed) = self.waiting.pop_front() {
                return typed;
            }
            self.read(expects_cursor).await;
        }
    }

    async fn read(&mut self, expects_cursor: bool) {
        let Some(read) = self.reads.get_or_insert_with(read_in_thread).recv().await else {
            return self.waiting.push_back(Typed::End);
        };
        let (keys, reports) = match &mut self.filter {
            Some(filter) => filter.filter(&read, expects_cursor),
            None => (read, Vec::new()),
        };
        for report in reports {
            self.answers.add(report);
            self.has_answered |= report == Report::Attributes;
            self.waiting.extend(match report {
                Report::Attributes => Some(Typed::Profile),
                Report::Scheme => Some(Typed::Scheme),
                Report::Cursor(row) => Some(Typed::Cursor(row)),
                Report::Color(..) | Report::Keyboard => None,
            });
        }
        self.waiting.extend((!keys.is_empty()).then_some(Typed::Keys(keys)));
    }
}

/// A thread reads, since making the descriptor non-blocking would change it for the user's shell too.
fn read_in_thread() -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel(1);
    thread::spawn(move || {
        let mut buffer = vec![0; 16 << 10];
        loop {
            match io::stdin().read(&mut buffer) {
                Ok(count @ 1..) if sender.blocking_send(buffer[..count].to_vec()).is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => return,
            }
        }
    });
    receiver
}
