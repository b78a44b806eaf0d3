//! Who is looking at a session. An open socket alone is nobody.

use std::{collections::HashMap, time::Instant};

use transom_spec::limits::WATCH;

use crate::viewers::ViewerId;

#[derive(Debug, Default)]
pub struct Audience {
    /// When each claim of attention runs out.
    claims: HashMap<(ViewerId, Sign), Instant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    /// The viewer says that it is on screen.
    Visible,
    /// It sent input.
    Typing,
}

impl Audience {
    pub fn note(&mut self, now: Instant, viewer: ViewerId, sign: Sign) {
        self.claims.insert((viewer, sign), now + WATCH);
    }

    pub fn withdraw(&mut self, viewer: ViewerId, sign: Sign) {
        self.claims.remove(&(viewer, sign));
    }

    pub fn expire(&mut self, now: Instant) {
        self.claims.retain(|_, until| now < *until);
    }

    pub fn sees_through(&self, viewer: ViewerId) -> bool {
        self.claims.contains_key(&(viewer, Sign::Visible))
    }

    /// When the last claim runs out, if there is one.
    pub fn present_until(&self) -> Option<Instant> {
        self.claims.values().max().copied()
    }
}
