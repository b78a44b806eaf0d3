//! What commands print, and the questions that they ask.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use transom_spec::{text, wire::DeviceInfo};
use unicode_width::UnicodeWidthStr;

use crate::clock;

/// Standard output is a pipe that nobody reads any more.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
pub struct StdoutClosed;

/// Nothing fits what the user named.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoMatch(String);

/// Writes and flushes. A closed pipe gives [`StdoutClosed`].
pub fn write(out: &mut impl Write, bytes: &[u8]) -> Result<()> {
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(StdoutClosed.into()),
        result => result.context("could not write the output"),
    }
}

/// Prints a line to stdout.
pub fn say(line: impl Display) -> Result<()> {
    write(&mut io::stdout(), format!("{line}\n").as_bytes())
}

pub fn say_json(value: &impl Serialize) -> Result<()> {
    say(serde_json::to_string(value)?)
}

/// Prints to stderr. The message may quote a peer or a file name, so control characters are
/// removed.
pub fn warn(message: impl Display) {
    let _ = try_warn(message);
}

/// Like [`warn`], for a caller that must know whether the message was written.
pub fn try_warn(message: impl Display) -> io::Result<()> {
    let lines: Vec<_> = message.to_string().lines().map(text::printable).collect();
    writeln!(io::stderr(), "transom: {}", lines.join("\n"))
}

/// Prints aligned columns.
pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Result<()> {
    let rows = rows.map(|row| row.map(|cell| text::printable(&cell)));
    let rows: Vec<_> = [header.map(str::to_owned)].into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    for row in &rows {
        let pad = |(cell, width): (&String, usize)| {
            format!("{cell}{}", " ".repeat(width + 2 - cell.width()))
        };
        say(row.iter().zip(widths).map(pad).collect::<String>().trim_end())?;
    }
    Ok(())
}

pub fn device_name(device: &DeviceInfo) -> String {
    match device.label.as_str() {
        "" => text::printable(&device.id.0),
        label => text::printable(&format!("“{label}” ({})", device.id)),
    }
}

/// A Unix time as, for example, "5 min ago".
pub fn ago(time: u64) -> String {
    match clock::now().saturating_sub(time) {
        0..60 => "just now".into(),
        seconds @ 60..3600 => format!("{} min ago", seconds / 60),
        seconds @ 3600..86_400 => format!("{} h ago", seconds / 3600),
        seconds => format!("{} d ago", seconds / 86_400),
    }
}

/// Whether a person is there to answer questions.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Asks a question, to which Enter alone means yes. Without a terminal, the answer is no.
pub fn confirm(question: &str) -> Result<bool> {
    if !is_interactive() {
        return Ok(false);
    }
    write(&mut io::stdout(), format!("{question} [Y/n] ").as_bytes())?;
    let mut answer = String::new();
    let was_answered = io::stdin().read_line(&mut answer)? > 0;
    Ok(was_answered && matches!(answer.trim().to_lowercase().as_str(), "" | "y" | "yes"))
}

/// A link from the command line, or from stdin for `-`, where other users can't see it.
pub fn link_argument(argument: &str) -> io::Result<String> {
    const LONGEST: u64 = 16 << 10;
    match argument {
        "-" if io::stdin().is_terminal() => {
            write!(io::stderr(), "Paste the link: ")?;
            io::stdin().lines().next().unwrap_or(Ok(String::new()))
        }
        "-" => io::read_to_string(io::Read::take(io::stdin(), LONGEST)),
        link => Ok(link.into()),
    }
}

/// The one item that the user means by an id, a name or the start of an id, in that order.
pub fn pick<'a, T>(
    items: &'a [T],
    wanted: &str,
    noun: &str,
    id_and_name: impl Fn(&T) -> (&str, &str),
) -> Result<&'a T> {
    let (wanted, folded) = (wanted.trim(), wanted.trim().to_lowercase());
    let closeness = |item: &T| {
        let (id, name) = id_and_name(item);
        let fits =
            [id == folded, name == wanted, name.to_lowercase() == folded, id.starts_with(&folded)];
        fits.iter().position(|&fits| fits && !wanted.is_empty())
    };
    let best = items.iter().filter_map(closeness).min();
    match &items.iter().filter(|item| best.is_some() && closeness(item) == best).collect::<Vec<_>>()
        [..]
    {
        [] => bail!(NoMatch(format!("there is no {noun} `{wanted}`"))),
        [only] => Ok(only),
        several => {
            let ids: Vec<_> = several.iter().map(|item| id_and_name(item).0).collect();
            bail!("`{wanted}` could be more than one {noun}: {}", ids.join(", "))
        }
    }
}
