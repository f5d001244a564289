//! A session's evals, as a caller gets them.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde_json::value::RawValue;

use super::Evaluated;
use crate::base::{Diagnostic, Result, json};
use crate::types::{EvalCounts, EvalRevision, SessionEvalsData};

/// The scenarios that one session's work affects, and their results. A clone is cheap.
#[derive(Clone)]
pub struct SessionEvals {
    evaluated: Arc<Evaluated>,
    diagnostics: Vec<Diagnostic>,
    revision: EvalRevision,
    model: Arc<OnceLock<Box<RawValue>>>,
}

/// `epoch` and `generation` are those of the summary on the session's row.
pub fn answer(evaluated: Arc<Evaluated>, diagnostics: Vec<Diagnostic>, epoch: &str, generation: u64) -> SessionEvals {
    let revision = EvalRevision { epoch: epoch.into(), generation, content: evaluated.revision.clone() };
    SessionEvals { evaluated, diagnostics, revision, model: Arc::default() }
}

/// Every node of the session's worktree, for the npm package's adapter.
pub fn outline_json(evals: &SessionEvals) -> String {
    evals.evaluated.outline_json()
}

impl SessionEvals {
    /// The counts.
    pub fn summary(&self) -> EvalCounts {
        self.evaluated.summary
    }

    /// The detail behind the counts, as JSON. It is joined on first use, once.
    pub fn model_json(&self) -> &str {
        self.model().get()
    }

    fn model(&self) -> &RawValue {
        self.model.get_or_init(|| self.evaluated.model_json())
    }

    /// Which summary on the session's row this belongs to.
    pub fn revision(&self) -> &EvalRevision {
        &self.revision
    }

    /// What is wrong with the worktree's files.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// All of it as JSON: `{summary, model, evalRevision, impactRevision, diagnostics}`.
    pub fn json(&self) -> String {
        json::to_string(&SessionEvalsData {
            summary: self.summary(),
            model: self.model(),
            eval_revision: self.revision.clone(),
            impact_revision: self.evaluated.impact_revision.clone(),
            diagnostics: self.diagnostics.clone(),
        })
    }

    /// [`SessionEvals::json`], parsed anew with each call.
    pub fn data(&self) -> Result<SessionEvalsData> {
        json::parse_own(&self.json())
    }
}

impl fmt::Debug for SessionEvals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SessionEvals").field("summary", &self.summary()).finish_non_exhaustive()
    }
}
