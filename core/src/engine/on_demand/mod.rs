//! The views that are derived only when a call asks, on its own thread: those of commits, of the staged changes, and of the
//! disk as the lint reads it.

mod check;
mod lint;
mod revisions;
mod visited;

use std::sync::Arc;
use std::time::Instant;

use super::Context;
use super::repositories::KeptHistory;
use super::view::{Refreshed, View, Visit};
use crate::base::in_progress::InProgress;
use crate::base::run::Cancel;
use crate::base::sync::Mutex;
use crate::base::{Error, ErrorExt, Result, Run, Shared};
use crate::board::Board;
use crate::board::compose::{Composer, Parts};
use crate::board::structure::StructureBuilder;
use crate::inputs::Depth;
use crate::memo::Cx;
use crate::sessions::session_list::SessionList;
use crate::watch::Priority;
use revisions::Revisions;
pub use revisions::Wanted;
use visited::{Purpose, Visited};

/// Is told of events on the disk that the lint reads, and until when a file there may be half written.
type OnEvents = Arc<dyn Fn(Option<Instant>) + Send + Sync>;

pub struct OnDemand {
    context: Arc<Context>,
    on_events: OnEvents,
    closing: Cancel,
    /// Taken before `views`, so that a caller who waits can be cancelled.
    turn: InProgress<()>,
    views: Mutex<Option<Views>>,
    structures: StructureBuilder,
    composer: Composer,
    /// When all of the disk's record was last compared with the disk. `None` if that is due.
    checked_whole: Mutex<Option<Instant>>,
}

struct Views {
    revisions: Revisions,
    /// The lint reads git's index and every source file, and the board must not be built again for those. So it has a view of
    /// its own, whose events claim no lane.
    disk: Visited,
}

impl Views {
    fn new(context: &Arc<Context>, on_events: OnEvents) -> Self {
        // Late events would save nothing, since each call has to check the whole record then.
        let has_prompt_events = context.process.watcher.as_ref().is_some_and(|watcher| !watcher.is_late());
        let account = context.watches.clone().filter(|_| has_prompt_events);
        let watcher =
            account.map(|account| account.for_inputs(Priority::Session, Box::new(move |writing| on_events(writing))));
        Self { revisions: Revisions::new(context), disk: Visited::new(View::of_disk(context, watcher)) }
    }
}

impl OnDemand {
    pub fn new(context: Arc<Context>, on_events: OnEvents) -> Self {
        Self {
            context,
            on_events,
            closing: Cancel::default(),
            turn: InProgress::default(),
            views: Mutex::default(),
            structures: StructureBuilder::default(),
            composer: Composer::default(),
            checked_whole: Mutex::default(),
        }
    }

    pub fn close(&self) {
        self.closing.cancel();
    }

    pub fn invalidate(&self) {
        *self.checked_whole.lock() = None;
    }

    /// Whether something on the disk that the lint has read raises no events, although watching is on.
    pub fn is_blind(&self) -> bool {
        self.views.lock().as_ref().is_some_and(|views| views.disk.view.is_blind())
    }

    pub fn board(&self, wanted: &Wanted, cancel: &Cancel) -> Result<Board> {
        self.call(cancel, |Views { revisions, .. }, run| {
            let (located, tip) = revisions.look_up(run, wanted)?;
            let outcome = revisions.visit(run, &located, &tip, Purpose::Board, |cx, visit| {
                visit.structure(cx, &self.structures, &Shared::default()).map(Arc::new)
            })?;
            let save_soon = KeptHistory::saver(&located.kept, &self.context);
            let after_deferred_work = Arc::new(move || {
                // The board holds this closure, and its review rows read the staged trees.
                let _held = &tip.unwritten;
                save_soon();
            });
            let parts = Parts {
                structure: outcome.value,
                is_staged: matches!(wanted, Wanted::Staged { .. }),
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

    fn call<T>(&self, cancel: &Cancel, work: impl FnOnce(&mut Views, &Run) -> Result<T>) -> Result<T> {
        let run = self.context.run.with_either_cancel(cancel, &self.closing);
        let _turn = self.turn.hold(&run, ())?;
        let mut views = self.views.lock();
        let views = views.get_or_insert_with(|| Views::new(&self.context, self.on_events.clone()));
        self.context.compact_histories();
        Error::catch(|| work(views, &run))
    }

    /// With no revision, it is the disk.
    fn visit<T>(
        &self,
        views: &mut Views,
        run: &Run,
        wanted: Option<&Wanted>,
        purpose: Purpose,
        derive: impl Fn(&mut Cx, &Visit) -> Result<T>,
    ) -> Result<Refreshed<T>> {
        let Some(wanted) = wanted else {
            let refreshed = views.disk.visit(run, self.depth_for_disk(), None, purpose, derive);
            // The check may not have been finished.
            return refreshed.inspect_err(|_| self.invalidate());
        };
        let (located, tip) = views.revisions.look_up(run, wanted)?;
        views.revisions.visit(run, &located, &tip, purpose, derive)
    }

    /// No patrol comes here, so the first call after each of its periods finds the writes that raise no event.
    fn depth_for_disk(&self) -> Depth {
        let (mut checked, period) = (self.checked_whole.lock(), self.context.options.patrol);
        if checked.is_some_and(|checked| period.is_none_or(|period| checked.elapsed() < period)) {
            return Depth::Unwatched;
        }
        *checked = Some(Instant::now());
        Depth::Whole
    }
}
