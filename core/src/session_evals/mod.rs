//! The scenarios that a session's work affects: its model, and the summary that counts them.
//!
//! It is derived from a view of the session's worktree. Two *sides* are compared: the nodes at the base, where the
//! session left the main branch, and the nodes now.

mod changes;
mod findings;
mod impact;
mod model;
mod own_readings;
mod sides;

use std::path::PathBuf;
use std::sync::Arc;

use crate::base::{Error, Map, Result, Shared};
use crate::evals::evidence::Evidence;
use crate::git::Oid;
use crate::git::repository::{self, Repository};
use crate::git::work_trees::{self, Registered};
use crate::history::CommitId;
use crate::inputs::Entry;
use crate::issues::local::Remarked;
use crate::memo::Cx;
use crate::sessions::session_list::Subject;
use crate::spec::view::View;
pub use model::Evaluated;
use own_readings::Ownership;

/// What all sessions take from the board, so that none of them has to read or watch it.
#[derive(PartialEq)]
pub struct Common {
    /// `None` if no session has a worktree, so that the board has not had to read them.
    pub work_trees: Option<Arc<[Registered]>>,
    pub main_tip: Option<Oid>,
    pub remarks: Shared<Map<String, Arc<Remarked>>>,
    pub evidence: Evidence,
}

/// All that one session's evals depend on, apart from what its view reads.
#[derive(Clone, PartialEq)]
pub struct Given {
    pub subject: Subject,
    /// What [`registered`] gives, if the board has read git's list.
    registered: Option<Option<PathBuf>>,
    main_tip: Option<Oid>,
    remarks: Shared<Map<String, Arc<Remarked>>>,
    evidence: Evidence,
}

/// The work tree that git lists for the session's branch, or else for its path.
fn registered(subject: &Subject, work_trees: &[Registered]) -> Option<PathBuf> {
    let branch = subject.branch.as_ref().map(String::as_bytes);
    let on_branch = work_trees.iter().find(|tree| branch.is_some() && tree.branch.as_deref() == branch);
    let at_path = || work_trees.iter().find(|tree| tree.is_linked && tree.path.as_os_str() == &*subject.path);
    on_branch.or_else(at_path).map(|tree| tree.path.clone())
}

impl Given {
    pub fn new(subject: Subject, common: &Common) -> Self {
        Self {
            registered: common.work_trees.as_ref().map(|work_trees| registered(&subject, work_trees)),
            main_tip: common.main_tip,
            remarks: common.remarks.clone(),
            evidence: common.evidence.clone(),
            subject,
        }
    }

    fn failure(&self, cause: &str) -> Error {
        let id = crate::base::diagnostic::quoted(&self.subject.id);
        Error::repository(format!("the session {id} has no evals, since {cause}"))
    }

    /// The session's own worktree. With none, the served one stands in for it, and no work counts as the session's.
    /// `start` is where a relative path starts from.
    pub fn worktree(&self, cx: &mut Cx, start: &Entry, served: &Repository) -> Result<Option<Repository>> {
        if self.subject.is_corrupt {
            return Err(self.failure("its record is unusable; fix that file, or close the session"));
        }
        let registered = match &self.registered {
            Some(known) => known.clone(),
            None => registered(&self.subject, &work_trees::list(cx, served)?),
        };
        let path = registered.clone().unwrap_or_else(|| PathBuf::from(&*self.subject.path));
        let top = start.resolve(cx, &path)?;
        let opened = repository::open(cx, &top, &served.environment);
        if registered.is_none() {
            let is_linked_here = |tree: &Repository| tree.common == served.common && tree.git != tree.common;
            return Ok(opened.or_else(|error| error.unless_damage(None))?.filter(is_linked_here));
        }
        match opened?.filter(|tree| tree.common == served.common) {
            Some(tree) => Ok(Some(tree)),
            None => Err(self.failure(&format!("its worktree {} is gone; close the session", path.display()))),
        }
    }
}

/// `view` is at the HEAD of the session's worktree or, unless `is_own`, of the one that stands in.
pub fn of(cx: &mut Cx, given: &Given, view: &View, head: Option<Oid>, is_own: bool) -> Result<Arc<Evaluated>> {
    let history = &view.history;
    let head: CommitId = history.load(cx.run, &head.ok_or_else(|| given.failure("its worktree has no commit"))?)?;
    let (mut base, mut own_commits) = (head, Default::default());
    if is_own {
        let tip =
            given.main_tip.ok_or_else(|| given.failure("there is no main branch; set mainBranch in spexcode.json"))?;
        let tip = history.load(cx.run, &tip)?;
        let unrelated = || given.failure("its worktree shares no commit with the main branch");
        base = history.merge_base(tip, head).ok_or_else(unrelated)?;
        own_commits = history.ancestors(head).without(&history.ancestors(tip));
    }
    let ownership = cx.intern(Arc::new(Ownership { session: given.subject.id.clone(), commits: own_commits }))?;
    let changes = changes::of(cx, view, base, head, is_own)?;
    let impact = impact::of(cx, view, &changes, &ownership)?;
    let context = model::Context { view: view.clone(), ownership, evidence: given.evidence.clone() };
    model::of(cx, context, &given.subject, &given.remarks, &impact)
}
