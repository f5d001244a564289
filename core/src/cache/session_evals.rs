#[cfg(all(test, target_os = "linux"))]
mod tests;

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde_json::value::RawValue;

use super::Cache;
use crate::base::run::Cancel;
use crate::base::{Diagnostic, Error, Result, json};
use crate::engine::Found;
use crate::types::{EvalCounts, EvalRevision, SessionEvalsData};

/// The scenarios that one session's work affects, and their results. A clone is cheap.
#[derive(Clone)]
pub struct SessionEvals {
    found: Found,
    revision: EvalRevision,
    model: Arc<OnceLock<Box<RawValue>>>,
}

impl Cache {
    /// The evals of the session with this id, or `None` if there is no such session. It makes a fresh read, and then
    /// does on the calling thread whatever is left to do, which is nothing if the row's summary is ready.
    ///
    /// It fails with [`ErrorKind::Repository`](crate::ErrorKind::Repository) if the session's record is unusable, its
    /// worktree is gone, or that shares no commit with the main branch. In a project of SpexCode 0.7, which has no
    /// evals, it fails with [`ErrorKind::InvalidArgument`](crate::ErrorKind::InvalidArgument).
    pub fn session_evals(&self, id: &str) -> Result<Option<SessionEvals>> {
        self.get_board()?;
        self.session_evals_after_read(id, &Cancel::default())
    }

    /// The second half of [`Cache::session_evals`], for a host that has made the read itself. It fails with
    /// [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled) soon after `cancel` is cancelled.
    pub fn session_evals_after_read(&self, id: &str, cancel: &Cancel) -> Result<Option<SessionEvals>> {
        let engine = self.parts()?.engine()?;
        if let Some(version) = engine.version().filter(|version| !version.rules().has_evals) {
            return Err(Error::invalid(format!("this is a project of SpexCode {version}, which has no evals")));
        }
        let summaries = engine.summaries.clone();
        drop(engine);
        let found = Error::catch(|| summaries.on_demand(id, cancel));
        // Closing cancels the work too.
        self.parts()?.scheduler.claim(&[], Default::default())?;
        Ok(found?.map(|(found, revision)| SessionEvals { found, revision, model: Arc::default() }))
    }
}

impl SessionEvals {
    /// The counts.
    pub fn summary(&self) -> EvalCounts {
        self.found.evaluated.summary
    }

    /// The detail behind the counts, as JSON. It is joined on first use, once.
    pub fn model_json(&self) -> &str {
        self.model().get()
    }

    fn model(&self) -> &RawValue {
        self.model.get_or_init(|| self.found.evaluated.model_json())
    }

    /// Every node of the session's worktree, as JSON. It is for the npm package's adapter, and may change in any release.
    #[doc(hidden)]
    pub fn outline_json(&self) -> String {
        self.found.evaluated.outline_json()
    }

    /// Which summary on the session's row this belongs to.
    pub fn revision(&self) -> &EvalRevision {
        &self.revision
    }

    /// What is wrong with the worktree's files.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.found.diagnostics
    }

    /// All of it as JSON: `{summary, model, evalRevision, impactRevision, diagnostics}`.
    pub fn json(&self) -> String {
        json::to_string(&SessionEvalsData {
            summary: self.summary(),
            model: self.model(),
            eval_revision: self.revision.clone(),
            impact_revision: self.found.evaluated.impact_revision.clone(),
            diagnostics: self.found.diagnostics.clone(),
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
