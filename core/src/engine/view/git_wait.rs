//! Keeps a build from reading a work tree that git is in the middle of changing.

use std::time::{Duration, SystemTime};

use crate::base::{Error, ErrorExt, Map, Result, Shared};
use crate::git::activity::{Activity, is_git_running};
use crate::git::repository::Repository;
use crate::inputs::Entry;

/// The work trees that the last build read, each under its top folder and under its own git folder.
#[derive(Default)]
pub struct WorkTrees {
    served: Option<Repository>,
    by_folder: Map<Entry, Repository>,
}

impl WorkTrees {
    pub fn new(served: &Repository, of_sessions: &[Repository]) -> Self {
        let folders = |tree: &Repository| [(tree.root.clone(), tree.clone()), (tree.git.clone(), tree.clone())];
        Self { served: Some(served.clone()), by_folder: of_sessions.iter().chain([served]).flat_map(folders).collect() }
    }

    /// The work tree that the entry belongs to, and whether it is one of its files rather than one of git's.
    fn owner(&self, entry: &Entry) -> Option<(&Repository, bool)> {
        let (folder, tree) = entry.ancestors().find_map(|folder| self.by_folder.get_key_value(folder))?;
        Some((tree, *folder == tree.root && !entry.is_within(&tree.common)))
    }
}

/// The work trees that one refresh has to mind: the served one, and those in which something has moved.
pub struct GitWait {
    /// `None` if git is not to be minded at all.
    known: Option<Shared<WorkTrees>>,
    minded: Vec<Minded>,
}

struct Minded {
    tree: Repository,
    activity: Activity,
    files_changed: Option<SystemTime>,
}

/// What a check found.
#[derive(Default)]
pub struct Moved {
    pub work_files: bool,
    /// In a work tree that was not minded when the check began, so that the check may have missed the end of a command.
    pub in_new_tree: bool,
}

impl GitWait {
    pub fn new(known: Shared<WorkTrees>) -> Self {
        let mut wait = Self { known: Some(known.clone()), minded: Vec::new() };
        if let Some(served) = &known.served {
            wait.mind(served);
        }
        wait
    }

    pub fn never() -> Self {
        Self { known: None, minded: Vec::new() }
    }

    /// The signs of git's work in the served work tree, going by the last look.
    pub fn served_activity(&self) -> Option<Activity> {
        self.minded.first().map(|minded| minded.activity)
    }

    /// Minds a work tree that an evaluation has come upon. If git is busy there, it fails, for the refresh to try again.
    pub fn require_idle(&mut self, tree: &Repository) -> Result<()> {
        if self.known.is_some() && self.mind(tree) && self.is_busy() {
            let root = tree.root.path();
            let message = format!("git keeps changing {}; try again when it has finished", root.display());
            return Err(Error::transient(root, message));
        }
        Ok(())
    }

    /// Returns whether it is new.
    fn mind(&mut self, tree: &Repository) -> bool {
        let is_new = self.minded.iter().all(|minded| minded.tree != *tree);
        if is_new {
            self.minded.push(Minded { tree: tree.clone(), activity: Activity::of(tree), files_changed: None });
        }
        is_new
    }

    pub fn note(&mut self, entries: &[Entry]) -> Moved {
        let mut moved = Moved::default();
        let Some(known) = self.known.clone() else { return moved };
        for entry in entries {
            let Some((tree, is_work_file)) = known.owner(entry) else { continue };
            moved.in_new_tree |= self.mind(tree);
            moved.work_files |= is_work_file;
            if let Some(minded) = self.minded.iter_mut().find(|minded| is_work_file && minded.tree == *tree) {
                minded.files_changed = minded.files_changed.max(Some(entry.changed_at()));
            }
        }
        moved
    }

    /// Looks again. Returns whether git has done anything since the last look.
    pub fn look(&mut self) -> bool {
        let mut has_acted = false;
        for minded in &mut self.minded {
            let now = Activity::of(&minded.tree);
            has_acted |= std::mem::replace(&mut minded.activity, now) != now;
        }
        has_acted
    }

    /// Going by the last look, unless it has to look again to be sure.
    pub fn is_busy(&self) -> bool {
        let (now, has_board) = (SystemTime::now(), self.known.as_ref().is_some_and(|known| known.served.is_some()));
        self.minded.iter().any(|Minded { tree, activity, files_changed }| {
            let until = if has_board { activity.busy_until(*files_changed) } else { activity.busy_at_start_until() };
            // A time far ahead comes from another machine's clock, and says nothing.
            if until.is_some_and(|until| now < until && until < now + Duration::from_secs(1)) {
                return true;
            }
            // In this order: a command that ends before the search has left new signs.
            has_board
                && activity.may_be_half_done(*files_changed)
                && (is_git_running(tree.root.path()) || Activity::of(tree) != *activity)
        })
    }
}
