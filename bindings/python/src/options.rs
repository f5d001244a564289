//! Python's keywords as the core's options. The core says which there are, and what kind of value each takes.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use boardcache::{OptionKind, OptionValue, Options};
use pyo3::exceptions::{PyTypeError, PyUnicodeError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{count, duration, exception, invalid, quickly};

/// `None` leaves an option at its default.
pub fn from_keywords(keywords: &Bound<PyDict>) -> PyResult<Options> {
    let mut options = Options::new();
    for (name, value) in keywords {
        let name: String = name.extract()?;
        let kind = Options::kind_of(&name)
            .ok_or_else(|| PyTypeError::new_err(format!("Cache() got an unexpected keyword argument '{name}'")))?;
        if !value.is_none() {
            let value = option_value(&name, kind, &value)?;
            options = quickly(keywords.py(), || options.set(&name, value))?;
        }
    }
    Ok(options)
}

fn option_value(name: &str, kind: OptionKind, value: &Bound<PyAny>) -> PyResult<OptionValue> {
    let py = value.py();
    let named = |error| naming(py, name, error);
    Ok(match kind {
        OptionKind::Flag => OptionValue::Flag(value.extract().map_err(named)?),
        OptionKind::Count => {
            let number = value.extract().map_err(named)?;
            OptionValue::Count(quickly(py, || count(name, number))?)
        }
        OptionKind::Duration => {
            let seconds = value.extract().map_err(named)?;
            OptionValue::Duration(quickly(py, || duration(name, seconds))?)
        }
        OptionKind::Version => {
            let word: String = value.extract().map_err(named)?;
            OptionValue::Version(quickly(py, || word.parse())?)
        }
        OptionKind::Path => OptionValue::Path(path(name, value)?),
    })
}

/// Takes whatever `open` takes as a path.
pub fn path(name: &str, value: &Bound<PyAny>) -> PyResult<PathBuf> {
    let py = value.py();
    let encoded = py.import("os")?.call_method1("fsencode", (value,)).map_err(|error| naming(py, name, error))?;
    Ok(OsStr::from_bytes(encoded.extract()?).into())
}

/// The same failure, with the name of the argument in its message.
fn naming(py: Python, name: &str, error: PyErr) -> PyErr {
    if error.is_instance_of::<PyTypeError>(py) {
        PyTypeError::new_err(format!("{name}: {}", error.value(py)))
    } else if error.is_instance_of::<PyUnicodeError>(py) {
        exception(py, &invalid(format!("{name} cannot be a path: {}", error.value(py))))
    } else {
        error
    }
}
