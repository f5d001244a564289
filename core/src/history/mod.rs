//! Facts about commits, which are permanent, and what they come to under one HEAD, which is not.
//!
//! [`History`] holds the permanent part and only grows. Comparing trees is done for every commit up front; pairing
//! renames and judging merges, which read blobs, wait until somebody asks about a path that they concern.
//! [`Timeline`] adds HEAD, and tells memos which paths a move of HEAD has reached.

mod ancestry;
mod archive;
mod blobs;
mod changes;
pub mod drift;
mod facts;
mod graph;
pub mod moves;
mod order;
pub mod scenario_versions;
#[cfg(test)]
mod tests;
mod timeline;
pub mod touches;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::sync::{Mutex, RwLock};
use crate::base::{Map, Result, Run, Shared};
use crate::git::diff::renames::Fingerprints;
use crate::git::objects::Objects;
use crate::git::tree::{Finder, Item};
use crate::git::{Oid, RepoPath};
pub use ancestry::Ancestors;
pub use blobs::{Blobs, UnreadBlob};
pub use facts::{FactKey, Facts};
use graph::{CommitGraph, Header};
pub use graph::{CommitId, PathId};
pub use timeline::{Timeline, grafts};

/// The parents that shallow boundaries and `info/grafts` give commits in place of their own.
pub type Grafts = BTreeMap<Oid, Vec<Oid>>;

pub struct History {
    pub objects: Shared<Objects>,
    grafts: Arc<Grafts>,
    /// Never locked twice by one thread: a waiting writer would come between the two.
    graph: RwLock<CommitGraph>,
    /// Commits from the index that are not in the graph yet.
    archived: Mutex<Map<Oid, Header>>,
    pub facts: Facts,
    pub finder: Finder,
    fingerprints: Fingerprints,
    merged_files: Mutex<changes::MergedFiles>,
    lacking: Mutex<BTreeMap<Oid, UnreadBlob>>,
    /// Called when a blob is first found missing, so that its arrival gets watched for.
    on_lack: Box<dyn Fn() + Send + Sync>,
}

impl History {
    pub fn new(objects: Shared<Objects>, grafts: Arc<Grafts>, on_lack: Box<dyn Fn() + Send + Sync>) -> Self {
        Self {
            objects,
            grafts,
            graph: RwLock::default(),
            archived: Mutex::default(),
            facts: Facts::default(),
            finder: Finder::default(),
            fingerprints: Fingerprints::default(),
            merged_files: Mutex::default(),
            lacking: Mutex::default(),
            on_lack,
        }
    }

    /// Frees the caches of objects, after work that filled them with what will not be asked for again.
    pub fn release_caches(&self) {
        self.objects.release_caches();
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

    pub fn file_at(&self, run: &Run, commit: CommitId, path: &RepoPath) -> Result<Option<Item>> {
        self.finder.file(&self.objects, run, self.tree(commit), path)
    }

    /// [`History::file_at`] for a commit that need not be in the graph.
    pub fn file_in(&self, run: &Run, commit: &Oid, path: &RepoPath) -> Result<Option<Item>> {
        self.fact(run, FactKey::of(&("file", commit, path)), |_| {
            self.finder.file(&self.objects, run, self.read_header(run, commit)?.tree, path)
        })
    }
}
