//! The view of a commit or of the staged changes.
//!
//! They all use one view. To go from one to the next, its record is pointed at the other tree
//! and checked, and its HEAD is moved, just as after `git checkout`. So each costs only what differs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::visited::{Purpose, Visited};
use crate::base::diagnostic::quoted;
use crate::base::{Error, ErrorExt, Result, Run, Shared};
use crate::engine::Context;
use crate::engine::repositories::KeptHistory;
use crate::engine::view::{Position, Refreshed, View, Visit};
use crate::git::checkout_files::CheckoutFiles;
use crate::git::commit::Commit;
use crate::git::objects::{ObjectKind, Unwritten};
use crate::git::presence::Store;
use crate::git::repository::{self, Checkout, Folders, Repository};
use crate::git::tree_files::TreeFiles;
use crate::git::{Oid, refs, staged};
use crate::inputs::Depth;
use crate::lint::bases::DEEPEN;
use crate::memo::Cx;

/// What a caller asks to see.
#[derive(Clone, Debug)]
pub enum Wanted {
    Named(String),
    Staged { message: String },
}

/// A revision that has been looked up.
#[derive(Clone)]
pub struct Tip {
    /// `None` is the empty project before the first commit.
    pub commit: Option<Oid>,
    pub tree: Oid,
    pub unwritten: Option<Arc<Unwritten>>,
}

/// The repository on disk, as one call found it.
#[derive(Clone)]
pub struct Located {
    pub store: Store,
    pub kept: Shared<KeptHistory>,
    pub head: Option<Oid>,
}

pub struct Revisions {
    /// Reads refs and git's index from the disk.
    repository: View,
    checked_out: Option<CheckedOut>,
}

/// The view of the tree that was seen last.
struct CheckedOut {
    visited: Visited,
    on_disk: Store,
    files: Arc<CheckoutFiles>,
    /// The same repository, with its root in the view's record.
    repository: Repository,
    /// The objects of the tip that the view is at, which its next move compares with.
    unwritten: Option<Arc<Unwritten>>,
}

impl Located {
    pub fn look_up(&self, cx: &mut Cx, wanted: &Wanted) -> Result<Tip> {
        let repository = &self.store.repository;
        // It fails, for the refresh to try again, while HEAD only seems to have no commit.
        let head = refs::head(cx, repository)?;
        match wanted {
            Wanted::Named(name) => self.tip_at(cx.run, Some(self.commit_named(cx, name)?)),
            Wanted::Staged { .. } if repository.is_bare() => Err(Error::invalid(format!(
                "{} has no work tree, so nothing can be staged there; name a revision instead",
                repository.git.path().display()
            ))),
            Wanted::Staged { message } => {
                let merged = staged::merged_heads(cx, repository)?;
                let merged = self.kept.current().not_reached_from(cx.run, Vec::from_iter(head), merged)?;
                let staged = staged::commit(cx, &self.store, &Vec::from_iter(head.into_iter().chain(merged)), message)?;
                Ok(Tip { commit: Some(staged.id), tree: staged.tree, unwritten: Some(staged.objects) })
            }
        }
    }

    pub fn tip_at(&self, run: &Run, commit: Option<Oid>) -> Result<Tip> {
        let objects = &self.store.objects;
        let tree = match commit {
            Some(id) => Commit::parse(&id, &objects.require(run, &id, ObjectKind::Commit)?)?.tree,
            None => Oid::empty_tree(objects.format),
        };
        Ok(Tip { commit, tree, unwritten: None })
    }

    pub fn commit_named(&self, cx: &mut Cx, name: &str) -> Result<Oid> {
        let Self { store, kept, .. } = self;
        if let Some(commit) = store.commit_named(cx, name)? {
            return Ok(commit);
        }
        let remote = format!("origin/{name}");
        let remedy = if name.is_empty() || name == "origin/" {
            "it is empty, perhaps because a variable is not set".into()
        } else if name.bytes().all(|byte| byte == b'0') {
            "all zeros stand for no commit, as on the first push of a branch, so name the main branch then".into()
        } else if store.commit_named(cx, &remote)?.is_some() {
            format!("did you mean {}?", quoted(&remote))
        } else if kept.current().is_shallow() {
            format!("this clone is shallow and may lack it, so fetch that branch and {DEEPEN}")
        } else {
            "give a branch, a tag or a commit id, and run `git fetch` if it is only on the remote".into()
        };
        Err(Error::invalid(format!("the revision {} names no commit; {remedy}", quoted(name))))
    }
}

impl Revisions {
    pub fn new(context: &Arc<Context>) -> Self {
        Self { repository: View::of_disk(context, None), checked_out: None }
    }

    /// Asks something of the repository on disk.
    pub fn ask<T>(&self, run: &Run, question: impl Fn(&mut Cx, &Located) -> Result<T>) -> Result<(Located, T)> {
        let (view, context) = (&self.repository, &self.repository.context);
        let refreshed = view.refresh(run, Depth::Whole, |cx, _| {
            let start = view.inputs.root().resolve(cx, &context.start)?;
            let repository = repository::require_even_bare(cx, &start, &context.start, &context.environment)?;
            let (kept, head) = (view.kept_history(cx, &repository)?, refs::find(cx, &repository, "HEAD")?);
            let located = Located { store: Store { repository, objects: kept.current().objects.clone() }, kept, head };
            question(cx, &located).map(|answer| (located, answer))
        })?;
        Ok(refreshed.value)
    }

    pub fn look_up(&self, run: &Run, wanted: &Wanted) -> Result<(Located, Tip)> {
        self.ask(run, |cx, located| located.look_up(cx, wanted))
    }

    pub fn visit<T>(
        &mut self,
        run: &Run,
        Located { store, kept, head }: &Located,
        tip: &Tip,
        purpose: Purpose,
        derive: impl Fn(&mut Cx, &Visit) -> Result<T>,
    ) -> Result<Refreshed<T>> {
        let CheckedOut { visited, repository, unwritten, .. } = self.check_out(run, store, tip.tree)?;
        let (repository, kept) = (repository.clone(), kept.clone());
        let position = Position { repository, kept, commit: tip.commit, is_head: tip.commit == *head };
        let refreshed = visited.visit(run, Depth::Whole, Some(&position), purpose, derive)?;
        unwritten.clone_from(&tip.unwritten);
        Ok(refreshed)
    }

    /// Points the view at `tree`.
    fn check_out(&mut self, run: &Run, on_disk: &Store, tree: Oid) -> Result<&mut CheckedOut> {
        let top = top_of(&on_disk.repository);
        let tree = TreeFiles::new(on_disk.objects.clone(), run.clone(), &top, tree);
        if let Some(same) = self.checked_out.take().filter(|known| known.on_disk == *on_disk) {
            same.files.switch_to(tree);
            return Ok(self.checked_out.insert(same));
        }
        let Checkout { folders, format, reftable } = &*on_disk.repository;
        let files = Arc::new(CheckoutFiles::new(&top, [folders.git.path(), folders.common.path()], tree));
        let view = View::of_commit(&self.repository.context, files.clone(), &folders.root);
        let root = top.iter().skip(1).try_fold(view.inputs.root().clone(), |folder, name| folder.child(name))?;
        let folders = Folders { root, ..folders.clone() };
        let repository = Shared::new(Checkout { folders, format: *format, reftable: *reftable });
        let (visited, on_disk) = (Visited::new(view), on_disk.clone());
        Ok(self.checked_out.insert(CheckedOut { visited, on_disk, files, repository, unwritten: None }))
    }
}

/// Where a commit's files are taken to be. For a bare repository, that folder has the name that `git clone` would give.
fn top_of(repository: &Repository) -> PathBuf {
    let root = repository.root.path();
    if !repository.is_bare() {
        root.into()
    } else if repository.root.name() == ".git" {
        repository.root.parent().path().into()
    } else if root.extension().is_some_and(|extension| extension == "git") {
        root.with_extension("")
    } else {
        root.join(Path::new(repository.root.name()))
    }
}
