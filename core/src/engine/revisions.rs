//! Views of commits and of the staged changes.
//!
//! They all use one record and one graph of memos. To go from one to the next, the record is pointed at the other tree
//! and checked, and the view's HEAD is moved, just as after `git checkout`. So each costs only what differs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Context;
use super::reader::Reader;
use super::repositories::KeptHistory;
use super::view_builder::{ViewBuilder, kept_history};
use crate::base::diagnostic::quoted;
use crate::base::run::Cancel;
use crate::base::sync::Mutex;
use crate::base::{Error, ErrorKind, Result, Run, Shared};
use crate::board::check::{self, Side};
use crate::board::compose::{Composer, Parts};
use crate::board::structure::{Structure, StructureBuilder};
use crate::board::{Board, CancellableLock};
use crate::git::checkout_files::CheckoutFiles;
use crate::git::objects::Unwritten;
use crate::git::presence::Store;
use crate::git::repository::{self, Checkout, Folders, Repository};
use crate::git::tree_files::TreeFiles;
use crate::git::{Oid, refs, staged};
use crate::inputs::{Extent, Inputs};
use crate::issues::local;
use crate::memo::{Cx, Graph};
use crate::sessions::session_list::SessionList;
use crate::types::CheckReport;
use crate::version::Version;

/// How long a call tries again while git moves refs or objects under it.
const PATIENCE: Duration = Duration::from_secs(2);
const RETRY_PAUSE: Duration = Duration::from_millis(2);

/// What a caller asks to see.
#[derive(Clone, Debug)]
pub enum Wanted {
    Named(String),
    Staged { message: String },
}

/// A revision that has been looked up.
#[derive(Clone)]
struct Tip {
    /// `None` is the empty project before the first commit.
    commit: Option<Oid>,
    tree: Oid,
    unwritten: Option<Arc<Unwritten>>,
}

/// The repository on disk, as one call found it.
struct Located {
    store: Store,
    kept: Shared<KeptHistory>,
    head: Option<Oid>,
}

pub struct Revisions {
    context: Arc<Context>,
    closing: Cancel,
    /// Taken before `state`, so that a caller who waits can be cancelled.
    turn: CancellableLock,
    state: Mutex<Option<State>>,
    /// The history of the last view, whose index has to be flushed.
    pub history: Mutex<Option<Shared<KeptHistory>>>,
}

struct State {
    /// Reads refs and the index from the disk.
    reader: Reader,
    tree_record: Option<TreeRecord>,
    graph: Graph,
    views: ViewBuilder,
    structures: StructureBuilder,
    composer: Composer,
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

impl Revisions {
    pub fn new(context: Arc<Context>) -> Self {
        let (closing, turn, state, history) = Default::default();
        Self { context, closing, turn, state, history }
    }

    pub fn close(&self) {
        self.closing.cancel();
    }

    pub fn board(&self, wanted: &Wanted, cancel: &Cancel) -> Result<Board> {
        self.call(cancel, |state, run, located| {
            let tip = state.look_up(run, located, wanted)?;
            let Side { structure, diagnostics, .. } = state.derive(run, located, &tip)?;
            let save_soon = KeptHistory::saver(&located.kept, &self.context);
            let after_deferred_work = Arc::new(move || {
                // The board holds this closure, and its review rows read the staged trees.
                let _held = &tip.unwritten;
                save_soon();
            });
            let parts = Parts {
                structure,
                session_list: Shared::new(SessionList::empty()),
                summaries: None,
                forge: Shared::default(),
                diagnostics: vec![diagnostics],
                after_deferred_work,
            };
            // Without `closing`, since a board outlives its cache.
            state.composer.compose(&self.context.run, parts, None)
        })
    }

    pub fn check(&self, base: Option<&str>, wanted: &Wanted, cancel: &Cancel) -> Result<CheckReport> {
        self.call(cancel, |state, run, located| {
            let tip = state.look_up(run, located, wanted)?;
            let (fork, before, after) = if base.is_none() && tip.unwritten.is_some() {
                (located.head, state.derive_base(run, located, located.head)?, state.derive(run, located, &tip)?)
            } else {
                let named = base.map(|name| state.commit_named(run, located, name)).transpose()?;
                let after = state.derive(run, located, &tip)?;
                let other = match named {
                    Some(commit) => commit,
                    None => state.commit_named(run, located, &after.structure.main_branch)?,
                };
                let fork = Some(check::merge_base(run, &after, other, base.unwrap_or(&after.structure.main_branch))?);
                (fork, state.derive_base(run, located, fork)?, after)
            };
            Ok(CheckReport {
                findings: before.map_or(Ok(Vec::new()), |before| check::findings(run, &before, &after))?,
                base: fork.map(|id| id.to_string()),
                rev: tip.commit.filter(|_| tip.unwritten.is_none()).map(|id| id.to_string()),
            })
        })
    }

    fn call<T>(&self, cancel: &Cancel, work: impl Fn(&mut State, &Run, &Located) -> Result<T>) -> Result<T> {
        let run = self.context.run.with_either_cancel(cancel, &self.closing);
        let _turn = self.turn.acquire(&run)?;
        let mut state = self.state.lock();
        let state = state.get_or_insert_with(|| State::new(&self.context));
        let started = Instant::now();
        loop {
            let result = Error::catch(|| {
                let located = state.locate(&run)?;
                let result = work(state, &run, &located)?;
                *self.history.lock() = Some(located.kept.clone());
                KeptHistory::save_soon(&located.kept, &self.context);
                Ok(result)
            });
            if !result.as_ref().is_err_and(Error::is_transient) || started.elapsed() > PATIENCE {
                return result;
            }
            std::thread::sleep(RETRY_PAUSE);
        }
    }
}

impl State {
    fn new(context: &Arc<Context>) -> Self {
        let (tree_record, graph, views, structures, composer, unwritten) = Default::default();
        Self { reader: Reader::new(context.clone(), None), tree_record, graph, views, structures, composer, unwritten }
    }

    fn locate(&self, run: &Run) -> Result<Located> {
        let Reader { context, inputs, graph, .. } = &self.reader;
        inputs.check(run, Extent::Whole)?;
        let located = graph.evaluate(run, |cx| {
            let start = inputs.root().resolve(cx, &context.start)?;
            let repository = repository::require_even_bare(cx, &start, &context.start, &context.environment)?;
            let (kept, head) = (kept_history(cx, context, &repository)?, refs::head(cx, &repository)?);
            Ok(Located { store: Store { repository, objects: kept.current().objects.clone() }, kept, head })
        })?;
        located.value.kept.compact();
        Ok(located.value)
    }

    fn ask<T>(&self, run: &Run, question: impl FnOnce(&mut Cx) -> Result<T>) -> Result<T> {
        self.reader.graph.evaluate_part(run, question)
    }

    fn look_up(&self, run: &Run, located: &Located, wanted: &Wanted) -> Result<Tip> {
        match wanted {
            Wanted::Named(name) => self.tip_at(run, located, Some(self.commit_named(run, located, name)?)),
            Wanted::Staged { .. } if located.store.repository.is_bare() => Err(Error::invalid(format!(
                "{} has no work tree, so nothing can be staged there; name a revision instead",
                located.store.repository.git.path().display()
            ))),
            Wanted::Staged { message } => {
                let staged = self.ask(run, |cx| staged::commit(cx, &located.store, located.head, message))?;
                Ok(Tip { commit: Some(staged.id), tree: staged.tree, unwritten: Some(staged.objects) })
            }
        }
    }

    fn tip_at(&self, run: &Run, Located { store, .. }: &Located, commit: Option<Oid>) -> Result<Tip> {
        let tree = match commit {
            Some(id) => self.ask(run, |cx| store.tree_of(cx, &id))?,
            None => Oid::empty_tree(store.objects.format),
        };
        Ok(Tip { commit, tree, unwritten: None })
    }

    fn commit_named(&self, run: &Run, Located { store, kept, .. }: &Located, name: &str) -> Result<Oid> {
        self.ask(run, |cx| {
            if let Some(commit) = store.commit_named(cx, name)? {
                return Ok(commit);
            }
            let remote = format!("origin/{name}");
            let remedy = if store.commit_named(cx, &remote)?.is_some() {
                format!("did you mean {}?", quoted(&remote))
            } else if kept.current().is_shallow() {
                format!("this clone is shallow and may lack it, so fetch that branch and {}", check::DEEPEN)
            } else {
                "give a branch, a tag or a commit id, and run `git fetch` if it is only on the remote".into()
            };
            Err(Error::invalid(format!("the revision {} names no commit; {remedy}", quoted(name))))
        })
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

    /// `None` if a bad config leaves the base without a board. The change that mends that makes nothing worse.
    fn derive_base(&mut self, run: &Run, located: &Located, commit: Option<Oid>) -> Result<Option<Side>> {
        match self.derive(run, located, &self.tip_at(run, located, commit)?) {
            Err(error) if error.kind() == ErrorKind::Config => Ok(None),
            result => result.map(Some),
        }
    }

    fn derive(&mut self, run: &Run, Located { store, kept, head }: &Located, tip: &Tip) -> Result<Side> {
        let (repository, context) = (self.check_out(run, store, tip.tree)?, &self.reader.context);
        let outcome = self.graph.evaluate(run, |cx| {
            // For its diagnostic about a shallow clone.
            crate::history::grafts(cx, &repository)?;
            let start = repository.root.resolve(cx, &context.start)?;
            let version = Version::of(cx, &repository, context.options.spexcode)?;
            let issues = local::folder(cx, &repository, &start, context.options.issues_dir.as_deref())?;
            let parse_files = |cx: &mut Cx| Structure::parse_files(cx, &repository, &issues, version);
            let view = self.views.at(cx, &repository, kept, tip.commit, &parse_files)?;
            let structure = self.structures.derive(cx, &view, &issues, &Shared::default(), version)?;
            self.views.settle_unread_blobs(cx, &view)?;
            Ok(Arc::new(structure))
        })?;
        self.unwritten = tip.unwritten.clone();
        outcome.value.history.note_built();
        match &kept.index {
            Some(index) if tip.commit == *head => index.note_head(*head),
            Some(index) => index.keep_indexed_head(),
            None => {}
        }
        Ok(Side { commit: tip.commit, structure: outcome.value, diagnostics: outcome.diagnostics })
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
