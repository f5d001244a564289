//! Paths as `git log -- PATH…` takes them, and the commits that it visits for them.

use std::collections::BTreeSet;

use super::{CommitId, History};
use crate::base::{Result, Run};
use crate::git::RepoPath;
use crate::git::tree::{self, Difference};

/// Each names a file, a folder, or a pattern whose `*` matches slashes too.
pub struct Pathspec<'a>(pub Vec<&'a str>);

/// The file or folder that holds all that the pattern can match. It is empty for the whole tree.
pub fn fixed_start(pattern: &str) -> &str {
    match pattern.split_once(['*', '?', '[']) {
        Some((start, _)) => start.rsplit_once('/').map_or("", |(folder, _)| folder),
        None if pattern == "." => "",
        None => pattern.trim_end_matches('/'),
    }
}

pub fn matches(pattern: &str, path: &RepoPath) -> bool {
    let below = path.strip_prefix(pattern.trim_end_matches('/').as_bytes());
    pattern == "."
        || below.is_some_and(|rest| rest.starts_with(b"/"))
        || path == pattern.as_bytes()
        || gix_glob::wildmatch(pattern.into(), path.into(), gix_glob::wildmatch::Mode::empty())
}

impl Pathspec<'_> {
    /// In byte order of path.
    pub fn differences(
        &self,
        run: &Run,
        history: &History,
        parent: Option<CommitId>,
        commit: CommitId,
    ) -> Result<Vec<Difference>> {
        let (trees, mut found) = ([parent, Some(commit)].map(|it| it.map(|it| history.tree(it))), Vec::new());
        let History { shared, .. } = history;
        for pattern in &self.0 {
            let start = fixed_start(pattern).as_bytes();
            let mut within = Vec::new();
            if start.is_empty() {
                within = tree::compare(&shared.objects, run, b"", trees[0], trees[1])?;
            } else {
                let (mut files, mut folders) = ([None; 2], [None; 2]);
                for (side, root) in trees.into_iter().enumerate().filter_map(|(side, root)| Some((side, root?))) {
                    files[side] = shared.finder.file(&shared.objects, run, root, start)?;
                    if files[side].is_none() {
                        folders[side] = shared.finder.folder(&shared.objects, run, root, start)?;
                    }
                }
                if folders[0] != folders[1] {
                    within = tree::compare(&shared.objects, run, &[start, b"/"].concat(), folders[0], folders[1])?;
                }
                if files[0] != files[1] {
                    within.push(Difference { path: start.into(), before: files[0], after: files[1] });
                }
            }
            found.extend(within.into_iter().filter(|it| matches(pattern, &it.path)));
        }
        found.sort_by(|a, b| a.path.cmp(&b.path));
        found.dedup_by(|a, b| a.path == b.path);
        Ok(found)
    }

    /// Those of `wanted` that git's walk from `head` comes to. Where a merge has these paths just as one parent has
    /// them, git follows only the first such parent.
    pub fn visited(&self, run: &Run, history: &History, head: CommitId, wanted: &[CommitId]) -> Result<Vec<CommitId>> {
        let (mut pending, mut unmet, mut met) = (BTreeSet::from([head]), wanted.to_vec(), Vec::new());
        // A parent's number is lower than its child's, so no commit is visited twice, and none above is still to come.
        while let Some(commit) = pending.pop_last() {
            met.extend(unmet.contains(&commit).then_some(commit));
            unmet.retain(|&other| other < commit);
            if unmet.is_empty() {
                break;
            }
            let parents = history.parents(commit);
            match self.same_parent(run, history, commit, &parents)? {
                Some(parent) => _ = pending.insert(parent),
                None => pending.extend(parents),
            }
        }
        Ok(met)
    }

    fn same_parent(
        &self,
        run: &Run,
        history: &History,
        commit: CommitId,
        parents: &[CommitId],
    ) -> Result<Option<CommitId>> {
        for &parent in parents.iter().filter(|_| parents.len() > 1) {
            run.proceed()?;
            if self.differences(run, history, Some(parent), commit)?.is_empty() {
                return Ok(Some(parent));
            }
        }
        Ok(None)
    }
}
