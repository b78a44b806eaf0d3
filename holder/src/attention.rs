//! Connects the activity tracker, which does no I/O, to the clock, the PTY and the published
//! record.

use std::{path::Path, rc::Rc, time::Instant};

use nix::unistd::tcgetpgrp;
use tokio::time::timeout_at;
use transom_spec::wire::{Exit, notify::Offer};

use super::{
    AgentReport, Holder,
    activity::{ActivityTracker, ForegroundState},
    terminal::Terminal,
};
use transom_platform as platform;

impl Holder {
    /// Gives the tracker an event, and wakes `run_tracker` to publish what follows from it.
    pub(super) fn track(&self, tell: impl FnOnce(&mut ActivityTracker, Instant)) {
        tell(&mut self.terminal.borrow_mut().tracker, Instant::now());
        self.tracker_changed.notify_one();
    }

    /// Advances the tracker after each event and at each of its deadlines.
    pub(super) async fn run_tracker(self: Rc<Self>) {
        loop {
            match self.publish_attention() {
                Some(due) => drop(timeout_at(due.into(), self.tracker_changed.notified()).await),
                None => self.tracker_changed.notified().await,
            }
        }
    }

    /// Advances the tracker, publishes its state, and gives its next deadline.
    fn publish_attention(&self) -> Option<Instant> {
        let due = self.terminal.borrow_mut().advance_tracker();
        let report = self.terminal.borrow_mut().focus_report();
        self.queue_answers(report);
        self.publish();
        due
    }

    /// Tells the tracker what is in the foreground. Update the name in the record first.
    pub(super) fn track_foreground(&self) {
        let Ok(group) = tcgetpgrp(&self.pty) else { return };
        let name = self.terminal.borrow().record.foreground.clone();
        let foreground = ForegroundState {
            job: (group.as_raw() > 0 && group != self.program.pid).then_some(&name),
            reads_keys: !platform::is_line_mode(&self.pty),
        };
        self.track(|tracker, now| tracker.foreground(now, &foreground));
    }

    /// Takes the daemon's word on the session's agent. The record and the activity that follows from
    /// it are published together.
    pub(super) fn note_agent(&self, report: Option<AgentReport>, conversation: serde_json::Value) {
        // An agent that is ended with its session stays in the record, to be resumed at a restart.
        if self.is_ending.get() || self.terminal.borrow().record.exit.is_some() {
            return;
        }
        self.track(|tracker, now| tracker.agent(now, report.as_ref()));
        let must_store = {
            let record = &mut self.terminal.borrow_mut().record;
            let is_news =
                record.conversation != conversation || record.agent.is_some() != report.is_some();
            (record.agent, record.conversation) = (report, conversation);
            is_news
        };
        self.publish_attention();
        if must_store {
            // This serves only a restart after the holder is lost. An exit stores the record again.
            let _ = self.terminal.borrow().record.save(&self.paths);
        }
    }

    /// Records the file that `transom show` offers.
    pub(super) fn offer(&self, path: String) {
        let name = Path::new(&path).file_name().unwrap_or_default().to_string_lossy();
        self.track(|tracker, now| tracker.offer(now, &name));
        let offer = &mut self.terminal.borrow_mut().record.attention.offer;
        *offer = Some(Offer { path, serial: offer.as_ref().map_or(0, |last| last.serial) + 1 });
    }
}

impl Terminal {
    /// Copies the tracker's present state to the record, and gives its next deadline.
    fn advance_tracker(&mut self) -> Option<Instant> {
        let due = self.tracker.advance(Instant::now());
        self.record.attention.activity = self.tracker.activity();
        self.record.attention.notice = self.tracker.notice().map(str::to_owned);
        self.record.alert = self.tracker.alert();
        due
    }

    /// The focus report that is due to the program, or no bytes.
    pub fn focus_report(&mut self) -> &'static [u8] {
        let report = self.tracker.focus_report(self.screen.reports_focus());
        if !report.is_empty() {
            self.tracker.redraw(Instant::now());
        }
        report
    }

    /// Tells the tracker that the program has exited.
    pub fn note_exit(&mut self, exit: Exit) {
        self.tracker.exit(Instant::now(), exit, !self.viewers.is_empty());
        self.advance_tracker();
    }
}
