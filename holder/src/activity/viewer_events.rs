//! The tracker's events that come from viewers: input, visibility and leaving.

use std::time::{Duration, Instant};

use super::{ActivityTracker, AlertState, Cause, InputKind, OutputRun, presence::PresenceKind};
use crate::viewers::ViewerId;

/// Output this soon after a key or a resize only redraws.
const ECHO: Duration = Duration::from_millis(250);

impl ActivityTracker {
    /// Input was sent. `viewer` is `None` for a composed message, which doesn't show that its
    /// sender is still looking.
    pub fn input(&mut self, now: Instant, viewer: Option<ViewerId>, kind: InputKind) {
        match (viewer, kind) {
            (Some(viewer), InputKind::Focus(false)) => {
                return self.presence.withdraw(viewer, PresenceKind::Typing);
            }
            (Some(viewer), _) => self.presence.note(now, viewer, PresenceKind::Typing),
            (None, _) => {}
        }
        self.redraw(now);
        self.mark_seen();
        if kind.is_key_or_click() {
            self.key = Some((now, kind == InputKind::Entering));
            self.keys += 1;
            self.wait = None;
            self.output_run = self.output_run.map(|run| OutputRun { began: run.last, ..run });
        }
    }

    /// The viewer says whether it is on screen. One that was visible until now has seen the present
    /// wait too.
    pub fn watch(&mut self, now: Instant, viewer: ViewerId, visible: bool) {
        if visible || self.presence.is_visible(viewer) {
            self.mark_seen();
        }
        match visible {
            true => self.presence.note(now, viewer, PresenceKind::Visible),
            false => self.leave(viewer),
        }
    }

    /// The viewer has disconnected. It may have lost its network earlier, so the wait isn't marked
    /// as seen.
    pub fn leave(&mut self, viewer: ViewerId) {
        self.presence.withdraw(viewer, PresenceKind::Visible);
        self.presence.withdraw(viewer, PresenceKind::Typing);
    }

    /// The terminal did something that makes a program repaint.
    pub fn redraw(&mut self, now: Instant) {
        self.redrawing_until = now + ECHO;
    }

    /// Ends an inferred wait, such as for a finished build. One that the program asked for stays
    /// until it is answered, but is no longer an alert.
    fn mark_seen(&mut self) {
        self.wait.take_if(|wait| wait.cause < Cause::Notification);
        if let Some(wait) = &mut self.wait {
            wait.alert_state = AlertState::Seen;
        }
    }
}
