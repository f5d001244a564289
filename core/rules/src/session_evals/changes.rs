//! The paths that a session has changed, and which of them an entry claims.

use std::borrow::Cow;
use std::sync::Arc;

use crate::base::path_key::path_order;
use crate::base::{PathKey, Result, Shared, SortedMap};
use crate::git::tree;
use crate::history::{CommitId, Timeline};
use crate::memo::Cx;
use crate::worktrees::status::{self, DirtyPaths};

#[derive(PartialEq)]
pub struct Changes {
    pub base: CommitId,
    pub head: CommitId,
    committed: SortedMap<PathKey, ()>,
    pub dirty: DirtyPaths,
}

/// Uncommitted changes count only in the session's own worktree.
pub fn of(cx: &mut Cx, timeline: &Timeline, base: CommitId, head: CommitId, is_own: bool) -> Result<Shared<Changes>> {
    let changes = cx.memo((timeline.clone(), base, head, is_own), |cx, &(ref timeline, base, head, is_own)| {
        let trees = [base, head].map(|commit| timeline.history.tree(commit));
        let committed = cx.memo((timeline.store.objects.clone(), trees), |cx, (objects, [base, head])| {
            let differences = tree::compare(objects, cx.run, b"", Some(*base), Some(*head))?;
            Ok(differences
                .into_iter()
                .map(|difference| (PathKey(difference.path.into()), ()))
                .collect::<SortedMap<_, _>>())
        })?;
        let dirty = if is_own { status::dirty_paths(cx, &timeline.store, trees[1])? } else { DirtyPaths::default() };
        Ok(Arc::new(Changes { base, head, committed, dirty }))
    })?;
    Ok(Shared(changes))
}

impl Changes {
    pub fn is_committed(&self, path: &str) -> bool {
        self.committed.contains_key(&PathKey::from(path.as_bytes()))
    }

    pub fn is_dirty(&self, path: &str) -> bool {
        self.dirty.contains_key(&PathKey::from(path.as_bytes()))
    }

    /// Some may come twice, here and in the count.
    pub fn paths(&self) -> impl Iterator<Item = &PathKey> {
        self.committed.keys().chain(self.dirty.keys())
    }

    pub fn count(&self) -> usize {
        self.committed.len() + self.dirty.len()
    }

    pub fn includes(&self, path: &str) -> bool {
        self.starting_like(path).any(|other| other == path)
    }

    /// At least the changed paths that start with `prefix`, some perhaps twice.
    fn starting_like(&self, prefix: &str) -> impl Iterator<Item = Cow<'_, str>> {
        // That character may stand for bytes that are no text.
        let prefix = prefix.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().as_bytes();
        let paths = [&self.committed, &self.dirty].into_iter().flat_map(move |paths| {
            let from_prefix = paths.iter_after(|path| path_order(path, prefix).is_lt());
            from_prefix.take_while(move |(path, ())| path.starts_with(prefix))
        });
        paths.map(|(path, ())| String::from_utf8_lossy(path))
    }

    /// The changed paths that are `pattern`, lie in the folder of that name, or match it where it has a `*`.
    pub fn claimed_by(&self, pattern: &str) -> Vec<Cow<'_, str>> {
        let folder = pattern.trim_end_matches('/');
        let is_inside = |path: &str| path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
        let candidates = self.starting_like(fixed_start(pattern));
        let mut claimed: Vec<_> = candidates.filter(|path| is_inside(path) || matches(pattern, path)).collect();
        claimed.sort_unstable();
        claimed.dedup();
        claimed
    }
}

/// What every path that the pattern claims starts with.
pub fn fixed_start(pattern: &str) -> &str {
    pattern.trim_end_matches('/').split('*').next().unwrap_or_default()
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
