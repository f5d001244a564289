//! What comparing commits has found besides the changed paths, since reading their trees again would cost as much again.
//!
//! It is only a shortcut, so it holds just the commits that were compared first, which are the newest.

use xxhash_rust::xxh3::xxh3_64;

use super::graph::CommitGraph;
use super::{CommitId, PathId};
use crate::base::Map;
use crate::git::RepoPath;
use crate::git::tree::{Combined, Difference, Item};

/// The most files that each table holds.
const MOST: usize = 20_000;

/// For each parent that may have had some file under another name: its place, and the files that came or went since it.
pub type Ends = Vec<(usize, Vec<Difference>)>;

/// A file that came or went.
struct End {
    path: PathId,
    item: Item,
    came: bool,
}

/// [`Ends`] in less memory.
type KeptEnds = Vec<(usize, Box<[End]>)>;

#[derive(Default)]
pub struct Compared {
    merged: Map<(CommitId, u64), Box<[Option<Item>]>>,
    ends: Map<CommitId, KeptEnds>,
    end_count: usize,
}

impl Compared {
    pub fn keep_merged(&mut self, merge: CommitId, files: &[Combined]) {
        for file in files.iter().take(MOST.saturating_sub(self.merged.len())) {
            let items = file.before.iter().copied().chain([Some(file.after)]);
            self.merged.insert((merge, xxh3_64(&file.path)), items.collect());
        }
    }

    /// The file in each parent, and then in the merge.
    pub fn merged(&self, merge: CommitId, path: &RepoPath) -> Option<Vec<Option<Item>>> {
        self.merged.get(&(merge, xxh3_64(path))).map(|items| items.to_vec())
    }

    pub fn keep_ends(&mut self, graph: &mut CommitGraph, commit: CommitId, ends: &Ends) {
        let count: usize = ends.iter().map(|(_, files)| files.len()).sum();
        if self.end_count + count > MOST {
            return;
        }
        self.end_count += count;
        let mut end = |it: &Difference| {
            Some(End { item: it.before.or(it.after)?, path: graph.intern(&it.path), came: it.before.is_none() })
        };
        let ends = ends.iter().map(|(parent, files)| (*parent, files.iter().filter_map(&mut end).collect()));
        self.ends.insert(commit, ends.collect());
    }

    pub fn ends(&self, graph: &CommitGraph, commit: CommitId) -> Option<Ends> {
        let difference = |&End { path, item, came }: &End| Difference {
            path: graph.path(path)[..].into(),
            before: (!came).then_some(item),
            after: came.then_some(item),
        };
        Some(
            self.ends
                .get(&commit)?
                .iter()
                .map(|(parent, ends)| (*parent, ends.iter().map(difference).collect()))
                .collect(),
        )
    }
}
