//! The cache, its reads and its subscriptions.

use std::os::fd::RawFd;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use boardcache::{Error, ErrorKind, Options, Result};
use boardcache_hosting::{BackgroundRead, PolledSubscription, ProcessBound, held};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::board::{Board, Frame};
use crate::convert::{count, detached, duration, json_of, quickly, utf8};
use crate::inbox::{Inbox, Message, Queue};
use crate::wait::{Closing, in_slices, long_json, result_of};

#[pyclass(frozen, module = "boardcache._native")]
pub struct Cache(ProcessBound<Hosted>);

struct Hosted {
    core: Mutex<Option<boardcache::Cache>>,
    queues: Vec<Arc<Queue>>,
}

impl Cache {
    fn core(&self) -> Result<boardcache::Cache> {
        held(self.0.get()?.core.lock()).clone().ok_or_else(|| Error::new(ErrorKind::Closed, "the cache is closed"))
    }
}

#[pymethods]
impl Cache {
    #[new]
    #[pyo3(signature = (
        root, *, watch, index, index_path, read_only, max_watches, threads, home, issues_dir, track_summaries, debug,
        budget, timeout, build_timeout, retry_backoff, patrol, log, provider, summariser
    ))]
    #[allow(clippy::too_many_arguments, reason = "so that a TypeError names the option")]
    fn new(
        py: Python,
        root: PathBuf,
        watch: bool,
        index: bool,
        index_path: Option<PathBuf>,
        read_only: bool,
        max_watches: Option<i64>,
        threads: Option<i64>,
        home: Option<PathBuf>,
        issues_dir: Option<PathBuf>,
        track_summaries: bool,
        debug: Option<bool>,
        budget: Option<f64>,
        timeout: Option<f64>,
        build_timeout: Option<f64>,
        retry_backoff: Option<f64>,
        patrol: Option<f64>,
        log: Option<&Inbox>,
        provider: Option<&Inbox>,
        summariser: Option<&Inbox>,
    ) -> PyResult<Self> {
        // With the GIL, so that no Python thread changes the environment while the core copies it.
        quickly(py, || {
            let mut options =
                Options::new().watch(watch).index(index).read_only(read_only).track_summaries(track_summaries);
            options = index_path.into_iter().fold(options, Options::index_path);
            options = count("max_watches", max_watches)?.into_iter().fold(options, Options::max_watches);
            options = count("threads", threads)?.into_iter().fold(options, Options::threads);
            options = home.into_iter().fold(options, Options::home);
            options = issues_dir.into_iter().fold(options, Options::issues_dir);
            options = debug.into_iter().fold(options, Options::debug);
            options = duration("budget", budget)?.into_iter().fold(options, Options::budget);
            options = duration("timeout", timeout)?.into_iter().fold(options, Options::timeout);
            options = duration("build_timeout", build_timeout)?.into_iter().fold(options, Options::build_timeout);
            options = duration("retry_backoff", retry_backoff)?.into_iter().fold(options, Options::retry_backoff);
            options = duration("patrol", patrol)?.into_iter().fold(options, Options::patrol);

            let queues = [log, provider, summariser].map(|inbox| inbox?.0.get().ok().cloned());
            let [log, provider, summariser] = queues.clone();
            let responder = |queue: Arc<Queue>| move |request| queue.push(Message::Request(request));
            if let Some(queue) = log {
                options = options.log(move |record| queue.push(Message::Log(record.clone())));
            }
            options = provider.map(responder).into_iter().fold(options, Options::provider);
            options = summariser.map(responder).into_iter().fold(options, Options::summariser);
            let core = Mutex::new(Some(boardcache::Cache::open(root, options)?));
            Ok(Self(ProcessBound::new(Hosted { core, queues: queues.into_iter().flatten().collect() })))
        })
    }

    fn begin_read(&self, py: Python, consistency: &str, forge_revision: i64, timeout: Option<f64>) -> PyResult<Read> {
        quickly(py, || {
            let least = count("forge_revision", Some(forge_revision))?.unwrap_or_default();
            let read = boardcache::Read::new(consistency.parse()?).forge_revision(least as u64);
            let read = duration("timeout", timeout)?.into_iter().fold(read, boardcache::Read::timeout);
            Ok(Read(ProcessBound::new(BackgroundRead::begin(&self.core()?, read))))
        })
    }

    fn invalidate(&self, py: Python, scope: &str) -> PyResult<()> {
        quickly(py, || self.core()?.invalidate(scope.parse()?))
    }

    fn set_host_inputs(&self, py: Python, json: &[u8]) -> PyResult<()> {
        detached(py, || self.core()?.set_host_inputs(utf8(json)?))
    }

    fn subscribe_deltas(&self, py: Python) -> PyResult<Subscription> {
        quickly(py, || Ok(Subscription(ProcessBound::new(self.core()?.subscribe_deltas()?.into()))))
    }

    fn stats(&self, py: Python) -> PyResult<String> {
        quickly(py, || json_of(&self.core()?.stats()))
    }

    fn index<'py>(&self, py: Python<'py>, action: &str) -> PyResult<Bound<'py, PyBytes>> {
        let (core, action) = quickly(py, || Ok((self.core()?, action.parse()?)))?;
        long_json(py, move || json_of(&core.index(action)?))
    }

    /// With `release`, the closing thread frees the cache's memory too, and the stats are gone.
    fn begin_close(&self, py: Python, release: bool) -> PyResult<Closing> {
        quickly(py, || {
            let hosted = self.0.get()?;
            let core = if release { held(hosted.core.lock()).take() } else { held(hosted.core.lock()).clone() };
            let queues = hosted.queues.clone();
            Closing::begin(move || {
                core.iter().for_each(boardcache::Cache::close);
                queues.iter().for_each(|queue| queue.close());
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
        self.0.get().into_iter().for_each(BackgroundRead::cancel);
    }
}

#[pyclass(frozen, module = "boardcache._native")]
pub struct Subscription(ProcessBound<PolledSubscription>);

#[pymethods]
impl Subscription {
    fn next(&self, py: Python, timeout: Option<f64>) -> PyResult<Option<Frame>> {
        let limit = quickly(py, || duration("timeout", timeout))?.unwrap_or(Duration::MAX);
        Ok(in_slices(py, limit, |slice| self.0.get()?.next_within(slice))?.map(Frame))
    }

    fn fileno(&self, py: Python) -> PyResult<RawFd> {
        quickly(py, || self.0.get()?.fd())
    }

    fn close(&self) {
        self.0.get().into_iter().for_each(PolledSubscription::close);
    }
}
