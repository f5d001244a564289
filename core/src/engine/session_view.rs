//! One session's worktree, with a record and memos of its own, so that deriving its evals delays no board.
//!
//! A board must never show an outdated summary as ready, and must not wait for a new one. So an event first puts the
//! view in doubt, which a board shows as `updating`. The sessions lane then *examines* the view, which is quick: either
//! the doubt ends, or the result is dropped and `changes` goes up. Deriving the next result is left to the queue.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use super::git_wait::WorkTrees;
use super::reader::Reader;
use super::repositories::KeptHistory;
use super::view_builder::{ViewBuilder, kept_history};
use super::{Context, areas};
use crate::base::sync::Mutex;
use crate::base::{Diagnostic, Error, ErrorKind, Result, Run, Shared};
use crate::git::presence::Store;
use crate::git::repository::Repository;
use crate::git::{Oid, refs};
use crate::history::SharedHistory;
use crate::inputs::{Entry, Extent};
use crate::memo::Cx;
use crate::scheduler::{Depth, Job};
use crate::session_evals::{self, Evaluated, Given};
use crate::worktrees::status;

/// If more entries than this have moved, the result is taken to be outdated without a closer look.
const MOST_EXAMINED: usize = 64;

pub struct SessionView {
    /// The view is in doubt while `examined` is behind `events`.
    events: Arc<AtomicU64>,
    examined: AtomicU64,
    /// How many results have been found outdated. It goes up before `examined` does.
    changes: AtomicU64,
    /// A whole check was due while another thread had the view.
    owes_whole_check: AtomicBool,
    is_blind: AtomicBool,
    reader: Reader,
    views: ViewBuilder,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    last: Option<Last>,
    work_trees: WorkTrees,
    /// What the last examination found, for the next evaluation to judge whether git is still at work.
    moved: Vec<Entry>,
    /// Something moved under the last evaluation.
    is_behind: bool,
}

struct Last {
    given: Given,
    result: Result<(Progress, Found)>,
}

#[derive(Clone, PartialEq)]
pub struct Found {
    pub evaluated: Arc<Evaluated>,
    pub diagnostics: Vec<Diagnostic>,
}

/// How far the session's work has come. It is quick to derive, and nearly every change to the evals changes it.
#[derive(PartialEq)]
struct Progress {
    worktree: Repository,
    is_own: bool,
    head: Option<Oid>,
    history: Shared<SharedHistory>,
    dirty: Option<u128>,
}

/// Whether the failure stays until something that was read changes. A fault of the machine may pass without any event.
pub fn is_lasting(error: &Error) -> bool {
    error.kind() == ErrorKind::Repository && !error.is_transient()
}

impl SessionView {
    /// One that is used only once needs no watcher.
    pub fn new(context: &Arc<Context>, is_watched: bool) -> Self {
        let events = Arc::new(AtomicU64::new(0));
        let count = events.clone();
        let watcher = context.watcher_for_session(move || _ = count.fetch_add(1, SeqCst)).filter(|_| is_watched);
        let (examined, changes, owes_whole_check, is_blind, views, state) = Default::default();
        let reader = Reader::new(context.clone(), watcher);
        Self { events, examined, changes, owes_whole_check, is_blind, reader, views, state }
    }

    /// Whether it is in doubt, and `changes`. In this order, so that an examination cannot fall between the two.
    pub fn standing(&self) -> (bool, u64) {
        (self.examined.load(SeqCst) < self.events.load(SeqCst), self.changes.load(SeqCst))
    }

    /// Whether some of what it read raises no events, although watching is on.
    pub fn is_blind(&self) -> bool {
        self.is_blind.load(SeqCst)
    }

    pub fn watch_diagnostics(&self) -> Vec<Diagnostic> {
        self.reader.inputs.watch_diagnostics()
    }

    fn is_check_due(&self, extent: Extent) -> bool {
        extent == Extent::Whole || (extent != Extent::Hinted && self.is_blind())
    }

    pub fn needs_examining(&self, extent: Extent) -> bool {
        self.is_check_due(extent) || self.standing().0
    }

    /// It never waits. If another thread has the view, it stays in doubt until that thread has it examined again.
    pub fn examine(&self, run: &Run, extent: Extent) {
        match self.state.try_lock() {
            Some(mut state) => self.examine_locked(&mut state, run, extent),
            None if self.is_check_due(extent) => {
                self.owes_whole_check.store(true, SeqCst);
                self.events.fetch_add(1, SeqCst);
            }
            None => {}
        }
    }

    fn examine_locked(&self, state: &mut State, run: &Run, extent: Extent) {
        let events = self.events.load(SeqCst);
        if let Some(last) = &state.last {
            let extent = if self.owes_whole_check.swap(false, SeqCst) { Extent::Whole } else { extent };
            let checked = Error::catch(|| {
                state.moved = self.reader.inputs.check(run, extent)?;
                let has_moved = std::mem::take(&mut state.is_behind) || !state.moved.is_empty();
                Ok(!has_moved || (state.moved.len() <= MOST_EXAMINED && self.still_holds(run, last)?))
            });
            state.is_behind = self.reader.inputs.take_torn();
            if checked == Ok(true) && !state.is_behind {
                state.moved.clear();
            } else {
                state.last = None;
                self.changes.fetch_add(1, SeqCst);
            }
            self.note_watches();
        } else if self.is_blind() && !self.reader.inputs.has_late_events() {
            // No result is at stake, but a check is what asks for the missing watches again.
            if let Ok(moved) = Error::catch(|| self.reader.inputs.check(run, extent))
                && !moved.is_empty()
            {
                state.moved = moved;
            }
            self.note_watches();
        }
        self.examined.store(events, SeqCst);
    }

    fn note_watches(&self) {
        self.is_blind.store(self.reader.context.options.watch && !self.reader.inputs.is_fully_watched(), SeqCst);
    }

    fn still_holds(&self, run: &Run, Last { given, result }: &Last) -> Result<bool> {
        let Ok((progress, found)) = result else { return Ok(false) };
        let graph = &self.reader.graph;
        let is_as_far = |cx: &mut Cx| Ok(self.progress(cx, given, |_| Ok(()))?.0 == *progress);
        if !graph.evaluate_part(run, is_as_far)? {
            return Ok(false);
        }
        // What is left is rare, such as an ignored spec or a fetched commit. Usually no memo has to be derived.
        let outcome = graph.evaluate(run, |cx| self.derive(cx, given, |_| Ok(())))?;
        Ok(outcome.value.1 == found.evaluated)
    }

    fn progress(
        &self,
        cx: &mut Cx,
        given: &Given,
        mut require_idle: impl FnMut(&Repository) -> Result<()>,
    ) -> Result<(Progress, Shared<KeptHistory>)> {
        let (start, served) = self.reader.locate(cx)?;
        let own = given.worktree(cx, &start, &served)?;
        let (kept, is_own) = (kept_history(cx, &self.reader.context, &served)?, own.is_some());
        let (worktree, history) = (own.unwrap_or_else(|| served.clone()), kept.current());
        self.reader.inputs.set_areas(areas::of_session(&served, &worktree));
        require_idle(&worktree)?;
        self.reader.apply_watch_ban(if is_own { "worktrees" } else { "project-root" }, &worktree.root);
        let head = refs::head(cx, &worktree)?;
        let mut dirty = None;
        if let Some(head) = head.filter(|_| is_own) {
            let store = Store { repository: worktree.clone(), objects: history.objects.clone() };
            let tree = store.tree_of(cx, &head)?;
            dirty = Some(status::digest(cx, &store, tree)?);
        }
        Ok((Progress { worktree, is_own, head, history, dirty }, kept))
    }

    fn derive(
        &self,
        cx: &mut Cx,
        given: &Given,
        require_idle: impl FnMut(&Repository) -> Result<()>,
    ) -> Result<(Progress, Arc<Evaluated>)> {
        let (progress, kept) = self.progress(cx, given, require_idle)?;
        let view = self.views.at(cx, &progress.worktree, &kept, progress.head, &|_| Ok(()))?;
        let evaluated = session_evals::of(cx, given, &view, progress.head, progress.is_own)?;
        self.views.settle_unread_blobs(cx, &view)?;
        Ok((progress, evaluated))
    }

    /// The evals as they are now, with the value of `changes` that they belong to.
    pub fn evaluate(&self, run: &Run, given: &Given) -> (Result<Found>, u64) {
        let state = &mut *self.state.lock();
        self.reader.context.drain_events();
        self.examine_locked(state, run, Extent::Unwatched);
        let changes = self.changes.load(SeqCst);
        match state.last.as_ref().filter(|last| last.given == *given).map(|last| &last.result) {
            Some(Ok((_, found))) => return (Ok(found.clone()), changes),
            Some(Err(error)) if is_lasting(error) => return (Err(error.clone()), changes),
            _ => {}
        }
        let result = Error::catch(|| self.evaluate_anew(state, run, given));
        self.note_watches();
        let found = result.as_ref().map(|(_, found)| found.clone()).map_err(Error::clone);
        state.last = run.proceed().is_ok().then(|| Last { given: given.clone(), result });
        (found, changes)
    }

    fn evaluate_anew(&self, state: &mut State, run: &Run, given: &Given) -> Result<(Progress, Found)> {
        run.stats.session_evals.bump();
        let depth = if self.owes_whole_check.swap(false, SeqCst) { Depth::Whole } else { Depth::Unwatched };
        let job = Job { depth, cancel: run.cancel.clone() };
        let mut pass = self.reader.begin(&job, &state.work_trees);
        pass.run = run.clone();
        pass.git.note(&std::mem::take(&mut state.moved));
        let outcome = self
            .reader
            .evaluate(&job, &mut pass, |cx, pass| self.derive(cx, given, |tree| pass.git.require_idle(tree)))?;
        state.is_behind = self.reader.end(&job, &pass, (), false)?.moved;
        self.events.fetch_add(u64::from(state.is_behind), SeqCst);
        let ((progress, evaluated), mut diagnostics) = (outcome.value, Vec::new());
        state.work_trees = WorkTrees::new(&progress.worktree, &[]);
        outcome.diagnostics.collect_into(&mut diagnostics);
        diagnostics.sort_unstable();
        diagnostics.dedup();
        Ok((progress, Found { evaluated, diagnostics }))
    }
}
