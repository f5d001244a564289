//! How a worktree's index and files differ from its HEAD.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use super::{files, status};
use crate::base::{Error, Result, Set, limits};
use crate::git::config::Config;
use crate::git::index::{self, Staging, Tracked};
use crate::git::presence::Store;
use crate::git::tree::{self, Difference, Item};
use crate::git::{Oid, RepoPath, config, ignore, os_path, refs, repository};
use crate::inputs::{Entry, Kind, Listed};
use crate::memo::Cx;

pub const SPEC: &str = ".spec/";

/// Which files are compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    /// Those under `.spec`. Only `spec.md` files give ops. Any other file matters only by coming or going, as a rival in
    /// the pairing of renames, so its content is not looked at.
    Specs,
    /// All that `git status` compares.
    Everything,
}

impl Reach {
    fn prefix(self) -> &'static str {
        if self == Self::Specs { SPEC } else { "" }
    }

    fn examines(self, path: &RepoPath) -> bool {
        self == Self::Everything || is_spec(path)
    }
}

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

/// From `head`, the tree that HEAD has at the top of the reach, to the index. A path with an intent to add is not in the index for this purpose.
pub fn staged(cx: &mut Cx, store: &Store, reach: Reach, head: Option<Oid>) -> Result<Arc<[Difference]>> {
    cx.memo((store.clone(), reach, head), |cx, (store, reach, head)| {
        let tracked = index::tracked(cx, store, reach.prefix())?;
        let added = tracked.iter().filter(|file| file.staging != Staging::IntentToAdd);
        let added: Vec<_> =
            added.map(|file| Difference { path: file.path.clone(), before: None, after: Some(file.item) }).collect();
        Ok(chain(&tree::compare(&store.objects, cx.run, reach.prefix().as_bytes(), *head, None)?, &added).into())
    })
}

#[derive(Default, PartialEq, Eq)]
pub struct Unstaged {
    /// From the index to the disk.
    pub changes: Vec<Difference>,
    /// The examined files that are conflicted.
    pub conflicted: Vec<Box<RepoPath>>,
    /// The examined files, and nested repositories, that are neither tracked nor ignored.
    pub untracked: Vec<Box<RepoPath>>,
}

pub fn unstaged(cx: &mut Cx, store: &Store, reach: Reach) -> Result<Arc<Unstaged>> {
    cx.memo((store.clone(), reach), |cx, &(ref store, reach)| {
        let (tracked, config) = (index::tracked(cx, store, reach.prefix())?, config::of(cx, &store.repository)?);
        let mut folded = Set::default();
        if config.folds_names() {
            folded.extend(tracked.iter().map(|file| config.folded(&file.path)).filter(|path| reach.examines(path)));
        }
        let root = &store.repository.root;
        let top = if reach == Reach::Specs { root.child(".spec")? } else { root.clone() };
        let mut walk = Walk { store, config: &config, reach, folded, found: Unstaged::default() };
        walk.folder(cx, &top, reach.prefix().as_bytes(), &tracked, 0)?;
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
    reach: Reach,
    /// The tracked files that are examined, by their folded paths, where git folds names.
    folded: Set<Vec<u8>>,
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
        let is_other_repository = !prefix.is_empty() && tracked.is_empty() && listing.find(b".git").is_some();
        if is_other_repository && self.reach == Reach::Everything {
            self.found.untracked.push(prefix[..prefix.len() - 1].into());
        }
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
                    Some((name, Listed::Folder))
                        if first.item.mode == tree::Mode::Submodule && self.reach == Reach::Everything =>
                    {
                        self.submodule(cx, &folder.child(name)?, first.item)?
                    }
                    Some((name, _)) if self.reach.examines(&first.path) => {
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
        for (name, listed) in listing.names.iter().filter(|(name, _)| !claimed.contains(&**name) && **name != *".git") {
            let path = [prefix, &self.config.precomposed(name.as_bytes())].concat();
            let mut is_ignored = |is_folder| ignore::is_ignored(cx, &self.store.repository, &path, is_folder);
            if *listed == Listed::Folder {
                // Under `.spec` it is cheaper to ask only about the specs that are found.
                if self.reach == Reach::Specs || !is_ignored(true)? {
                    self.folder(cx, &folder.child(name)?, &[&path, &b"/"[..]].concat(), &[], depth + 1)?;
                }
            } else if *listed != Listed::Special
                && self.reach.examines(&path)
                && !self.folded.contains(&self.config.folded(&path))
                && !is_ignored(false)?
            {
                self.found.untracked.push(path.into());
            }
        }
        Ok(())
    }

    /// What a checked-out submodule stands at. One with changes of its own gets the null id.
    fn submodule(&self, cx: &mut Cx, folder: &Entry, indexed: Item) -> Result<Option<Item>> {
        let mut examine = || {
            let opened = repository::open(cx, folder, &self.store.repository.environment)?;
            // One whose `core.worktree` leads elsewhere could lead back here.
            let Some(repository) = opened.filter(|repository| repository.root == *folder) else {
                return Ok(indexed.id);
            };
            let store = Store { objects: repository::objects(cx, &repository)?, repository };
            let Some(head) = refs::head(cx, &store.repository)? else { return Ok(indexed.id) };
            let tree = store.tree_of(cx, &head)?;
            Ok(if status::dirty_paths(cx, &store, tree)?.is_empty() { head } else { indexed.id.kind().null() })
        };
        let id = examine().or_else(|error: Error| error.unless_damage(indexed.id))?;
        Ok(Some(Item { id, ..indexed }))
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
        if self.reach.examines(&file.path)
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
