//! Whether a person is at a session. A connected viewer alone doesn't count: it must have said that
//! it is visible, or have typed, within the last `limits::WATCH`.

use std::{collections::HashMap, time::Instant};

use transom_spec::limits::WATCH;

use crate::viewers::ViewerId;

/// The recent signs that someone is there.
#[derive(Debug, Default)]
pub struct Presence {
    /// When each sign expires.
    signs: HashMap<(ViewerId, PresenceKind), Instant>,
}

/// How a viewer showed that someone is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PresenceKind {
    /// The viewer says that it is on screen.
    Visible,
    /// It sent input.
    Typing,
}

impl Presence {
    pub fn note(&mut self, now: Instant, viewer: ViewerId, kind: PresenceKind) {
        self.signs.insert((viewer, kind), now + WATCH);
    }

    pub fn withdraw(&mut self, viewer: ViewerId, kind: PresenceKind) {
        self.signs.remove(&(viewer, kind));
    }

    pub fn expire(&mut self, now: Instant) {
        self.signs.retain(|_, until| now < *until);
    }

    pub fn is_visible(&self, viewer: ViewerId) -> bool {
        self.signs.contains_key(&(viewer, PresenceKind::Visible))
    }

    /// When the last sign expires. `None` if nobody is there.
    pub fn present_until(&self) -> Option<Instant> {
        self.signs.values().max().copied()
    }
}
