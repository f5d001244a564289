//! The scenarios that a session's work affects: its model, and the summary that counts them.
//!
//! It is derived from a view of the session's worktree. Two *sides* are compared: the nodes at the base, where the
//! session left the main branch, and the nodes now.

mod answer;
mod candidates;
mod changes;
mod findings;
mod impact;
mod model;
mod outline;
mod own_readings;
mod sides;

use std::path::Path;
use std::sync::Arc;

use crate::base::{Error, ErrorExt, Result, Set, Shared, SortedMap};
use crate::evals::evidence::Evidence;
use crate::git::Oid;
use crate::git::repository::{self, Repository};
use crate::git::work_trees::{self, Registry};
use crate::history::{CommitId, Timeline};
use crate::inputs::Entry;
use crate::issues::remarks::Remarks;
use crate::memo::Cx;
use crate::sessions::listed::Subject;
use crate::worktrees::main_line::Fork;
use crate::worktrees::ops::Proposal;
pub use answer::{SessionEvals, answer, outline_json};
pub use model::Evaluated;
use own_readings::Ownership;

/// What all sessions take from the board, so that none of them has to read or watch it.
#[derive(PartialEq)]
pub struct Common {
    /// `None` if no session has a worktree, so that the board has not had to read them.
    pub work_trees: Option<Arc<Registry>>,
    pub main_tip: Option<Oid>,
    /// By the session's path.
    pub proposals: SortedMap<Arc<str>, Proposal>,
    pub remarks: Remarks,
    pub evidence: Evidence,
}

/// How one [`Common`] differs from an earlier one.
pub struct CommonChanges {
    affect_all: bool,
    pub has_tip_moved: bool,
    /// Of the sessions whose proposals differ.
    paths: Set<Arc<str>>,
}

impl Common {
    pub fn changes_since(&self, old: &Self) -> CommonChanges {
        CommonChanges {
            affect_all: (&self.work_trees, &self.remarks, &self.evidence)
                != (&old.work_trees, &old.remarks, &old.evidence),
            has_tip_moved: self.main_tip != old.main_tip,
            paths: old.proposals.changes_to(&self.proposals).iter().map(|change| change.key.clone()).collect(),
        }
    }
}

impl CommonChanges {
    /// Whether the same session can now be given something unequal.
    pub fn may_affect(&self, given: &Given) -> bool {
        self.affect_all || (self.has_tip_moved && given.main.fork.is_none()) || self.paths.contains(&given.subject.path)
    }
}

/// All that one session's evals depend on, apart from what its view reads.
#[derive(Clone, PartialEq)]
pub struct Given {
    pub subject: Subject,
    /// What [`registered`] gives, if the board has read git's list.
    registered: Option<Option<Arc<Path>>>,
    main: MainBranch,
    remarks: Remarks,
    evidence: Evidence,
}

/// A session's evals depend on the main branch only through the fork, so most moves of the tip leave this equal.
#[derive(Clone)]
struct MainBranch {
    tip: Option<Oid>,
    /// `None` if the board has not found it for this session's worktree.
    fork: Option<Fork>,
}

impl PartialEq for MainBranch {
    fn eq(&self, other: &Self) -> bool {
        self.fork == other.fork && (self.fork.is_some() || self.tip == other.tip)
    }
}

/// The work tree that git lists for the session's branch, or else for its path.
fn registered(subject: &Subject, registry: &Registry) -> Option<Arc<Path>> {
    let on_branch = subject.branch.as_ref().and_then(|branch| registry.on_branch(branch.as_bytes()));
    on_branch.or_else(|| registry.linked_at(subject.path.as_ref().as_ref())).cloned()
}

impl Given {
    pub fn new(subject: Subject, common: &Common) -> Self {
        let registered = common.work_trees.as_ref().map(|registry| registered(&subject, registry));
        let is_at_path = registered.iter().flatten().any(|path| path.as_os_str() == &*subject.path);
        let fork = common.proposals.get(&subject.path).filter(|_| is_at_path).and_then(|it| it.fork.clone());
        Self {
            registered,
            main: MainBranch { tip: common.main_tip, fork },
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
            None => registered(&self.subject, &*work_trees::list(cx, served)?),
        };
        let path = registered.clone().unwrap_or_else(|| Path::new(&*self.subject.path).into());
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

/// `timeline` is at the HEAD of the session's worktree or, unless `is_own`, of the one that stands in.
pub fn of(cx: &mut Cx, given: &Given, timeline: &Timeline, head: Option<Oid>, is_own: bool) -> Result<Arc<Evaluated>> {
    let history = &timeline.history;
    let head: CommitId = history.load(cx.run, &head.ok_or_else(|| given.failure("its worktree has no commit"))?)?;
    let (mut base, mut own_commits) = (head, Default::default());
    if is_own {
        let tip =
            given.main.tip.ok_or_else(|| given.failure("there is no main branch; set mainBranch in spexcode.json"))?;
        let tip = history.load(cx.run, &tip)?;
        let unrelated = || given.failure("its worktree shares no commit with the main branch");
        base = history.merge_base(tip, head).ok_or_else(unrelated)?;
        own_commits = history.ancestors(head).without(&history.ancestors(tip));
    }
    let ownership = cx.intern(Arc::new(Ownership { session: given.subject.id.clone(), commits: own_commits }))?;
    let changes = changes::of(cx, timeline, base, head, is_own)?;
    let impact = impact::of(cx, timeline, &changes, &ownership)?;
    let head_side = Shared(candidates::sides_of(cx, timeline, &changes)?.head.clone());
    let context = model::Context { timeline: timeline.clone(), ownership, evidence: given.evidence.clone() };
    model::of(cx, context, &given.subject, &given.remarks, &impact, head_side)
}
