//! What the core's threads have for a Python callback, until a Python thread pulls it.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex};

use boardcache::{HostRequest, LogRecord};
use boardcache_hosting::{ProcessBound, held};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::convert::{detached, quickly, utf8};

/// Past this the oldest goes, so that a stuck callback cannot use up the memory.
const MOST_MESSAGES: usize = 4096;

pub enum Message {
    Log(LogRecord),
    Request(HostRequest),
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    messages: VecDeque<Message>,
    closed: bool,
}

impl Queue {
    pub fn push(&self, message: Message) {
        let mut state = held(self.state.lock());
        if state.messages.len() == MOST_MESSAGES {
            state.messages.pop_front();
        }
        if !state.closed {
            state.messages.push_back(message);
        }
        self.changed.notify_one();
    }

    /// Log records that are queued are still delivered.
    pub fn close(&self) {
        let mut state = held(self.state.lock());
        state.closed = true;
        state.messages.retain(|message| matches!(message, Message::Log(_)));
        self.changed.notify_all();
    }

    fn pull(&self) -> Option<Message> {
        let is_idle = |state: &mut State| state.messages.is_empty() && !state.closed;
        held(self.changed.wait_while(held(self.state.lock()), is_idle)).messages.pop_front()
    }
}

/// Yields `(kind, message)` for a log sink, and requests for a provider or summariser.
#[pyclass(frozen, module = "boardcache._native")]
pub struct CallbackQueue(pub ProcessBound<Arc<Queue>>);

#[pymethods]
impl CallbackQueue {
    #[new]
    fn new() -> Self {
        Self(ProcessBound::new(Arc::default()))
    }

    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        let convert = |message| match message {
            Message::Log(record) => (record.kind.name(), record.message).into_py_any(py),
            Message::Request(request) => {
                Request { json: request.json().into(), open: ProcessBound::new(Mutex::new(Some(request))) }
                    .into_py_any(py)
            }
        };
        detached(py, || Ok(self.0.get()?.pull()))?.map(convert).transpose()
    }
}

#[pyclass(frozen, module = "boardcache._native")]
pub struct Request {
    #[pyo3(get)]
    json: String,
    open: ProcessBound<Mutex<Option<HostRequest>>>,
}

impl Request {
    fn take(&self) -> Option<HostRequest> {
        held(self.open.get().ok()?.lock()).take()
    }
}

#[pymethods]
impl Request {
    fn is_cancelled(&self) -> bool {
        self.open.get().map_or(true, |open| held(open.lock()).as_ref().is_none_or(HostRequest::is_cancelled))
    }

    fn answer(&self, py: Python, json: &[u8]) -> PyResult<()> {
        let json = quickly(py, || utf8(json))?;
        if let Some(request) = self.take() {
            request.answer(json);
        }
        Ok(())
    }

    fn fail(&self, cause: &str) {
        if let Some(request) = self.take() {
            request.fail(cause);
        }
    }
}
