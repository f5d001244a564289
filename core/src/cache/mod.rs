//! The public face of the library.

mod lint;
mod maintenance;
mod read;
mod revisions;
mod session_evals;
mod subscription;

use std::path::Path;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Once, Weak};
use std::thread;
use std::time::{Duration, Instant};

use crate::base::stats::Stats;
use crate::base::sync::Mutex;
use crate::base::{Error, ErrorExt, Result, run};
use crate::engine::subscribers::Subscribers;
use crate::engine::{Context, Engine, Process, Scheduler};
use crate::inputs::Environment;
use crate::options::{self, Options};
use crate::scheduler::{Depth, Lane, Policy};
use crate::sessions::host::Update;
use crate::types::Scope;
pub use read::{Answer, PendingRead, Read};
pub use revisions::Revision;
pub use subscription::Subscription;

/// How long closing waits for work, or for a callback, that does not heed its cancellation.
const PATIENCE: Duration = Duration::from_secs(2);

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
    context: Arc<Context>,
    subscribers: Arc<Subscribers>,
    /// The scheduler owns it, so that closing frees it even while the host keeps this cache.
    engine: Weak<Engine>,
    /// What the scheduler held, from the quick part of closing until the rest.
    to_free: Mutex<Vec<Box<dyn Send>>>,
    /// As given but for the callbacks, for index maintenance.
    options: Options,
    closing: Once,
}

impl Cache {
    /// Opens the project that holds the folder `root`. Nothing is read yet: the first read reports a missing repository
    /// or a bad config, and a later one succeeds once that is fixed.
    pub fn open(root: impl AsRef<Path>, options: Options) -> Result<Self> {
        Self::open_for(root.as_ref(), options, false)
    }

    fn open_for(root: &Path, options: Options, rebuilds_index: bool) -> Result<Self> {
        let environment = Environment::of_process();
        let (start, resolved) = (options::absolute(root.into())?, options.resolve(&environment)?);
        let process = if resolved.share { Process::join()? } else { Process::join()?.unshared() };
        let relies_on_events = resolved.max_watches > 0 && process.watcher.as_ref().is_some_and(|it| !it.is_late());
        let policy = Policy {
            watching: resolved.watch,
            starts_blind: resolved.watch && !relies_on_events,
            has_provider: options.provider.is_some(),
            watchdog: resolved.build_timeout,
            backoff: resolved.retry_backoff,
            patrol: resolved.patrol,
        };
        let scheduler = Arc::new(Scheduler::new(policy, process.pool.clone()));
        let mut context = Context::new(start, resolved, environment, options.log.clone(), process, &scheduler);
        context.rebuilds_index = rebuilds_index;
        let context = Arc::new(context);
        let subscribers = Arc::<Subscribers>::default();
        let engine = Arc::new(Engine::new(context.clone(), &options, subscribers.clone()));
        let parts = Arc::new(Parts {
            scheduler,
            context,
            subscribers,
            engine: Arc::downgrade(&engine),
            to_free: Mutex::default(),
            options: Options { plain: options.plain, ..Options::default() },
            closing: Once::new(),
        });
        parts.scheduler.start(engine);
        Ok(Self(Arc::new(Handle { parts })))
    }

    fn parts(&self) -> Result<&Arc<Parts>> {
        self.0.parts.context.run.refuse_after_fork()?;
        Ok(&self.0.parts)
    }

    /// Says that something has changed. It only records that, and returns at once; the work waits for a reader or a
    /// subscriber.
    pub fn invalidate(&self, scope: Scope) -> Result<()> {
        let parts = self.parts()?;
        if let (Scope::Full, Ok(engine)) = (scope, parts.engine()) {
            engine.on_demand.invalidate();
            engine.notices.lint_at(Instant::now());
        }
        match scope {
            Scope::Full => parts.scheduler.claim(&Lane::BOTH, Depth::Everything),
            Scope::Sessions => parts.scheduler.claim(&[Lane::Sessions], Depth::Whole),
        }
    }

    /// Hands in what only the host knows, as a JSON object with any of the members of
    /// [`HostInputs`](crate::types::HostInputs). One that is left out keeps its value, and a null one goes back to its
    /// default. The next fresh read has it.
    pub fn set_host_inputs(&self, json: &str) -> Result<()> {
        let parts = self.parts()?;
        let lanes = if parts.engine()?.sessions.push(Update::parse(json)?) { &[Lane::Sessions][..] } else { &[] };
        parts.scheduler.claim(lanes, Depth::Hinted)
    }

    /// What the cache has done so far.
    pub fn stats(&self) -> Stats {
        self.0.parts.context.run.stats.snapshot()
    }

    /// Cancels all work, fails the waiting reads, ends the subscriptions, flushes the index and frees the cache's
    /// memory. The last cache of a process also waits for the threads that all share. Boards and frames stay valid. Closing again does nothing, and so does closing in the child of a fork.
    pub fn close(&self) {
        if let Ok(parts) = self.parts() {
            parts.close();
        }
    }

    /// Like [`Cache::close`], but the memory is never freed. It is for a program that is about to exit, where freeing
    /// it piece by piece would only cost time.
    pub fn close_before_exit(self) {
        if let Ok(parts) = self.parts() {
            parts.stop();
            std::mem::forget(std::mem::take(&mut *parts.to_free.lock()));
            parts.close();
        }
        std::mem::forget(self);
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
    fn engine(&self) -> Result<Arc<Engine>> {
        self.engine.upgrade().ok_or_else(Error::closed)
    }

    /// The part of closing that is quick.
    fn stop(&self) {
        let mut subscribers = 0;
        if let Ok(engine) = self.engine() {
            subscribers += engine.notices.close();
            engine.summaries.close();
            engine.on_demand.close();
            self.to_free.lock().push(Box::new(engine));
        }
        let held = self.scheduler.close();
        self.to_free.lock().push(Box::new(held));
        subscribers += self.subscribers.close();
        (0..subscribers).for_each(|_| self.context.run.stats.subscribers.lower());
    }

    fn close(&self) {
        self.stop();
        // A callback of the host's may close its own cache, while another thread's `close` waits for that callback.
        if !(run::is_our_thread() && self.context.is_closing.load(SeqCst)) {
            self.closing.call_once(|| self.finish_closing());
            self.free();
        }
    }

    fn finish_closing(&self) {
        self.context.is_closing.store(true, SeqCst);
        // One of our threads may be the very work that it would wait for.
        let deadline = Instant::now() + if run::is_our_thread() { Duration::ZERO } else { PATIENCE };
        self.scheduler.join(deadline);
        if let Some(watches) = &self.context.watches {
            watches.close();
        }
        #[cfg(feature = "index")]
        for history in self.context.histories() {
            history.save_for_closing(&self.context);
        }
        self.context.log.close(deadline);
        Process::leave(deadline);
    }

    fn free(&self) {
        let held = std::mem::take(&mut *self.to_free.lock());
        drop(held);
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        match self.parts.context.run.refuse_after_fork() {
            Ok(()) => self.parts.close(),
            // The child has the parent's locks and descriptors, and must touch neither.
            Err(_) => std::mem::forget(self.parts.clone()),
        }
    }
}

impl std::fmt::Debug for Cache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cache").field("root", &self.0.parts.context.start).finish_non_exhaustive()
    }
}
