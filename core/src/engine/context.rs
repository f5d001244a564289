use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::repositories::KeptHistory;
use super::{Process, Scheduler};
use crate::base::log::{Log, LogKind, LogQueue};
use crate::base::maps::WeakList;
use crate::base::sync::Mutex;
use crate::base::{Error, Run, Shared};
use crate::inputs::{EntryWatcher, Environment};
use crate::options::Resolved;
use crate::scheduler::{Depth, Lane};
use crate::watch::{Account, Priority};

/// A write can be seen before its system call has queued the event. The writer may be kept from running for this long.
const LONGEST_EVENT_DELAY: Duration = Duration::from_millis(100);

/// What all parts of one cache share.
pub struct Context {
    /// The folder that the host named.
    pub start: PathBuf,
    pub options: Resolved,
    pub environment: Shared<Environment>,
    pub process: Process,
    pub run: Run,
    pub log: Arc<LogQueue>,
    /// Weak, since the scheduler's products lead back here.
    scheduler: Weak<Scheduler>,
    /// `None` if this cache watches nothing.
    pub watches: Option<Arc<dyn Account>>,
    /// Those whose index closing has to write.
    pub histories: Mutex<WeakList<KeptHistory>>,
    /// A view has found the project, and none has since waited for it in vain.
    pub has_project: AtomicBool,
    /// Closing has begun, or is over.
    pub is_closing: AtomicBool,
    /// The index is not loaded, and is replaced.
    pub rebuilds_index: bool,
}

impl Context {
    pub fn new(
        start: PathBuf,
        options: Resolved,
        environment: Environment,
        log: Log,
        process: Process,
        scheduler: &Arc<Scheduler>,
    ) -> Self {
        let run = Run::new(options.threads);
        let watcher = process.watcher.clone().filter(|_| options.watch && options.max_watches > 0);
        Self {
            watches: watcher.map(|watcher| watcher.open_account(options.max_watches, run.stats.clone())),
            log: LogQueue::new(log, process.pool.clone()),
            environment: Shared::new(environment),
            scheduler: Arc::downgrade(scheduler),
            start,
            options,
            process,
            run,
            histories: Mutex::default(),
            has_project: AtomicBool::new(false),
            is_closing: AtomicBool::new(false),
            rebuilds_index: false,
        }
    }

    /// A watcher whose events claim the lane.
    pub fn watcher_for(&self, lane: Lane) -> Option<Arc<dyn EntryWatcher>> {
        let scheduler = self.scheduler.clone();
        let on_events = move |writing| {
            if let Some(scheduler) = scheduler.upgrade() {
                scheduler.claim_for_event(lane, writing);
            }
        };
        Some(self.watches.clone()?.for_inputs(Priority::Project, Box::new(on_events)))
    }

    /// A watcher whose events call `note` and then claim the sessions lane, with no wait for a write to end.
    pub fn watcher_for_session(&self, note: impl Fn() + Send + Sync + 'static) -> Option<Arc<dyn EntryWatcher>> {
        let scheduler = self.scheduler.clone();
        let on_events = move |_| {
            note();
            if let Some(scheduler) = scheduler.upgrade() {
                scheduler.claim_for_event(Lane::Sessions, None);
            }
        };
        Some(self.watches.clone()?.for_inputs(Priority::Session, Box::new(on_events)))
    }

    /// Claims what has been written so far.
    pub fn drain_events(&self) {
        if let Some(watcher) = self.process.watcher.as_ref().filter(|_| self.watches.is_some()) {
            watcher.drain();
        }
    }

    pub fn histories(&self) -> Vec<Arc<KeptHistory>> {
        self.histories.lock().iter().collect()
    }

    pub fn compact_histories(&self) {
        self.histories().iter().for_each(|kept| kept.compact());
    }

    pub fn claim(&self, lane: Lane) {
        if let Some(scheduler) = self.scheduler.upgrade() {
            let _ = scheduler.claim(&[lane], Depth::Hinted);
        }
    }

    pub fn is_claimed(&self, lane: Lane) -> bool {
        self.scheduler.upgrade().is_none_or(|scheduler| scheduler.is_claimed(lane))
    }

    /// Why the last refresh failed.
    pub fn failure(&self) -> Option<Error> {
        self.scheduler.upgrade()?.failure()
    }

    /// Gives the event of a change that a check has just found the time to come. Returns whether it did.
    pub fn await_event(&self, has_come: impl Fn() -> bool) -> bool {
        let started = Instant::now();
        loop {
            let is_last_look = self.watches.is_none() || started.elapsed() > LONGEST_EVENT_DELAY;
            self.drain_events();
            if has_come() {
                return true;
            }
            if is_last_look {
                return false;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// `changed` names the parts of the board.
    pub fn report_repair(&self, changed: &str) {
        self.run.stats.repairs.bump();
        self.log.write(LogKind::PatrolRepair, format!("PATROL-REPAIR: nothing announced a change to {changed}"));
    }
}
