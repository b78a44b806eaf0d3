//! Picks the detach key out of what is typed: Ctrl-\ and then `d`.

use transom_spec::keys::KeyReport;

const CTRL_BACKSLASH: u8 = 0x1c;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";

/// Holds back Ctrl-\ until the next key shows whether it means a detach.
#[derive(Default)]
pub struct DetachKeyFilter {
    /// Ctrl-\ as it came, and the releases of keys that have followed it.
    held: Option<Vec<u8>>,
    /// The latest bytes of a bracketed paste, whose end may be split over reads.
    pasting: Option<Vec<u8>>,
}

impl DetachKeyFilter {
    /// Gives what should go to the session, and whether the user then asked to detach.
    pub fn filter(&mut self, mut typed: &[u8]) -> (Vec<u8>, bool) {
        let mut input = Vec::with_capacity(typed.len());
        while let [byte, rest @ ..] = typed {
            if let Some(latest) = &mut self.pasting {
                latest.drain(..latest.len().saturating_sub(PASTE_END.len() - 1));
                latest.push(*byte);
                self.pasting.take_if(|latest| latest == PASTE_END);
                input.push(*byte);
                typed = rest;
                continue;
            }
            // Under `modifyOtherKeys` and the kitty protocol, a key may come as a sequence.
            let report = KeyReport::parse(typed);
            let is = |plain: u8, c: char, modifiers: u32| {
                *byte == plain || report.is_some_and(|key| key.is_press_of(c, modifiers))
            };
            self.pasting = typed.starts_with(PASTE_START).then(Vec::new);
            let key;
            (key, typed) = typed.split_at(report.map_or(1, |key| key.length));
            match self.held.take() {
                Some(_) if is(b'd', 'd', 0) => return (input, true),
                Some(held) if is(CTRL_BACKSLASH, '\\', KeyReport::CTRL) => input.extend(held),
                Some(held) if report.is_some_and(|key| key.is_passive()) => {
                    self.held = Some([&held, key].concat());
                }
                None if is(CTRL_BACKSLASH, '\\', KeyReport::CTRL) => self.held = Some(key.into()),
                held => input.extend(held.iter().flatten().chain(key)),
            }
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
    fn it_works_with_all_of_the_kitty_protocols_reports_and_with_num_lock() {
        let ctrl_backslash = b"\x1b[57442;133u\x1b[92;133u\x1b[92;133:3u\x1b[57442;129:3u";
        assert_eq!(
            filter(&[ctrl_backslash, b"\x1b[100;129;100u"]),
            (b"\x1b[57442;133u".into(), true)
        );
        let other: [&[u8]; 2] = [ctrl_backslash, b"\x1b[100;5u"];
        assert_eq!(filter(&other), (other.concat(), false));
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
