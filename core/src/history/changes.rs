//! Compares commits with their parents.

use super::graph::Change;
use super::{CommitId, History};
use crate::base::{Result, Run};
use crate::git::tree::{self, Combined, Difference};
use crate::git::{Oid, RepoPath};

/// Neighbouring commits share their trees' delta chains, so each thread takes a long stretch of them.
const STRETCHES: usize = 16;
const STRETCH_LENGTHS: (usize, usize) = (64, 4096);
/// Results are interned after this many stretches, which bounds the memory that they take.
const WAVE: usize = 16;

impl History {
    /// Makes the changes of these commits known.
    pub(super) fn compare_all(&self, run: &Run, commits: impl Iterator<Item = CommitId>) -> Result<()> {
        let wanted: Vec<_> = {
            let graph = self.graph.read();
            commits.filter(|&commit| graph.changes(commit).is_none()).collect()
        };
        run.stats.commits_wanted.add(wanted.len() as u64);
        let length = wanted.len().div_ceil(STRETCHES).clamp(STRETCH_LENGTHS.0, STRETCH_LENGTHS.1);
        for wave in wanted.chunks(WAVE * length) {
            let stretches: Vec<_> = wave.chunks(length).collect();
            let results = run.map_long(&stretches, |stretch| {
                let changes =
                    stretch.iter().map(|&commit| Ok((commit, self.compare(run, commit)?))).collect::<Result<Vec<_>>>();
                changes.inspect(|_| run.stats.commits_compared.add(stretch.len() as u64))
            });
            let mut graph = self.graph.write();
            for result in results {
                for (commit, changes) in result? {
                    let changes: Vec<_> = changes.iter().map(|(path, change)| (graph.intern(path), *change)).collect();
                    graph.set_changes(commit, &changes);
                    graph.unsaved.push(commit);
                }
            }
        }
        Ok(())
    }

    pub(super) fn trees(&self, commit: CommitId) -> (Vec<Oid>, Oid) {
        let graph = self.graph.read();
        (graph.parents(commit).iter().map(|&parent| graph[parent].tree).collect(), graph[commit].tree)
    }

    fn compare(&self, run: &Run, commit: CommitId) -> Result<Vec<(Box<RepoPath>, Change)>> {
        let (parents, tree) = self.trees(commit);
        if parents.len() < 2 {
            let differences = tree::compare(&self.objects, run, b"", parents.first().copied(), Some(tree))?;
            let classify = |Difference { path, before, after }| match (before, after) {
                (None, _) => (path, Change::Added),
                (_, None) => (path, Change::Deleted),
                (Some(before), Some(after)) => {
                    (path, if before.id == after.id { Change::Retyped } else { Change::Edited })
                }
            };
            return Ok(differences.into_iter().map(classify).collect());
        }
        let combined = tree::compare_with_all(&self.objects, run, &parents, tree)?;
        let mut gone = Vec::new();
        for parent in lacking_parents(&combined, parents.len()) {
            let differences = tree::compare(&self.objects, run, b"", Some(parents[parent]), Some(tree))?;
            gone.extend(differences.into_iter().filter(|it| it.after.is_none()).map(|it| it.path));
        }
        gone.sort_unstable();
        gone.dedup();
        let merged = combined.into_iter().map(|it| (it.path, Change::Merged));
        Ok(merged.chain(gone.into_iter().map(|path| (path, Change::MergedAway))).collect())
    }
}

/// The parents that lack some merged path, and so may have had it under another name.
pub(super) fn lacking_parents(combined: &[Combined], parents: usize) -> impl Iterator<Item = usize> {
    (0..parents).filter(|&parent| combined.iter().any(|path| path.before[parent].is_none()))
}
