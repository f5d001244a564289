//! How a worktree's index and files differ from its HEAD, under `.spec`.
//!
//! Only `spec.md` files give ops. Any other file matters only by coming or going, as a rival in the pairing of renames,
//! so its content is never looked at here.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use super::files;
use crate::base::{Result, limits};
use crate::git::config::Config;
use crate::git::index::{self, Staging, Tracked};
use crate::git::presence::Store;
use crate::git::tree::{self, Difference, Item};
use crate::git::{Oid, RepoPath, config, ignore};
use crate::inputs::{Entry, Kind, Listed};
use crate::memo::Cx;

pub const SPEC: &str = ".spec/";

pub fn is_spec(path: &RepoPath) -> bool {
    path.ends_with(b"/spec.md")
}

/// The changes of `first` and then `second`, as one.
pub fn chain(first: &[Difference], second: &[Difference]) -> Vec<Difference> {
    let mut sides: BTreeMap<&RepoPath, (Option<Item>, Option<Item>)> = BTreeMap::new();
    for change in first.iter().chain(second) {
        sides.entry(&change.path).or_insert((change.before, None)).1 = change.after;
    }
    let changed = sides.into_iter().filter(|(_, (before, after))| before != after);
    changed.map(|(path, (before, after))| Difference { path: path.into(), before, after }).collect()
}

/// From HEAD's `.spec` tree to the index. A path with an intent to add is not in the index for this purpose.
pub fn staged(cx: &mut Cx, store: &Store, head: Option<Oid>) -> Result<Arc<[Difference]>> {
    cx.memo((store.clone(), head), |cx, (store, head)| {
        let tracked = index::tracked(cx, store, SPEC)?;
        let added = tracked.iter().filter(|file| file.staging != Staging::IntentToAdd);
        let added: Vec<_> =
            added.map(|file| Difference { path: file.path.clone(), before: None, after: Some(file.item) }).collect();
        Ok(chain(&tree::compare(&store.objects, cx.run, SPEC.as_bytes(), *head, None)?, &added).into())
    })
}

#[derive(Default, PartialEq, Eq)]
pub struct Unstaged {
    /// From the index to the disk.
    pub changes: Vec<Difference>,
    /// The specs that are conflicted.
    pub conflicted: Vec<Box<RepoPath>>,
    /// The specs that are neither tracked nor ignored.
    pub untracked: Vec<Box<RepoPath>>,
}

pub fn unstaged(cx: &mut Cx, store: &Store) -> Result<Arc<Unstaged>> {
    cx.memo(store.clone(), |cx, store| {
        let (tracked, config) = (index::tracked(cx, store, SPEC)?, config::of(cx, &store.repository)?);
        let mut walk = Walk { store, config: &config, found: Unstaged::default() };
        walk.folder(cx, &store.repository.root.child(".spec")?, SPEC.as_bytes(), &tracked, 0)?;
        walk.found.changes.sort_by(|a, b| a.path.cmp(&b.path));
        walk.found.untracked.sort();
        Ok(Arc::new(walk.found))
    })
}

/// The entries whose paths start with `prefix`.
pub fn below<'a>(tracked: &'a [Tracked], prefix: &RepoPath) -> &'a [Tracked] {
    let rest = &tracked[tracked.partition_point(|file| *file.path < *prefix)..];
    &rest[..rest.partition_point(|file| file.path.starts_with(prefix))]
}

struct Walk<'a> {
    store: &'a Store,
    config: &'a Config,
    found: Unstaged,
}

impl Walk<'_> {
    /// `prefix` ends in a slash, and `tracked` is all that lies below it.
    fn folder(
        &mut self,
        cx: &mut Cx,
        folder: &Entry,
        prefix: &RepoPath,
        tracked: &[Tracked],
        depth: usize,
    ) -> Result<()> {
        let listing = folder.listing(cx)?;
        let is_other_repository = tracked.is_empty() && listing.find(b".git").is_some();
        if depth > limits::FOLDER_DEPTH || listing.barred.is_some() || is_other_repository {
            return Ok(());
        }
        let mut has_tracked_spec = false;
        for file in tracked {
            let rest = &file.path[prefix.len()..];
            let slash = memchr::memchr(b'/', rest);
            let listed = listing.find(&rest[..slash.unwrap_or(rest.len())]);
            has_tracked_spec |= rest == b"spec.md";
            let on_disk = match (slash, listed) {
                (Some(_), Some(Listed::Folder)) => continue,
                _ if file.staging == Staging::Unexamined => continue,
                (Some(_), _) | (None, None) => None,
                _ if rest == b"spec.md" => {
                    files::item_on_disk(cx, self.store, self.config, &folder.child("spec.md")?, file)?
                }
                (None, Some(Listed::Folder)) if file.item.mode != tree::Mode::Submodule => None,
                _ => Some(file.item),
            };
            let indexed = Some(file.item).filter(|_| file.staging != Staging::IntentToAdd);
            if on_disk != indexed {
                self.found.changes.push(Difference { path: file.path.clone(), before: indexed, after: on_disk });
            }
            if is_spec(&file.path)
                && (file.staging == Staging::Conflicted || (file.staging == Staging::IntentToAdd && on_disk.is_none()))
            {
                self.found.conflicted.push(file.path.clone());
            }
        }
        if !has_tracked_spec && matches!(listing.find(b"spec.md"), Some(Listed::File | Listed::Link)) {
            let path = [prefix, b"spec.md"].concat();
            if !ignore::is_ignored(cx, &self.store.repository, &path, false)? {
                self.found.untracked.push(path.into());
            }
        }
        for name in listing.of(Listed::Folder).filter(|name| *name != ".git") {
            let path = [prefix, name.as_bytes(), b"/"].concat();
            let is_submodule = || {
                tracked
                    .binary_search_by(|file| (*file.path).cmp(&path[..path.len() - 1]))
                    .is_ok_and(|index| tracked[index].item.mode == tree::Mode::Submodule)
            };
            if !is_submodule() {
                self.folder(cx, &folder.child(name)?, &path, below(tracked, &path), depth + 1)?;
            }
        }
        Ok(())
    }
}

/// The entry at `path`, reached through real folders only, as git reaches it.
pub fn entry_at(cx: &mut Cx, root: &Entry, path: &RepoPath) -> Result<Option<Entry>> {
    let mut entry = root.clone();
    for name in path.split(|&byte| byte == b'/') {
        if matches!(name, b"" | b"." | b"..") || entry.kind(cx) != Kind::Folder {
            return Ok(None);
        }
        entry = entry.child(std::ffi::OsStr::from_bytes(name))?;
    }
    Ok(Some(entry))
}
