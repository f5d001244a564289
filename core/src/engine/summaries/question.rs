//! What the view of a session derives, which is all that its summary depends on.

use std::sync::Arc;

use crate::base::{Error, Result, Run, Shared};
use crate::engine::areas;
use crate::engine::repositories::KeptHistory;
use crate::engine::view::{Refresh, View, WorkTrees};
use crate::git::presence::Store;
use crate::git::repository::{self, Repository};
use crate::git::{Oid, index, refs};
use crate::history::SharedHistory;
use crate::issues::remarks::Remarks;
use crate::memo::Cx;
use crate::session_evals::{self, Evaluated, Given};
use crate::worktrees::{fingerprint, status};

/// A worktree with more files than this is *large*. Checking this many takes about 40 ms.
const MOST_FILES_IN_LANE: usize = 20_000;

#[derive(Clone, PartialEq)]
pub enum Question {
    /// For our own summariser, which reads through the view.
    Evals(Arc<Given>),
    /// For a host's, whose reads we cannot see. The view reads all that it might at the session's path.
    Files(Arc<str>, OfProject),
}

/// What every session of the project depends on: the tip of the main branch, and the remarks.
pub type OfProject = (Option<Oid>, Remarks);

#[derive(Clone, PartialEq)]
pub enum Derived {
    Evals(Progress, Arc<Evaluated>),
    /// Their digest.
    Files(u128),
}

/// How far the session's work has come. It is quick to derive, and nearly every change to the evals changes it.
#[derive(Clone, PartialEq)]
pub struct Progress {
    worktree: Repository,
    is_own: bool,
    head: Option<Oid>,
    kept: Shared<KeptHistory>,
    history: Shared<SharedHistory>,
    dirty: Option<u128>,
    is_large: bool,
}

impl Derived {
    pub fn is_large(&self) -> bool {
        matches!(self, Self::Evals(progress, _) if progress.is_large)
    }
}

impl Question {
    pub fn derive(&self, cx: &mut Cx, refresh: &Refresh) -> Result<Derived> {
        match self {
            Self::Evals(given) => {
                let progress = progress(cx, refresh, given)?;
                let Progress { worktree, is_own, head, kept, .. } = &progress;
                let timeline = refresh.timeline(cx, worktree, kept, *head, &[])?;
                let evaluated = session_evals::of(cx, given, &timeline, *head, *is_own)?;
                Ok(Derived::Evals(progress, evaluated))
            }
            Self::Files(path, _) => digest_of_files(cx, refresh, path).map(Derived::Files),
        }
    }

    /// It derives evals only if the progress is the same. That is rare, as after a fetch, and usually takes no work.
    pub fn has_same_answer(&self, view: &View, run: &Run, last: Result<&Derived, &Error>) -> bool {
        let now = view.peek(run, |cx, refresh| {
            if let Self::Evals(given) = self {
                let now = progress(cx, refresh, given)?;
                if !matches!(last, Ok(Derived::Evals(before, _)) if *before == now) {
                    return Ok(None);
                }
            }
            self.derive(cx, refresh).map(Some)
        });
        // Equal failures count, since a worktree that is being deleted fails in the same way after each file.
        now.transpose().is_some_and(|now| now.as_ref() == last)
    }
}

fn progress(cx: &mut Cx, refresh: &Refresh, given: &Given) -> Result<Progress> {
    let view = refresh.view;
    let (start, served) = view.locate(cx)?;
    let own = given.worktree(cx, &start, &served)?;
    let (kept, is_own) = (view.kept_history(cx, &served)?, own.is_some());
    let (worktree, history) = (own.unwrap_or_else(|| served.clone()), kept.current());
    view.inputs.set_areas(areas::of_session(&served, &worktree.root));
    refresh.require_idle(&worktree)?;
    refresh.set_work_trees(Shared::new(WorkTrees::new(&worktree, &[])));
    view.apply_watch_ban(if is_own { "worktrees" } else { "project-root" }, &worktree.root);
    let head = refs::head(cx, &worktree)?;
    let (mut dirty, mut files) = (None, 0);
    if let Some(head) = head.filter(|_| is_own) {
        let store = Store { repository: worktree.clone(), objects: history.objects.clone() };
        let tree = store.tree_of(cx, &head)?;
        dirty = Some(status::digest(cx, &store, tree)?);
        files = index::tracked(cx, &store, "")?.len() + status::dirty_paths(cx, &store, tree)?.len();
    }
    Ok(Progress { worktree, is_own, head, kept, history, dirty, is_large: files > MOST_FILES_IN_LANE })
}

fn digest_of_files(cx: &mut Cx, refresh: &Refresh, path: &Arc<str>) -> Result<u128> {
    let view = refresh.view;
    let (_, served) = view.locate(cx)?;
    let top = served.root.resolve(cx, &**path)?;
    view.inputs.set_areas(areas::of_session(&served, &top));
    view.apply_watch_ban(if top == served.root { "project-root" } else { "worktrees" }, &top);
    let store = Store { objects: repository::objects(cx, &served)?, repository: served };
    fingerprint::of(cx, &store, path)
}
