//! How a worktree's index and files differ from its HEAD, under `.spec`.
//!
//! Only `spec.md` files give ops. Any other file matters only by coming or going, as a rival in the pairing of renames,
//! so its content is never looked at here.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use super::files;
use crate::base::{Result, Set, limits};
use crate::git::config::Config;
use crate::git::index::{self, Staging, Tracked};
use crate::git::presence::Store;
use crate::git::tree::{self, Difference, Item};
use crate::git::{Oid, RepoPath, config, ignore, os_path};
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
        let mut folded_specs = Set::default();
        if config.folds_names() {
            folded_specs.extend(tracked.iter().map(|file| config.folded(&file.path)).filter(|path| is_spec(path)));
        }
        let mut walk = Walk { store, config: &config, folded_specs, found: Unstaged::default() };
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
    /// The tracked specs by their folded paths, where git folds names.
    folded_specs: Set<Vec<u8>>,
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
        // The names on disk that the index accounts for.
        let mut claimed: Set<&OsStr> = Set::default();
        let mut remaining = tracked;
        while let Some(first) = remaining.first() {
            let rest = &first.path[prefix.len()..];
            let slash = memchr::memchr(b'/', rest);
            let found = self.find(cx, folder, &listing.names, &rest[..slash.unwrap_or(rest.len())])?;
            let Some(slash) = slash else {
                let on_disk = match found {
                    _ if first.staging == Staging::Unexamined => Some(first.item),
                    None => None,
                    Some((name, _)) if rest == b"spec.md" => {
                        files::item_on_disk(cx, self.store, self.config, &folder.child(name)?, first)?
                    }
                    Some((_, Listed::Folder)) if first.item.mode != tree::Mode::Submodule => None,
                    Some(_) => Some(first.item),
                };
                self.compare(first, on_disk);
                if let Some((name, listed)) = found
                    && (listed != Listed::Folder || first.item.mode == tree::Mode::Submodule)
                {
                    claimed.insert(name);
                }
                remaining = &remaining[1..];
                continue;
            };
            let inner_prefix = &first.path[..prefix.len() + slash + 1];
            let inner = &remaining[..remaining.iter().take_while(|file| file.path.starts_with(inner_prefix)).count()];
            if let Some((name, Listed::Folder)) = found {
                claimed.insert(name);
                if name != ".git" {
                    self.folder(cx, &folder.child(name)?, inner_prefix, inner, depth + 1)?;
                }
            } else {
                for file in inner {
                    self.compare(file, None);
                }
            }
            remaining = &remaining[inner.len()..];
        }
        for (name, listed) in listing.names.iter().filter(|(name, _)| !claimed.contains(&**name)) {
            if *listed == Listed::Folder && **name != *".git" {
                let path = [prefix, &self.config.precomposed(name.as_bytes()), b"/"].concat();
                self.folder(cx, &folder.child(name)?, &path, &[], depth + 1)?;
            } else if matches!(listed, Listed::File | Listed::Link) && **name == *"spec.md" {
                let path = [prefix, b"spec.md"].concat();
                if !self.folded_specs.contains(&self.config.folded(&path))
                    && !ignore::is_ignored(cx, &self.store.repository, &path, false)?
                {
                    self.found.untracked.push(path.into());
                }
            }
        }
        Ok(())
    }

    /// The listed name that git reaches by a name from the index. Git leaves that to the file system, so another spelling
    /// counts only if the file system takes the two for one.
    fn find<'n>(
        &self,
        cx: &mut Cx,
        folder: &Entry,
        names: &'n [(Box<OsStr>, Listed)],
        wanted: &[u8],
    ) -> Result<Option<(&'n OsStr, Listed)>> {
        if let Ok(index) = names.binary_search_by(|(name, _)| name.as_bytes().cmp(wanted)) {
            return Ok(Some((&names[index].0, names[index].1)));
        }
        if !self.config.folds_names()
            || matches!(wanted, b"" | b"." | b"..")
            || !folder.child(os_path(wanted))?.exists(cx)
        {
            return Ok(None);
        }
        let wanted = self.config.folded(wanted);
        let found = names.iter().find(|(name, _)| self.config.folded(name.as_bytes()) == wanted);
        Ok(found.map(|(name, listed)| (&**name, *listed)))
    }

    fn compare(&mut self, file: &Tracked, on_disk: Option<Item>) {
        if file.staging == Staging::Unexamined {
            return;
        }
        let indexed = if file.staging == Staging::IntentToAdd { None } else { Some(file.item) };
        if on_disk != indexed {
            self.found.changes.push(Difference { path: file.path.clone(), before: indexed, after: on_disk });
        }
        if is_spec(&file.path)
            && (file.staging == Staging::Conflicted || (file.staging == Staging::IntentToAdd && on_disk.is_none()))
        {
            self.found.conflicted.push(file.path.clone());
        }
    }
}

/// The entry at `path`, reached through real folders only, as git reaches it.
pub fn entry_at(cx: &mut Cx, root: &Entry, path: &RepoPath) -> Result<Option<Entry>> {
    let mut entry = root.clone();
    for name in path.split(|&byte| byte == b'/') {
        if matches!(name, b"" | b"." | b"..") || entry.kind(cx) != Kind::Folder {
            return Ok(None);
        }
        entry = entry.child(OsStr::from_bytes(name))?;
    }
    Ok(Some(entry))
}
