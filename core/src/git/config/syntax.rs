//! One config file, by the section "Syntax" of `git help config`. Includes are settings like any other here.

use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;

use super::settings::{Section, Setting, Settings};
use crate::base::{Error, Result, limits};
use crate::inputs::{Content, Entry, Kind};
use crate::memo::Cx;

#[derive(Clone, PartialEq, Eq)]
pub enum File {
    Absent,
    Read(Arc<Settings>),
    /// Git passes over such a file in some places, and fails in others.
    Unreadable(Error),
}

pub fn read(cx: &mut Cx, folder: &Entry, path: &Path) -> Result<File> {
    // The usual way to turn a file off. It is left out of the record, so that `/dev` is not watched.
    if path == "/dev/null" || path.as_os_str().is_empty() {
        return Ok(File::Absent);
    }
    let file = folder.resolve(cx, path)?;
    cx.memo(file, |cx, file| {
        let origin = file.path().display();
        match file.read(cx, limits::TEXT_FILE)? {
            Content::Absent => Ok(File::Absent),
            Content::Refused(_) if file.path() == "/dev/null" => Ok(File::Absent),
            Content::Refused(cause) => {
                let error = Error::repository(format!("{origin} {cause}; git needs it too, so make it readable"));
                let is_too_large = file.kind(cx) == Kind::File && file.stamp(cx).size > limits::TEXT_FILE;
                if is_too_large { Err(error) } else { Ok(File::Unreadable(error)) }
            }
            Content::Bytes(bytes) => match parse(&bytes, origin.to_string().into()) {
                Ok(settings) => Ok(File::Read(Arc::new(settings))),
                // The line is not quoted, since it may hold a token.
                Err(line) => Err(Error::repository(format!("{origin}:{line} is not valid git config; correct it"))),
            },
        }
    })
}

/// The error is the number of the first bad line.
fn parse(bytes: &[u8], origin: Arc<str>) -> Result<Settings, usize> {
    let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).replace("\r\n", "\n");
    let mut parser = Parser { rest: &text };
    let mut section = Arc::new(Section { name: String::new(), subsection: None, origin: origin.clone() });
    let mut settings = Vec::new();
    loop {
        parser.take_while(is_space);
        let start = text.len() - parser.rest.len();
        let line = || 1 + text[..start].find_iter("\n").count();
        match parser.rest.first() {
            None => return Ok(Settings(settings)),
            Some(b'#' | b';') => parser.skip_comment(),
            Some(b'[') => section = Arc::new(parser.section(&origin).ok_or_else(line)?),
            Some(_) => settings.push(Arc::new(parser.setting(&section).ok_or_else(line)?)),
        }
    }
}

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-'
}

struct Parser<'a> {
    rest: &'a [u8],
}

impl<'a> Parser<'a> {
    /// The end of the text counts as the end of a line.
    fn next(&mut self) -> u8 {
        self.rest.split_off_first().copied().unwrap_or(b'\n')
    }

    fn take_while(&mut self, holds: impl Fn(u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(self.rest.iter().take_while(|&&byte| holds(byte)).count());
        self.rest = rest;
        taken
    }

    fn skip_comment(&mut self) {
        self.take_while(|byte| byte != b'\n');
    }

    /// `[name]`, `[name "subsection"]`, or the older `[name.subsection]`, whose subsection is taken in lower case.
    fn section(&mut self, origin: &Arc<str>) -> Option<Section> {
        self.next();
        let mut whole = self.take_while(|byte| is_name_byte(byte) || byte == b'.').to_ascii_lowercase();
        if !self.take_while(|byte| is_space(byte) && byte != b'\n').is_empty() {
            whole.push(b'.');
            whole.extend(self.subsection()?);
        }
        if self.next() != b']' || whole.is_empty() {
            return None;
        }
        let (name, subsection) = match whole.split_once_str(".") {
            Some((name, subsection)) => (name, Some(subsection.to_vec())),
            None => (&whole[..], None),
        };
        Some(Section { name: name.to_str_lossy().into(), subsection, origin: origin.clone() })
    }

    fn subsection(&mut self) -> Option<Vec<u8>> {
        if self.next() != b'"' {
            return None;
        }
        let mut subsection = Vec::new();
        loop {
            let byte = match self.next() {
                b'"' => return Some(subsection),
                b'\\' => self.next(),
                byte => byte,
            };
            if byte == b'\n' {
                return None;
            }
            subsection.push(byte);
        }
    }

    fn setting(&mut self, section: &Arc<Section>) -> Option<Setting> {
        let name = self.take_while(is_name_byte);
        if !name.first()?.is_ascii_alphabetic() {
            return None;
        }
        self.take_while(|byte| byte == b' ' || byte == b'\t');
        let value = match self.next() {
            b'\n' => None,
            b'=' => Some(self.value()?),
            _ => return None,
        };
        Some(Setting { section: section.clone(), name: name.to_str_lossy().to_ascii_lowercase(), value })
    }

    fn value(&mut self) -> Option<Vec<u8>> {
        // Blanks outside quotes are kept only if something follows them.
        let (mut value, mut blanks, mut is_quoted) = (Vec::new(), Vec::new(), false);
        loop {
            match self.next() {
                b'\n' if is_quoted => return None,
                b'\n' => break,
                b'#' | b';' if !is_quoted => self.skip_comment(),
                byte if is_space(byte) && !is_quoted => {
                    if !value.is_empty() {
                        blanks.push(byte);
                    }
                }
                byte => {
                    value.append(&mut blanks);
                    match byte {
                        b'"' => is_quoted = !is_quoted,
                        b'\\' => value.extend_from_slice(self.escape()?),
                        _ => value.push(byte),
                    }
                }
            }
        }
        // Git's values are C strings.
        value.truncate(value.find_byte(0).unwrap_or(value.len()));
        Some(value)
    }

    /// What the byte after a backslash stands for.
    fn escape(&mut self) -> Option<&'static [u8]> {
        match self.next() {
            b'\n' => Some(b""),
            b'n' => Some(b"\n"),
            b't' => Some(b"\t"),
            b'b' => Some(b"\x08"),
            b'"' => Some(b"\""),
            b'\\' => Some(b"\\"),
            _ => None,
        }
    }
}
