//! Joins the activity tracker to the clock, the PTY and the published facts.

use std::{path::Path, rc::Rc, time::Instant};

use nix::unistd::tcgetpgrp;
use tokio::time::timeout_at;
use transom_spec::wire::{Exit, notify::Offer};

use super::{
    Holder,
    activity::{Foreground, Tracker},
    terminal::Terminal,
};
use transom_platform as platform;

impl Holder {
    /// Tells the tracker something, and has the consequences drawn shortly.
    pub(super) fn track(&self, tell: impl FnOnce(&mut Tracker, Instant)) {
        tell(&mut self.terminal.borrow_mut().tracker, Instant::now());
        self.tracked.notify_one();
    }

    /// Sleeps for good once the tracker has no deadline.
    pub(super) async fn keep_attention(self: Rc<Self>) {
        loop {
            match self.settle_attention() {
                Some(due) => drop(timeout_at(due.into(), self.tracked.notified()).await),
                None => self.tracked.notified().await,
            }
        }
    }

    fn settle_attention(&self) -> Option<Instant> {
        let due = self.terminal.borrow_mut().note_attention();
        let report = self.terminal.borrow_mut().focus_report();
        self.queue_answers(report);
        self.publish();
        due
    }

    /// Expects the foreground's name in the facts to be fresh.
    pub(super) fn track_foreground(&self) {
        let Ok(group) = tcgetpgrp(&self.pty) else { return };
        let name = self.terminal.borrow().facts.foreground.clone();
        let foreground = Foreground {
            job: (group.as_raw() > 0 && group != self.program.pid).then_some(&name),
            reads_keys: !platform::is_line_mode(&self.pty),
        };
        self.track(|tracker, now| tracker.foreground(now, &foreground));
    }

    pub(super) fn offer(&self, path: String) {
        let name = Path::new(&path).file_name().unwrap_or_default().to_string_lossy();
        self.track(|tracker, now| tracker.offer(now, &name));
        let offer = &mut self.terminal.borrow_mut().facts.attention.offer;
        *offer = Some(Offer { path, serial: offer.as_ref().map_or(0, |last| last.serial) + 1 });
    }
}

impl Terminal {
    /// Brings the facts up to date, and tells when that is next needed.
    fn note_attention(&mut self) -> Option<Instant> {
        let due = self.tracker.advance(Instant::now());
        self.facts.attention.activity = self.tracker.activity();
        self.facts.attention.notice = self.tracker.notice().map(str::to_owned);
        self.facts.alert = self.tracker.alert();
        due
    }

    pub fn focus_report(&mut self) -> &'static [u8] {
        let report = self.tracker.focus_report(self.screen.reports_focus());
        if !report.is_empty() {
            self.tracker.redraw(Instant::now());
        }
        report
    }

    pub fn note_exit(&mut self, exit: Exit) {
        self.tracker.exit(Instant::now(), exit, !self.viewers.is_empty());
        self.note_attention();
    }
}
