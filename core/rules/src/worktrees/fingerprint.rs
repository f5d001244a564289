//! A digest of all the files that a session's eval summary can depend on, where a host computes it.

use std::ffi::OsStr;
use std::hash::Hash;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3;

use super::{examine, files};
use crate::base::{Result, limits};
use crate::git::index::below;
use crate::git::presence::Store;
use crate::git::{RepoPath, config, ignore, index, refs};
use crate::inputs::{Entry, Listed};
use crate::memo::{Cx, Join};

/// Covers the worktree's HEAD, its index, and the content of every file that is tracked, not ignored, or under `.spec`.
pub fn of(cx: &mut Cx, served: &Store, path: &Arc<str>) -> Result<u128> {
    cx.memo((served.clone(), path.clone()), |cx, (served, path)| {
        examine(cx, served, path, |cx, store| {
            let mut hasher = Xxh3::new();
            refs::head(cx, &store.repository)?.hash(&mut hasher);
            let (store, entry) = (store.clone(), store.repository.root.clone());
            of_folder(cx, Folder { store, entry, prefix: Arc::default(), depth: 0, has_tracked: true })?
                .hash(&mut hasher);
            Ok(hasher.digest128())
        })
    })
}

/// A folder on the way down.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Folder {
    store: Store,
    entry: Entry,
    prefix: Arc<RepoPath>,
    depth: usize,
    /// Without tracked files below it, it does not depend on git's index.
    has_tracked: bool,
}

fn of_folder(cx: &mut Cx, folder: Folder) -> Result<u128> {
    cx.memo(folder, |cx, folder| {
        let listing = folder.entry.listing(cx)?;
        if folder.depth > limits::FOLDER_DEPTH || (folder.depth > 0 && listing.find(b".git").is_some()) {
            return Ok(0);
        }
        cx.by_parts(folder, &listing.names, |cx, folder, names| {
            let names = names.iter().filter(|(name, _)| **name != *".git");
            Ok(Join::join(names.map(|(name, listed)| of_name(cx, folder, name, *listed)).collect::<Result<_>>()?))
        })
    })
}

fn of_name(cx: &mut Cx, folder: &Folder, name: &OsStr, listed: Listed) -> Result<u128> {
    let (Folder { store, prefix, .. }, is_folder) = (folder, listed == Listed::Folder);
    let tracked = if folder.has_tracked { index::tracked(cx, store, "")? } else { Arc::default() };
    let path = [prefix, name.as_bytes()].concat();
    let inner = [&path[..], if is_folder { b"/" } else { b"" }].concat();
    let known = below(&tracked, &inner).first().filter(|file| is_folder || *file.path == *path);
    if known.is_none()
        && !inner.starts_with(b".spec/")
        && ignore::rules_in(cx, &store.repository, prefix)?.ignore(&path, is_folder)
    {
        return Ok(0);
    }
    let (entry, mut hasher) = (folder.entry.child(name)?, Xxh3::new());
    name.hash(&mut hasher);
    match known {
        _ if is_folder => {
            let (store, depth, has_tracked) = (store.clone(), folder.depth + 1, known.is_some());
            of_folder(cx, Folder { store, entry, prefix: inner.into(), depth, has_tracked })?.hash(&mut hasher);
        }
        Some(file) => {
            let config = config::of(cx, &store.repository)?;
            (file.item, files::item_on_disk(cx, store, &config, &entry, file)?).hash(&mut hasher);
        }
        None => files::blob_id(cx, store, &entry, &path, None)?.hash(&mut hasher),
    }
    Ok(hasher.digest128())
}
