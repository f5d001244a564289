//! The commits, numbered densely, with their changes and the paths that those name.

use std::hash::BuildHasher;
use std::ops::{Index, Range};
use std::sync::Arc;

use hashbrown::HashTable;
use serde::{Deserialize, Serialize};

use super::ancestry::Ancestry;
use crate::base::Map;
use crate::git::{Oid, RepoPath};

/// A parent's number is lower than its child's.
pub type CommitId = u32;
pub type PathId = u32;

/// What a commit did to a path, before renames are paired.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    Added,
    Deleted,
    Edited,
    /// Only its mode or type.
    Retyped,
    /// In a merge, it differs from every parent's.
    Merged,
    /// In a merge, it is gone from a parent that lacks some merged path, so it may be that path's old name.
    MergedAway,
}

/// A commit on its way into the graph.
pub struct Header {
    pub tree: Oid,
    pub parents: Vec<Oid>,
    pub time: i64,
    /// The words by which the commit can be looked up.
    pub labels: Box<[Box<str>]>,
    /// Known if it comes from the index.
    pub changes: Option<Vec<(PathId, Change)>>,
}

pub struct Vertex {
    pub id: Oid,
    pub tree: Oid,
    pub time: i64,
    parents: Range<u32>,
    changes: Option<Range<u32>>,
    /// It has both paths that came and paths that went.
    pub may_move: bool,
}

#[derive(Default)]
pub struct CommitGraph {
    vertices: Vec<Vertex>,
    by_id: HashTable<CommitId>,
    hasher: foldhash::fast::RandomState,
    parents: Vec<CommitId>,
    pub ancestry: Ancestry,
    changes: Vec<(PathId, Change)>,
    paths: Vec<Arc<RepoPath>>,
    path_ids: Map<Arc<RepoPath>, PathId>,
    changes_by_path: Vec<Vec<(CommitId, Change)>>,
    labels: Map<CommitId, Box<[Box<str>]>>,
    labelled: Map<Box<str>, Vec<CommitId>>,
    /// Compared, and not in the index yet.
    pub unsaved: Vec<CommitId>,
}

impl Index<CommitId> for CommitGraph {
    type Output = Vertex;

    fn index(&self, commit: CommitId) -> &Vertex {
        &self.vertices[commit as usize]
    }
}

fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

/// An id is a hash already, so its start will do.
fn hash(hasher: &foldhash::fast::RandomState, id: &Oid) -> u64 {
    hasher.hash_one(id.as_bytes().first_chunk().copied().map(u64::from_le_bytes))
}

impl CommitGraph {
    pub fn len(&self) -> usize {
        self.vertices.len()
    }

    pub fn reserve(&mut self, commits: usize) {
        let (hasher, vertices) = (&self.hasher, &self.vertices);
        self.by_id.reserve(commits, |&commit| hash(hasher, &vertices[commit as usize].id));
        self.vertices.reserve(commits);
    }

    pub fn find(&self, id: &Oid) -> Option<CommitId> {
        self.by_id.find(hash(&self.hasher, id), |&commit| self[commit].id == *id).copied()
    }

    pub fn parents(&self, commit: CommitId) -> &[CommitId] {
        slice(&self.parents, &self[commit].parents)
    }

    /// `None` until the commit has been compared with its parents.
    pub fn changes(&self, commit: CommitId) -> Option<&[(PathId, Change)]> {
        Some(slice(&self.changes, self[commit].changes.as_ref()?))
    }

    /// In no particular order, and whether HEAD reaches them or not.
    pub fn changes_to(&self, path: PathId) -> &[(CommitId, Change)] {
        &self.changes_by_path[path as usize]
    }

    pub fn path(&self, path: PathId) -> &Arc<RepoPath> {
        &self.paths[path as usize]
    }

    pub fn path_id(&self, path: &RepoPath) -> Option<PathId> {
        self.path_ids.get(path).copied()
    }

    pub fn intern(&mut self, path: &RepoPath) -> PathId {
        self.path_id(path).unwrap_or_else(|| {
            let (id, path) = (self.paths.len() as PathId, Arc::<RepoPath>::from(path));
            self.paths.push(path.clone());
            self.path_ids.insert(path, id);
            self.changes_by_path.push(Vec::new());
            id
        })
    }

    pub fn labels_of(&self, commit: CommitId) -> &[Box<str>] {
        self.labels.get(&commit).map_or(&[], |names| names)
    }

    /// In ascending order.
    pub fn labelled(&self, name: &str) -> &[CommitId] {
        self.labelled.get(name).map_or(&[], |commits| commits)
    }

    pub fn set_changes(&mut self, commit: CommitId, changes: &[(PathId, Change)]) {
        let start = self.changes.len() as u32;
        self.changes.extend_from_slice(changes);
        changes.iter().for_each(|&(path, change)| self.changes_by_path[path as usize].push((commit, change)));
        let has = |wanted: Change| changes.iter().any(|(_, change)| *change == wanted);
        let vertex = &mut self.vertices[commit as usize];
        vertex.changes = Some(start..self.changes.len() as u32);
        vertex.may_move = has(Change::MergedAway) || (has(Change::Added) && has(Change::Deleted));
    }

    /// How many changes all the commits have.
    pub fn change_count(&self) -> usize {
        self.changes.len()
    }

    /// Gives the header back unless its parents are in the graph. A commit that is there already is left as it is.
    pub fn try_push(&mut self, id: Oid, header: Header) -> Result<(), Header> {
        if self.find(&id).is_some() {
            return Ok(());
        }
        let (commit, start) = (self.vertices.len() as CommitId, self.parents.len());
        for parent in &header.parents {
            let Some(parent) = self.find(parent) else {
                self.parents.truncate(start);
                return Err(header);
            };
            self.parents.push(parent);
        }
        self.ancestry.push(&self.parents[start..]);
        let parents = start as u32..self.parents.len() as u32;
        self.vertices.push(Vertex {
            id,
            tree: header.tree,
            time: header.time,
            parents,
            changes: None,
            may_move: false,
        });
        let (hasher, vertices) = (&self.hasher, &self.vertices);
        self.by_id.insert_unique(hash(hasher, &id), commit, |&commit| hash(hasher, &vertices[commit as usize].id));
        if let Some(changes) = &header.changes {
            self.set_changes(commit, changes);
        }
        if !header.labels.is_empty() {
            header.labels.iter().for_each(|name| self.labelled.entry(name.clone()).or_default().push(commit));
            self.labels.insert(commit, header.labels);
        }
        Ok(())
    }
}
