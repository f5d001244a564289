//! Gives the scheduler its work: the two lanes, each with its own record and memos, and the composition of their products.

mod areas;
mod context;
mod git_wait;
#[cfg_attr(not(feature = "index"), path = "no_index_keeping.rs")]
mod index_keeping;
mod on_demand;
mod process;
mod reader;
mod repositories;
#[cfg(feature = "index")]
mod saved_board;
mod session_view;
mod sessions;
mod structure;
pub mod subscribers;
mod summaries;
mod unread_blobs;
mod view_builder;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use crate::base::log::LogKind;
use crate::base::sync::Mutex;
use crate::base::{Diagnostic, ErrorKind, Result, Shared, json};
use crate::board::Board;
use crate::board::compose::{Composer, Parts};
use crate::options::Options;
use crate::scheduler::{self, Event, Job, Lane, Produced, Products, Wakers, Work};
use crate::types::Scope;
use crate::version::Version;
pub use context::Context;
pub use index_keeping::{index_status, no_index};
pub use on_demand::{OnDemand, Wanted};
pub use process::Process;
use repositories::KeptHistory;
pub use session_view::Found;
use sessions::{Listed, SessionsLane};
use structure::{Built, StructureLane};
use subscribers::Subscribers;
pub use summaries::Summaries;

pub type Scheduler = scheduler::Scheduler<Boards>;

/// What debug mode logs for each publication, in SpexCode's form.
#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct CommitRow {
    at: u128,
    stage: LogKind,
    scope: Scope,
    build_ms: u128,
}

pub struct Boards;

impl Products for Boards {
    type Structure = Shared<Built>;
    type Rows = Shared<Listed>;
    type Board = Board;

    fn lagging(built: &Shared<Built>, listed: &Shared<Listed>) -> Option<Lane> {
        if listed.version != built.structure.version {
            return Some(Lane::Sessions);
        }
        let has_all_roots = built.roots == listed.session_list.roots
            || listed.session_list.roots.iter().all(|root| built.structure.proposals.contains_key(root));
        if has_all_roots { (listed.ageings < built.ageings).then_some(Lane::Sessions) } else { Some(Lane::Structure) }
    }

    fn forge_revision(board: &Board) -> u64 {
        board.forge_revision()
    }
}

/// It holds nearly all of a cache's memory, and only the scheduler and its running jobs hold it.
pub struct Engine {
    context: Arc<Context>,
    structure: StructureLane,
    pub sessions: SessionsLane,
    composer: Composer,
    pub on_demand: Arc<OnDemand>,
    pub summaries: Arc<Summaries>,
    /// How many whole checks have found that a summary has aged.
    aged_summaries: AtomicU64,
    subscribers: Arc<Subscribers>,
    /// The history of the last board that was composed.
    pub history: Mutex<Option<Shared<KeptHistory>>>,
}

impl Engine {
    pub fn new(context: Arc<Context>, options: &Options, subscribers: Arc<Subscribers>, rebuilds_index: bool) -> Self {
        let reader = |lane| reader::Reader::new(context.clone(), context.watcher_for(lane));
        Self {
            structure: StructureLane::new(reader(Lane::Structure), options.provider.is_some(), rebuilds_index),
            sessions: SessionsLane::new(reader(Lane::Sessions), options.provider.clone()),
            composer: Composer::default(),
            on_demand: Arc::new(OnDemand::new(context.clone())),
            summaries: Arc::new(Summaries::new(context.clone(), options.summariser.clone())),
            aged_summaries: AtomicU64::new(0),
            subscribers,
            history: Mutex::default(),
            context,
        }
    }

    /// That of the last build.
    pub fn version(&self) -> Option<Version> {
        self.structure.version()
    }

    /// What lacks watches now, in order of path.
    pub fn watch_diagnostics(&self) -> Vec<Diagnostic> {
        let of_lanes = [&self.structure.reader, &self.sessions.reader].map(|reader| reader.inputs.watch_diagnostics());
        let mut all = [of_lanes.concat(), self.summaries.watch_diagnostics()].concat();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// What has to follow when review rows have been derived for a board of this build. It keeps nothing alive.
    fn after_deferred_work(&self, built: &Built) -> Arc<dyn Fn() + Send + Sync> {
        let (context, save_soon) = (Arc::downgrade(&self.context), KeptHistory::saver(&built.kept, &self.context));
        let (history, unread_blobs) = (built.structure.history.clone(), built.unread_blobs);
        Arc::new(move || {
            save_soon();
            if let Some(context) = context.upgrade().filter(|_| history.unread_blob_count() != unread_blobs) {
                context.claim(Lane::Structure);
            }
        })
    }

    fn report_publication(
        &self,
        board: &Board,
        previous: Option<&Board>,
        lane: Lane,
        milliseconds: u128,
        is_repair: bool,
    ) {
        let Context { log, options, .. } = &*self.context;
        if options.debug {
            let at = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
            let scope = if lane == Lane::Structure { Scope::Full } else { Scope::Sessions };
            let row = CommitRow { at, stage: LogKind::CacheCommit, scope, build_ms: milliseconds };
            log.write(LogKind::CacheCommit, json::to_string(&row));
        }
        if let Some(frame) = previous.filter(|_| is_repair).and_then(|previous| board.frame_since(previous)) {
            let changed =
                frame.keys().map_or("the whole board".into(), |keys| json::to_string(&keys[..keys.len().min(20)]));
            self.context.report_repair(&changed);
        }
    }
}

impl Work<Boards> for Engine {
    fn list(&self, job: &Job) -> Result<Produced<Shared<Listed>>> {
        self.context.run.stats.sessions_us.time(|| {
            self.summaries.examine_for_rows(job);
            let produced = self.sessions.list(
                job,
                &self.structure,
                self.summaries.version(),
                self.summaries.watch_diagnostics(),
            )?;
            Ok(Produced { blind: produced.blind || self.summaries.is_blind(), ..produced })
        })
    }

    fn build(&self, job: &Job, listed: &Shared<Listed>) -> Result<Produced<Shared<Built>>> {
        if self.summaries.examine_for_structure(job) {
            self.aged_summaries.fetch_add(1, Relaxed);
        }
        self.structure.build(job, &listed.session_list.roots, self.aged_summaries.load(Relaxed))
    }

    fn compose(&self, built: &Shared<Built>, listed: &Shared<Listed>, previous: Option<&Board>) -> Result<Board> {
        let run = &self.context.run;
        // The project has just changed its version. The last board stands until the sessions have been listed again.
        if let Some(previous) = previous.filter(|_| listed.version != built.structure.version) {
            return Ok(previous.clone());
        }
        *self.history.lock() = Some(built.kept.clone());
        let parts = Parts {
            structure: built.structure.clone(),
            session_list: listed.session_list.clone(),
            summaries: self.summaries.of_rows(&listed.session_list, &listed.host.summaries, built),
            forge: listed.host.forge.clone(),
            diagnostics: vec![built.diagnostics.clone(), listed.diagnostics.clone()],
            after_deferred_work: self.after_deferred_work(built),
        };
        let board = run.stats.publish_us.time(|| self.composer.compose(run, parts, previous))?;
        self.subscribers.remember(&board, self.context.options.resume_depth);
        run.stats.publications.bump();
        Ok(board)
    }

    fn broadcast(&self, board: &Board) -> Wakers {
        let mut wakers = self.subscribers.broadcast(board);
        if self.summaries.has_work() {
            let summaries = self.summaries.clone();
            wakers.push(Box::new(move || summaries.warm_up()));
        }
        wakers
    }

    fn report(&self, event: Event<Board>) {
        let Context { run, log, options, .. } = &*self.context;
        match event {
            Event::Finished { lane, took, worked } => {
                if let Some(budget) = options.budget.filter(|budget| worked && took > *budget) {
                    let work = if lane == Lane::Structure { "build" } else { "session splice" };
                    log.write(
                        LogKind::Budget,
                        format!("{work} took {}ms (budget {}ms)", took.as_millis(), budget.as_millis()),
                    );
                }
            }
            Event::Failed(error) => {
                run.stats.failures.bump();
                log.write(
                    if error.kind() == ErrorKind::Watchdog { LogKind::Watchdog } else { LogKind::Failure },
                    error.message(),
                );
            }
            Event::Published { board, previous, lane, took, is_repair } => {
                self.report_publication(&board, previous.as_ref(), lane, took.as_millis(), is_repair);
                if let Some(kept) = &*self.history.lock() {
                    KeptHistory::save_soon(kept, &self.context);
                }
            }
        }
    }
}
