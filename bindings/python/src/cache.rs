//! The cache, its reads and its subscriptions.

use std::os::fd::RawFd;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use boardcache::{Error, ErrorKind, Result, Revision};
use boardcache_hosting::{AnySubscription, BackgroundRead, ClosableCache, PolledSubscription, ProcessBound, held};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::board::{Board, Frame};
use crate::callback_queue::{CallbackQueue, Message, Queue};
use crate::cancel::{Cancel, cancellable};
use crate::convert::{count, detached, duration, json_of, quickly, utf8};
use crate::options;
use crate::wait::{Closing, in_slices, result_of};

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

    fn on_demand<T: Clone + Send + Sync + 'static>(
        &self,
        py: Python,
        cancel: Option<&Cancel>,
        work: impl FnOnce(&boardcache::Cache, &boardcache::Cancel) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let core = quickly(py, || self.core())?;
        cancellable(py, cancel.map(|cancel| &cancel.0), move |cancel| work(&core, cancel))
    }
}

/// `rev`, `staged` and `message`.
type RevisionArguments = (Option<String>, bool, Option<String>);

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

    fn board_at(&self, py: Python, revision: RevisionArguments, cancel: Option<&Cancel>) -> PyResult<Board> {
        let (rev, staged, message) = revision;
        let board = self.on_demand(py, cancel, move |core, cancel| {
            core.board_at(&Revision::from_arguments(rev.as_deref(), staged, message.as_deref())?.with_cancel(cancel))
        })?;
        Ok(boardcache::Answer::from(board).into())
    }

    fn check(&self, py: Python, request: Vec<u8>, cancel: Option<&Cancel>) -> PyResult<String> {
        self.on_demand(py, cancel, move |core, cancel| json_of(&core.check_with(&utf8(&request)?.parse()?, cancel)?))
    }

    fn lint(&self, py: Python, request: Vec<u8>, cancel: Option<&Cancel>) -> PyResult<String> {
        self.on_demand(py, cancel, move |core, cancel| json_of(&core.lint(&utf8(&request)?.parse()?, cancel)?))
    }

    fn owners(&self, py: Python, request: Vec<u8>, cancel: Option<&Cancel>) -> PyResult<String> {
        self.on_demand(py, cancel, move |core, cancel| json_of(&core.owners(&utf8(&request)?.parse()?, cancel)?))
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
            Ok(AnySubscription::Frames(frames).into())
        })
    }

    fn subscribe_notices(&self, py: Python, request: &[u8]) -> PyResult<Subscription> {
        quickly(py, || Ok(AnySubscription::Notices(self.core()?.subscribe_notices(utf8(request)?.parse()?)?).into()))
    }

    /// The caller has made a fresh read. It gives `null` if there is no such session.
    fn session_evals(&self, py: Python, id: String, cancel: Option<&Cancel>) -> PyResult<String> {
        self.on_demand(py, cancel, move |core, cancel| {
            Ok(core.session_evals_after_read(&id, cancel)?.map_or("null".into(), |evals| evals.json()))
        })
    }

    fn stats(&self, py: Python) -> PyResult<String> {
        quickly(py, || json_of(&self.0.get()?.core.stats()))
    }

    fn index(&self, py: Python, action: String) -> PyResult<String> {
        self.on_demand(py, None, move |core, _| json_of(&core.index(action.parse()?)?))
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
        Ok(result_of(py, &quickly(py, || self.0.get())?.outcome)?.clone().into())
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

impl From<AnySubscription> for Subscription {
    fn from(items: AnySubscription) -> Self {
        Self(ProcessBound::new(Mutex::new(Some(items.into()))))
    }
}

impl Subscription {
    fn items(&self) -> Result<Option<PolledSubscription>> {
        Ok(held(self.0.get()?.lock()).clone())
    }

    fn take<T: Send>(
        &self,
        py: Python,
        timeout: Option<f64>,
        next: fn(&PolledSubscription, Duration) -> Result<Option<T>>,
    ) -> PyResult<Option<T>> {
        let limit = quickly(py, || duration("timeout", timeout.unwrap_or(f64::INFINITY)))?;
        let closed = || Error::new(ErrorKind::Closed, "the subscription is closed");
        let items = quickly(py, || self.items()?.ok_or_else(closed))?;
        in_slices(py, limit, |slice| next(&items, slice))
    }
}

#[pymethods]
impl Subscription {
    fn next_frame(&self, py: Python, timeout: Option<f64>) -> PyResult<Option<Frame>> {
        Ok(self.take(py, timeout, PolledSubscription::next_frame)?.map(Frame))
    }

    fn next_notice(&self, py: Python, timeout: Option<f64>) -> PyResult<Option<String>> {
        self.take(py, timeout, PolledSubscription::next_notice)
    }

    /// -1 once it is closed, as for a socket.
    fn fileno(&self, py: Python) -> PyResult<RawFd> {
        quickly(py, || self.items()?.map_or(Ok(-1), |items| items.fd()))
    }

    fn close(&self) {
        if let Some(items) = self.0.get().ok().and_then(|items| held(items.lock()).take()) {
            items.close();
        }
    }
}
