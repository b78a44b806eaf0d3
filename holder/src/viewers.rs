//! The viewers of a session, and whose size and colours the terminal has: those of the viewer that
//! last joined, typed or was resized.

use transom_spec::{Size, wire::terminal::Profile};

/// Names a viewer within this holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViewerId(u64);

pub struct Viewer {
    id: ViewerId,
    /// The size that it wants. Without one it is never the active viewer.
    pub size: Option<Size>,
    pub profile: Option<Profile>,
    /// The offset of the oldest output that it may still ask for.
    pub seq: u64,
}

/// The connected viewers.
#[derive(Default)]
pub struct Viewers {
    /// Ordered by latest activity, the most recent last.
    by_activity: Vec<Viewer>,
    next: u64,
}

impl Viewers {
    pub fn join(&mut self, size: Option<Size>, profile: Option<Profile>, seq: u64) -> ViewerId {
        self.next += 1;
        self.by_activity.push(Viewer { id: ViewerId(self.next), size, profile, seq });
        ViewerId(self.next)
    }

    /// Makes this the most recently active viewer, because it has typed or has a new size.
    pub fn activate(&mut self, id: ViewerId, size: Option<Size>) {
        if let Some(viewer) = self.leave(id) {
            self.by_activity.push(Viewer { size: size.or(viewer.size), ..viewer });
        }
    }

    pub fn update(&mut self, id: ViewerId, change: impl FnOnce(&mut Viewer)) {
        self.by_activity.iter_mut().find(|viewer| viewer.id == id).map(change);
    }

    pub fn leave(&mut self, id: ViewerId) -> Option<Viewer> {
        let position = self.by_activity.iter().position(|viewer| viewer.id == id)?;
        Some(self.by_activity.remove(position))
    }

    /// The viewer that the terminal follows. `None` if none has asked for a size.
    pub fn active(&self) -> Option<&Viewer> {
        self.by_activity.iter().rfind(|viewer| viewer.size.is_some())
    }

    /// The offset of the oldest output that any viewer may still ask for.
    pub fn oldest_seq(&self) -> Option<u64> {
        self.by_activity.iter().map(|viewer| viewer.seq).min()
    }

    pub fn is_empty(&self) -> bool {
        self.by_activity.is_empty()
    }
}
