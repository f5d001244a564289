//! The view of a commit or of the staged changes.
//!
//! They all use one record and one graph of memos. To go from one to the next, the record is pointed at the other tree
//! and checked, and the view's HEAD is moved, just as after `git checkout`. So each costs only what differs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::visit::{Memos, Position, Question, Visit};
use crate::base::diagnostic::quoted;
use crate::base::{Error, Result, Run, Shared};
use crate::engine::Context;
use crate::engine::reader::Reader;
use crate::engine::repositories::KeptHistory;
use crate::engine::view_builder::kept_history;
use crate::git::checkout_files::CheckoutFiles;
use crate::git::commit::Commit;
use crate::git::objects::{ObjectKind, Unwritten};
use crate::git::presence::Store;
use crate::git::repository::{self, Checkout, Folders, Repository};
use crate::git::tree_files::TreeFiles;
use crate::git::{Oid, refs, staged};
use crate::inputs::{Extent, Inputs};
use crate::lint::Project;
use crate::lint::bases::DEEPEN;
use crate::memo::{Cx, Outcome};
use crate::version::Version;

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
pub struct Located {
    pub store: Store,
    pub kept: Shared<KeptHistory>,
    pub head: Option<Oid>,
}

pub struct RevisionView {
    /// Reads refs and the index from the disk.
    reader: Reader,
    tree_record: Option<TreeRecord>,
    pub memos: Memos,
    /// The objects of the tip that the view is at, which its next move compares with.
    unwritten: Option<Arc<Unwritten>>,
}

/// The files of the tree that was seen last.
struct TreeRecord {
    on_disk: Store,
    files: Arc<CheckoutFiles>,
    inputs: Inputs,
    /// The same repository, with its root in `inputs`.
    repository: Repository,
}

impl RevisionView {
    pub fn new(context: &Arc<Context>) -> Self {
        Self { reader: Reader::new(context.clone(), None), tree_record: None, memos: Memos::default(), unwritten: None }
    }

    pub fn locate(&self, run: &Run) -> Result<Located> {
        let Reader { context, inputs, graph, .. } = &self.reader;
        inputs.check(run, Extent::Whole)?;
        let located = graph.evaluate(run, |cx| {
            let start = inputs.root().resolve(cx, &context.start)?;
            let repository = repository::require_even_bare(cx, &start, &context.start, &context.environment)?;
            let (kept, head) = (kept_history(cx, context, &repository)?, refs::find(cx, &repository, "HEAD")?);
            Ok(Located { store: Store { repository, objects: kept.current().objects.clone() }, kept, head })
        })?;
        located.value.kept.compact();
        Ok(located.value)
    }

    /// Asks something of the repository on disk.
    pub fn ask<T>(&self, run: &Run, question: impl FnOnce(&mut Cx) -> Result<T>) -> Result<T> {
        self.reader.graph.evaluate_part(run, question)
    }

    pub fn look_up(&self, run: &Run, located: &Located, wanted: &Wanted) -> Result<Tip> {
        let repository = &located.store.repository;
        // It fails, for the call to try again, while HEAD only seems to have no commit.
        let head = self.ask(run, |cx| refs::head(cx, repository))?;
        match wanted {
            Wanted::Named(name) => self.tip_at(run, located, Some(self.commit_named(run, located, name)?)),
            Wanted::Staged { .. } if repository.is_bare() => Err(Error::invalid(format!(
                "{} has no work tree, so nothing can be staged there; name a revision instead",
                repository.git.path().display()
            ))),
            Wanted::Staged { message } => self.ask(run, |cx| {
                let merged = staged::merged_heads(cx, repository)?;
                let merged = located.kept.current().not_reached_from(run, Vec::from_iter(head), merged)?;
                let staged =
                    staged::commit(cx, &located.store, &Vec::from_iter(head.into_iter().chain(merged)), message)?;
                Ok(Tip { commit: Some(staged.id), tree: staged.tree, unwritten: Some(staged.objects) })
            }),
        }
    }

    pub fn tip_at(&self, run: &Run, Located { store, .. }: &Located, commit: Option<Oid>) -> Result<Tip> {
        let tree = match commit {
            Some(id) => Commit::parse(&id, &store.objects.require(run, &id, ObjectKind::Commit)?)?.tree,
            None => Oid::empty_tree(store.objects.format),
        };
        Ok(Tip { commit, tree, unwritten: None })
    }

    pub fn commit_named(&self, run: &Run, Located { store, kept, .. }: &Located, name: &str) -> Result<Oid> {
        self.ask(run, |cx| {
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
        })
    }

    pub fn visit<T>(
        &mut self,
        run: &Run,
        Located { store, kept, head }: &Located,
        tip: &Tip,
        question: Question,
        root: impl FnOnce(&mut Cx, &Visit) -> Result<T>,
    ) -> Result<Outcome<T>> {
        let (repository, context) = (self.check_out(run, store, tip.tree)?, &self.reader.context);
        let locate = |cx: &mut Cx| {
            let version = Version::of(cx, &repository, context.options.spexcode)?;
            Ok((repository.root.resolve(cx, &context.start)?, Project { version, repository }))
        };
        let position = |_: &mut Cx, _: &Repository| {
            Ok(Position { kept: kept.clone(), commit: tip.commit, is_head: tip.commit == *head })
        };
        let outcome = self.memos.visit(context, run, question, locate, position, root)?;
        self.unwritten = tip.unwritten.clone();
        Ok(outcome)
    }

    /// Points the record at `tree`, and gives the repository whose work tree that is.
    fn check_out(&mut self, run: &Run, on_disk: &Store, tree: Oid) -> Result<Repository> {
        let top = top_of(&on_disk.repository);
        let tree = TreeFiles::new(on_disk.objects.clone(), run.clone(), &top, tree);
        if let Some(record) = self.tree_record.as_ref().filter(|record| record.on_disk == *on_disk) {
            record.files.switch_to(tree);
            record.inputs.check(run, Extent::Whole)?;
            return Ok(record.repository.clone());
        }
        let Checkout { folders, format, reftable } = &*on_disk.repository;
        let files = Arc::new(CheckoutFiles::new(&top, [folders.git.path(), folders.common.path()], tree));
        let inputs = Inputs::of_source(files.clone(), &folders.root);
        // The first check of a record looks at all of it, so it is made while the record is empty.
        inputs.check(run, Extent::Whole)?;
        let root = top.iter().skip(1).try_fold(inputs.root().clone(), |folder, name| folder.child(name))?;
        let folders = Folders { root, ..folders.clone() };
        let repository = Shared::new(Checkout { folders, format: *format, reftable: *reftable });
        self.tree_record = Some(TreeRecord { on_disk: on_disk.clone(), files, inputs, repository: repository.clone() });
        Ok(repository)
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
