//! Makes a transcript's texts bounded and fit to show.

use pulldown_cmark::{Event, Options, Parser, TagEnd};
use transom_spec::{
    limits,
    text::notice,
    wire::conversation::{Content, ContentFormat},
};

/// Stands in for a picture.
pub const IMAGE: &str = "[Image]";
/// The note for a turn that the user stopped.
pub const INTERRUPTED: &str = "Interrupted";
/// The note for the place where the agent replaced its memory of the conversation by a summary.
pub const COMPACTED: &str = "Conversation compacted";
/// The output of a call that the user didn't allow.
pub const DENIED: &str = "Denied by the user";

/// The length of a note, which may be an error with its cause, or a slash command's output.
const NOTE: usize = 2048;
/// As much Markdown as can matter to one short line.
const LINE_SOURCE: usize = 8192;

/// Markdown as one short line of plain text.
pub fn plain_line(markdown: &str) -> String {
    let source = &markdown[..markdown.floor_char_boundary(LINE_SOURCE)];
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut plain = String::new();
    for event in Parser::new_ext(source, options) {
        match event {
            // What looks like HTML is more often a type, such as Vec<String>.
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                plain.push_str(&text);
            }
            Event::End(
                TagEnd::Emphasis
                | TagEnd::Strong
                | TagEnd::Strikethrough
                | TagEnd::Link
                | TagEnd::Image,
            ) => {}
            Event::End(_)
            | Event::Start(pulldown_cmark::Tag::Item)
            | Event::SoftBreak
            | Event::HardBreak => plain.push(' '),
            _ => {}
        }
    }
    notice(&plain)
}

/// A prompt or an answer, unless it is blank.
pub fn message(format: ContentFormat, text: String) -> Option<Content> {
    cut(format, text, limits::AGENT_TEXT)
}

/// A tool's input or output, unless it is blank.
pub fn of_tool(format: ContentFormat, text: String) -> Option<Content> {
    cut(format, text, limits::TOOL_TEXT)
}

/// What a program printed, unless it is blank.
pub fn output(printed: &str) -> Option<Content> {
    of_tool(ContentFormat::Text, without_escapes(printed))
}

pub fn note(text: &str) -> Option<String> {
    let kept = cut(ContentFormat::Text, without_escapes(text.trim()), NOTE)?;
    Some(if kept.truncated { kept.text + "…" } else { kept.text })
}

/// What stands between `<tag>` and `</tag>`.
pub fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0)
}

/// The rest of `text` from the first `start`, up to the next double quote.
pub fn quoted_after<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once('"')?.0)
}

fn cut(format: ContentFormat, mut text: String, limit: usize) -> Option<Content> {
    let truncated = text.len() > limit;
    text.truncate(text.floor_char_boundary(limit));
    text.shrink_to_fit();
    (!text.trim().is_empty()).then_some(Content { format, text, truncated })
}

/// Drops escape sequences, and of a line that was redrawn, like a progress bar, all but the last.
fn without_escapes(printed: &str) -> String {
    let lines = printed.trim_end().lines().map(|line| {
        let last = line.rsplit('\r').find(|part| !part.is_empty()).unwrap_or_default();
        anstream::adapter::strip_str(last).to_string()
    });
    lines.collect::<Vec<_>>().join("\n")
}
