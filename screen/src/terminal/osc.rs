//! Operating system commands: titles, links, colours, the clipboard, notifications and shell marks.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;
use transom_spec::wire::terminal::STATE_OSC;

use super::Terminal;
use crate::csi::Csi;
use crate::effects::Event;
use crate::extras::{Link, write_link};
use crate::limits;
use crate::palette::Request;
use crate::scanner::Osc;

/// Kitty's notifications (OSC 99) come in parts.
#[derive(Default)]
pub struct PartialNotification {
    id: String,
    title: String,
    body: String,
}

/// An OSC's number, and the rest as text with no control characters.
pub fn split_osc(body: &[u8]) -> Option<(u16, String)> {
    let text = String::from_utf8_lossy(body);
    let (number, rest) = text.split_once(';').unwrap_or((&text, ""));
    Some((number.parse().ok()?, rest.replace(char::is_control, "")))
}

impl Terminal {
    /// Applies an OSC. Each handler returns whether the sequence is also passed on to viewers.
    pub(super) fn osc(&mut self, osc: &Osc) {
        let Some((number, text)) = split_osc(osc.body) else { return };
        let mut text = text.as_str();
        let is_for_viewers = match number {
            0..=2 => {
                text = shortened(text);
                if number != 1 {
                    text.clone_into(&mut self.title);
                }
                true
            }
            7 => self.report_directory(text),
            8 => self.open_link(text),
            9 => self.iterm_notification(text),
            52 => self.clipboard(text, osc.terminator),
            99 => self.kitty_notification(text, osc.terminator),
            133 => self.shell_mark(text),
            777 => self.urxvt_notification(text),
            7501 => return self.report_status(text, osc.terminator),
            STATE_OSC => return self.take_state(text),
            _ => return self.colors(number, text, osc.terminator),
        };
        if is_for_viewers {
            put!(&mut self.effects.output, "\x1b]{number};{text}{}", osc.terminator);
        }
    }

    /// Viewers get only the resulting title, so a snapshot needs no stack.
    pub(super) fn stack_title(&mut self, csi: &Csi) {
        match (csi.value(0), csi.value(1)) {
            (22, 0 | 2) => {
                self.title_stack.truncate(limits::TITLE_STACK - 1);
                self.title_stack.push_front(self.title.clone());
            }
            (23, 0 | 2) => {
                if let Some(title) = self.title_stack.pop_front().filter(|old| *old != self.title) {
                    put!(&mut self.effects.output, "\x1b]2;{title}\x1b\\");
                    self.title = title;
                }
            }
            _ => {}
        }
    }

    pub(super) fn set_link(&mut self, link: Option<Link>) {
        if link.is_some() || self.link.is_some() {
            write_link(link.as_deref(), &mut self.effects.output);
            (self.link, self.pen_extra) = (link, None);
        }
    }

    fn open_link(&mut self, text: &str) -> bool {
        if let Some((_, url)) = text.split_once(';') {
            let is_link = !url.is_empty() && text.len() <= limits::URL_BYTES;
            self.set_link(is_link.then(|| text.into()));
        }
        false
    }

    fn colors(&mut self, number: u16, text: &str, terminator: &str) {
        for request in self.palette.requests(number, text) {
            let effects = &mut self.effects;
            match request {
                Request::Set(slot, color) => {
                    self.palette.set(slot, Some(color), &mut effects.output)
                }
                Request::Reset(slot) => self.palette.set(slot, None, &mut effects.output),
                Request::Report(slot) => {
                    put!(
                        &mut effects.replies,
                        "\x1b]{slot};{}{terminator}",
                        self.palette.get(slot, &self.profile)
                    );
                }
            }
        }
    }

    /// Passes writes on to viewers. A read is answered as empty: a program may not see a viewer's
    /// clipboard.
    fn clipboard(&mut self, text: &str, terminator: &str) -> bool {
        let Some((selection, data)) = text.split_once(';') else { return false };
        if data == "?" {
            let selection = selection.matches(|c| "cpqs01234567".contains(c)).next();
            put!(&mut self.effects.replies, "\x1b]52;{};{terminator}", selection.unwrap_or("c"));
        }
        !data.contains('?')
    }

    fn report_directory(&mut self, url: &str) -> bool {
        let Some((scheme, rest)) = url.split_once("://") else { return false };
        let Some(path) = rest.find('/').map(|start| &rest[start..]) else { return false };
        let path = match scheme {
            _ if url.len() > limits::URL_BYTES => return false,
            "file" => percent_decode_str(path).collect(),
            "kitty-shell-cwd" => path.into(),
            _ => return false,
        };
        self.effects.events.push(Event::Directory(path));
        true
    }

    /// Claude Code reports its state only to a terminal that has answered the query.
    fn report_status(&mut self, report: &str, terminator: &str) {
        if report == "?" {
            put!(&mut self.effects.replies, "\x1b]7501;?{terminator}");
        } else {
            self.status_reports += 1;
            self.status = Some(report[..report.floor_char_boundary(limits::STATUS_BYTES)].into());
        }
    }

    fn shell_mark(&mut self, text: &str) -> bool {
        let mut fields = text.split(';');
        match fields.next() {
            Some("C") => self.effects.events.push(Event::CommandStarted),
            Some("D") => {
                let status = fields.next().and_then(|status| status.parse().ok());
                self.effects.events.push(Event::CommandFinished { status });
            }
            _ => {}
        }
        text.len() <= limits::URL_BYTES
    }

    /// ConEmu's numbered commands share OSC 9. Of those, viewers get only progress.
    fn iterm_notification(&mut self, text: &str) -> bool {
        match text.split(';').next().and_then(|first| first.parse::<u8>().ok()) {
            Some(command @ 1..=12) => command == 4,
            _ => self.notify("", text),
        }
    }

    fn urxvt_notification(&mut self, text: &str) -> bool {
        text.strip_prefix("notify;").is_some_and(|text| {
            let (title, body) = text.split_once(';').unwrap_or((text, ""));
            self.notify(title, body)
        })
    }

    fn kitty_notification(&mut self, text: &str, terminator: &str) -> bool {
        let Some((metadata, payload)) = text.split_once(';') else { return false };
        let field = |key| metadata.split(':').find_map(|pair| pair.strip_prefix(key));
        let id = shortened(field("i=").unwrap_or("0"));
        if field("p=") == Some("?") {
            let id = id.replace(|c: char| !c.is_ascii_alphanumeric() && !"_-+.".contains(c), "");
            put!(&mut self.effects.replies, "\x1b]99;i={id}:p=?;o=always:p=title,body{terminator}");
            return false;
        }
        let payload = match field("e=") {
            Some("1") => STANDARD_NO_PAD.decode(payload.trim_end_matches('=')).unwrap_or_default(),
            _ => payload.into(),
        };
        let partial = &mut self.notification;
        if partial.id != id {
            *partial = PartialNotification { id: id.into(), ..PartialNotification::default() };
        }
        let part = match field("p=") {
            None | Some("title") => Some(&mut partial.title),
            Some("body") => Some(&mut partial.body),
            Some("icon" | "buttons") => None,
            Some(_) => return false,
        };
        if let Some(part) = part {
            part.push_str(&String::from_utf8_lossy(&payload).replace(char::is_control, " "));
            part.truncate(shortened(part).len());
        }
        if field("d=") != Some("0") {
            let PartialNotification { title, body, .. } = std::mem::take(partial);
            self.notify(&title, &body);
        }
        // With either of these, a viewer would report a click or a dismissal as input.
        field("c=") != Some("1") && !field("a=").is_some_and(|actions| actions.contains("report"))
    }

    fn notify(&mut self, title: &str, body: &str) -> bool {
        let has_text = !title.is_empty() || !body.is_empty();
        if has_text {
            let (title, body) = (shortened(title).into(), shortened(body).into());
            self.effects.events.push(Event::Notification { title, body });
        }
        has_text
    }
}

fn shortened(text: &str) -> &str {
    let end = (0..=limits::TEXT_BYTES).rfind(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}
