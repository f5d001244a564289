//! The text of a `spec.md` below its header.

use crate::base::text::{self, is_blank, is_space, trim};
use crate::types::{SpecContent, SpecParts};

/// What follows the `---` that closes the header, or the whole text if it has none. Its lines end in LF.
pub fn of(text: &str) -> Box<str> {
    let body = after_header(text).unwrap_or(text);
    if memchr::memchr(b'\r', body.as_bytes()).is_some() { body.replace("\r\n", "\n").into() } else { body.into() }
}

/// The line of `text` on which its body starts, counted from 0.
pub fn first_line(text: &str) -> usize {
    let header_length = text.len() - after_header(text).unwrap_or(text).len();
    memchr::memchr_iter(b'\n', &text.as_bytes()[..header_length]).count()
}

/// The lines that are outside fenced blocks, each with its number from 0.
pub fn prose_lines(body: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut is_fenced = false;
    text::lines(body).enumerate().filter(move |(_, line)| {
        let is_fence = is_fence(line);
        is_fenced ^= is_fence;
        !is_fenced && !is_fence
    })
}

fn is_fence(line: &str) -> bool {
    text::trim_start(line).starts_with("```")
}

fn after_header(text: &str) -> Option<&str> {
    let blank_start: usize = text.split_inclusive('\n').take_while(|line| is_blank(line)).map(str::len).sum();
    let opened = text[blank_start..].strip_prefix("---")?;
    let (_, body) = opened.split_once("\n---")?;
    text::lines(opened).next().is_some_and(is_blank).then_some(body)
}

pub fn content(body: &str) -> SpecContent {
    SpecContent { body: trim(body).into(), parts: parts(body) }
}

/// The place of the part that this line is the heading of.
fn opened_part(line: &str) -> Option<usize> {
    let title = trim(line.strip_prefix("##").filter(|rest| rest.starts_with(is_space))?);
    ["raw source", "expanded spec"].iter().position(|name| name.eq_ignore_ascii_case(title))
}

fn parts(body: &str) -> Option<SpecParts> {
    let (mut lines, mut current, mut is_fenced) = ([Vec::new(), Vec::new()], None, false);
    for line in text::lines(body) {
        is_fenced ^= is_fence(line);
        if let Some(part) = opened_part(line).filter(|_| !is_fenced) {
            current = Some(part);
        } else if let Some(part) = current {
            lines[part].push(line);
        }
    }
    let [raw_source, expanded_spec] = lines.map(|lines| trim(&lines.join("\n")).into());
    current.map(|_| SpecParts { raw_source, expanded_spec })
}
