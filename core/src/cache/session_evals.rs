#[cfg(all(test, target_os = "linux"))]
mod tests;

use super::Cache;
use crate::base::run::Cancel;
use crate::base::{Error, ErrorExt, Result};
use crate::session_evals::SessionEvals;
use crate::version::require_evals;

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
        engine.version().map_or(Ok(()), require_evals)?;
        let summaries = engine.summaries.clone();
        drop(engine);
        let found = Error::catch(|| summaries.on_demand(id, cancel));
        // Closing cancels the work too.
        self.parts()?.scheduler.require_open()?;
        found
    }
}
