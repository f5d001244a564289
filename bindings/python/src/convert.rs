//! Errors and plain values, between the core and Python.

use boardcache_hosting::ErrorExt;
use std::time::Duration;

use boardcache::{Error, ErrorKind, Result};
use pyo3::prelude::*;

pub fn exception(py: Python, error: &Error) -> PyErr {
    let made = py
        .import("boardcache._errors")
        .and_then(|errors| errors.call_method1("from_code", (error.kind().code(), error.message())));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

/// Runs work that never waits. A panic becomes an `InternalError`, since pyo3's own slips past `except Exception`.
pub fn quickly<T>(py: Python, work: impl FnOnce() -> Result<T>) -> PyResult<T> {
    Error::catch(work).map_err(|error| exception(py, &error))
}

/// Runs short work while other Python threads go on.
pub fn detached<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    py.detach(|| Error::catch(work)).map_err(|error| exception(py, &error))
}

pub fn invalid(message: impl AsRef<str>) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}

/// Infinity is no limit.
pub fn duration(name: &str, seconds: f64) -> Result<Duration> {
    if seconds >= 0.0 {
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    } else {
        Err(invalid(format!("{name} is {seconds}, and has to be zero or more seconds")))
    }
}

pub fn count(name: &str, number: i64) -> Result<usize> {
    usize::try_from(number).map_err(|_| invalid(format!("{name} is {number}, and has to be zero or more")))
}

pub fn utf8(json: &[u8]) -> Result<&str> {
    str::from_utf8(json).map_err(|cause| invalid(format!("the JSON is not UTF-8: {cause}")))
}

pub fn json_of(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| Error::new(ErrorKind::Internal, cause.to_string()))
}
