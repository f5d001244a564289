//! Long work on a thread of its own, which Ctrl-C or another thread can end.

use std::time::Duration;

use boardcache::{Error, Result};
use boardcache_hosting::ErrorExt;
use pyo3::prelude::*;

use crate::convert::quickly;
use crate::wait::{in_slices, spawn};

/// Lets another thread end the calls that it is given to. They then raise `CancelledError`.
#[pyclass(frozen, module = "boardcache")]
#[derive(Default)]
pub struct Cancel(pub boardcache::Cancel);

#[pymethods]
impl Cancel {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Ends those calls soon, now and in future. It never waits.
    fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether `cancel` has been called.
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

/// The work has a cancellation of its own, so that Ctrl-C does not use up the caller's.
pub fn cancellable<T: Clone + Send + Sync + 'static>(
    py: Python,
    callers: Option<&boardcache::Cancel>,
    work: impl FnOnce(&boardcache::Cancel) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (own, heed) = (boardcache::Cancel::default(), || {
        if callers.is_some_and(boardcache::Cancel::is_cancelled) { Err(Error::cancelled()) } else { Ok(()) }
    });
    let of_work = own.clone();
    let outcome = quickly(py, || heed().and_then(|()| spawn(move || work(&of_work))))?;
    let attempt = |limit| heed().and_then(|()| outcome.within(limit).cloned().transpose());
    loop {
        if let Some(value) = in_slices(py, Duration::MAX, attempt).inspect_err(|_| own.cancel())? {
            return Ok(value);
        }
    }
}
