//! The address of all that a session's eval summary can depend on, for a host that keeps such summaries.

use std::hash::Hash;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3;

use super::local::below;
use super::{examine, files};
use crate::base::{Result, limits};
use crate::git::presence::Store;
use crate::git::{RepoPath, config, ignore, index, refs};
use crate::inputs::{Entry, Listed};
use crate::memo::Cx;
use crate::spec::view::View;

/// Covers the worktree's HEAD, its index, and the content of every file that is tracked, not ignored, or under `.spec`.
pub fn of(cx: &mut Cx, view: &View, path: &Arc<str>) -> Result<u128> {
    cx.memo((view.clone(), path.clone()), |cx, (view, path)| {
        examine(cx, view, path, |cx, store| {
            let mut hasher = Xxh3::new();
            refs::head(cx, &store.repository)?.hash(&mut hasher);
            folder(cx, store, &store.repository.root, b"", 0)?.hash(&mut hasher);
            Ok(hasher.digest128())
        })
    })
}

fn folder(cx: &mut Cx, store: &Store, entry: &Entry, prefix: &RepoPath, depth: usize) -> Result<u128> {
    cx.memo(
        (store.clone(), entry.clone(), Box::<RepoPath>::from(prefix), depth),
        |cx, (store, entry, prefix, depth)| {
            let (tracked, config) = (index::tracked(cx, store, "")?, config::of(cx, &store.repository)?);
            let listing = entry.listing(cx)?;
            let mut hasher = Xxh3::new();
            if *depth > limits::FOLDER_DEPTH || (*depth > 0 && listing.find(b".git").is_some()) {
                return Ok(0);
            }
            for (name, listed) in listing.names.iter().filter(|(name, _)| **name != *".git") {
                let is_folder = *listed == Listed::Folder;
                let path = [prefix, name.as_bytes()].concat();
                let inner = [&path[..], if is_folder { b"/" } else { b"" }].concat();
                let known = below(&tracked, &inner).first().filter(|file| is_folder || *file.path == *path);
                if known.is_none()
                    && !inner.starts_with(b".spec/")
                    && ignore::is_ignored(cx, &store.repository, &path, is_folder)?
                {
                    continue;
                }
                let child = entry.child(name)?;
                name.hash(&mut hasher);
                match known {
                    _ if is_folder => folder(cx, store, &child, &inner, depth + 1)?.hash(&mut hasher),
                    Some(file) => (file.item, files::item_on_disk(cx, store, &config, &child, file)?).hash(&mut hasher),
                    None => files::blob_id(cx, store, &child, &path, None)?.hash(&mut hasher),
                }
            }
            Ok(hasher.digest128())
        },
    )
}
