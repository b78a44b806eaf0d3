//! Joins a stream and its repeats, so that each byte is given once and in order. It does no I/O.

use std::collections::BTreeMap;

use transom_spec::relay::{REPEATS_AHEAD, Repeat};

/// How far one stream has got, and the repeats that may take it further.
#[derive(Debug, Default)]
pub struct Merger {
    /// The bytes that have arrived on the stream itself.
    streamed: u64,
    /// The bytes that have been given, from either source.
    given: u64,
    /// By offset. Each reaches beyond `given`.
    repeats: BTreeMap<u64, Vec<u8>>,
}

impl Merger {
    /// Keeps a repeat if it has bytes that were not given yet. When too many wait, the farthest is
    /// dropped, and the stream will bring its bytes.
    pub fn on_repeat(&mut self, Repeat { offset, bytes }: Repeat) {
        if offset + bytes.len() as u64 > self.given {
            self.repeats.entry(offset).or_insert(bytes);
        }
        if self.repeats.len() > REPEATS_AHEAD {
            self.repeats.pop_last();
        }
    }

    /// Notes `length` more bytes from the stream, and says how many at their start were already
    /// given. The caller gives the rest.
    pub fn on_streamed(&mut self, length: usize) -> usize {
        let known = (self.given - self.streamed).min(length as u64);
        self.streamed += length as u64;
        self.advance(self.streamed);
        known as usize
    }

    /// Gives up to `most` bytes that repeats have brought before the stream did.
    pub fn take(&mut self, most: usize) -> Option<Vec<u8>> {
        let (offset, bytes) = self.repeats.first_key_value()?;
        let fresh = &bytes[self.given.checked_sub(*offset)? as usize..];
        let taken = fresh[..fresh.len().min(most)].to_vec();
        self.advance(self.given + taken.len() as u64);
        Some(taken)
    }

    fn advance(&mut self, to: u64) {
        self.given = self.given.max(to);
        self.repeats.retain(|offset, bytes| offset + bytes.len() as u64 > self.given);
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    fn repeat(offset: u64, bytes: &[u8]) -> Repeat {
        Repeat { offset, bytes: bytes.into() }
    }

    #[test]
    fn repeats_stand_in_for_the_stream_once_the_gap_before_them_is_filled() {
        let mut merger = Merger::default();
        merger.on_repeat(repeat(2, b"cde"));
        assert_eq!(merger.take(9), None);
        merger.on_repeat(repeat(0, b"abc"));
        assert_eq!([merger.take(9), merger.take(9)], [Some(b"abc".into()), Some(b"de".into())]);
        assert_eq!([merger.on_streamed(4), merger.on_streamed(4)], [4, 1]);
    }

    #[test]
    fn repeats_from_far_ahead_displace_no_useful_one() {
        let mut merger = Merger::default();
        (1..1000).for_each(|far| merger.on_repeat(repeat(far << 32, b"x")));
        merger.on_repeat(repeat(0, b"a"));
        assert_eq!((merger.repeats.len(), merger.take(9)), (REPEATS_AHEAD, Some(b"a".into())));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn repeats_in_any_order_and_number_leave_the_stream_as_it_is(
            steps in vec((0..3, 0..200_usize, 1..40_usize), 0..80),
        ) {
            let stream: Vec<u8> = (0..=255).collect();
            let (mut merger, mut streamed, mut given) = (Merger::default(), 0, Vec::<u8>::new());
            for (kind, at, length) in steps.into_iter().chain([(0, 0, stream.len())]) {
                match kind {
                    0 => {
                        let piece = &stream[streamed..stream.len().min(streamed + length)];
                        streamed += piece.len();
                        given.extend(&piece[merger.on_streamed(piece.len())..]);
                    }
                    1 => merger.on_repeat(repeat(at as u64, &stream[at..at + length])),
                    _ => given.extend(merger.take(length).unwrap_or_default()),
                }
            }
            prop_assert_eq!(given, stream);
        }
    }
}
