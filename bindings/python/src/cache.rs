//! The cache, its reads and its subscriptions.

use std::os::fd::RawFd;
use std::sync::{Arc, Mutex};

use boardcache::{Cancel, Error, ErrorKind, Result, Revision};
use boardcache_hosting::{BackgroundRead, ClosableCache, PolledSubscription, ProcessBound, held};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::board::{Board, Frame};
use crate::callback_queue::{CallbackQueue, Message, Queue};
use crate::convert::{count, detached, duration, json_of, quickly, utf8};
use crate::options;
use crate::revisions::{RevisionArguments, on_demand};
use crate::wait::{Closing, in_slices, long_json, result_of};

#[pyclass(frozen, module = "boardcache._native")]
pub struct Cache(ProcessBound<CacheState>);

struct CacheState {
    core: ClosableCache,
    queues: Vec<Arc<Queue>>,
}

impl Cache {
    fn core(&self) -> Result<boardcache::Cache> {
        self.0.get()?.core.get()
    }
}

#[pymethods]
impl Cache {
    #[new]
    fn new(
        py: Python,
        root: &Bound<PyAny>,
        keywords: &Bound<PyDict>,
        log: Option<&CallbackQueue>,
        provider: Option<&CallbackQueue>,
        summariser: Option<&CallbackQueue>,
    ) -> PyResult<Self> {
        let (root, mut options) = (options::path("root", root)?, options::from_keywords(keywords)?);
        // With the GIL, so that no Python thread changes the environment while the core copies it.
        quickly(py, || {
            let mut queues = Vec::new();
            let mut register = |callback: &CallbackQueue| {
                let queue = callback.0.get()?;
                queues.push(queue.clone());
                Ok::<_, Error>(queue.clone())
            };
            if let Some(callback) = log {
                let queue = register(callback)?;
                options = options.log(move |record| queue.push(Message::Log(record.clone())));
            }
            if let Some(callback) = provider {
                let queue = register(callback)?;
                options = options.provider(move |request| queue.push(Message::Request(request)));
            }
            if let Some(callback) = summariser {
                let queue = register(callback)?;
                options = options.summariser(move |request| queue.push(Message::Request(request)));
            }
            let core = boardcache::Cache::open(root, options)?.into();
            Ok(Self(ProcessBound::new(CacheState { core, queues })))
        })
    }

    fn begin_read(&self, py: Python, consistency: &str, forge_revision: i64, timeout: Option<f64>) -> PyResult<Read> {
        quickly(py, || {
            let least = count("forge_revision", forge_revision)?;
            let mut read = boardcache::Read::new(consistency.parse()?).forge_revision(least as u64);
            if let Some(seconds) = timeout {
                read = read.timeout(duration("timeout", seconds)?);
            }
            Ok(Read(ProcessBound::new(BackgroundRead::begin(&self.core()?, read))))
        })
    }

    fn board_at(&self, py: Python, revision: RevisionArguments) -> PyResult<Board> {
        let (rev, staged, message) = revision;
        let board = on_demand(py, self.core(), move |core, cancel| {
            core.board_at(&Revision::from_arguments(rev.as_deref(), staged, message.as_deref())?.with_cancel(cancel))
        })?;
        Ok(Board(board.into()))
    }

    fn check(&self, py: Python, request: Vec<u8>) -> PyResult<String> {
        on_demand(py, self.core(), move |core, cancel| json_of(&core.check_with(&utf8(&request)?.parse()?, cancel)?))
    }

    fn lint(&self, py: Python, request: Vec<u8>) -> PyResult<String> {
        on_demand(py, self.core(), move |core, cancel| json_of(&core.lint(&utf8(&request)?.parse()?, cancel)?))
    }

    fn owners(&self, py: Python, request: Vec<u8>) -> PyResult<String> {
        on_demand(py, self.core(), move |core, cancel| json_of(&core.owners(&utf8(&request)?.parse()?, cancel)?))
    }

    fn invalidate(&self, py: Python, scope: &str) -> PyResult<()> {
        quickly(py, || self.core()?.invalidate(scope.parse()?))
    }

    fn set_host_inputs(&self, py: Python, json: &[u8]) -> PyResult<()> {
        detached(py, || self.core()?.set_host_inputs(utf8(json)?))
    }

    fn subscribe_deltas(&self, py: Python, from_tag: Option<&str>) -> PyResult<Subscription> {
        quickly(py, || {
            let core = self.core()?;
            let frames = from_tag.map_or_else(|| core.subscribe_deltas(), |tag| core.resume_deltas(tag))?;
            Ok(Subscription(ProcessBound::new(Mutex::new(Some(frames.into())))))
        })
    }

    /// The caller has made a fresh read. It gives `null` if there is no such session.
    fn session_evals<'py>(&self, py: Python<'py>, id: String) -> PyResult<Bound<'py, PyBytes>> {
        let (core, cancel) = (quickly(py, || self.core())?, Cancel::default());
        let interrupt = cancel.clone();
        let work = move || Ok(core.session_evals_after_read(&id, &cancel)?.map_or("null".into(), |evals| evals.json()));
        long_json(py, work).inspect_err(|_| interrupt.cancel())
    }

    fn stats(&self, py: Python) -> PyResult<String> {
        quickly(py, || json_of(&self.0.get()?.core.stats()))
    }

    fn index<'py>(&self, py: Python<'py>, action: &str) -> PyResult<Bound<'py, PyBytes>> {
        let (core, action) = quickly(py, || Ok((self.core()?, action.parse()?)))?;
        long_json(py, move || json_of(&core.index(action)?))
    }

    /// The closing thread frees the cache's memory too.
    fn begin_close(&self, py: Python) -> PyResult<Closing> {
        quickly(py, || {
            let state = self.0.get()?;
            let (core, queues) = (state.core.clone(), state.queues.clone());
            Closing::begin(move || {
                core.close();
                for queue in queues {
                    queue.close();
                }
            })
        })
    }
}

#[pyclass(frozen, module = "boardcache._native")]
pub struct Read(ProcessBound<BackgroundRead>);

#[pymethods]
impl Read {
    fn is_ready(&self) -> bool {
        self.0.get().map_or(true, |read| read.outcome.is_ready())
    }

    fn fileno(&self, py: Python) -> PyResult<RawFd> {
        quickly(py, || self.0.get()?.outcome.fd())
    }

    fn wait(&self, py: Python) -> PyResult<Board> {
        Ok(Board(result_of(py, &quickly(py, || self.0.get())?.outcome)?.clone()))
    }

    fn cancel(&self) {
        if let Ok(read) = self.0.get() {
            read.cancel();
        }
    }
}

/// It is empty once it is closed, so that a kept object holds neither its pipe nor its cache.
#[pyclass(frozen, module = "boardcache._native")]
pub struct Subscription(ProcessBound<Mutex<Option<PolledSubscription>>>);

impl Subscription {
    fn frames(&self) -> Result<Option<PolledSubscription>> {
        Ok(held(self.0.get()?.lock()).clone())
    }
}

#[pymethods]
impl Subscription {
    fn next(&self, py: Python, timeout: Option<f64>) -> PyResult<Option<Frame>> {
        let limit = quickly(py, || duration("timeout", timeout.unwrap_or(f64::INFINITY)))?;
        let closed = || Error::new(ErrorKind::Closed, "the subscription is closed");
        let frames = quickly(py, || self.frames()?.ok_or_else(closed))?;
        Ok(in_slices(py, limit, |slice| frames.next_within(slice))?.map(Frame))
    }

    /// -1 once it is closed, as for a socket.
    fn fileno(&self, py: Python) -> PyResult<RawFd> {
        quickly(py, || self.frames()?.map_or(Ok(-1), |frames| frames.fd()))
    }

    fn close(&self) {
        if let Some(frames) = self.0.get().ok().and_then(|frames| held(frames.lock()).take()) {
            frames.close();
        }
    }
}
