//! One session's worktree, with a record and memos of its own, so that deriving its evals delays no board.
//!
//! A board must never show an outdated summary as ready, and must not wait for a new one. So an event first puts the
//! view in doubt, which a board shows as `updating`. A lane then *examines* the view: either the doubt ends, or the
//! result is dropped and `changes` goes up. Deriving the next result is left to the queue.
//!
//! A lane never waits for a view that another thread has, nor examines a large one. It leaves such a view in doubt, and
//! that is safe because of two rules. What was to be looked at stays in the [`Standing`] until somebody has looked. And
//! whoever has had the view reads the standing afterwards, and claims the sessions lane if it has to follow.

use std::sync::Arc;

use super::git_wait::WorkTrees;
use super::reader::Reader;
use super::repositories::KeptHistory;
use super::view_builder::{ViewBuilder, kept_history};
use super::{Context, areas};
use crate::base::sync::Mutex;
use crate::base::{Diagnostic, Error, ErrorKind, Result, Run, Shared};
use crate::git::presence::Store;
use crate::git::repository::Repository;
use crate::git::{Oid, index, refs};
use crate::history::SharedHistory;
use crate::inputs::{Entry, Extent};
use crate::memo::Cx;
use crate::scheduler::{Depth, Job, Lane};
use crate::session_evals::{self, Evaluated, Given};
use crate::worktrees::status;

/// If more entries than this have moved, the result is taken to be outdated without a closer look.
const MOST_EXAMINED: usize = 64;
/// A worktree with more files than this is *large*. Checking this many takes about 40 ms.
const MOST_FILES_IN_LANE: usize = 20_000;

pub struct SessionView {
    /// It is never held while waiting for `state`.
    standing: Arc<Mutex<Standing>>,
    /// It is not one that is used only once.
    is_kept: bool,
    reader: Reader,
    views: ViewBuilder,
    state: Mutex<State>,
}

/// What is known of a view without having it.
#[derive(Clone, Copy, Default)]
pub struct Standing {
    /// Counts the reasons for doubt: events, and checks that could not be made at once.
    doubts: u64,
    /// How many of them had come when the last examination began.
    examined: u64,
    /// How many had come when a lane last had to leave the view as it was.
    deferred: u64,
    /// The next look at the record has to be a whole check.
    owes_whole_check: bool,
    /// How many results have been found outdated.
    pub changes: u64,
    /// Some of what it read raises no events, although watching is on.
    pub is_blind: bool,
    pub is_large: bool,
}

impl Standing {
    pub fn is_in_doubt(&self) -> bool {
        self.examined < self.doubts
    }

    /// Whether the doubt is one that a lane's job had to settle and could not. A read may be waiting for that job.
    pub fn is_left_in_doubt(&self) -> bool {
        self.examined < self.deferred
    }

    /// Whether a check of this extent looks at more than events have named.
    pub fn needs_check(&self, extent: Extent) -> bool {
        extent == Extent::Whole || (extent != Extent::Hinted && self.is_blind)
    }
}

#[derive(Default)]
struct State {
    last: Option<Last>,
    /// The highest serial that has been evaluated.
    serial: u64,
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

/// What a view is to be evaluated with. A later one for the same view has a higher serial, unless it is equal.
#[derive(Clone)]
pub struct Question {
    pub given: Given,
    pub serial: u64,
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
    pub fn new(context: &Arc<Context>, is_kept: bool) -> Self {
        let standing = Arc::<Mutex<Standing>>::default();
        let shared = standing.clone();
        let watcher = context.watcher_for_session(move || shared.lock().doubts += 1).filter(|_| is_kept);
        let (views, state) = Default::default();
        Self { standing, is_kept, reader: Reader::new(context.clone(), watcher), views, state }
    }

    pub fn standing(&self) -> Standing {
        *self.standing.lock()
    }

    pub fn watch_diagnostics(&self) -> Vec<Diagnostic> {
        self.reader.inputs.watch_diagnostics()
    }

    /// For a lane: examines the view if that takes no wait, and otherwise leaves it in doubt. Returns whether it did.
    pub fn examine_or_defer(&self, run: &Run, extent: Extent) -> bool {
        // Held across the attempt, so that whoever has the view finds the doubt after letting go of it.
        let mut standing = self.standing.lock();
        let Some(mut state) = self.state.try_lock().filter(|_| !standing.is_large) else {
            if standing.needs_check(extent) {
                standing.owes_whole_check = true;
                standing.doubts += 1;
            }
            standing.deferred = standing.doubts;
            return false;
        };
        drop(standing);
        self.examine(&mut state, run, extent);
        true
    }

    /// A check that no read depends on, and that will be made again. It is skipped if another thread has the view.
    pub fn poll(&self, run: &Run) {
        if let Some(mut state) = self.state.try_lock() {
            self.examine(&mut state, run, Extent::Polled);
        }
    }

    /// A whole check that no read depends on. If it drops a result of which there was no doubt, it gives the standing
    /// from before.
    pub fn patrol(&self, run: &Run) -> Option<Standing> {
        let state = &mut *self.state.lock();
        let (before, was_behind) = (self.standing(), state.is_behind);
        self.examine(state, run, Extent::Whole);
        let is_dropped = self.standing().changes != before.changes && !state.moved.is_empty();
        (is_dropped && !was_behind && !before.is_in_doubt() && !before.is_blind).then_some(before)
    }

    pub fn has_been_doubted_since(&self, earlier: &Standing) -> bool {
        self.standing().doubts > earlier.doubts
    }

    fn examine(&self, state: &mut State, run: &Run, extent: Extent) {
        let (doubts, is_blind, is_whole) = {
            let mut standing = self.standing.lock();
            let is_whole = standing.owes_whole_check || extent == Extent::Whole;
            // With no result to judge, the check is left to the next evaluation.
            standing.owes_whole_check = is_whole && state.last.is_none();
            (standing.doubts, standing.is_blind, is_whole)
        };
        let mut is_outdated = false;
        if let Some(last) = &state.last {
            let holds = Error::catch(|| {
                state.moved = self.reader.inputs.check(run, if is_whole { Extent::Whole } else { extent })?;
                let has_moved = std::mem::take(&mut state.is_behind) || !state.moved.is_empty();
                Ok(!has_moved || (state.moved.len() <= MOST_EXAMINED && self.still_holds(run, last)?))
            });
            state.is_behind = self.reader.inputs.take_torn();
            is_outdated = holds != Ok(true) || state.is_behind;
            if is_outdated {
                state.last = None;
            } else {
                state.moved.clear();
            }
        } else if is_blind && !self.reader.inputs.has_late_events() {
            // No result is at stake, but a check is what asks for the missing watches again.
            if let Ok(moved) = Error::catch(|| self.reader.inputs.check(run, extent))
                && !moved.is_empty()
            {
                state.moved = moved;
            }
        }
        if is_blind || is_outdated || state.last.is_some() {
            self.note_watches();
        }
        let mut standing = self.standing.lock();
        standing.changes += u64::from(is_outdated);
        standing.examined = doubts;
    }

    /// Reads have to start checking the disk before a board can show a result that events do not cover. So this comes
    /// before the result is given out, and before a doubt of it ends.
    fn note_watches(&self) {
        let is_blind = self.reader.context.options.watch && !self.reader.inputs.is_fully_watched();
        let was_blind = std::mem::replace(&mut self.standing.lock().is_blind, is_blind);
        if is_blind && !was_blind && self.is_kept {
            self.reader.context.claim(Lane::Sessions);
        }
    }

    fn still_holds(&self, run: &Run, Last { given, result }: &Last) -> Result<bool> {
        let graph = &self.reader.graph;
        let now = graph.evaluate_part(run, |cx| Ok(self.progress(cx, given, |_| Ok(()))?.0));
        let found = match (result, now) {
            (Ok((progress, found)), Ok(now)) if now == *progress => found,
            // A worktree that is being deleted fails in the same way after each file.
            (Err(error), Err(now)) => return Ok(*error == now),
            _ => return Ok(false),
        };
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
            let files = index::tracked(cx, &store, "")?.len() + status::dirty_paths(cx, &store, tree)?.len();
            self.standing.lock().is_large = files > MOST_FILES_IN_LANE;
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

    /// The evals as they are now, with the count of changes that they belong to. `None` if a later question has been
    /// asked: the record has to go on following the result that may be shown.
    pub fn evaluate(&self, run: &Run, Question { given, serial }: &Question) -> Option<(Result<Found>, u64)> {
        let state = &mut *self.state.lock();
        if *serial < state.serial {
            return None;
        }
        state.serial = *serial;
        self.reader.context.drain_events();
        self.examine(state, run, Extent::Unwatched);
        let changes = self.standing().changes;
        match state.last.as_ref().filter(|last| last.given == *given).map(|last| &last.result) {
            Some(Ok((_, found))) => return Some((Ok(found.clone()), changes)),
            Some(Err(error)) if is_lasting(error) => return Some((Err(error.clone()), changes)),
            _ => {}
        }
        let result = Error::catch(|| self.evaluate_anew(state, run, given));
        self.note_watches();
        let found = result.as_ref().map(|(_, found)| found.clone()).map_err(Error::clone);
        state.last = run.proceed().is_ok().then(|| Last { given: given.clone(), result });
        Some((found, changes))
    }

    fn evaluate_anew(&self, state: &mut State, run: &Run, given: &Given) -> Result<(Progress, Found)> {
        run.stats.session_evals.bump();
        let is_whole = std::mem::take(&mut self.standing.lock().owes_whole_check);
        let depth = if is_whole { Depth::Whole } else { Depth::Unwatched };
        let job = Job { depth, required: depth, cancel: run.cancel.clone() };
        let mut pass = self.reader.begin(&job, &state.work_trees);
        pass.run = run.clone();
        pass.git.note(&std::mem::take(&mut state.moved));
        let outcome = self
            .reader
            .evaluate(&job, &mut pass, |cx, pass| self.derive(cx, given, |tree| pass.git.require_idle(tree)))?;
        state.is_behind = self.reader.end(&pass, (), false)?.moved;
        self.standing.lock().doubts += u64::from(state.is_behind);
        let ((progress, evaluated), mut diagnostics) = (outcome.value, Vec::new());
        state.work_trees = WorkTrees::new(&progress.worktree, &[]);
        outcome.diagnostics.collect_into(&mut diagnostics);
        diagnostics.sort_unstable();
        diagnostics.dedup();
        Ok((progress, Found { evaluated, diagnostics }))
    }
}
