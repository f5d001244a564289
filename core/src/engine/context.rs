use std::path::PathBuf;
use std::sync::{Arc, Weak, mpsc};

use super::Scheduler;
use crate::base::log::Log;
use crate::base::{Run, Shared};
use crate::inputs::Environment;
use crate::options::Resolved;
use crate::scheduler::{Consistency, Depth, Lane, Request};
use crate::watch::{self, Watcher};

/// What all parts of one cache share.
pub struct Context {
    /// The folder that the host named.
    pub start: PathBuf,
    pub options: Resolved,
    pub environment: Shared<Environment>,
    pub run: Run,
    pub log: Log,
    /// Weak, since the scheduler's products lead back here.
    scheduler: Weak<Scheduler>,
    pub watcher: Option<Arc<dyn Watcher>>,
}

impl Context {
    pub fn new(
        start: PathBuf,
        options: Resolved,
        environment: Environment,
        log: Log,
        scheduler: &Arc<Scheduler>,
    ) -> Self {
        let (run, scheduler) = (Run::new(options.threads), Arc::downgrade(scheduler));
        let claimed = scheduler.clone();
        let on_events =
            move |lane, writing| claimed.upgrade().map_or((), |scheduler| scheduler.claim_for_event(lane, writing));
        let watches = options.watch && options.max_watches > 0;
        let watcher =
            watches.then(|| watch::start(options.max_watches, &run.stats, &log, Box::new(on_events))).flatten();
        Self { start, options, environment: Shared::new(environment), run, log, scheduler, watcher }
    }

    /// Claims what has been written so far.
    pub fn drain_events(&self) {
        self.watcher.iter().for_each(|watcher| watcher.drain());
    }

    pub fn claim(&self, lane: Lane) {
        if let Some(scheduler) = self.scheduler.upgrade() {
            let _ = scheduler.claim(&[lane], Depth::Hinted);
        }
    }

    /// Waits until what was written before the call has been published, or has failed to be.
    pub fn catch_up(&self) {
        self.drain_events();
        let Some(scheduler) = self.scheduler.upgrade() else { return };
        let (sender, answers) = mpsc::channel();
        let request = Request { consistency: Consistency::Fresh, forge_revision: 0, timeout: self.options.timeout };
        if scheduler.read(&request, || Box::new(move |_| drop(sender))).is_err() {
            let _: Result<(), _> = answers.recv();
        }
    }
}
