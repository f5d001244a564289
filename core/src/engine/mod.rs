//! Gives the scheduler its work: the two lanes, each with its own record and memos, and the composition of their products.

mod areas;
mod context;
pub mod inbox;
#[cfg(feature = "index")]
mod index_keeping;
mod lane;
mod notices;
mod on_demand;
mod process;
mod repositories;
mod sessions;
mod structure;
pub mod subscribers;
mod summaries;
mod view;

use std::sync::Arc;
use std::time::SystemTime;

use crate::base::log::LogKind;
use crate::base::sync::Mutex;
use crate::base::{Diagnostic, ErrorKind, Result, Shared, json};
use crate::board::compose::{Composer, Parts};
use crate::board::{Board, internal};
use crate::memo::Diagnostics;
use crate::options::Options;
use crate::scheduler::{self, Event, Job, Lane, Produced, Products, Wakers, Work};
use crate::types::Scope;
use crate::version::Version;
pub use context::Context;
#[cfg(feature = "index")]
pub use index_keeping::{index_status, no_index};
use notices::Notices;
pub use on_demand::{OnDemand, Wanted};
pub use process::Process;
use repositories::KeptHistory;
use sessions::{Sessions, SessionsLane};
use structure::{Built, StructureLane};
use subscribers::Subscribers;
use summaries::Summaries;
use view::View;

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
    type Rows = Shared<Sessions>;
    type Board = Board;

    fn lagging(built: &Shared<Built>, listed: &Shared<Sessions>) -> Option<Lane> {
        if listed.version != built.structure.version {
            return Some(Lane::Sessions);
        }
        let has_all_roots = built.roots == listed.session_list.roots
            || listed.session_list.roots.iter().all(|root| built.structure.proposals.contains_key(root));
        if has_all_roots { (listed.tracked != built.tracked).then_some(Lane::Sessions) } else { Some(Lane::Structure) }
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
    pub notices: Arc<Notices>,
    pub summaries: Arc<Summaries>,
    subscribers: Arc<Subscribers>,
    /// What the last board was composed from.
    built: Mutex<Option<Shared<Built>>>,
}

impl Engine {
    pub fn new(context: Arc<Context>, options: &Options, subscribers: Arc<Subscribers>) -> Self {
        let view = |lane| View::of_disk(&context, context.watcher_for(lane));
        let notices = Notices::new(context.clone());
        Self {
            structure: StructureLane::new(view(Lane::Structure)),
            sessions: SessionsLane::new(view(Lane::Sessions), options.provider.clone()),
            composer: Composer::default(),
            on_demand: notices.on_demand.clone(),
            notices,
            summaries: Arc::new(Summaries::new(context.clone(), options.summariser.clone(), subscribers.clone())),
            subscribers,
            built: Mutex::default(),
            context,
        }
    }

    /// That of the last board.
    pub fn version(&self) -> Option<Version> {
        self.built.lock().as_ref().map(|built| built.structure.version)
    }

    /// That of the last board.
    pub fn history(&self) -> Option<Shared<KeptHistory>> {
        self.built.lock().as_ref().map(|built| built.kept.clone())
    }

    /// What lacks watches now, in order of path.
    pub fn watch_diagnostics(&self) -> Vec<Diagnostic> {
        let of_lanes = [&self.structure.view, &self.sessions.view].map(|view| view.inputs.watch_diagnostics());
        Diagnostics::gather([of_lanes.concat(), self.summaries.watch_diagnostics()].concat().into(), Vec::new()).list()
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
            let changed = internal::changed_keys(&frame)
                .map_or("the whole board".into(), |keys| json::to_string(&keys[..keys.len().min(20)]));
            self.context.report_repair(&changed);
        }
    }
}

impl Work<Boards> for Engine {
    fn list(&self, job: &Job, built: Option<&Shared<Built>>) -> Result<Produced<Shared<Sessions>>> {
        self.context.run.stats.sessions_us.time(|| self.sessions.list(job, built.map(|it| &**it), &self.summaries))
    }

    fn build(&self, job: &Job, listed: &Shared<Sessions>) -> Result<Produced<Shared<Built>>> {
        self.structure.build(job, &listed.session_list.roots)
    }

    fn has_news(&self) -> bool {
        self.summaries.has_news()
    }

    fn compose(&self, built: &Shared<Built>, listed: &Shared<Sessions>, previous: Option<&Board>) -> Result<Board> {
        let run = &self.context.run;
        // The project has just changed its version. The last board stands until the sessions have been listed again.
        if let Some(previous) = previous.filter(|_| listed.version != built.structure.version) {
            return Ok(previous.clone());
        }
        *self.built.lock() = Some(built.clone());
        KeptHistory::save_soon(&built.kept, &self.context);
        let parts = Parts {
            structure: built.structure.clone(),
            is_staged: false,
            session_list: listed.session_list.clone(),
            summaries: self.summaries.of_rows(&listed.session_list, &listed.host.summaries, built.common.clone()),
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
        self.notices.note_refresh(Some(board));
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
                self.notices.note_refresh(None);
                log.write(
                    if error.kind() == ErrorKind::Watchdog { LogKind::Watchdog } else { LogKind::Failure },
                    error.message(),
                );
            }
            Event::Published { board, previous, lane, took, is_repair } => {
                self.report_publication(&board, previous.as_ref(), lane, took.as_millis(), is_repair);
            }
        }
    }
}
