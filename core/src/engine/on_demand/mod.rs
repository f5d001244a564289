//! The views that are derived only when a call asks, on its own thread: those of commits, of the staged changes, and of the
//! disk as the lint reads it.

mod check;
mod disk;
mod lint;
mod revisions;
mod visit;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::Context;
use super::repositories::KeptHistory;
use crate::base::run::Cancel;
use crate::base::sync::Mutex;
use crate::base::{Error, Result, Run, Shared};
use crate::board::compose::{Composer, Parts};
use crate::board::structure::{Structure, StructureBuilder};
use crate::board::{Board, CancellableLock};
use crate::memo::Cx;
use crate::sessions::session_list::SessionList;
use disk::DiskView;
use revisions::RevisionView;
pub use revisions::Wanted;
use visit::Question;

/// How long a call tries again while git moves refs or objects under it.
const PATIENCE: Duration = Duration::from_secs(2);
const RETRY_PAUSE: Duration = Duration::from_millis(2);

pub struct OnDemand {
    context: Arc<Context>,
    closing: Cancel,
    /// Taken before `views`, so that a caller who waits can be cancelled.
    turn: CancellableLock,
    views: Mutex<Option<Views>>,
    structures: StructureBuilder,
    composer: Composer,
    /// The host has said that anything on disk may have changed.
    is_invalidated: AtomicBool,
    /// The history of the last view, whose index has to be flushed.
    pub history: Mutex<Option<Shared<KeptHistory>>>,
}

struct Views {
    revision: RevisionView,
    disk: DiskView,
}

impl OnDemand {
    pub fn new(context: Arc<Context>) -> Self {
        Self {
            context,
            closing: Cancel::default(),
            turn: CancellableLock::default(),
            views: Mutex::default(),
            structures: StructureBuilder::default(),
            composer: Composer::default(),
            is_invalidated: AtomicBool::new(false),
            history: Mutex::default(),
        }
    }

    pub fn close(&self) {
        self.closing.cancel();
    }

    pub fn invalidate(&self) {
        self.is_invalidated.store(true, Relaxed);
    }

    pub fn board(&self, wanted: &Wanted, cancel: &Cancel) -> Result<Board> {
        self.call(cancel, |Views { revision, .. }, run| {
            let located = revision.locate(run)?;
            let tip = revision.look_up(run, &located, wanted)?;
            let outcome = revision.visit(run, &located, &tip, Question::Board, |cx, visit| {
                let (project, issues) = (&visit.project, visit.issues(cx)?);
                // For its diagnostic about a shallow clone.
                crate::history::grafts(cx, &project.repository)?;
                let parse_files =
                    |cx: &mut Cx| Structure::parse_files(cx, &project.repository, &issues, project.version);
                let view = visit.view(cx, &parse_files)?;
                self.structures.derive(cx, &view, &issues, &Shared::default(), project.version).map(Arc::new)
            })?;
            let save_soon = KeptHistory::saver(&located.kept, &self.context);
            let after_deferred_work = Arc::new(move || {
                // The board holds this closure, and its review rows read the staged trees.
                let _held = &tip.unwritten;
                save_soon();
            });
            let parts = Parts {
                structure: outcome.value,
                session_list: Shared::new(SessionList::empty()),
                summaries: None,
                forge: Shared::default(),
                diagnostics: vec![outcome.diagnostics],
                after_deferred_work,
            };
            // Without `closing`, since a board outlives its cache.
            self.composer.compose(&self.context.run, parts, None)
        })
    }

    fn call<T>(&self, cancel: &Cancel, work: impl Fn(&mut Views, &Run) -> Result<T>) -> Result<T> {
        let run = self.context.run.with_either_cancel(cancel, &self.closing);
        let _turn = self.turn.acquire(&run)?;
        let mut views = self.views.lock();
        let views = views.get_or_insert_with(|| Views {
            revision: RevisionView::new(&self.context),
            disk: DiskView::new(&self.context),
        });
        if self.is_invalidated.swap(false, Relaxed) {
            views.disk.invalidate();
        }
        let started = Instant::now();
        loop {
            let result = Error::catch(|| {
                let result = work(views, &run)?;
                for kept in [views.revision.memos.take_history(), views.disk.memos.take_history()].into_iter().flatten()
                {
                    KeptHistory::save_soon(&kept, &self.context);
                    *self.history.lock() = Some(kept);
                }
                Ok(result)
            });
            if !result.as_ref().is_err_and(Error::is_transient) || started.elapsed() > PATIENCE {
                return result;
            }
            std::thread::sleep(RETRY_PAUSE);
        }
    }
}
