/// In tenths of a percent.
pub struct Rate(pub u64);

impl Rate {
    pub fn on(&self, cents: u64) -> u64 {
        // TODO: round half up
        cents * self.0 / 1000
    }
}
