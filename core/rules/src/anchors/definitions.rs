//! The definitions of a source file, in the form in which they are stored.

use std::path::Path;
use std::sync::Arc;

use boardcache_syntax::{Language, Name, Parser, Rejection};
use serde::{Deserialize, Serialize};

use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, Error, ErrorExt, ErrorKind, Result, Run};

/// Lines are counted from 0, and both ends are inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    /// The hash of its name.
    #[serde(with = "postcard::fixint::le")]
    pub name: u64,
    pub first_line: u32,
    pub last_line: u32,
    pub is_type_only: bool,
}

/// Why a file has no definitions. It follows from the file's bytes alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unparsed {
    /// The line is counted from 0.
    Syntax {
        line: u32,
    },
    TooComplex,
}

pub type Definitions = Result<Arc<[Definition]>, Unparsed>;

pub fn name_key(selector: &str) -> u64 {
    Name::of(selector).0
}

/// The error is one of the machine, and must not be remembered as a fact about the file.
pub fn parse(run: &Run, parser: &mut Parser, language: Language, bytes: &[u8]) -> Result<Definitions> {
    run.proceed()?;
    run.stats.parses.bump();
    run.stats.source_parses.bump();
    let stored = |definition: &boardcache_syntax::Definition| Definition {
        name: definition.name.0,
        first_line: definition.first_line,
        last_line: definition.last_line,
        is_type_only: definition.is_type_only,
    };
    match parser.definitions(language, bytes) {
        Ok(definitions) => Ok(Ok(definitions.iter().map(stored).collect())),
        Err(Rejection::Syntax { line }) => Ok(Err(Unparsed::Syntax { line })),
        Err(Rejection::TooComplex) => Ok(Err(Unparsed::TooComplex)),
        Err(Rejection::NoStack) => {
            Err(Error::new(ErrorKind::Io, format!("cannot start a thread to parse {}", language.name())))
        }
        Err(Rejection::NotBuilt) => Err(Error::config(format!(
            "a selector names something in a {} file, but boardcache was built without that language; turn on its Cargo feature",
            language.name()
        ))),
    }
}

impl Unparsed {
    pub fn diagnostic(self, path: &Path, language: Language) -> Diagnostic {
        let language = language.name();
        match self {
            Self::Syntax { line } => Diagnostic::new(
                DiagnosticCode::SourceSyntax,
                path,
                format!(
                    "a selector names something in this file, but this line cannot be parsed as {language}: it has a \
                     syntax error, or syntax that is newer than this release of boardcache"
                ),
                "fix the error or, if the code is valid, upgrade boardcache or list the path without its `#name`",
            )
            .at_line(Some(line + 1)),
            Self::TooComplex => Diagnostic::new(
                DiagnosticCode::SourceTooComplex,
                path,
                format!("a selector names something in this file, but its {language} is nested too deeply to parse"),
                "list the path without its `#name`",
            ),
        }
    }
}
