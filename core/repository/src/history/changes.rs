//! Compares commits with their parents.

use xxhash_rust::xxh3::xxh3_64;

use super::graph::Change;
use super::{CommitId, SharedHistory};
use crate::base::{Error, ErrorExt, Map, Result, Run, limits};
use crate::git::tree::{self, Combined, Difference, Item};
use crate::git::{Oid, RepoPath};

/// Neighbouring commits share their trees' delta chains, so each thread takes a long stretch of them. Stretches get
/// shorter towards the end, so that the threads finish together.
const STRETCH_LENGTHS: (usize, usize) = (64, 16_384);
/// Results are interned after this many commits or changes, which bounds the memory that they take.
const BATCH: usize = 32;
const BATCH_CHANGES: usize = 4096;

type Changes = Vec<(Box<RepoPath>, Change)>;

impl SharedHistory {
    /// Makes the changes of these commits known.
    pub(super) fn compare_all(&self, run: &Run, commits: impl Iterator<Item = CommitId>) -> Result<()> {
        let wanted = self.not_compared(commits);
        run.stats.commits_wanted.add(wanted.len() as u64);
        let (mut stretches, mut rest) = (Vec::new(), &wanted[..]);
        while !rest.is_empty() {
            let length = (rest.len() / (run.threads() + 1)).clamp(STRETCH_LENGTHS.0, STRETCH_LENGTHS.1);
            stretches.extend(rest.split_off(..length.min(rest.len())));
        }
        // Each commit is compared by whichever view comes to it first.
        let compare_stretch = |stretch: &&[CommitId]| {
            stretch.chunks(BATCH).try_for_each(|batch| self.compare_held(run, &self.comparing.hold_free(batch).keys))
        };
        run.map_long(&stretches, compare_stretch).into_iter().collect::<Result<()>>()?;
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
            let changes = self.compare(run, commit)?;
            count += changes.len();
            results.push((commit, changes));
            if count > BATCH_CHANGES {
                self.add_changes(run, std::mem::take(&mut results))?;
                count = 0;
            }
        }
        self.add_changes(run, results)
    }

    fn add_changes(&self, run: &Run, results: Vec<(CommitId, Changes)>) -> Result<()> {
        let mut graph = self.graph.write();
        for (commit, changes) in results {
            if graph.change_count() + changes.len() > limits::HISTORY_CHANGES {
                return Err(Error::repository(format!(
                    "the commits in {} change more files than the limit of {} in all; use a shallow clone",
                    self.objects.folders[0].display(),
                    limits::HISTORY_CHANGES
                )));
            }
            let changes: Vec<_> = changes.iter().map(|(path, change)| (graph.intern(path), *change)).collect();
            graph.set_changes(commit, &changes);
            // The index has no use for a commit that git does not have.
            if self.objects.unwritten(&graph[commit].id).is_none() {
                graph.unsaved.push(commit);
            }
            run.stats.commits_compared.bump();
        }
        Ok(())
    }

    pub(super) fn trees(&self, commit: CommitId) -> (Vec<Oid>, Oid) {
        let graph = self.graph.read();
        (graph.parents(commit).iter().map(|&parent| graph[parent].tree).collect(), graph[commit].tree)
    }

    fn compare(&self, run: &Run, commit: CommitId) -> Result<Changes> {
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
        self.merged_files.lock().keep(commit, &combined);
        let merged = combined.into_iter().map(|it| (it.path, Change::Merged));
        Ok(merged.chain(gone.into_iter().map(|path| (path, Change::MergedAway))).collect())
    }
}

/// The parents that lack some merged path, and so may have had it under another name.
pub(super) fn lacking_parents(combined: &[Combined], parents: usize) -> impl Iterator<Item = usize> {
    (0..parents).filter(|&parent| combined.iter().any(|path| path.before[parent].is_none()))
}

/// What comparing a merge found of its files, since looking them up in all its trees again would cost as much again.
/// It is only a shortcut, so it holds just the merges that were compared first, which are the newest.
#[derive(Default)]
pub(super) struct MergedFiles(Map<(CommitId, u64), Box<[Option<Item>]>>);

impl MergedFiles {
    const MOST: usize = 20_000;

    fn keep(&mut self, merge: CommitId, files: &[Combined]) {
        for file in files.iter().take(Self::MOST.saturating_sub(self.0.len())) {
            let items = file.before.iter().copied().chain([Some(file.after)]);
            self.0.insert((merge, xxh3_64(&file.path)), items.collect());
        }
    }

    /// The file in each parent, and then in the merge.
    pub fn get(&self, merge: CommitId, path: &RepoPath) -> Option<Vec<Option<Item>>> {
        self.0.get(&(merge, xxh3_64(path))).map(|items| items.to_vec())
    }
}
