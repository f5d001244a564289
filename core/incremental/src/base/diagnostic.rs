use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};

use super::DiagnosticCode;

/// A problem with a file of the project. The board is still built, though the entry for that file may be missing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Diagnostic {
    /// The absolute path of the file or folder.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// The line, counted from 1, where it is known.
    pub line: Option<u32>,
    /// What kind of problem it is, for programs.
    pub code: DiagnosticCode,
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub remedy: String,
}

/// What the crates of boardcache need, and its users do not get.
pub trait DiagnosticExt {
    fn new(code: DiagnosticCode, path: &Path, cause: impl Into<String>, remedy: impl Into<String>) -> Self;
    /// `line` is counted from 1.
    fn at_line(self, line: Option<u32>) -> Self;
}

impl DiagnosticExt for Diagnostic {
    fn at_line(self, line: Option<u32>) -> Self {
        Self { line, ..self }
    }

    fn new(code: DiagnosticCode, path: &Path, cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { path: path.into(), line: None, code, cause: cause.into(), remedy: remedy.into() }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}; {} [{}]", self.cause, self.remedy, self.code)
    }
}

pub fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

/// What a parser found wrong in one text. It keeps only the first few, since a broken file has a flaw on every line.
#[derive(Clone, Default, Debug)]
pub struct Flaws {
    found: Vec<(DiagnosticCode, usize, String, &'static str)>,
    beyond: usize,
}

impl Flaws {
    const KEPT: usize = 10;

    /// `line` is counted from 0.
    pub fn add(&mut self, code: DiagnosticCode, line: usize, cause: impl Into<String>, remedy: &'static str) {
        if self.found.len() < Self::KEPT {
            self.found.push((code, line, cause.into(), remedy));
        } else {
            self.beyond += 1;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    pub fn in_file(self, path: &Path) -> impl Iterator<Item = Diagnostic> {
        let rest = (self.beyond > 0).then(|| {
            Diagnostic::new(
                DiagnosticCode::MoreDiagnostics,
                path,
                format!("{} more problems in this file are not listed", self.beyond),
                "fix the listed ones to see them",
            )
        });
        let located = self.found.into_iter().map(|(code, line, cause, remedy)| {
            Diagnostic::new(code, path, cause, remedy).at_line(u32::try_from(line + 1).ok())
        });
        located.chain(rest)
    }
}

/// Users' text for a message: in quotes, escaped, and cut short.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
