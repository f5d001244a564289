//! Finds the *definitions* of a source file: its named functions, types and constants, each with its range of lines.
//!
//! A file has definitions if it is valid in its language, and none otherwise. Which declarations count, and under what names,
//! is SpexCode's choice; `docs/selectors.md` lists the rules. Their gaps are kept, since selectors rest on them.
//!
//! The files come from anybody's repository, and we parse them in the host's process. So each parser is bounded in
//! stack, time and memory by the size of the file, whatever the file holds.

#![deny(unsafe_code)]
#![warn(missing_docs)]
// With only some languages, parts of what they share go unused.
#![cfg_attr(not(feature = "all-languages"), allow(dead_code, unused))]

#[cfg(any(feature = "python", feature = "ruby"))]
mod coding;
#[cfg(any(feature = "go", feature = "java"))]
mod cursor;
#[cfg(feature = "go")]
mod go;
#[cfg(feature = "java")]
mod java;
mod language;
#[cfg(any(feature = "go", feature = "java"))]
mod lexer;
mod name;
#[cfg(any(feature = "python", feature = "rust"))]
mod nesting;
#[cfg(feature = "python")]
mod python;
#[cfg(feature = "ruby")]
mod ruby;
#[cfg(feature = "rust")]
mod rust;
#[cfg(feature = "javascript")]
mod script;
mod stack;

use std::borrow::Cow;
use std::ops::Range;

pub use language::Language;
pub use name::Name;

/// Names the parsers and the rules. It has to change whenever some file would get other definitions, since it is part of the
/// key of every stored fact about syntax.
pub const RELEASES: &str = "oxc 0.146.0, ruff 0.0.10, rust-analyzer 0.0.349, prism 2.1.0, go 2, java 1, rules 4";

/// A named declaration. Lines end in LF and are counted from 0, and both ends are inside the definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Definition {
    /// Its name, with those of the types around it.
    pub name: Name,
    /// The line on which it starts.
    pub first_line: u32,
    /// The line on which it ends.
    pub last_line: u32,
    /// Whether it is an interface or a type alias of TypeScript, and so has no behaviour.
    pub is_type_only: bool,
}

/// Why a file has no definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// It has a syntax error, or syntax that is newer than the parser. No parser can tell the two apart.
    Syntax {
        /// Where parsing stopped, counted from 0.
        line: u32,
    },
    /// It is nested thousands of levels deep, or so ambiguously that parsing would take far more than linear time.
    TooComplex,
    /// The crate was built without the feature for this language.
    NotBuilt,
    /// The machine could not provide a stack for the parser. This says nothing about the file.
    NoStack,
}

/// Parses files. It remembers parts of what it has parsed, so one parser is much faster on the versions of one file. Its
/// results never depend on that.
#[derive(Default)]
pub struct Parser {
    #[cfg(feature = "javascript")]
    pieces: script::Pieces,
}

impl Parser {
    /// The definitions of a file, in no particular order. Bytes that are not UTF-8 count as U+FFFD, unless a Python or Ruby
    /// file names another encoding.
    pub fn definitions(&mut self, language: Language, bytes: &[u8]) -> Result<Vec<Definition>, Rejection> {
        let text = simdutf8::basic::from_utf8(bytes).map_or_else(|_| decoded(language, bytes), Cow::Borrowed);
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
        // The parsers hold positions in 32 bits.
        if i32::try_from(text.len()).is_err() {
            return Err(Rejection::TooComplex);
        }
        match language {
            #[cfg(feature = "javascript")]
            Language::TypeScript | Language::Tsx | Language::JavaScript => {
                script::definitions(&mut self.pieces, language, text)
            }
            #[cfg(feature = "python")]
            Language::Python => located(text, python::parse(text)),
            #[cfg(feature = "go")]
            Language::Go => located(text, go::parse(text)),
            #[cfg(feature = "rust")]
            Language::Rust => {
                let text = rust::without_crlf(text);
                located(&text, rust::parse(&text))
            }
            #[cfg(feature = "java")]
            Language::Java => {
                let text = java::without_unicode_escapes(text);
                located(&text, java::parse(&text))
            }
            #[cfg(feature = "ruby")]
            Language::Ruby => located(text, ruby::parse(text)),
            #[cfg(not(feature = "all-languages"))]
            _ => Err(Rejection::NotBuilt),
        }
    }
}

/// For a file that is not UTF-8.
fn decoded(language: Language, bytes: &[u8]) -> Cow<'_, str> {
    #[cfg(any(feature = "python", feature = "ruby"))]
    if let Some(encoding) = coding::declared(bytes).filter(|_| matches!(language, Language::Python | Language::Ruby)) {
        return encoding.decode_without_bom_handling(bytes).0;
    }
    String::from_utf8_lossy(bytes)
}

/// A definition as a parser gives it: with its range in bytes.
struct Declaration {
    name: Name,
    bytes: Range<usize>,
    is_type_only: bool,
}

impl Declaration {
    fn new(name: Name, bytes: Range<usize>) -> Self {
        Self { name, bytes, is_type_only: false }
    }
}

/// A [`Rejection`] as a parser gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Failure {
    SyntaxAt(usize),
    TooComplex,
    NoStack,
}

type Parsed = Result<Vec<Declaration>, Failure>;

/// Turns positions in bytes into lines.
fn located(text: &str, parsed: Parsed) -> Result<Vec<Definition>, Rejection> {
    let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line_of = |position: usize| line_ends.partition_point(|&end| end < position) as u32;
    let definition = |Declaration { name, bytes, is_type_only }| Definition {
        name,
        first_line: line_of(bytes.start),
        last_line: line_of(bytes.end),
        is_type_only,
    };
    match parsed {
        Ok(declarations) => Ok(declarations.into_iter().map(definition).collect()),
        // An error at the end of the file belongs to its last line, not to the empty one after it.
        Err(Failure::SyntaxAt(position)) => {
            Err(Rejection::Syntax { line: line_of(position.min(text.trim_end().len())) })
        }
        Err(Failure::TooComplex) => Err(Rejection::TooComplex),
        Err(Failure::NoStack) => Err(Rejection::NoStack),
    }
}
