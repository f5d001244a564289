//! The values of an `eval.md` field, which may go on over the lines that follow.

use super::mistakes::Mistakes;
use crate::base::json;
use crate::base::text::{self, indent, is_blank, trim};
use crate::spec::front_matter::block_separator;

const QUOTES: [char; 2] = ['"', '\''];

pub struct Lines<'a> {
    all: &'a [&'a str],
    at: usize,
    pub mistakes: Mistakes,
}

/// A key and its value. It is `None` for a part of a mapping that cannot be read.
pub type Pair<'a> = Option<(&'a str, &'a str)>;

pub fn key_and_value(field: &str) -> Option<(&str, &str)> {
    let (key, value) = field.split_once(':')?;
    let is_key = key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
    is_key.then(|| (key, trim(value)))
}

/// The two quotes need not match.
fn unquote(text: &str) -> &str {
    trim(text.strip_prefix(QUOTES).and_then(|rest| rest.strip_suffix(QUOTES)).unwrap_or(text))
}

fn decode_quoted(text: &str) -> Option<String> {
    if text.starts_with('"')
        && let Ok(decoded) = serde_json::from_str(&json::mend_surrogates(text))
    {
        return Some(decoded);
    }
    QUOTES.iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote)).map(String::from)
}

pub fn test_path(text: &str) -> String {
    decode_quoted(text).unwrap_or_else(|| unquote(text).into())
}

pub fn test_name(text: &str) -> String {
    decode_quoted(text).unwrap_or_else(|| text.into())
}

fn is_filler(line: &str) -> bool {
    is_blank(line) || trim(line).starts_with('#')
}

fn open_brackets(text: &str) -> isize {
    text.bytes().map(|byte| isize::from(byte == b'[') - isize::from(byte == b']')).sum()
}

/// Without a ` # comment` that follows a `]`, given that `open` brackets came before.
fn without_comment(text: &str, mut open: isize) -> &str {
    for (at, bracket) in text.match_indices(['[', ']']) {
        open += open_brackets(bracket);
        let rest = &text[at + 1..];
        if open == 0 && rest.starts_with(text::is_space) && text::trim_start(rest).starts_with('#') {
            return &text[..=at];
        }
    }
    text
}

impl<'a> Lines<'a> {
    pub fn new(all: &'a [&'a str], at: usize) -> Self {
        Self { all, at, mistakes: Mistakes::default() }
    }

    /// The next line, with its number.
    pub fn next(&mut self) -> Option<(usize, &'a str)> {
        let line = self.all.get(self.at)?;
        self.at += 1;
        Some((self.at - 1, line))
    }

    fn take_while(&mut self, belongs: impl Fn(&str) -> bool) -> &'a [&'a str] {
        let rest = &self.all[self.at..];
        let count = rest.iter().take_while(|line| belongs(line)).count();
        self.at += count;
        &rest[..count]
    }

    /// For lines that have just been taken.
    fn refuse_tabs(&mut self, lines: &[&str]) {
        for (number, line) in (self.at - lines.len()..).zip(lines).filter(|(_, line)| !is_filler(line)) {
            self.mistakes.add_if_tabbed(number, line);
        }
    }

    fn take_deeper(&mut self, column: usize) -> &'a [&'a str] {
        self.take_while(|line| indent(line) > column || is_blank(line))
    }

    pub fn scalar(&mut self, value: &str, column: usize) -> String {
        self.block(value, column).unwrap_or_else(|| unquote(value).into())
    }

    pub fn skip_block(&mut self, value: &str, column: usize) {
        if block_separator(value).is_some() {
            self.take_deeper(column);
        }
    }

    /// The text of the block that `value` opens, if it opens one.
    pub fn block(&mut self, value: &str, column: usize) -> Option<String> {
        let separator = block_separator(value)?;
        let lines = self.take_deeper(column);
        let first = lines.iter().find(|line| !is_blank(line)).copied().unwrap_or_default();
        let spaces = first.bytes().take_while(|&byte| byte == b' ').count();
        let margin = if spaces > column { spaces } else { indent(first) };
        let is_short = |line: &&str| !is_blank(line) && line.bytes().take(margin).any(|byte| byte != b' ');
        if let Some(place) = lines.iter().position(is_short) {
            let cause = "this line of a block of text is indented with a tab, or less than the block's first line";
            self.mistakes.add(self.at - lines.len() + place, cause, "indent the whole block alike, with spaces");
        }
        let cut = |line: &&'a str| {
            line.char_indices().nth(margin).filter(|_| !is_blank(line)).map_or("", |(at, _)| &line[at..])
        };
        let mut lines: Vec<_> = lines.iter().map(cut).collect();
        while lines.pop_if(|line| line.is_empty()).is_some() {}
        Some(if separator == "\n" { lines.join("\n") } else { text::squeeze(&lines.join(" ")) })
    }

    pub fn list(&mut self, value: &str, column: usize, dash_indent: usize) -> Vec<String> {
        let text = match self.bracketed(value, dash_indent) {
            Some(text) => text,
            None if value.is_empty() => {
                let is_item =
                    |line: &str| indent(line) > dash_indent && trim(line).len() > 1 && trim(line).starts_with('-');
                let lines = self.take_while(|line| is_filler(line) || is_item(line));
                self.refuse_tabs(lines);
                let items = lines.iter().filter(|line| !is_filler(line));
                items.map(|line| unquote(trim(&trim(line)[1..]))).collect::<Vec<_>>().join(",")
            }
            None => self.scalar(value, column),
        };
        let text = text.strip_prefix('[').unwrap_or(&text);
        let pieces = text.strip_suffix(']').unwrap_or(text).split(',');
        pieces.map(|piece| unquote(trim(piece))).filter(|piece| !piece.is_empty()).map(String::from).collect()
    }

    /// A list in brackets that starts on the key's line or the next, and may be wrapped.
    fn bracketed(&mut self, value: &str, dash_indent: usize) -> Option<String> {
        let following = (self.at..self.all.len()).filter(|&number| !is_filler(self.all[number]));
        let following = following.take_while(|&number| indent(self.all[number]) > dash_indent);
        let mut parts =
            [(self.at - 1, value)].into_iter().chain(following.map(|number| (number, trim(self.all[number]))));
        let (first_number, first) =
            parts.find(|(_, part)| !part.is_empty()).filter(|(_, part)| part.starts_with('['))?;
        let (mut text, mut open) = (Vec::new(), 0);
        for (count, (number, part)) in [(first_number, first)].into_iter().chain(parts).enumerate() {
            // Another list's opening ends the search, which keeps a file of unclosed lists linear.
            if count > 0 && key_and_value(part).is_some_and(|(key, _)| matches!(key, "tags" | "code" | "related")) {
                break;
            }
            let part = without_comment(part, open);
            text.push(part);
            open += open_brackets(part);
            if open <= 0 {
                self.at = number + 1;
                return Some(text.join(" "));
            }
        }
        None
    }

    /// The pairs of the mapping that `value` is or opens, if it is one.
    pub fn mapping<'v>(&mut self, value: &'v str, column: usize) -> Option<Vec<Pair<'v>>>
    where
        'a: 'v,
    {
        if value.is_empty() {
            let lines = self.take_deeper(column);
            self.refuse_tabs(lines);
            let margin = lines.iter().find(|line| !is_blank(line)).map(|line| indent(line));
            let pair = |line: &&'a str| key_and_value(trim(line)).filter(|_| Some(indent(line)) == margin);
            return Some(lines.iter().filter(|line| !is_filler(line)).map(pair).collect());
        }
        if !value.starts_with('{') && !value.ends_with('}') {
            return None;
        }
        let inner = value.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or_default();
        let (mut quote, mut shielded) = (None, false);
        let is_separator = |c: char| {
            match quote {
                _ if shielded => shielded = false,
                Some(_) if c == '\\' => shielded = true,
                Some(open) => quote = quote.filter(|_| c != open),
                None if QUOTES.contains(&c) => quote = Some(c),
                None => return c == ',',
            }
            false
        };
        let mut pairs: Vec<_> = inner.split(is_separator).map(|pair| key_and_value(trim(pair))).collect();
        if quote.is_some() {
            pairs.push(None);
        }
        Some(pairs)
    }
}
