//! A *view* is a source of files with a HEAD: the served folder, a session's worktree, or a commit. It owns the record of
//! what was read there, the memos derived from that, and its place in the history.

mod git_wait;
mod locate;
mod refresh;
mod timeline;
mod visit;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use super::Context;
use crate::base::log::LogKind;
use crate::base::sync::Mutex;
use crate::base::{Result, Run, Shared};
use crate::git::activity::Activity;
use crate::inputs::{Depth, Entry, EntryWatcher, Inputs, Source};
use crate::memo::{Cx, Diagnostics, Graph, Hold};
use git_wait::GitWait;
pub use git_wait::WorkTrees;
pub use refresh::Refresh;
pub use timeline::Prefetch;
pub use visit::{Position, Visit};

pub struct View {
    pub context: Arc<Context>,
    pub inputs: Inputs,
    graph: Graph,
    /// Only files on disk can be mended while a refresh waits.
    is_on_disk: bool,
    /// It is part of the timeline's key. A new one forgets the blobs that were found missing, and all derived around them.
    timeline_serial: AtomicU64,
    /// Held for a whole refresh.
    state: Mutex<State>,
}

/// What one refresh leaves for the next.
#[derive(Default)]
struct State {
    succeeded: bool,
    work_trees: Shared<WorkTrees>,
    /// What [`View::check`] has found since. It tells whether git is still at work.
    moved: Vec<Entry>,
    /// The signs of git's work when the last refresh that went by late events began.
    activity: Option<Activity>,
}

pub struct Refreshed<T> {
    pub value: T,
    pub diagnostics: Diagnostics,
    /// Whether any memo had to be derived.
    pub derived: bool,
    /// Whether anything had changed since the last refresh.
    pub found_change: bool,
    /// Something changed after it was read, so another refresh is owed.
    pub is_behind: bool,
    /// When the record was last compared with its source.
    pub checked: Instant,
    /// How many missing blobs are watched for.
    pub unread_blobs: usize,
}

impl<T> Refreshed<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Refreshed<U> {
        let Self { value, diagnostics, derived, found_change, is_behind, checked, unread_blobs } = self;
        Refreshed { value: change(value), diagnostics, derived, found_change, is_behind, checked, unread_blobs }
    }
}

impl View {
    pub fn of_disk(context: &Arc<Context>, watcher: Option<Arc<dyn EntryWatcher>>) -> Self {
        Self::new(context, Inputs::new(context.process.parsed_files.clone(), context.run.stats.clone(), watcher), true)
    }

    /// It shares parsed files with the record that `beside` belongs to.
    pub fn of_commit(context: &Arc<Context>, files: Arc<dyn Source>, beside: &Entry) -> Self {
        Self::new(context, Inputs::of_source(files, beside), false)
    }

    fn new(context: &Arc<Context>, inputs: Inputs, is_on_disk: bool) -> Self {
        Self {
            context: context.clone(),
            inputs,
            graph: Graph::default(),
            is_on_disk,
            timeline_serial: AtomicU64::new(0),
            state: Mutex::default(),
        }
    }

    /// Brings the record up to date and evaluates `derive`, as often as it takes to get a result of a completed state.
    pub fn refresh<T>(
        &self,
        run: &Run,
        depth: Depth,
        derive: impl Fn(&mut Cx, &Refresh) -> Result<T>,
    ) -> Result<Refreshed<T>> {
        self.refresh_holding(&self.graph.hold, run, depth, derive)
    }

    /// For a view that answers several questions by turns. With a hold for each, none frees the memos of another.
    pub fn refresh_holding<T>(
        &self,
        hold: &Hold,
        run: &Run,
        depth: Depth,
        derive: impl Fn(&mut Cx, &Refresh) -> Result<T>,
    ) -> Result<Refreshed<T>> {
        let state = &mut *self.state.lock();
        let mut refresh = self.begin(state, run, depth)?;
        let mut derived = false;
        let outcome = loop {
            refresh.wait_for_git()?;
            let result = self.graph.evaluate_and_hold(hold, run, |cx| refresh.derive(cx, &derive), true);
            derived |= result.as_ref().is_ok_and(|outcome| outcome.derived);
            if !refresh.must_try_again(result.as_ref().err())? {
                break result?;
            }
        };

        if let Some(cause) = self.inputs.take_watch_failure() {
            self.context.log.write(LogKind::Watch, cause);
        }
        let (value, unread_blobs) = outcome.value;
        let (found_change, checked) = (refresh.has_found_change(), refresh.checked);
        let is_behind = self.inputs.take_torn() || refresh.is_behind;
        state.succeeded = true;
        self.context.has_project.store(true, Relaxed);
        if let Some(work_trees) = refresh.work_trees.lock().take() {
            state.work_trees = work_trees;
        }
        Ok(Refreshed {
            value,
            diagnostics: outcome.diagnostics,
            derived,
            found_change,
            is_behind,
            checked,
            unread_blobs,
        })
    }

    /// Makes the first check.
    fn begin<'a>(&'a self, state: &mut State, run: &'a Run, mut depth: Depth) -> Result<Refresh<'a>> {
        let was_fine = std::mem::take(&mut state.succeeded);
        let mut git = GitWait::new(state.work_trees.clone());
        git.note(&std::mem::take(&mut state.moved));
        // Late events may have named only some of the files that a git command wrote.
        if self.inputs.has_late_events() && depth < Depth::Unwatched {
            let activity = git.served_activity();
            if std::mem::replace(&mut state.activity, activity) != activity || !was_fine {
                depth = Depth::Unwatched;
            }
        }
        let mut refresh = Refresh::new(self, run, git, was_fine && self.is_on_disk);
        refresh.check(depth)?;
        Ok(refresh)
    }

    /// Brings the record up to date without deriving anything, and gives the number of entries that have moved.
    pub fn check(&self, run: &Run, depth: Depth) -> Result<usize> {
        let state = &mut *self.state.lock();
        let moved = self.inputs.check(run, depth)?;
        let count = moved.len();
        if count > 0 {
            state.moved = moved;
        }
        Ok(count)
    }

    /// Evaluates `derive` once, whatever git is doing, to find out whether the last result still holds. The memos of that
    /// result are kept.
    pub fn peek<T>(&self, run: &Run, derive: impl Fn(&mut Cx, &Refresh) -> Result<T>) -> Result<T> {
        let _one_at_a_time = self.state.lock();
        let refresh = Refresh::new(self, run, GitWait::never(), false);
        Ok(self.graph.evaluate_part(run, |cx| refresh.derive(cx, &derive))?.0)
    }

    /// Whether something that it has read raises no events, although watching is on.
    pub fn is_blind(&self) -> bool {
        self.context.options.watch && !self.inputs.is_fully_watched()
    }
}
