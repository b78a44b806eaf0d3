//! Recent output, addressed by offset, with the terminal's size at each point.

use std::collections::VecDeque;

use transom_spec::Size;

/// How many resizes are remembered; dragging a window makes many. Output from before them is
/// dropped.
const MAX_SIZES: usize = 256;

/// A ring buffer of output. An offset counts bytes from the start of the session.
pub struct Ring {
    bytes: VecDeque<u8>,
    capacity: usize,
    /// The offset of the first byte.
    tail: u64,
    /// Each size and the offset from which it holds. Never empty.
    sizes: VecDeque<(u64, Size)>,
}

impl Ring {
    pub fn new(capacity: usize, size: Size) -> Self {
        Self { bytes: VecDeque::new(), capacity, tail: 0, sizes: [(0, size)].into() }
    }

    /// The offset of the oldest byte that is kept.
    pub fn tail(&self) -> u64 {
        self.tail
    }

    /// The offset that the next byte will have.
    pub fn head(&self) -> u64 {
        self.tail + self.bytes.len() as u64
    }

    /// The bytes of memory that it holds.
    pub fn allocated(&self) -> usize {
        self.bytes.capacity()
    }

    /// Sets how many bytes are kept, and drops any beyond that.
    pub fn set_capacity(&mut self, capacity: usize) {
        self.capacity = capacity;
        self.forget_before(self.head().saturating_sub(capacity as u64));
    }

    /// Frees the memory that is left from a larger capacity.
    pub fn shrink(&mut self) {
        self.bytes.shrink_to(self.capacity);
    }

    pub fn push(&mut self, output: &[u8]) {
        let (unkept, kept) = output.split_at(output.len().saturating_sub(self.capacity));
        let excess = (self.bytes.len() + kept.len()).saturating_sub(self.capacity);
        self.forget_before(self.tail + excess as u64);
        self.tail += unkept.len() as u64;
        // `VecDeque` would double from any size, and in time use all of that memory.
        let room = (self.bytes.len() + kept.len()).next_power_of_two();
        self.bytes.reserve_exact(room - self.bytes.len());
        self.bytes.extend(kept);
    }

    /// Records that later output is written at `size`.
    pub fn resize(&mut self, size: Size) {
        let head = self.head();
        self.sizes.retain(|&(from, _)| from < head);
        self.sizes.push_back((head, size));
        if self.sizes.len() > MAX_SIZES {
            self.sizes.pop_front();
            self.forget_before(self.sizes[0].0);
        }
    }

    /// Up to `most` bytes from `from`, all written at one size. `None` if `from` isn't in the ring.
    pub fn read(&self, from: u64, most: usize) -> Option<(Vec<u8>, Size)> {
        if !(self.tail..=self.head()).contains(&from) {
            return None;
        }
        let next_size = self.sizes.partition_point(|&(start, _)| start <= from);
        let until = self.sizes.get(next_size).map_or(self.head(), |&(start, _)| start);
        let start = (from - self.tail) as usize;
        let end = start + ((until - from) as usize).min(most);
        let (front, back) = self.bytes.as_slices();
        let seam = front.len();
        let parts = [
            &front[start.min(seam)..end.min(seam)],
            &back[start.saturating_sub(seam)..end.saturating_sub(seam)],
        ];
        Some((parts.concat(), self.sizes[next_size - 1].1))
    }

    /// The offset from which the present size has held.
    pub fn last_resize(&self) -> u64 {
        self.sizes.back().map_or(0, |&(from, _)| from)
    }

    fn forget_before(&mut self, offset: u64) {
        self.bytes.drain(..offset.saturating_sub(self.tail) as usize);
        self.tail = self.tail.max(offset);
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option, prelude::*};

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_holds_the_latest_bytes_with_the_size_of_each(
            steps in vec((vec(any::<u8>(), 0..90), option::of(2..9_u16)), 0..20),
            most in 1..40_usize,
        ) {
            let mut size = Size::default();
            let (mut ring, mut model) = (Ring::new(64, size), Vec::new());
            for (output, cols) in steps {
                ring.push(&output);
                model.extend(output.iter().map(|&byte| (byte, size)));
                if let Some(cols) = cols {
                    size.cols = cols;
                    ring.resize(size);
                }
            }
            let tail = model.len().saturating_sub(64);
            let mut read = Vec::new();
            while read.len() < model.len() - tail {
                let (bytes, size) = ring.read((tail + read.len()) as u64, most).unwrap();
                prop_assert!((1..=most).contains(&bytes.len()));
                read.extend(bytes.into_iter().map(|byte| (byte, size)));
            }
            prop_assert_eq!(&read[..], &model[tail..]);
            prop_assert_eq!(ring.read(ring.head(), most), Some((Vec::new(), size)));
            prop_assert_eq!(ring.read(ring.head() + 1, most), None);
            prop_assert_eq!(ring.read((tail as u64).wrapping_sub(1), most), None);
        }
    }

    #[test]
    fn output_whose_size_is_forgotten_is_gone() {
        let mut ring = Ring::new(1024, Size::default());
        for cols in 2..400 {
            ring.push(b"x");
            ring.resize(Size { cols, rows: 1 });
        }
        assert_eq!(ring.read(ring.tail() - 1, 9), None);
        assert_eq!(ring.read(ring.tail(), 9), Some((b"x".into(), Size { cols: 144, rows: 1 })));
    }
}
