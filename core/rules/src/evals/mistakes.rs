//! The mistakes of form in an `eval.md`. The board reads past them, and the lint reports them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::DiagnosticCode;
use crate::base::diagnostic::Flaws;

/// A broken file has a mistake on every line, so no more than this many are kept.
const MOST_KEPT: usize = 100;

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mistake {
    /// Counted from 0.
    pub line: usize,
    /// Set if the board has a diagnostic for it too. Such a file is never stored in the index.
    #[serde(skip)]
    pub code: Option<DiagnosticCode>,
    pub cause: String,
    pub remedy: Cow<'static, str>,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mistakes(pub Vec<Mistake>);

impl Mistakes {
    pub fn add(&mut self, line: usize, cause: impl Into<String>, remedy: &'static str) {
        self.keep(Mistake { line, code: None, cause: cause.into(), remedy: remedy.into() });
    }

    /// Adds a mistake that changes what the board reads, and so is a diagnostic too.
    pub fn add_flaw(
        &mut self,
        flaws: &mut Flaws,
        code: DiagnosticCode,
        line: usize,
        cause: &str,
        remedy: &'static str,
    ) {
        flaws.add(code, line, cause, remedy);
        self.keep(Mistake { line, code: Some(code), cause: cause.into(), remedy: remedy.into() });
    }

    pub fn add_if_tabbed(&mut self, number: usize, line: &str) {
        if line.trim_start_matches(' ').starts_with('\t') {
            self.add(number, "this line is indented with a tab", "use spaces");
        }
    }

    fn keep(&mut self, mistake: Mistake) {
        let is_explained = self.0.last().is_some_and(|last| last.line == mistake.line && last.code.is_some());
        if self.0.len() < MOST_KEPT && !(is_explained && mistake.code.is_none()) {
            self.0.push(mistake);
        }
    }
}
