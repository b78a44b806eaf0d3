//! The viewers of a session, and whose size the terminal has: that of the viewer that last joined,
//! typed or was resized.

use transom_spec::Size;

/// Names a viewer within this holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViewerId(u64);

/// The connected viewers, each with the size that it wants.
#[derive(Default)]
pub struct Viewers {
    /// Ordered by latest activity, the most recent last.
    by_activity: Vec<(ViewerId, Option<Size>)>,
    next: u64,
}

impl Viewers {
    pub fn join(&mut self, size: Option<Size>) -> ViewerId {
        self.next += 1;
        self.by_activity.push((ViewerId(self.next), size));
        ViewerId(self.next)
    }

    /// Makes this the most recently active viewer, because it has typed or has a new size.
    pub fn activate(&mut self, viewer: ViewerId, size: Option<Size>) {
        let earlier = self.leave(viewer);
        self.by_activity.push((viewer, size.or(earlier)));
    }

    /// Removes the viewer, and gives the size that it wanted.
    pub fn leave(&mut self, viewer: ViewerId) -> Option<Size> {
        let position = self.by_activity.iter().position(|&(id, _)| id == viewer)?;
        self.by_activity.remove(position).1
    }

    /// The size that the terminal should have. `None` if no viewer has asked for one.
    pub fn size(&self) -> Option<Size> {
        self.by_activity.iter().rev().find_map(|&(_, size)| size)
    }

    pub fn is_empty(&self) -> bool {
        self.by_activity.is_empty()
    }
}
