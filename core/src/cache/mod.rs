//! The public face of the library.

mod maintenance;
mod read;
mod subscription;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Once};
use std::thread;

use crate::base::stats::Stats;
use crate::base::{Result, run};
use crate::engine::{Context, Engine, Scheduler};
use crate::inputs::Environment;
use crate::options::{self, Options};
use crate::scheduler::{Depth, Lane, Policy};
use crate::sessions::host::Update;
use crate::types::Scope;
pub use read::{Answer, PendingRead, Read};
pub use subscription::Subscription;

/// One project's board, kept up to date. Any thread may use it, and clones share it. It closes when the last clone is
/// dropped.
#[derive(Clone)]
pub struct Cache(Arc<Handle>);

/// Only the host holds this, so dropping it is what closes the cache.
struct Handle {
    parts: Arc<Parts>,
}

struct Parts {
    scheduler: Arc<Scheduler>,
    engine: Arc<Engine>,
    /// As given, for index maintenance.
    options: Options,
    closing: Once,
    is_closing: AtomicBool,
}

impl Cache {
    /// Opens the project that holds the folder `root`. Nothing is read yet: the first read reports a missing repository
    /// or a bad config, and a later one succeeds once that is mended.
    pub fn open(root: impl AsRef<Path>, options: Options) -> Result<Self> {
        let environment = Environment::of_process();
        let (start, resolved) = (options::absolute(root.as_ref().into())?, options.resolve(&environment)?);
        let scheduler = Arc::new(Scheduler::new(Policy {
            watching: resolved.watch,
            has_provider: options.provider.is_some(),
            watchdog: resolved.build_timeout,
            backoff: resolved.retry_backoff,
            patrol: resolved.patrol,
        }));
        let context = Context::new(start, resolved, environment, options.log.clone(), &scheduler);
        let engine = Arc::new(Engine::new(context, &options));
        let cache = Self(Arc::new(Handle {
            parts: Arc::new(Parts {
                scheduler,
                engine,
                options,
                closing: Once::new(),
                is_closing: AtomicBool::new(false),
            }),
        }));
        cache.0.parts.scheduler.start(cache.0.parts.engine.clone())?;
        Ok(cache)
    }

    fn parts(&self) -> Result<&Arc<Parts>> {
        self.0.parts.engine.context.run.refuse_after_fork()?;
        Ok(&self.0.parts)
    }

    /// Says that something has changed. It only records that, and returns at once; the work waits for a reader or a
    /// subscriber.
    pub fn invalidate(&self, scope: Scope) -> Result<()> {
        self.parts()?
            .scheduler
            .claim(if scope == Scope::Full { &Lane::BOTH } else { &[Lane::Sessions] }, Depth::Announced)
    }

    /// Hands in what only the host knows, as a JSON object with any of `probes`, `rows`, `evalSummaries` and `forge`. A
    /// member that is left out keeps its value, and a null one goes back to its default. The next fresh read has it.
    pub fn set_host_inputs(&self, json: &str) -> Result<()> {
        let parts = self.parts()?;
        let lanes = if parts.engine.sessions.push(Update::parse(json)?) { &[Lane::Sessions][..] } else { &[] };
        parts.scheduler.claim(lanes, Depth::Hinted)
    }

    /// What the cache has done so far.
    pub fn stats(&self) -> Stats {
        self.0.parts.engine.context.run.stats.snapshot()
    }

    /// Cancels all work, fails the waiting reads, ends the subscriptions, flushes the index and waits for the cache's
    /// threads. Boards and frames stay valid. Closing again does nothing, and so does closing in the child of a fork.
    pub fn close(&self) {
        if let Ok(parts) = self.parts() {
            parts.close();
        }
    }

    /// Like [`Cache::close`], but what takes time is left to another thread. It is for finalisers, which must not block.
    pub fn close_in_background(&self) {
        let Ok(parts) = self.parts() else { return };
        parts.stop();
        // Without the thread, dropping the cache does the rest.
        let cache = self.clone();
        let _ = thread::Builder::new().name("boardcache-close".into()).spawn(move || cache.close());
    }
}

impl Parts {
    /// The part of closing that is quick.
    fn stop(&self) {
        self.scheduler.close();
        self.engine.summaries.close();
        (0..self.engine.subscribers.close()).for_each(|_| self.engine.context.run.stats.subscribers.lower());
    }

    fn close(&self) {
        self.stop();
        // A callback of the host's may close its own cache, while another thread's `close` waits for that callback.
        if run::is_our_thread() && self.is_closing.load(SeqCst) {
            return;
        }
        self.closing.call_once(|| {
            self.is_closing.store(true, SeqCst);
            self.scheduler.join();
            self.engine.keeper.close();
            self.engine.context.watcher.iter().for_each(|watcher| watcher.close());
        });
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        match self.parts.engine.context.run.refuse_after_fork() {
            Ok(()) => self.parts.close(),
            // The child has the parent's locks and descriptors, and must touch neither.
            Err(_) => std::mem::forget(self.parts.clone()),
        }
    }
}

impl std::fmt::Debug for Cache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cache").field("root", &self.0.parts.engine.context.start).finish_non_exhaustive()
    }
}
