//! Waiting without the GIL, and still answering Ctrl-C.

use std::os::fd::RawFd;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use boardcache::{Error, ErrorKind, Result};
use boardcache_hosting::{ErrorExt, Outcome, ProcessBound};
use pyo3::prelude::*;

use crate::convert::{detached, quickly};

const SLICE: Duration = Duration::from_millis(50);
/// As on the core's own threads, since the same work recurses here.
const STACK_BYTES: usize = 16 << 20;

/// Calls `attempt` with short time limits until it gives something, a signal handler raises, or `limit` passes.
pub fn in_slices<T: Send>(
    py: Python,
    limit: Duration,
    attempt: impl Fn(Duration) -> Result<Option<T>> + Sync,
) -> PyResult<Option<T>> {
    let started = Instant::now();
    // With a busy thread about, getting the GIL back takes milliseconds. So keep it if there is no need to wait.
    let mut found = quickly(py, || attempt(Duration::ZERO))?;
    while found.is_none()
        && let Some(left) = limit.checked_sub(started.elapsed())
    {
        py.check_signals()?;
        found = detached(py, || attempt(left.min(SLICE)))?;
    }
    Ok(found)
}

pub fn result_of<'a, T: Send + Sync>(py: Python, outcome: &'a Outcome<T>) -> PyResult<&'a T> {
    let attempt = |limit| outcome.within(limit).map(|result| result.as_ref().map_err(Error::clone)).transpose();
    loop {
        if let Some(value) = in_slices(py, Duration::MAX, attempt)? {
            return Ok(value);
        }
    }
}

pub fn spawn<T: Send + Sync + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<Arc<Outcome<T>>> {
    let outcome = Outcome::new();
    let later = outcome.clone();
    thread::Builder::new()
        .name("boardcache-job".into())
        .stack_size(STACK_BYTES)
        .spawn(move || later.conclude(Error::catch(work)))
        .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot start a thread: {cause}")))?;
    Ok(outcome)
}

/// A cache that is being closed on another thread.
#[pyclass(frozen, module = "boardcache._native")]
pub struct Closing(ProcessBound<Arc<Outcome<()>>>);

impl Closing {
    pub fn begin(close: impl FnOnce() + Send + 'static) -> Result<Self> {
        let work = || {
            close();
            Ok(())
        };
        spawn(work).map(ProcessBound::new).map(Self)
    }
}

#[pymethods]
impl Closing {
    fn is_ready(&self) -> bool {
        self.0.get().map_or(true, |outcome| outcome.is_ready())
    }

    fn fileno(&self, py: Python) -> PyResult<RawFd> {
        quickly(py, || self.0.get()?.fd())
    }

    fn wait(&self, py: Python) -> PyResult<()> {
        result_of(py, quickly(py, || self.0.get())?).copied()
    }
}
