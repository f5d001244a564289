//! A board's review rows in pieces.

use boardcache::Error;
use boardcache_hosting::{ErrorExt, ReviewPieces};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::convert::{detached, json_of, quickly};

#[pyclass(frozen, module = "boardcache._native")]
pub struct Review(pub ReviewPieces);

#[pymethods]
impl Review {
    /// For each node, where the earlier review has the same rows.
    fn places_in(&self, py: Python, earlier: Option<&Self>) -> PyResult<Vec<Option<u32>>> {
        quickly(py, || Ok(self.0.places_in(earlier.map(|earlier| &earlier.0))))
    }

    fn node<'py>(&self, py: Python<'py>, place: usize) -> PyResult<Bound<'py, PyBytes>> {
        let json = quickly(py, || Ok(self.0.nodes.get(place).ok_or_else(|| Error::invalid("no such place"))?.json()))?;
        Ok(PyBytes::new(py, json.as_bytes()))
    }

    /// The JSON of each issue, or `None` if the earlier review has the same issues.
    fn new_issues(&self, py: Python, earlier: Option<&Self>) -> PyResult<Option<Vec<String>>> {
        if self.0.has_issues_of(earlier.map(|earlier| &earlier.0)) {
            return Ok(None);
        }
        detached(py, || self.0.board.issues().iter().map(json_of).collect()).map(Some)
    }
}
