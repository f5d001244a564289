//! The calls that derive a view when they are made: that of a revision, or the lint's.

use boardcache::{Cache, Cancel, Result};
use pyo3::prelude::*;

use crate::convert::quickly;
use crate::wait::{result_of, spawn};

/// `rev`, `staged` and `message`.
pub type RevisionArguments = (Option<String>, bool, Option<String>);

/// Runs `work` on a thread of its own, and cancels it if the caller is interrupted.
pub fn on_demand<T: Clone + Send + Sync + 'static>(
    py: Python,
    core: Result<Cache>,
    work: impl FnOnce(&Cache, &Cancel) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let cancel = Cancel::default();
    let outcome = quickly(py, || {
        let (core, cancel) = (core?, cancel.clone());
        spawn(move || work(&core, &cancel))
    })?;
    result_of(py, &outcome).cloned().inspect_err(|_| cancel.cancel())
}
