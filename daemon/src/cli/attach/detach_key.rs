//! Picks the detach key out of what is typed: Ctrl-\ and then `d`.

/// Ctrl-\ as terminals send it: plainly, and in the two forms of `modifyOtherKeys`, which vim asks for.
const PREFIXES: [&[u8]; 3] = [b"\x1c", b"\x1b[27;5;92~", b"\x1b[92;5u"];
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";

/// Holds back Ctrl-\ until the next key shows whether it means a detach.
#[derive(Default)]
pub struct DetachKeyFilter {
    held: Option<&'static [u8]>,
    /// The latest bytes of a bracketed paste, whose end may be split over reads.
    pasting: Option<Vec<u8>>,
}

impl DetachKeyFilter {
    /// Gives what should go to the session, and whether the user then asked to detach.
    pub fn filter(&mut self, mut typed: &[u8]) -> (Vec<u8>, bool) {
        let mut input = Vec::with_capacity(typed.len());
        while let [byte, rest @ ..] = typed {
            let prefix = PREFIXES.into_iter().find(|prefix| typed.starts_with(prefix));
            match (&mut self.pasting, prefix) {
                (None, Some(prefix)) => {
                    match self.held.take() {
                        Some(held) => input.extend_from_slice(held),
                        None => self.held = Some(prefix),
                    }
                    typed = &typed[prefix.len()..];
                    continue;
                }
                (None, None) if *byte == b'd' && self.held.is_some() => return (input, true),
                (None, None) => {
                    input.extend_from_slice(self.held.take().unwrap_or_default());
                    self.pasting = typed.starts_with(PASTE_START).then(Vec::new);
                }
                (Some(latest), _) => {
                    latest.drain(..latest.len().saturating_sub(PASTE_END.len() - 1));
                    latest.push(*byte);
                    self.pasting.take_if(|latest| latest == PASTE_END);
                }
            }
            input.push(*byte);
            typed = rest;
        }
        (input, false)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;

    fn filter(reads: &[&[u8]]) -> (Vec<u8>, bool) {
        let mut keys = DetachKeyFilter::default();
        let (inputs, detaches): (Vec<_>, Vec<_>) =
            reads.iter().map(|read| keys.filter(read)).unzip();
        (inputs.concat(), detaches.contains(&true))
    }

    #[test]
    fn only_the_prefix_and_then_d_detaches() {
        assert_eq!(filter(&[b"ls\x1c", b"d"]), (b"ls".into(), true));
        assert_eq!(filter(&[b"\x1b[27;5;92~", b"d"]), (vec![], true));
        assert_eq!(filter(&[b"\x1c", b"\x1c", b"d"]), (b"\x1cd".into(), false));
        assert_eq!(filter(&[b"\x1c\x0e"]), (b"\x1c\x0e".into(), false));
    }

    #[test]
    fn a_paste_cannot_detach() {
        let paste: [&[u8]; 2] = [b"\x1b[200~\x1cd\x1b[2", b"01~"];
        assert_eq!(filter(&paste), (paste.concat(), false));
        assert_eq!(filter(&[paste[0], paste[1], b"\x1cd"]), (paste.concat(), true));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn everything_else_passes_unchanged(reads in vec(vec(0x1d..=255_u8, 0..20), 0..8)) {
            let slices: Vec<&[u8]> = reads.iter().map(Vec::as_slice).collect();
            prop_assert_eq!(filter(&slices), (reads.concat(), false));
        }
    }
}
