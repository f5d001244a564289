//! The commits, numbered densely, with their changes and the paths that those name.

use std::hash::BuildHasher;
use std::ops::{Index, Range};
use std::sync::Arc;

use hashbrown::HashTable;
use serde::{Deserialize, Serialize};

use super::History;
use super::ancestry::Ancestry;
use crate::base::{Error, Map, Result, Run, Set};
use crate::git::commit::Commit;
use crate::git::objects::ObjectKind;
use crate::git::{Oid, RepoPath, message};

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
    pub acknowledged: Box<[Box<str>]>,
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
    acknowledged: Map<CommitId, Box<[Box<str>]>>,
    acknowledgers: Map<Box<str>, Vec<CommitId>>,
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

impl CommitGraph {
    pub fn len(&self) -> usize {
        self.vertices.len()
    }

    pub fn find(&self, id: &Oid) -> Option<CommitId> {
        self.by_id.find(self.hasher.hash_one(id), |&commit| self[commit].id == *id).copied()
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

    pub fn acknowledged_by(&self, commit: CommitId) -> &[Box<str>] {
        self.acknowledged.get(&commit).map_or(&[], |names| names)
    }

    /// In ascending order.
    pub fn acknowledgers(&self, name: &str) -> &[CommitId] {
        self.acknowledgers.get(name).map_or(&[], |commits| commits)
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

    fn push(&mut self, id: Oid, header: Header, parents: &[CommitId]) -> CommitId {
        let (commit, start) = (self.vertices.len() as CommitId, self.parents.len() as u32);
        self.parents.extend_from_slice(parents);
        self.ancestry.push(parents);
        let parents = start..self.parents.len() as u32;
        self.vertices.push(Vertex {
            id,
            tree: header.tree,
            time: header.time,
            parents,
            changes: None,
            may_move: false,
        });
        let (hasher, vertices) = (&self.hasher, &self.vertices);
        self.by_id.insert_unique(hasher.hash_one(id), commit, |&commit| hasher.hash_one(vertices[commit as usize].id));
        if let Some(changes) = &header.changes {
            self.set_changes(commit, changes);
        }
        if !header.acknowledged.is_empty() {
            header
                .acknowledged
                .iter()
                .for_each(|name| self.acknowledgers.entry(name.clone()).or_default().push(commit));
            self.acknowledged.insert(commit, header.acknowledged);
        }
        commit
    }
}

impl History {
    pub(super) fn read_header(&self, run: &Run, id: &Oid) -> Result<Header> {
        let data = self.objects.require(run, id, ObjectKind::Commit)?;
        let commit = Commit::parse(id, &data)?;
        let acknowledges = message::may_acknowledge(commit.raw_message);
        Ok(Header {
            tree: commit.tree,
            time: commit.committer_time(),
            acknowledged: if acknowledges { message::acknowledged(&commit.message()).into() } else { Box::default() },
            parents: self.grafts.get(id).cloned().unwrap_or(commit.parents),
            changes: None,
        })
    }

    /// Adds the commit and those of its ancestors that are not in the graph yet.
    pub fn load(&self, run: &Run, tip: &Oid) -> Result<CommitId> {
        if let Some(commit) = self.find(tip) {
            return Ok(commit);
        }
        let (mut graph, mut archived) = (self.graph.write(), self.archived.lock());
        // Each commit on the way down, with how many of its parents are done. Their numbers are on top of `done`.
        let mut trail: Vec<(Oid, Header, usize)> = Vec::new();
        let mut done: Vec<CommitId> = Vec::new();
        // Object ids cannot form a loop, but grafts and replacements can.
        let mut rewritten = Set::default();
        let mut next = *tip;
        loop {
            run.proceed()?;
            if let Some(commit) = graph.find(&next) {
                done.push(commit);
            } else {
                let is_rewritten = self.grafts.contains_key(&next) || self.objects.replacements.contains_key(&next);
                if is_rewritten && !rewritten.insert(next) {
                    return Err(Error::repository(format!(
                        "grafts or replace refs make commit {next} its own ancestor; remove them"
                    )));
                }
                trail.push((next, archived.remove(&next).map_or_else(|| self.read_header(run, &next), Ok)?, 0));
            }
            while let Some((id, header, count)) = trail.pop_if(|(_, header, count)| *count == header.parents.len()) {
                let first_parent = done.len() - count;
                let commit = graph.push(id, header, &done[first_parent..]);
                done.truncate(first_parent);
                done.push(commit);
            }
            let Some((_, header, count)) = trail.last_mut() else {
                archived.shrink_to_fit();
                return Ok(done[0]);
            };
            next = header.parents[*count];
            *count += 1;
        }
    }
}
