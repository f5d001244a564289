//! The tokens of Go and Java, whose lexical rules differ in little.

use crate::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Identifier,
    Keyword,
    Literal,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: u32,
    /// A line ends between the token before and this one.
    pub starts_line: bool,
}

pub struct Rules {
    pub is_keyword: fn(&str) -> bool,
    /// The symbols of more than one character. One that starts with another comes before it.
    pub long_symbols: &'static [&'static str],
    /// What opens and closes a string of several lines, and whether a backslash escapes in it.
    pub long_string: (&'static str, bool),
    /// The bytes that end a `//` comment.
    pub line_ends: [u8; 2],
}

/// The tokens, ending in one of [`Kind::End`].
pub fn tokens<'a>(text: &'a str, rules: &Rules) -> Result<Vec<Token<'a>>, Failure> {
    let mut tokens = Vec::with_capacity(text.len() / 8);
    let (mut start, mut starts_line) = (0, false);
    while start < text.len() {
        let rest = &text[start..];
        let (kind, length) = scan(rest, rules).ok_or(Failure::SyntaxAt(start))?;
        let text = &rest[..length];
        match kind {
            Some(kind) => tokens.push(Token { kind, text, start: start as u32, starts_line }),
            None => starts_line = starts_line || text.as_bytes().contains(&b'\n'),
        }
        starts_line &= kind.is_none();
        start += length;
    }
    tokens.push(Token { kind: Kind::End, text: "", start: start as u32, starts_line: true });
    Ok(tokens)
}

/// The kind and length of what `text` starts with. White space and comments have no kind.
fn scan(text: &str, rules: &Rules) -> Option<(Option<Kind>, usize)> {
    let bytes = text.as_bytes();
    let run_of = |belongs: fn(&u8) -> bool| bytes.iter().position(|byte| !belongs(byte)).unwrap_or(bytes.len());
    let ((long_quote, has_escapes), [line_end, other_line_end]) = (rules.long_string, rules.line_ends);
    let (kind, length) = match bytes {
        [b' ' | b'\t' | b'\n' | b'\r' | b'\x0c', ..] => return Some((None, run_of(u8::is_ascii_whitespace))),
        [b'/', b'/', ..] => {
            return Some((None, memchr::memchr2(line_end, other_line_end, bytes).unwrap_or(bytes.len())));
        }
        [b'/', b'*', rest @ ..] => return Some((None, memchr::memmem::find(rest, b"*/")? + 4)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.., ..] => {
            let length = run_of(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..));
            (if (rules.is_keyword)(&text[..length]) { Kind::Keyword } else { Kind::Identifier }, length)
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Literal, number_length(bytes)),
        [b'"' | b'`', ..] if text.starts_with(long_quote) => {
            (Kind::Literal, quoted_length(bytes, long_quote.as_bytes(), has_escapes, true)?)
        }
        [b'"' | b'\'', ..] => (Kind::Literal, quoted_length(bytes, &bytes[..1], true, false)?),
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';', ..] => (Kind::Symbol, 1),
        [_, second, ..] if !second.is_ascii_punctuation() => (Kind::Symbol, 1),
        _ => (Kind::Symbol, rules.long_symbols.iter().find(|it| text.starts_with(**it)).map_or(1, |it| it.len())),
    };
    Some((Some(kind), length))
}

fn number_length(bytes: &[u8]) -> usize {
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let mut has_point = false;
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'.' if !has_point => has_point = true,
            b'+' | b'-' if bytes[at - 1].to_ascii_lowercase() == exponent => {}
            _ if byte.is_ascii_alphanumeric() || byte == b'_' => {}
            _ => return at,
        }
    }
    bytes.len()
}

/// `None` if it is never closed.
fn quoted_length(bytes: &[u8], quote: &[u8], has_escapes: bool, spans_lines: bool) -> Option<usize> {
    let mut at = quote.len();
    loop {
        at += memchr::memchr3(quote[0], b'\\', b'\n', bytes.get(at..)?)?;
        match bytes[at] {
            b'\\' if has_escapes => at += 2,
            b'\n' if !spans_lines => return None,
            _ if bytes[at..].starts_with(quote) => return Some(at + quote.len()),
            _ => at += 1,
        }
    }
}
