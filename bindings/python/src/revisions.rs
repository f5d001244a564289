//! Calls about a commit or the staged changes.

use boardcache::{Cache, Cancel, Result, Revision};
use pyo3::prelude::*;

use crate::convert::quickly;
use crate::wait::{result_of, spawn};

/// `rev`, `staged` and `message`.
pub type RevisionArguments = (Option<String>, bool, Option<String>);

/// Runs `work` on a thread of its own, and cancels it if the caller is interrupted.
pub fn about_revision<T: Clone + Send + Sync + 'static>(
    py: Python,
    core: Cache,
    (rev, staged, message): RevisionArguments,
    work: impl FnOnce(&Cache, &Revision) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let cancel = Cancel::default();
    let outcome = quickly(py, || {
        let revision = Revision::from_arguments(rev.as_deref(), staged, message.as_deref())?.with_cancel(&cancel);
        spawn(move || work(&core, &revision))
    })?;
    result_of(py, &outcome).cloned().inspect_err(|_| cancel.cancel())
}
