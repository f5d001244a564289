//! Facts about commits, which are permanent, and what they come to under one HEAD, which is not.
//!
//! - [`SharedHistory`] holds the permanent part, for all views of a repository. It only grows. Trees are compared for
//!   every commit up front. Pairing renames and judging merges, which read blobs, wait until somebody asks about a path
//!   that they concern.
//! - [`History`] is one view's handle on that. It adds the blobs which that view found missing.
//! - [`HeadHistory`] adds HEAD, and tells memos which paths a move of HEAD has reached.
//!
//! Nothing here requires an object that HEAD no longer reaches, since git may have pruned it.

mod ancestry;
mod archive;
mod blobs;
mod changes;
mod compaction;
mod compared;
mod facts;
pub mod file_versions;
mod graph;
pub mod line_counts;
mod listings;
mod load;
pub mod moves;
mod order;
pub mod parsed_files;
pub mod pathspec;
mod reach;
#[cfg(test)]
mod tests;
mod timeline;
pub mod touches;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::base::in_progress::InProgress;
use crate::base::sync::{Mutex, RwLock};
use crate::base::{Map, Result, Run, Shared};
use crate::git::commit::Commit;
use crate::git::diff::renames::Fingerprints;
pub use crate::git::grafts::{Grafts, grafts};
use crate::git::message::TrailerRules;
use crate::git::objects::{ObjectKind, Objects};
use crate::git::tree::{Finder, Item};
use crate::git::{Oid, RepoPath};
pub use ancestry::Ancestors;
pub use archive::Feature;
pub use blobs::{Blobs, UnreadBlob};
pub use facts::FactKey;
use graph::{CommitGraph, Header};
pub use graph::{CommitId, PathId};
pub use timeline::{HeadHistory, Timeline};

/// Gives the words by which a commit can be looked up. What they mean is the caller's business.
pub type LabelsOf = fn(&Commit, &TrailerRules) -> Box<[Box<str>]>;

pub struct SharedHistory {
    pub objects: Shared<Objects>,
    grafts: Arc<Grafts>,
    labels_of: LabelsOf,
    pub trailer_rules: TrailerRules,
    /// It is never locked while git is read, and never twice by one thread: a waiting writer would come between the two.
    graph: RwLock<CommitGraph>,
    /// It is locked before `graph`.
    tips: Mutex<compaction::Tips>,
    /// Commits from the index that are not in the graph yet. It is locked after `graph`.
    restored: Mutex<Map<Oid, Header>>,
    facts: [Mutex<facts::Facts>; Feature::COUNT],
    pub finder: Finder,
    fingerprints: Fingerprints,
    /// It is locked after `graph`.
    compared: Mutex<compared::Compared>,
    first_load: InProgress<()>,
    comparing: InProgress<CommitId>,
    deriving: InProgress<FactKey>,
}

impl SharedHistory {
    pub fn new(objects: Shared<Objects>, grafts: Arc<Grafts>, labels_of: LabelsOf) -> Self {
        Self {
            objects,
            grafts,
            labels_of,
            trailer_rules: TrailerRules::default(),
            graph: RwLock::default(),
            tips: Mutex::default(),
            restored: Mutex::default(),
            facts: Default::default(),
            finder: Finder::default(),
            fingerprints: Fingerprints::default(),
            compared: Mutex::default(),
            first_load: InProgress::default(),
            comparing: InProgress::default(),
            deriving: InProgress::default(),
        }
    }

    #[must_use]
    pub fn with_trailer_rules(self, trailer_rules: TrailerRules) -> Self {
        Self { trailer_rules, ..self }
    }

    pub fn labels(&self, commit: CommitId) -> Vec<Box<str>> {
        self.graph.read().labels_of(commit).to_vec()
    }

    pub fn find(&self, id: &Oid) -> Option<CommitId> {
        self.graph.read().find(id)
    }

    pub fn oid(&self, commit: CommitId) -> Oid {
        self.graph.read()[commit].id
    }

    pub fn tree(&self, commit: CommitId) -> Oid {
        self.graph.read()[commit].tree
    }

    pub fn parents(&self, commit: CommitId) -> Vec<CommitId> {
        self.graph.read().parents(commit).to_vec()
    }

    pub fn path(&self, path: PathId) -> Arc<RepoPath> {
        self.graph.read().path(path).clone()
    }

    /// The commit and all its ancestors.
    pub fn ancestors(&self, commit: CommitId) -> Ancestors {
        self.graph.read().ancestry.of(commit)
    }

    /// The commit that `git merge-base` prints.
    pub fn merge_base(&self, a: CommitId, b: CommitId) -> Option<CommitId> {
        order::merge_base(&self.graph.read(), a, b)
    }

    /// By their dates and, within one second, children before their parents. The order does not depend on how this history
    /// has numbered them.
    pub fn newest_first(&self, commits: &[CommitId]) -> Vec<Oid> {
        let (graph, mut commits) = (self.graph.read(), commits.to_vec());
        commits.sort_unstable_by_key(|&commit| graph[commit].time);
        for same_second in commits.chunk_by_mut(|&a, &b| graph[a].time == graph[b].time) {
            same_second.sort_by_cached_key(|&commit| (graph.ancestry.count(commit), graph[commit].id));
        }
        commits.into_iter().rev().map(|commit| graph[commit].id).collect()
    }

    /// Sorts items by their commits, which `head` has to reach.
    pub fn sort_in_board_order<T>(&self, head: CommitId, items: &mut [T], commit_of: impl Fn(&T) -> CommitId) {
        let (order, graph) = (order::Order::under(head), self.graph.read());
        items.sort_by_key(|item| order.position(&graph, commit_of(item)));
    }

    /// Whether it has one parent and changes no file. It has to be on the history of some timeline.
    pub fn is_empty_commit(&self, commit: CommitId) -> bool {
        let graph = self.graph.read();
        graph.parents(commit).len() == 1 && graph.changes(commit).is_some_and(<[_]>::is_empty)
    }

    pub fn is_shallow(&self) -> bool {
        !self.grafts.shallow.is_empty()
    }

    pub fn is_shallow_boundary(&self, commit: CommitId) -> bool {
        self.is_shallow() && self.grafts.shallow.contains(&self.oid(commit))
    }

    pub fn file_at(&self, run: &Run, commit: CommitId, path: &RepoPath) -> Result<Option<Item>> {
        self.finder.file(&self.objects, run, self.tree(commit), path)
    }
}

pub struct History {
    shared: Shared<SharedHistory>,
    unread_blobs: Mutex<BTreeMap<Oid, UnreadBlob>>,
    /// The facts that were derived around those blobs. They hold until one comes, when this handle is replaced.
    provisional_facts: Mutex<Map<FactKey, Arc<[u8]>>>,
}

impl std::ops::Deref for History {
    type Target = SharedHistory;

    fn deref(&self) -> &SharedHistory {
        &self.shared
    }
}

impl History {
    pub fn new(shared: Shared<SharedHistory>) -> Self {
        Self { shared, unread_blobs: Mutex::default(), provisional_facts: Mutex::default() }
    }

    /// Each new process looks its paths up in nearly the same trees, and a pack holds those at the end of long chains of deltas.
    /// So the index keeps the ones that a first build needs.
    fn tree_of_head(&self, run: &Run, id: &Oid) -> Result<Vec<u8>> {
        const LARGEST_KEPT: usize = 16 << 10;
        const COST: Duration = Duration::from_micros(10);
        let key = FactKey::of(&("tree", id));
        if let Some(known) = self.known_bytes(key) {
            return Ok(known.to_vec());
        }
        let tree = self.objects.require(run, id, ObjectKind::Tree)?;
        if tree.len() <= LARGEST_KEPT && self.keeps_for_index() && !self.has_built() {
            self.facts(Feature::Facts).keep(key, tree[..].into(), COST);
        }
        Ok(tree)
    }

    /// [`SharedHistory::file_at`] for a commit that need not be in the graph.
    pub fn file_in(&self, run: &Run, commit: &Oid, path: &RepoPath) -> Result<Option<Item>> {
        self.fact(run, FactKey::of(&("file", commit, path)), |_| {
            self.finder.file(&self.objects, run, self.read_header(run, commit)?.tree, path)
        })
    }
}
