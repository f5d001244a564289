//! The header of a `spec.md`. It looks like YAML and is not: a YAML parser gives wrong answers on real trees.

use crate::base::diagnostic::{Flaws, quoted};
use crate::base::text::{self, indent, is_blank, is_space, trim};
use crate::base::{DiagnosticCode, Map};
use crate::version::Version;

pub const KEYS: [&str; 7] = ["title", "status", "session", "hue", "desc", "code", "related"];

pub struct Value {
    /// Counted from 0.
    pub line: usize,
    pub items: Vec<String>,
    /// The line of each item.
    pub item_lines: Vec<usize>,
}

impl Value {
    pub fn text(&self) -> String {
        self.items.join(", ")
    }
}

pub fn parse<'a>(text: &'a str, version: Version, flaws: &mut Flaws) -> Map<&'a str, Value> {
    let mut keys: Map<&str, Value> = Map::default();
    let mut latest = None;
    let block = block(text, flaws);
    let mut lines = block.iter().copied().peekable();
    while let Some((number, line)) = lines.next() {
        let visible = text::trim_start(line);
        if visible.starts_with('#') {
            continue;
        }
        if let Some(item) = visible.strip_prefix('-').filter(|rest| rest.starts_with(is_space)) {
            if let Some((key, value)) = latest.and_then(|key| Some((key, keys.get_mut(key)?))) {
                value.items.extend(tidy(key, without_comment(key, trim(item)), version));
                value.item_lines.resize(value.items.len(), number);
            }
        } else if let Some((key, value)) = line.split_once(':').filter(|(key, _)| !key.is_empty()) {
            let (key, value) = (trim(key), trim(value));
            let items: Vec<_> = match block_separator(value) {
                Some(separator) => {
                    let deeper =
                        std::iter::from_fn(|| lines.next_if(|(_, next)| is_blank(next) || indent(next) > indent(line)));
                    let parts: Vec<_> = deeper.map(|(_, line)| trim(line)).filter(|part| !part.is_empty()).collect();
                    Vec::from_iter((!parts.is_empty()).then(|| parts.join(separator)))
                }
                None => inline_items(key, without_comment(key, value))
                    .into_iter()
                    .filter_map(|item| tidy(key, item, version))
                    .collect(),
            };
            keys.insert(key, Value { line: number, item_lines: vec![number; items.len()], items });
            latest = Some(key);
        } else if visible.starts_with("<<<<<<<") {
            flaws.add(DiagnosticCode::MergeConflict, number, "the header has a merge conflict", "resolve it");
        }
    }
    keys
}

/// The header's lines, with their numbers.
fn block<'a>(text: &'a str, flaws: &mut Flaws) -> Vec<(usize, &'a str)> {
    let mut lines = text::lines(text).enumerate().skip_while(|(_, line)| is_blank(line));
    let Some((opening, first)) = lines.next().filter(|(_, line)| line.starts_with("---")) else {
        report_displaced(text::lines(text), &KEYS, flaws);
        return Vec::new();
    };
    if !is_blank(&first[3..]) {
        if first[3..].trim_start_matches([' ', '\t']).starts_with('\r') {
            flaws.add(
                DiagnosticCode::LineEndsCr,
                opening,
                "its lines end in a lone CR, so the header is not read",
                "save it with LF or CRLF line ends",
            );
        }
        return Vec::new();
    }
    let mut block = Vec::new();
    for (number, line) in lines {
        if line.starts_with("---") {
            return block;
        }
        block.push((number, line));
    }
    flaws.add(
        DiagnosticCode::HeaderUnclosed,
        opening,
        "the header is never closed, so its keys are not read",
        "end it with a line `---`",
    );
    Vec::new()
}

/// For a file with no header at its top. One just below that, as under a code fence or a heading, was meant to be read.
pub fn report_displaced<'a>(lines: impl Iterator<Item = &'a str>, keys: &[&str], flaws: &mut Flaws) {
    let top: Vec<_> = lines.map(trim).enumerate().filter(|(_, line)| !line.is_empty()).take(8).collect();
    let has_key = |line: &str| line.split_once(':').is_some_and(|(key, _)| keys.contains(&key));
    if let Some([(number, _), _]) = top.array_windows().find(|[(_, fence), (_, next)]| *fence == "---" && has_key(next))
    {
        flaws.add(
            DiagnosticCode::HeaderMisplaced,
            *number,
            "this header is not at the start of the file, so it is read as text",
            "start the file with `---`",
        );
    }
}

/// `key` is none of `keys`, but would be in lower case.
pub fn report_case(line: usize, key: &str, keys: &[&str], flaws: &mut Flaws) {
    if keys.iter().any(|known| *known != key && known.eq_ignore_ascii_case(key)) {
        flaws.add(
            DiagnosticCode::KeyCase,
            line,
            format!("the key {} is not read", quoted(key)),
            "write it in lower case",
        );
    }
}

/// What joins the lines of a block value, if `value` opens one.
pub fn block_separator(value: &str) -> Option<&'static str> {
    match value.strip_suffix(['-', '+']).unwrap_or(value) {
        ">" => Some(" "),
        "|" => Some("\n"),
        _ => None,
    }
}

fn is_relation(key: &str) -> bool {
    matches!(key, "code" | "related")
}

/// The length of the quoted run that `text` starts with, or 0.
fn quoted_run(text: &str) -> usize {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''));
    quote.and_then(|quote| text[1..].find(quote)).map_or(0, |close| close + 2)
}

fn without_comment<'a>(key: &str, value: &'a str) -> &'a str {
    if !is_relation(key) && !matches!(key, "status" | "hue" | "session") {
        return value;
    }
    let quoted = quoted_run(value);
    // The value is trimmed, so its start stands for the white space after the colon or dash.
    let is_comment = |at: usize| {
        at >= quoted
            && (at == 0 || value[..at].ends_with(is_space))
            && value[at + 1..].chars().next().is_none_or(is_space)
    };
    trim(&value[..value.match_indices('#').map(|(at, _)| at).find(|&at| is_comment(at)).unwrap_or(value.len())])
}

fn inline_items<'a>(key: &str, value: &'a str) -> Vec<&'a str> {
    let Some(mut rest) = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).filter(|_| is_relation(key))
    else {
        return vec![value];
    };
    let mut items = Vec::new();
    while !rest.is_empty() {
        rest = text::trim_start(rest);
        let quoted = quoted_run(rest);
        let end = rest[quoted..].find(',').map_or(rest.len(), |comma| quoted + comma);
        items.push(trim(&rest[..end]));
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    items
}

/// The value without its quotes, or `None` if that is empty.
fn tidy(key: &str, text: &str, version: Version) -> Option<String> {
    let value = if version.rules().unquotes_all_values {
        unquoted(text)
    } else if key != "desc" && !text.is_empty() && quoted_run(text) == text.len() {
        text[1..text.len() - 1].into()
    } else {
        text.into()
    };
    Some(value).filter(|value| !value.is_empty())
}

/// Only the two ends are looked at, so `"a" and "b"` counts as quoted.
fn unquoted(text: &str) -> String {
    let between = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
    if let Some(inner) = between('\'') {
        return inner.replace("''", "'");
    }
    let is_closed = |inner: &&str| (inner.len() - inner.trim_end_matches('\\').len()).is_multiple_of(2);
    let Some(inner) = between('"').filter(is_closed) else { return text.into() };
    let (mut value, mut chars) = (String::new(), inner.chars().peekable());
    while let Some(c) = chars.next() {
        value.push(chars.next_if(|next| c == '\\' && matches!(next, '"' | '\\')).unwrap_or(c));
    }
    value
}
