//! The answers to a program's questions. No answer repeats text that the program chose.

use transom_spec::wire::terminal::Profile;

use super::Terminal;
use crate::csi::Csi;
use crate::limits;
use crate::palette::Slot;

const VERSION: &str = env!("CARGO_PKG_VERSION");

impl Terminal {
    /// Answers for another terminal from now on, and tells a program that listens if the colours
    /// differ.
    pub fn set_profile(&mut self, profile: Profile) {
        let colors = |it: &Profile| (it.foreground, it.background, it.cursor, it.palette);
        let has_changed = colors(&profile) != colors(&self.profile);
        self.profile = profile;
        if has_changed && self.reports_scheme {
            self.report_scheme();
        }
    }

    /// A VT220 with colour.
    pub(super) fn identify(&mut self) {
        put!(&mut self.effects.replies, "\x1b[?62;22c");
    }

    /// Anything that is not a known query is dropped here, so that no viewer answers it either.
    pub(super) fn answer(&mut self, csi: &Csi) {
        let (row, column) = (self.active.y - self.origin() + 1, self.column() + 1);
        let (rows, cols) = (self.active.rows(), self.active.cols());
        let out = &mut self.effects.replies;
        match (csi.prefix, csi.intermediate, csi.action, csi.value(0)) {
            (0, 0, b'c', 0) => self.identify(),
            (b'>', 0, b'c', 0) => put!(out, "\x1b[>1;10;0c"),
            (b'=', 0, b'c', 0) => put!(out, "\x1bP!|00000000\x1b\\"),
            (b'>', 0, b'q', 0) => put!(out, "\x1bP>|Transom {VERSION}\x1b\\"),
            (0, 0, b'n', 5) => put!(out, "\x1b[0n"),
            (0, 0, b'n', 6) => put!(out, "\x1b[{row};{column}R"),
            (b'?', 0, b'n', 6) => put!(out, "\x1b[?{row};{column}R"),
            (b'?', 0, b'n', 996) => self.report_scheme(),
            (b'?', 0, b'm', 4) => put!(out, "\x1b[>4;{}m", self.modes.modify_other_keys),
            (0, 0, b't', 11) => put!(out, "\x1b[1t"),
            (0, 0, b't', 18) => put!(out, "\x1b[8;{rows};{cols}t"),
            (0, 0, b't', 19) => put!(out, "\x1b[9;{rows};{cols}t"),
            (0 | b'?', b'$', b'p', number) => self.report_mode(csi.prefix == b'?', number),
            _ => {}
        }
    }

    pub(super) fn answer_dcs(&mut self, body: &[u8]) {
        match body {
            [b'$', b'q', setting @ ..] => self.report_setting(setting),
            [b'+', b'q', names @ ..] => {
                let names = names.split(|&byte| byte == b';').take(limits::QUERY_ITEMS);
                names.for_each(|name| report_capability(name, &mut self.effects.replies));
            }
            _ => {}
        }
    }

    fn report_scheme(&mut self) {
        let is_light = self.palette.get(Slot::BACKGROUND, &self.profile).is_light();
        put!(&mut self.effects.replies, "\x1b[?997;{}n", if is_light { 2 } else { 1 });
    }

    /// DECRQM.
    fn report_mode(&mut self, private: bool, number: u16) {
        let is_on = match (private, number) {
            (true, 47 | 1047 | 1049) => Some(self.is_alternate),
            (true, 2031) => Some(self.reports_scheme),
            _ => self.modes.get(private, number),
        };
        let state = is_on.map_or(0, |on| if on { 1 } else { 2 });
        let prefix = if private { "?" } else { "" };
        put!(&mut self.effects.replies, "\x1b[{prefix}{number};{state}$y");
    }

    /// DECRQSS.
    fn report_setting(&mut self, setting: &[u8]) {
        let (region, out) = (&self.active.region, &mut self.effects.replies);
        let value = match setting {
            b"m" => format!("{}m", self.style.parameters()),
            b"r" => format!("{};{}r", region.start + 1, region.end),
            b" q" => format!("{} q", self.modes.cursor_shape),
            b"\"p" => "62;1\"p".into(),
            b"\"q" => "0\"q".into(),
            _ => return put!(out, "\x1bP0$r\x1b\\"),
        };
        put!(out, "\x1bP1$r{value}\x1b\\");
    }
}

/// XTGETTCAP, whose names and values are in hex.
fn report_capability(hex_name: &[u8], out: &mut Vec<u8>) {
    let name = hex::decode(hex_name).unwrap_or_default();
    let value = match &name[..] {
        b"TN" | b"name" => "xterm-256color",
        b"Co" | b"colors" => "256",
        b"RGB" => "8/8/8",
        b"Smulx" => "\x1b[4:%p1%dm",
        b"Ms" => "\x1b]52;%p1%s;%p2%s\x07",
        _ => return put!(out, "\x1bP0+r\x1b\\"),
    };
    put!(out, "\x1bP1+r{}={}\x1b\\", hex::encode_upper(name), hex::encode_upper(value));
}
