//! What the output for people has in common.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use boardcache::types::CommitInfo;

use crate::terminal::harmless;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const RED: Style = AnsiColor::Red.on_default();

pub fn paint(style: impl Into<Style>, text: &str) -> String {
    let style = style.into();
    format!("{style}{}{style:#}", harmless(text))
}

pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

/// The first `length` characters.
pub fn start_of(text: &str, length: usize) -> String {
    text.chars().take(length).collect()
}

pub fn short_id(id: &str) -> String {
    start_of(id, 10)
}

pub fn commit_line(commit: &CommitInfo) -> String {
    let id = if commit.staged { "staged".into() } else { short_id(&commit.id) };
    format!("{} {}", paint(DIM, &format!("{id} {}", start_of(&commit.date, 10))), harmless(&commit.subject))
}

/// Prints the text, without its colours unless they are wanted.
pub fn print(text: &[u8]) -> io::Result<()> {
    anstream::AutoStream::auto(io::stdout()).write_all(text)
}
