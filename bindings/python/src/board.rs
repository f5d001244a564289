//! Snapshots and frames.

use boardcache::{Answer, Cancel};
use boardcache_hosting::ReviewPieces;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::convert::{detached, exception, json_of, quickly};
use crate::review::Review;
use crate::wait::{deferred_json, result_of, spawn};

type Bytes<'py> = Bound<'py, PyBytes>;

#[pyclass(frozen, module = "boardcache._native")]
pub struct Board(pub Answer);

#[pymethods]
impl Board {
    #[getter]
    fn tag(&self) -> &str {
        self.0.tag()
    }

    #[getter]
    fn etag(&self) -> &str {
        self.0.etag()
    }

    #[getter]
    fn spexcode(&self) -> &str {
        self.0.spexcode().name()
    }

    #[getter]
    fn forge_revision(&self) -> u64 {
        self.0.forge_revision()
    }

    #[getter]
    fn fresh(&self) -> bool {
        self.0.fresh
    }

    #[getter]
    fn refreshing(&self) -> bool {
        self.0.refreshing
    }

    #[getter]
    fn error(&self, py: Python) -> Option<PyErr> {
        self.0.error.as_ref().map(|error| exception(py, error))
    }

    fn json<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        Ok(PyBytes::new(py, quickly(py, || Ok(self.0.json()))?.as_bytes()))
    }

    fn is_same_snapshot(&self, other: &Self) -> bool {
        self.0.is_same_snapshot(&other.0)
    }

    fn full_frame(&self) -> Frame {
        Frame(self.0.full_frame())
    }

    fn frame_since(&self, py: Python, earlier: &Self) -> PyResult<Option<Frame>> {
        quickly(py, || Ok(self.0.frame_since(&earlier.0).map(Frame)))
    }

    fn review<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        deferred_json(py, &self.0, |board| board.review_json())
    }

    fn review_pieces(&self, py: Python) -> PyResult<Review> {
        let cancel = Cancel::default();
        let board = self.0.with_cancel(&cancel);
        let outcome = quickly(py, || spawn(move || ReviewPieces::derive(&board)))?;
        result_of(py, &outcome).cloned().map(Review).inspect_err(|_| cancel.cancel())
    }

    fn node_review<'py>(&self, py: Python<'py>, id: String) -> PyResult<Option<Bytes<'py>>> {
        let json = deferred_json(py, &self.0, move |board| {
            Ok(board.node_review(&id)?.map(|review| review.json()).unwrap_or_default())
        })?;
        Ok(if json.as_bytes().is_empty() { None } else { Some(json) })
    }

    fn eval_timeline<'py>(&self, py: Python<'py>, id: String) -> PyResult<Bytes<'py>> {
        deferred_json(py, &self.0, move |board| board.eval_timeline_json(&id))
    }

    fn spec_versions<'py>(&self, py: Python<'py>, id: String) -> PyResult<Bytes<'py>> {
        deferred_json(py, &self.0, move |board| json_of(&board.spec_versions(&id)?))
    }

    fn spec_content<'py>(&self, py: Python<'py>, id: String) -> PyResult<Bytes<'py>> {
        deferred_json(py, &self.0, move |board| json_of(&board.spec_content(&id)))
    }

    fn specs<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        deferred_json(py, &self.0, |board| json_of(&board.specs()))
    }

    fn spec_texts<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        deferred_json(py, &self.0, |board| json_of(&board.spec_texts()))
    }

    fn layout<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        deferred_json(py, &self.0, |board| json_of(&board.layout()))
    }

    fn issues<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        Ok(PyBytes::new(py, detached(py, || Ok(self.0.issues_json()))?.as_bytes()))
    }

    fn why<'py>(&self, py: Python<'py>, id: String) -> PyResult<Bytes<'py>> {
        deferred_json(py, &self.0, move |board| json_of(&board.why(&id)?))
    }

    fn diagnostics(&self, py: Python) -> PyResult<String> {
        detached(py, || json_of(&self.0.diagnostics()))
    }

    fn all_diagnostics<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        deferred_json(py, &self.0, |board| json_of(&board.all_diagnostics()?))
    }
}

#[pyclass(frozen, module = "boardcache._native")]
pub struct Frame(pub boardcache::Frame);

#[pymethods]
impl Frame {
    #[getter]
    fn event(&self) -> &str {
        self.0.event()
    }

    #[getter]
    #[allow(clippy::wrong_self_convention, reason = "it is the frame's `from`, which Python reserves")]
    fn from_tag(&self) -> Option<&str> {
        self.0.from()
    }

    #[getter]
    fn to_tag(&self) -> &str {
        self.0.to()
    }

    fn json<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        Ok(PyBytes::new(py, quickly(py, || Ok(self.0.data()))?.as_bytes()))
    }
}
