//! What viewers do, and what that says about who is there.

use std::time::{Duration, Instant};

use super::{Cause, Gesture, Streak, Told, Tracker, presence::Sign};
use crate::viewers::ViewerId;

/// Output this soon after a key or a resize only redraws.
const ECHO: Duration = Duration::from_millis(250);

impl Tracker {
    /// `viewer` is absent for a composed message, whose sender says for itself if it is looking.
    pub fn input(&mut self, now: Instant, viewer: Option<ViewerId>, gesture: Gesture) {
        match (viewer, gesture) {
            (Some(viewer), Gesture::Focus(false)) => {
                return self.audience.withdraw(viewer, Sign::Typing);
            }
            (Some(viewer), _) => self.audience.note(now, viewer, Sign::Typing),
            (None, _) => {}
        }
        self.redraw(now);
        self.see();
        if matches!(gesture, Gesture::Editing | Gesture::Entering) {
            self.key = Some((now, gesture == Gesture::Entering));
            self.wait = None;
            self.streak = self.streak.map(|streak| Streak { began: streak.last, ..streak });
        }
    }

    pub fn watch(&mut self, now: Instant, viewer: ViewerId, visible: bool) {
        if visible || self.audience.sees_through(viewer) {
            self.see();
        }
        match visible {
            true => self.audience.note(now, viewer, Sign::Visible),
            false => self.leave(viewer),
        }
    }

    /// Unlike a goodbye, this doesn't show that the viewer saw the screen to the last.
    pub fn leave(&mut self, viewer: ViewerId) {
        self.audience.withdraw(viewer, Sign::Visible);
        self.audience.withdraw(viewer, Sign::Typing);
    }

    /// The terminal did something that makes a program repaint.
    pub fn redraw(&mut self, now: Instant) {
        self.redrawing_until = now + ECHO;
    }

    /// A look settles news, such as a finished build. A question stands until it is answered.
    fn see(&mut self) {
        self.wait.take_if(|wait| wait.cause < Cause::Sequence);
        if let Some(wait) = &mut self.wait {
            wait.told = Told::Seen;
        }
    }
}
