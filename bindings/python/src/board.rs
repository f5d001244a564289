//! Snapshots and frames.

use std::sync::Arc;

use boardcache::{Answer, Result};
use boardcache_hosting::ReviewPieces;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::cancel::{Cancel, cancellable};
use crate::convert::{detached, exception, json_of, quickly};
use crate::review::Review;

type Bytes<'py> = Bound<'py, PyBytes>;

#[pyclass(frozen, module = "boardcache._native")]
pub struct Board {
    answer: Answer,
    cancel: Option<boardcache::Cancel>,
}

impl From<Answer> for Board {
    fn from(answer: Answer) -> Self {
        Self { answer, cancel: None }
    }
}

impl Board {
    fn defer<T: Clone + Send + Sync + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&boardcache::Board) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let board = self.answer.board.clone();
        cancellable(py, self.cancel.as_ref(), move |cancel| work(&board.with_cancel(cancel)))
    }

    fn deferred_json<'py>(
        &self,
        py: Python<'py>,
        work: impl FnOnce(&boardcache::Board) -> Result<String> + Send + 'static,
    ) -> PyResult<Bytes<'py>> {
        Ok(PyBytes::new(py, self.defer(py, |board| work(board).map(Arc::new))?.as_bytes()))
    }
}

#[pymethods]
impl Board {
    #[getter]
    fn tag(&self) -> &str {
        self.answer.tag()
    }

    #[getter]
    fn etag(&self) -> &str {
        self.answer.etag()
    }

    #[getter]
    fn spexcode(&self) -> &str {
        self.answer.spexcode().name()
    }

    #[getter]
    fn forge_revision(&self) -> u64 {
        self.answer.forge_revision()
    }

    #[getter]
    fn fresh(&self) -> bool {
        self.answer.fresh
    }

    #[getter]
    fn refreshing(&self) -> bool {
        self.answer.refreshing
    }

    #[getter]
    fn error(&self, py: Python) -> Option<PyErr> {
        self.answer.error.as_ref().map(|error| exception(py, error))
    }

    fn json<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        Ok(PyBytes::new(py, quickly(py, || Ok(self.answer.json()))?.as_bytes()))
    }

    fn node<'py>(&self, py: Python<'py>, id: &str) -> PyResult<Option<Bytes<'py>>> {
        Ok(quickly(py, || Ok(self.answer.node_json(id)))?.map(|json| PyBytes::new(py, json.as_bytes())))
    }

    fn commit(&self, py: Python) -> PyResult<Option<String>> {
        quickly(py, || Ok(self.answer.commit()))
    }

    fn diagnostics_tag(&self, py: Python) -> PyResult<String> {
        detached(py, || Ok(self.answer.diagnostics_tag()))
    }

    fn with_cancel(&self, cancel: &Cancel) -> Self {
        Self { answer: self.answer.clone(), cancel: Some(cancel.0.clone()) }
    }

    fn is_same_snapshot(&self, other: &Self) -> bool {
        self.answer.is_same_snapshot(&other.answer)
    }

    fn full_frame(&self) -> Frame {
        Frame(self.answer.full_frame())
    }

    fn frame_since(&self, py: Python, earlier: &Self) -> PyResult<Option<Frame>> {
        quickly(py, || Ok(self.answer.frame_since(&earlier.answer).map(Frame)))
    }

    fn review<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        self.deferred_json(py, |board| board.review_json())
    }

    fn review_pieces(&self, py: Python) -> PyResult<Review> {
        self.defer(py, ReviewPieces::derive).map(Review)
    }

    fn review_tag(&self, py: Python) -> PyResult<String> {
        self.defer(py, boardcache::Board::review_tag)
    }

    fn node_review<'py>(&self, py: Python<'py>, id: String) -> PyResult<Option<Bytes<'py>>> {
        let json = self.deferred_json(py, move |board| {
            Ok(board.node_review(&id)?.map(|review| review.json()).unwrap_or_default())
        })?;
        Ok(if json.as_bytes().is_empty() { None } else { Some(json) })
    }

    fn eval_timeline<'py>(&self, py: Python<'py>, id: String) -> PyResult<Bytes<'py>> {
        self.deferred_json(py, move |board| Ok(board.eval_timeline_json(&id)?.unwrap_or("null".into())))
    }

    fn spec_versions<'py>(&self, py: Python<'py>, id: String) -> PyResult<Bytes<'py>> {
        self.deferred_json(py, move |board| json_of(&board.spec_versions(&id)?))
    }

    fn spec_content<'py>(&self, py: Python<'py>, id: String) -> PyResult<Bytes<'py>> {
        self.deferred_json(py, move |board| json_of(&board.spec_content(&id)))
    }

    fn specs<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        self.deferred_json(py, |board| json_of(&board.specs()))
    }

    fn spec_texts<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        self.deferred_json(py, |board| json_of(&board.spec_texts()))
    }

    fn layout<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        self.deferred_json(py, |board| json_of(&board.layout()))
    }

    fn issues<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        Ok(PyBytes::new(py, detached(py, || Ok(self.answer.issues_json()))?.as_bytes()))
    }

    fn why<'py>(&self, py: Python<'py>, id: String) -> PyResult<Bytes<'py>> {
        self.deferred_json(py, move |board| json_of(&board.why(&id)?))
    }

    fn diagnostics(&self, py: Python) -> PyResult<String> {
        detached(py, || json_of(&self.answer.diagnostics()))
    }

    fn all_diagnostics<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        self.deferred_json(py, |board| json_of(&board.all_diagnostics()?))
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
        Ok(PyBytes::new(py, quickly(py, || Ok(self.0.json()))?.as_bytes()))
    }
}
