//! The paths that a session has changed, and which of them an entry claims.

use std::sync::Arc;

use crate::base::{Result, Shared};
use crate::git::{RepoPath, tree};
use crate::history::CommitId;
use crate::memo::Cx;
use crate::spec::view::View;
use crate::worktrees::status::{self, DirtyPaths};

/// Each list is in byte order.
#[derive(PartialEq)]
pub struct Changes {
    pub base: CommitId,
    pub head: CommitId,
    committed: Arc<[Box<RepoPath>]>,
    pub dirty: DirtyPaths,
    all: Vec<String>,
}

/// Uncommitted changes count only in the session's own worktree.
pub fn of(cx: &mut Cx, view: &View, base: CommitId, head: CommitId, is_own: bool) -> Result<Shared<Changes>> {
    let changes = cx.memo((view.clone(), base, head, is_own), |cx, &(ref view, base, head, is_own)| {
        let trees = [base, head].map(|commit| view.history.tree(commit));
        let committed = cx.memo((view.store.objects.clone(), trees), |cx, (objects, [base, head])| {
            let differences = tree::compare(objects, cx.run, b"", Some(*base), Some(*head))?;
            Ok(differences.into_iter().map(|difference| difference.path).collect::<Arc<[_]>>())
        })?;
        let dirty = if is_own { status::dirty_paths(cx, &view.store, trees[1])? } else { Shared(Arc::default()) };
        let mut all: Vec<String> =
            committed.iter().chain(&*dirty).map(|path| String::from_utf8_lossy(path).into()).collect();
        all.sort_unstable();
        all.dedup();
        Ok(Arc::new(Changes { base, head, committed, dirty, all }))
    })?;
    Ok(Shared(changes))
}

fn holds(sorted: &[Box<RepoPath>], path: &str) -> bool {
    sorted.binary_search_by(|other| (**other).cmp(path.as_bytes())).is_ok()
}

impl Changes {
    pub fn is_committed(&self, path: &str) -> bool {
        holds(&self.committed, path)
    }

    pub fn is_dirty(&self, path: &str) -> bool {
        holds(&self.dirty, path)
    }

    pub fn includes(&self, path: &str) -> bool {
        self.starting_with(path).first().is_some_and(|first| first == path)
    }

    fn starting_with(&self, prefix: &str) -> &[String] {
        let rest = &self.all[self.all.partition_point(|path| path.as_str() < prefix)..];
        &rest[..rest.partition_point(|path| path.starts_with(prefix))]
    }

    /// The changed paths that are `pattern`, lie in the folder of that name, or match it where it has a `*`.
    pub fn claimed_by(&self, pattern: &str) -> Vec<&str> {
        let folder = pattern.trim_end_matches('/');
        let is_inside = |path: &str| path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
        let candidates = self.starting_with(folder.split('*').next().unwrap_or_default());
        candidates.iter().map(String::as_str).filter(|path| is_inside(path) || matches(pattern, path)).collect()
    }
}

/// Each `*` stands for any text. Taking each fixed piece at its first place never loses a match.
fn matches(pattern: &str, path: &str) -> bool {
    let Some((first, later)) = pattern.split_once('*') else { return pattern == path };
    let (middle, last) = later.rsplit_once('*').unwrap_or(("", later));
    let Some(mut rest) = path.strip_prefix(first).and_then(|rest| rest.strip_suffix(last)) else { return false };
    for piece in middle.split('*') {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    true
}
