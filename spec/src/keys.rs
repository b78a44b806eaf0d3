//! Keys as a terminal reports them in the kitty keyboard protocol, or under `modifyOtherKeys`.

/// Caps Lock and Num Lock, which terminals report beside the modifiers that are held.
const LOCKS: u32 = 64 | 128;
/// The codes of the lock keys, and of Shift, Ctrl and the other modifiers.
const LOCK_KEYS: std::ops::RangeInclusive<u32> = 57358..=57360;
const MODIFIER_KEYS: std::ops::RangeInclusive<u32> = 57441..=57454;

/// One key's escape sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyReport {
    /// The key's character without Shift, or its number in the kitty protocol. It is 0 for the keys
    /// that keep their traditional sequence, such as the arrows.
    pub code: u32,
    /// The same key on a US keyboard, if the terminal told. Otherwise `code`.
    pub base_code: u32,
    /// 1 for Shift, 2 for Alt, 4 for Ctrl, and so on, without the locks.
    pub modifiers: u32,
    /// Whether the key was let go, and not pressed or repeated.
    pub is_release: bool,
    /// The bytes that the sequence takes.
    pub length: usize,
}

impl KeyReport {
    /// The bit of Ctrl in `modifiers`.
    pub const CTRL: u32 = 4;

    /// The report that `input` starts with, if any.
    pub fn parse(input: &[u8]) -> Option<Self> {
        let body = input.strip_prefix(b"\x1b[")?;
        let end = body.iter().position(|byte| !matches!(byte, b'0'..=b';'))?;
        let parameters = str::from_utf8(&body[..end]).ok()?;
        let number = |field: usize, part: usize| -> Option<u32> {
            parameters.split(';').nth(field)?.split(':').nth(part)?.parse().ok()
        };
        let code = match body[end] {
            b'u' => number(0, 0)?,
            b'~' if number(0, 0) == Some(27) => number(2, 0)?,
            b'~' | b'A'..=b'F' | b'H' | b'P' | b'Q' | b'S' if number(1, 0).is_some() => 0,
            _ => return None,
        };
        Some(Self {
            code,
            base_code: number(0, 2).unwrap_or(code),
            modifiers: number(1, 0).unwrap_or(1).saturating_sub(1) & !LOCKS,
            is_release: number(1, 1) == Some(3),
            length: 2 + end + 1,
        })
    }

    /// Whether it is a press of the key for `c`, with exactly these modifiers.
    pub fn is_press_of(&self, c: char, modifiers: u32) -> bool {
        let is_key = self.code == c as u32 || (self.code > 0x7f && self.base_code == c as u32);
        is_key && self.modifiers == modifiers && !self.is_release
    }

    /// Whether it types nothing: a release, or a modifier or lock by itself.
    pub fn is_passive(&self) -> bool {
        self.is_release || LOCK_KEYS.contains(&self.code) || MODIFIER_KEYS.contains(&self.code)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn ctrl_c_is_known_in_each_of_its_forms() {
        let is_ctrl_c = |input: &str| {
            KeyReport::parse(input.as_bytes())
                .is_some_and(|key| key.is_press_of('c', KeyReport::CTRL))
        };
        for form in ["99;5u", "99;133u", "99;5:1u", "99;5:2u", "1089::99;5u", "27;5;99~"] {
            assert!(is_ctrl_c(&format!("\x1b[{form}")), "{form}");
        }
        for other in ["99;5:3u", "99;6u", "99u", "106::99;5u", "99;5", "?99;5u", "99;5~"] {
            assert!(!is_ctrl_c(&format!("\x1b[{other}")), "{other}");
        }
    }

    #[test]
    fn releases_and_bare_modifiers_are_passive() {
        let is_passive = |input: &[u8]| KeyReport::parse(input).unwrap().is_passive();
        assert!(is_passive(b"\x1b[1;1:3A") && is_passive(b"\x1b[57442;5u"));
        assert!(!is_passive(b"\x1b[1;5A") && !is_passive(b"\x1b[13;2u"));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_report_ends_at_its_final_byte(input in "\x1b\\[[0-9:;]{0,14}[u~A-Z]?.{0,2}") {
            if let Some(key) = KeyReport::parse(input.as_bytes()) {
                prop_assert_eq!(KeyReport::parse(&input.as_bytes()[..key.length]), Some(key));
                prop_assert_eq!(KeyReport::parse(&input.as_bytes()[..key.length - 1]), None);
            }
        }
    }
}
