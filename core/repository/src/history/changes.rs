//! Compares commits with their parents.

use super::compared::Ends;
use super::graph::Change;
use super::{CommitId, SharedHistory};
use crate::base::{Error, ErrorExt, Result, Run, limits};
use crate::git::tree::{self, Difference};
use crate::git::{Oid, RepoPath};

/// Results are interned after this many commits or changes, which bounds the memory that they take.
const BATCH: usize = 32;
const BATCH_CHANGES: usize = 4096;

pub(super) struct Comparison {
    changes: Vec<(Box<RepoPath>, Change)>,
    pub ends: Ends,
}

impl SharedHistory {
    /// Makes the changes of these commits known.
    pub(super) fn compare_all(&self, run: &Run, commits: impl Iterator<Item = CommitId>) -> Result<()> {
        let wanted = self.not_compared(commits);
        run.stats.commits_wanted.add(wanted.len() as u64);
        // Each commit is compared by whichever view comes to it first. Neighbours share their trees' delta chains.
        let compare_batch = |batch: &&[CommitId]| self.compare_held(run, &self.comparing.hold_free(batch).keys);
        run.map_in_stretches(&Vec::from_iter(wanted.chunks(BATCH)), compare_batch)
            .into_iter()
            .collect::<Result<()>>()?;
        // What is left is held by another view, or was held by one that failed.
        for commit in self.not_compared(wanted.into_iter()) {
            self.compare_held(run, &self.comparing.hold(run, commit)?.keys)?;
        }
        Ok(())
    }

    fn not_compared(&self, commits: impl Iterator<Item = CommitId>) -> Vec<CommitId> {
        let graph = self.graph.read();
        commits.filter(|&commit| graph.changes(commit).is_none()).collect()
    }

    fn compare_held(&self, run: &Run, commits: &[CommitId]) -> Result<()> {
        let (mut results, mut count) = (Vec::new(), 0);
        for commit in self.not_compared(commits.iter().copied()) {
            let comparison = self.compare(run, commit)?;
            count += comparison.changes.len() + comparison.ends.iter().map(|(_, files)| files.len()).sum::<usize>();
            results.push((commit, comparison));
            if count > BATCH_CHANGES {
                self.add_changes(run, std::mem::take(&mut results))?;
                count = 0;
            }
        }
        self.add_changes(run, results)
    }

    fn add_changes(&self, run: &Run, results: Vec<(CommitId, Comparison)>) -> Result<()> {
        let mut graph = self.graph.write();
        for (commit, Comparison { changes, ends }) in results {
            if graph.change_count() + changes.len() > limits::HISTORY_CHANGES {
                return Err(Error::repository(format!(
                    "the commits in {} change more files than the limit of {} in all; use a shallow clone",
                    self.objects.folders[0].display(),
                    limits::HISTORY_CHANGES
                )));
            }
            let changes: Vec<_> = changes.iter().map(|(path, change)| (graph.intern(path), *change)).collect();
            graph.set_changes(commit, &changes);
            if graph[commit].may_move {
                self.compared.lock().keep_ends(&mut graph, commit, &ends);
            }
            // The index has no use for a commit that git does not have.
            if self.objects.unwritten(&graph[commit].id).is_none() {
                graph.unsaved.push(commit);
            }
            run.stats.commits_compared.bump();
        }
        Ok(())
    }

    fn trees(&self, commit: CommitId) -> (Vec<Oid>, Oid) {
        let graph = self.graph.read();
        (graph.parents(commit).iter().map(|&parent| graph[parent].tree).collect(), graph[commit].tree)
    }

    pub(super) fn compare(&self, run: &Run, commit: CommitId) -> Result<Comparison> {
        let (parents, tree) = self.trees(commit);
        let compare_with =
            |parent: usize| tree::compare(&self.objects, run, b"", parents.get(parent).copied(), Some(tree));
        if parents.len() < 2 {
            let differences = compare_with(0)?;
            let has = |is_wanted: fn(&Difference) -> bool| differences.iter().any(is_wanted);
            let may_move = has(|it| it.before.is_none()) && has(|it| it.after.is_none());
            let ends =
                may_move.then(|| (0, differences.iter().filter(|it| it.is_addition_or_deletion()).cloned().collect()));
            return Ok(Comparison {
                changes: differences.into_iter().map(classify).collect(),
                ends: Vec::from_iter(ends),
            });
        }
        let (combined, mut ends) = (tree::compare_with_all(&self.objects, run, &parents, tree)?, Vec::new());
        // A parent that lacks some merged path may have had it under another name.
        for parent in (0..parents.len()).filter(|&parent| combined.iter().any(|path| path.before[parent].is_none())) {
            let mut differences = compare_with(parent)?;
            differences.retain(Difference::is_addition_or_deletion);
            ends.push((parent, differences));
        }
        let gone = ends.iter().flat_map(|(_, files)| files).filter(|it| it.after.is_none());
        let mut gone: Vec<_> = gone.map(|it| it.path.clone()).collect();
        gone.sort_unstable();
        gone.dedup();
        self.compared.lock().keep_merged(commit, &combined);
        let merged = combined.into_iter().map(|it| (it.path, Change::Merged));
        Ok(Comparison {
            changes: merged.chain(gone.into_iter().map(|path| (path, Change::MergedAway))).collect(),
            ends,
        })
    }
}

fn classify(Difference { path, before, after }: Difference) -> (Box<RepoPath>, Change) {
    match (before, after) {
        (None, _) => (path, Change::Added),
        (_, None) => (path, Change::Deleted),
        (Some(before), Some(after)) => (path, if before.id == after.id { Change::Retyped } else { Change::Edited }),
    }
}
