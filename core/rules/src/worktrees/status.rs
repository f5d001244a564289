//! The paths that `git status` lists, and what committing them would do.

use std::hash::Hash;
use std::sync::Arc;

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::local::{self, Reach, SPEC};
use super::{files, pairing};
use crate::base::{ByAddress, Map, PathKey, Result};
use crate::git::presence::Store;
use crate::git::tree::{Difference, Item, Mode};
use crate::git::{Oid, RepoPath};
use crate::history::{CommitId, Timeline};
use crate::inputs::{Entry, Kind};
use crate::memo::{Cx, Join};

pub type DirtyPaths = ByAddress<PathKey, ()>;

/// Staged, unstaged, conflicted and untracked paths. `tree` is HEAD's.
pub fn dirty_paths(cx: &mut Cx, store: &Store, tree: Oid) -> Result<DirtyPaths> {
    let paths = cx.memo((store.clone(), tree), |cx, (store, tree)| {
        let staged = local::staged(cx, store, Reach::Everything, Some(*tree))?;
        let unstaged = local::unstaged(cx, store, Reach::Everything)?;
        let changed = staged.iter().chain(&unstaged.changes).map(|change| &change.path);
        Ok(unstaged.untracked.edited(changed.chain(&unstaged.conflicted).map(|path| (path[..].into(), Some(())))))
    })?;
    Ok(paths.by_address())
}

/// Changes with the dirty paths, with the content of those that are tracked, and with each write to one under `.spec`.
pub fn digest(cx: &mut Cx, store: &Store, tree: Oid) -> Result<u128> {
    cx.memo((store.clone(), tree), |cx, (store, tree)| {
        let mut hasher = Xxh3::new();
        let dirty = dirty_paths(cx, store, *tree)?;
        let of_paths: u128 = cx.by_parts(&(), &dirty, |_, (), paths| {
            Ok(Join::join(paths.iter().map(|(path, ())| xxh3_128(path)).collect()))
        })?;
        let staged = local::staged(cx, store, Reach::Everything, Some(*tree))?;
        let unstaged = local::unstaged(cx, store, Reach::Everything)?;
        for change in local::chain(&staged, &unstaged.changes) {
            change.after.hash(&mut hasher);
        }
        let of_stamps: u128 = cx.by_parts(&store.repository.root, &unstaged.untracked, |cx, root, paths| {
            let mut digests = Vec::new();
            for (path, ()) in paths.iter().filter(|(path, ())| path.starts_with(SPEC.as_bytes())) {
                let stamp = local::entry_at(cx, root, path)?.map(|entry| entry.stamp(cx)).unwrap_or_default();
                digests.push(xxh3_128(&[path, &stamp.changed.to_le_bytes()[..], &stamp.size.to_le_bytes()].concat()));
            }
            Ok(Join::join(digests))
        })?;
        (of_paths, of_stamps).hash(&mut hasher);
        Ok(hasher.digest128())
    })
}

/// What a commit of all dirty paths, as they are on disk, would do to one file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct UncommittedTouch {
    pub old_path: Box<RepoPath>,
    /// `None` for a new file.
    pub before: Option<Item>,
    pub new_path: Box<RepoPath>,
    /// `None` for a file that is deleted.
    after: Option<Entry>,
}

impl UncommittedTouch {
    /// The bytes that would be committed. A file that cannot be read gives `Some(None)`.
    pub fn new_content(&self, cx: &mut Cx, store: &Store) -> Result<Option<Option<Vec<u8>>>> {
        let indexed = self.before.map(|item| item.id);
        self.after.as_ref().map(|entry| files::content(cx, store, entry, &self.new_path, indexed)).transpose()
    }
}

/// The touch from or to `path`, which is dirty. There is none if the disk holds what `head` does.
pub fn touch(
    cx: &mut Cx,
    timeline: &Timeline,
    head: CommitId,
    dirty: &DirtyPaths,
    path: &RepoPath,
) -> Result<Option<UncommittedTouch>> {
    let (own, _) = difference(cx, timeline, head, path)?;
    if own.before == own.after {
        return Ok(None);
    }
    let (mut old_path, mut new_path) = (own.path.clone(), own.path);
    if own.before.is_none() || own.after.is_none() {
        let moves = moves(cx, timeline, head, dirty)?;
        if let Some(pair) = moves.iter().find(|(from, to)| **from == *path || **to == *path) {
            (old_path, new_path) = pair.clone();
        }
    }
    let (before, after) =
        (difference(cx, timeline, head, &old_path)?.0.before, difference(cx, timeline, head, &new_path)?.1);
    Ok(Some(UncommittedTouch { old_path, before, new_path, after }))
}

/// The file or link that a commit would take from the disk.
fn committable(cx: &mut Cx, store: &Store, path: &RepoPath) -> Result<Option<Entry>> {
    let entry = local::entry_at(cx, &store.repository.root, path)?;
    Ok(entry.filter(|entry| matches!(entry.kind(cx), Kind::File | Kind::Link(_))))
}

/// From `head` to the disk, with the file on disk.
fn difference(
    cx: &mut Cx,
    timeline: &Timeline,
    head: CommitId,
    path: &RepoPath,
) -> Result<(Difference, Option<Entry>)> {
    let (before, entry) = (timeline.history.file_at(cx.run, head, path)?, committable(cx, &timeline.store, path)?);
    let mut after = None;
    if let Some(entry) = &entry {
        let mode = if entry.kind(cx) == Kind::File { Mode::from_bits(entry.stamp(cx).mode) } else { Mode::Link };
        after = Some(Item { mode, id: files::blob_id(cx, &timeline.store, entry, path, before.map(|item| item.id))? });
    }
    Ok((Difference { path: path.into(), before, after }, entry))
}

type Moves = Arc<[(Box<RepoPath>, Box<RepoPath>)]>;

fn moves(cx: &mut Cx, timeline: &Timeline, head: CommitId, dirty: &DirtyPaths) -> Result<Moves> {
    cx.memo((timeline.clone(), head, dirty.clone()), |cx, (timeline, head, dirty)| {
        // Only paths that come or go can pair, and no file need be read unless there are both.
        let (mut ends, mut has_old, mut has_new) = (Vec::new(), false, false);
        for path in dirty.keys() {
            let was_there = timeline.history.file_at(cx.run, *head, path)?.is_some();
            if was_there != committable(cx, &timeline.store, path)?.is_some() {
                ends.push(path);
                (has_old, has_new) = (has_old || was_there, has_new || !was_there);
            }
        }
        if !(has_old && has_new) {
            return Ok(Moves::default());
        }
        ends.sort_by(|a, b| a.0.cmp(&b.0));
        let (mut differences, mut on_disk) = (Vec::new(), Map::default());
        for path in ends {
            let (difference, entry) = difference(cx, timeline, *head, path)?;
            on_disk.extend(entry.map(|entry| (path[..].into(), (entry, None))));
            differences.push(difference);
        }
        let pairs = pairing::renames(cx, &timeline.history, &timeline.store, &differences, on_disk, usize::MAX)?;
        Ok(pairs.into_iter().map(|(old, new)| (old.path.into(), new.path.into())).collect())
    })
}
