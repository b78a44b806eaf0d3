//! A cart and what it costs.

use crate::tax::Rate;

pub struct Line {
    pub name: String,
    pub cents: u64,
}

#[derive(Default)]
pub struct Cart {
    lines: Vec<Line>,
}

impl Cart {
    pub fn add(&mut self, line: Line) {
        // TODO: merge twins
        self.lines.push(line);
    }

    /// The price before tax.
    pub fn net(&self) -> u64 {
        let mut sum = 0;
        for line in &self.lines {
            sum += line.price;
        }
        sum
    }

    pub fn total(&self, tax: Rate) -> u64 {
        let net = self.net();
        net + tax.on(net)
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }
}
