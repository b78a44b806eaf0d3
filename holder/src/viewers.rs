//! Which viewer's size a terminal has.

use transom_spec::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViewerId(u64);

#[derive(Default)]
pub struct Viewers {
    /// The one that was active last comes last.
    by_activity: Vec<(ViewerId, Option<Size>)>,
    next: u64,
}

impl Viewers {
    pub fn join(&mut self, size: Option<Size>) -> ViewerId {
        self.next += 1;
        self.by_activity.push((ViewerId(self.next), size));
        ViewerId(self.next)
    }

    /// The viewer has typed, or has a new size.
    pub fn activate(&mut self, viewer: ViewerId, size: Option<Size>) {
        let earlier = self.leave(viewer);
        self.by_activity.push((viewer, size.or(earlier)));
    }

    pub fn leave(&mut self, viewer: ViewerId) -> Option<Size> {
        let position = self.by_activity.iter().position(|&(id, _)| id == viewer)?;
        self.by_activity.remove(position).1
    }

    /// `None` leaves the terminal as it is.
    pub fn size(&self) -> Option<Size> {
        self.by_activity.iter().rev().find_map(|&(_, size)| size)
    }

    pub fn is_empty(&self) -> bool {
        self.by_activity.is_empty()
    }
}
