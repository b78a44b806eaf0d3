//! Lets the daemon read a program's dialog off the screen, and answer it with keys that can't reach
//! any other dialog.
//!
//! The daemon *looks*, which gives it the screen and its [`Marks`]. It then asks for keys to be
//! pressed under those marks. If anyone has typed since, or the program has reported a new state,
//! the dialog may have been replaced, and nothing is written.

use std::{collections::VecDeque, time::Duration};

use bytes::Bytes;
use nix::unistd::{Pid, tcgetpgrp};
use tokio::time::timeout;

use super::{
    Holder,
    protocol::{Look, Marks, Reply, StatusReport},
    serve::FRAME_TIMEOUT,
    unix_time,
};

/// Enough reports to reach back to the start of a turn that has had a question or two.
const REPORTS_KEPT: usize = 8;

/// What the program has reported by OSC 7501.
#[derive(Default)]
pub struct StatusLog {
    /// The emulator's count of reports, when it was last read.
    counted: u64,
    /// The foreground process group at the latest report.
    origin: Option<Pid>,
    /// That group's latest reports, oldest first. One that only repeats the last is left out.
    reports: VecDeque<StatusReport>,
}

impl Holder {
    /// Call after output, to record a new report.
    pub(super) fn note_status(&self) {
        let (screen, log) = (&self.terminal.borrow().screen, &mut *self.status.borrow_mut());
        let count = screen.status_reports();
        let new = count.wrapping_sub(std::mem::replace(&mut log.counted, count));
        let Some(text) = screen.status().filter(|_| new > 0) else { return };
        let origin = tcgetpgrp(&self.pty).ok();
        if std::mem::replace(&mut log.origin, origin) != origin {
            log.reports.clear();
        }
        // Of several reports in one read only the last is known, and those before may have differed.
        if new > 1 || log.reports.back().is_none_or(|last| last.text != text) {
            let at = unix_time().as_millis() as u64;
            log.reports.push_back(StatusReport { serial: count, at, text: text.into() });
            log.reports.drain(..log.reports.len().saturating_sub(REPORTS_KEPT));
        }
    }

    /// The latest report, if the program that made it is still in the foreground. Once it is killed
    /// or suspended, its report says nothing about the shell that has taken over.
    pub(super) fn foreground_status(&self) -> Option<String> {
        let terminal = self.terminal.borrow();
        let is_in_front = || self.status.borrow().origin == tcgetpgrp(&self.pty).ok();
        terminal.screen.status().filter(|_| is_in_front()).map(str::to_owned)
    }

    /// Waits until the marks differ from `after`, and gives the screen with its marks.
    pub(super) async fn look(
        &self,
        after: Option<Marks>,
        follows_output: bool,
    ) -> (Reply, Vec<u8>) {
        if let Some(after) = after {
            self.wait_until(|terminal| {
                let now = self.marks();
                let differs =
                    if follows_output { now != after } else { now.status != after.status };
                (differs || terminal.record.exit.is_some()).then_some(())
            })
            .await;
        }
        let between_frames = self.wait_until(|it| (!it.screen.is_mid_frame()).then_some(()));
        let _ = timeout(FRAME_TIMEOUT, between_frames).await;

        let marks = self.marks();
        let reports = self.status.borrow().reports.clone().into();
        let terminal = &mut *self.terminal.borrow_mut();
        let since_key = terminal.tracker.last_key().map_or(Duration::MAX, |at| at.elapsed());
        let look = Look {
            marks,
            size: terminal.record.size,
            reports: if marks.status == 0 { Vec::new() } else { reports },
            since_key: since_key.as_millis().try_into().unwrap_or(u32::MAX),
        };
        (Reply::Looked(look), terminal.screen.snapshot(0).bytes)
    }

    /// Presses `keys`, unless the terminal has moved on from `marks`. Output doesn't count: dialogs
    /// blink.
    pub(super) fn answer(&self, marks: Marks, keys: Bytes) -> Reply {
        let now = self.marks();
        let has_exited = self.terminal.borrow().record.exit.is_some();
        if (now.keys, now.status) != (marks.keys, marks.status)
            || has_exited
            || self.has_unwritten()
        {
            return Reply::MovedOn;
        }
        self.press_at_once(keys);
        Reply::Done
    }

    fn marks(&self) -> Marks {
        let status =
            self.foreground_status().and(self.status.borrow().reports.back().map(|it| it.serial));
        let terminal = self.terminal.borrow();
        Marks {
            head: terminal.ring.head(),
            keys: terminal.tracker.keys(),
            status: status.unwrap_or(0),
        }
    }
}
