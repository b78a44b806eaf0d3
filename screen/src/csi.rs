//! The parts of a control sequence.

use crate::limits::PARAMETERS;

/// A parsed control sequence: `ESC [`, parameters, and a final byte that is its action.
pub struct Csi<'a> {
    /// One of `<=>?`, or 0.
    pub prefix: u8,
    /// The byte between the parameters and the action, or 0.
    pub intermediate: u8,
    pub action: u8,
    body: &'a [u8],
    values: [u16; PARAMETERS],
    len: usize,
    /// Bit `n` is set if value `n` follows a colon.
    subparameters: u32,
}

impl<'a> Csi<'a> {
    /// `body` lies between `ESC [` and the action. `None` for forms that terminals read in
    /// different ways.
    #[inline]
    pub fn parse(body: &'a [u8], action: u8) -> Option<Self> {
        let (prefix, rest) = match body {
            [prefix @ b'<'..=b'?', rest @ ..] => (*prefix, rest),
            _ => (0, body),
        };
        let (intermediate, parameters) = match rest {
            [rest @ .., intermediate @ b' '..b'0'] => (*intermediate, rest),
            _ => (0, rest),
        };
        let mut values = [0u16; PARAMETERS];
        let (mut value, mut last, mut subparameters) = (0, 0, 0);
        for &byte in parameters {
            match byte {
                b'0'..=b'9' => value = (value * 10 + u32::from(byte - b'0')).min(u16::MAX.into()),
                b';' | b':' if last + 1 < PARAMETERS && (byte == b';' || action == b'm') => {
                    values[last] = std::mem::take(&mut value) as u16;
                    last += 1;
                    subparameters |= u32::from(byte == b':') << last;
                }
                _ => return None,
            }
        }
        values[last] = value as u16;
        Some(Self { prefix, intermediate, action, body, values, len: last + 1, subparameters })
    }

    /// All parameters. There is always one at least, since an absent parameter is 0.
    pub fn values(&self) -> &[u16] {
        &self.values[..self.len]
    }

    pub fn value(&self, index: usize) -> u16 {
        self.values[index]
    }

    /// A count or a position, for which 0 means 1.
    pub fn count(&self, index: usize) -> usize {
        self.values[index].max(1).into()
    }

    /// Each parameter together with its subparameters.
    pub fn groups(&self) -> impl Iterator<Item = &[u16]> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let following = (u64::from(self.subparameters) >> (start + 1)).trailing_ones();
            let group = self.values().get(start..=start + following as usize)?;
            start += group.len();
            Some(group)
        })
    }

    /// Writes the sequence as it came.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(b"\x1b[");
        out.extend_from_slice(self.body);
        out.push(self.action);
    }
}
