//! A work tree's index. It is only ever read.

pub mod file;

use std::ops::{Deref, Range};
use std::sync::Arc;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128_with_seed};

use super::presence::Store;
use super::repository::read_file;
use super::tree::{self, Item, Mode};
use super::{Oid, RepoPath, config, os_path};
use crate::base::{Error, ErrorExt, Result};
use crate::inputs::{Entry, Kind, Stamp};
use crate::memo::Cx;
use file::{IndexEntry, IndexFile, KnownTree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Staging {
    Normal,
    IntentToAdd,
    Conflicted,
    /// Git does not look at the file: a sparse checkout leaves it out, or it is assumed unchanged.
    Unexamined,
}

#[derive(PartialEq, Eq)]
pub struct Tracked {
    pub path: Box<RepoPath>,
    pub item: Item,
    pub staging: Staging,
    /// A digest of the stamp that git saw, if it is old enough to vouch for the content.
    vouched: Option<u64>,
}

fn stamp_digest(modified: (u32, u32), changed: (u32, u32), inode: u32, size: u32) -> u64 {
    let fields = [modified.0, modified.1, changed.0, changed.1, inode, size].map(u32::to_le_bytes);
    xxh3_64(fields.as_flattened())
}

fn seconds_and_rest(nanoseconds: i64) -> (u32, u32) {
    ((nanoseconds / 1_000_000_000) as u32, (nanoseconds % 1_000_000_000) as u32)
}

impl Tracked {
    /// Stands for all its fields.
    fn digest(&self) -> u128 {
        let Self { path, item, staging, vouched } = self;
        let kinds = [item.mode as u8, *staging as u8, u8::from(vouched.is_some())];
        let seed = xxh3_64_with_seed(item.id.as_bytes(), xxh3_64_with_seed(&kinds, vouched.unwrap_or(0)));
        xxh3_128_with_seed(path, seed)
    }

    /// Whether a file with this stamp is sure to hold `item`'s content.
    pub fn vouches_for(&self, stamp: &Stamp) -> bool {
        let (modified, changed) = (seconds_and_rest(stamp.modified), seconds_and_rest(stamp.changed));
        self.vouched == Some(stamp_digest(modified, changed, stamp.inode as u32, stamp.size as u32))
    }
}

/// The entries whose paths start with `prefix`, in byte order, one for each path.
pub fn tracked(cx: &mut Cx, store: &Store, prefix: &'static str) -> Result<Arc<[Tracked]>> {
    cx.memo((store.clone(), prefix), |cx, (store, prefix)| {
        Ok(contents(cx, store, &store.repository.git.child("index")?, prefix)?.tracked.clone())
    })
}

/// The entries whose paths start with `prefix`.
pub fn below<'a>(tracked: &'a [Tracked], prefix: &RepoPath) -> &'a [Tracked] {
    &tracked[places_below(tracked, prefix)]
}

fn places_below(tracked: &[Tracked], prefix: &RepoPath) -> Range<usize> {
    let start = tracked.partition_point(|file| *file.path < *prefix);
    start..start + tracked[start..].partition_point(|file| file.path.starts_with(prefix))
}

/// The entries of one folder, among those of the whole index.
pub struct InFolder(Arc<[Tracked]>, Range<usize>);

impl Deref for InFolder {
    type Target = [Tracked];

    fn deref(&self) -> &[Tracked] {
        &self.0[self.1.clone()]
    }
}

/// Those of [`tracked`] that are below `folder`. The caller depends on no others, and must not keep the result.
pub fn tracked_in_folder(cx: &mut Cx, store: &Store, prefix: &'static str, folder: &Arc<RepoPath>) -> Result<InFolder> {
    // A memo of the entries themselves would have to copy them, or keep each old index alive.
    cx.memo((store.clone(), prefix, folder.clone()), |cx, (store, prefix, folder)| {
        let (places, totals) =
            (places_below(&tracked(cx, store, prefix)?, folder), running_digests(cx, store, prefix)?);
        Ok(totals[places.end].wrapping_sub(totals[places.start]))
    })?;
    let all = cx.without_depending(|cx| tracked(cx, store, prefix))?;
    let places = places_below(&all, folder);
    Ok(InFolder(all, places))
}

/// For each place, the sum of the digests of the entries before it.
fn running_digests(cx: &mut Cx, store: &Store, prefix: &'static str) -> Result<Arc<[u128]>> {
    cx.memo((store.clone(), prefix), |cx, (store, prefix)| {
        let (tracked, mut total) = (tracked(cx, store, prefix)?, 0u128);
        let totals = tracked.iter().map(|file| {
            total = total.wrapping_add(file.digest());
            total
        });
        Ok([0].into_iter().chain(totals).collect())
    })
}

/// All that is read of the part of an index under one prefix.
#[derive(Default, PartialEq, Eq)]
pub struct Contents {
    pub tracked: Arc<[Tracked]>,
    trees: Vec<KnownTree>,
}

impl Contents {
    /// The entries in order, less those in the folders that [are trees](Self::is_tree) and that the caller takes as a whole.
    pub fn outside_trees(&self, mut is_taken: impl FnMut(&RepoPath, Oid) -> bool) -> Vec<&Tracked> {
        let (mut others, mut next) = (Vec::new(), 0);
        for KnownTree { folder, id, .. } in &self.trees {
            let places = places_below(&self.tracked, folder);
            if places.start >= next && self.is_tree(folder, *id) && is_taken(folder, *id) {
                others.extend(&self.tracked[next..places.start]);
                next = places.end;
            }
        }
        others.extend(&self.tracked[next..]);
        others
    }

    /// Whether git has noted that the entries in `folder` are exactly the files of `tree`.
    pub fn is_tree(&self, folder: &RepoPath, tree: Oid) -> bool {
        let Ok(place) = self.trees.binary_search_by(|known| (*known.folder).cmp(folder)) else { return false };
        let (known, files) = (&self.trees[place], below(&self.tracked, folder));
        (known.id, known.entry_count) == (tree, files.len())
            && files.iter().all(|file| matches!(file.staging, Staging::Normal | Staging::Unexamined))
    }
}

pub fn contents(cx: &mut Cx, store: &Store, file: &Entry, prefix: &'static str) -> Result<Arc<Contents>> {
    let key = (store.clone(), file.clone(), prefix);
    cx.memo_with_previous(key, |cx, (store, file, prefix), previous: Option<&Arc<Contents>>| {
        let written = seconds_and_rest(file.stamp(cx).modified);
        let Some(bytes) = read_file(cx, file.parent(), file.name())? else { return Ok(Arc::default()) };
        let (git, format) = (&store.repository.git, store.objects.format);
        let mut index = IndexFile::parse(&bytes, format).map_err(|flaw| unreadable(file, &flaw))?;
        if let Some(id) = index.shared_id() {
            // It is in the git folder, wherever the index itself is.
            let shared_file = git.child(format!("sharedindex.{id}"))?;
            let is_missing = || unreadable(&shared_file, "does not exist");
            let bytes = read_file(cx, git, shared_file.name())?.ok_or_else(is_missing)?;
            let shared = IndexFile::parse(&bytes, format).map_err(|flaw| unreadable(&shared_file, &flaw))?;
            index.join(shared).map_err(|flaw| unreadable(file, &flaw))?;
        }

        let mut skipped = SkippedFiles {
            root: &store.repository.root,
            are_examined: config::of(cx, &store.repository)?.examines_skipped_files,
            absent_folder: None,
        };
        let mut tracked: Vec<Tracked> = Vec::new();
        for (path, entry) in index.entries().map_err(|flaw| unreadable(file, &flaw))? {
            if !path.starts_with(prefix.as_bytes()) || tracked.last().is_some_and(|last| *last.path == *path) {
                continue;
            }
            let item = Item { mode: Mode::from_bits(entry.mode), id: entry.id };
            if let Some(folder) = item.as_folder() {
                for file in tree::compare(&store.objects, cx.run, path, None, Some(folder))? {
                    let Some(item) = file.after else { continue };
                    let staging = skipped.staging(cx, &file.path)?;
                    tracked.push(Tracked { path: file.path, item, staging, vouched: None });
                }
                continue;
            }
            let staging = match entry {
                _ if entry.is_conflicted() => Staging::Conflicted,
                _ if entry.is_intent_to_add() => Staging::IntentToAdd,
                _ if entry.is_assumed_unchanged() => Staging::Unexamined,
                _ if entry.is_skipped() => skipped.staging(cx, path)?,
                _ => Staging::Normal,
            };
            let &IndexEntry { modified, changed, inode, size, .. } = entry;
            // A file written in the same clock tick as the index may have been written again since. Git marks such
            // entries of an earlier index with a size of zero.
            let vouches = staging == Staging::Normal && modified.max(changed) < written && size > 0;
            tracked.push(Tracked {
                path: path.into(),
                item,
                staging,
                vouched: vouches.then(|| stamp_digest(modified, changed, inode, size)),
            });
        }
        // A commit changes only the trees, and then the entries should not be held twice.
        let unchanged = previous.map(|previous| previous.tracked.clone()).filter(|old| **old == *tracked);
        let trees = index.known_trees(prefix.as_bytes()).unwrap_or_default();
        Ok(Arc::new(Contents { tracked: unchanged.unwrap_or_else(|| tracked.into()), trees }))
    })
}

/// The index holds the only copy of staged work, so this advises nothing that would lose it.
fn unreadable(file: &Entry, flaw: &str) -> Error {
    let remedy = "run `git status` there to see whether git can read it";
    Error::repository(format!("git's index {} {flaw}; {remedy}", file.path().display()))
}

/// Tells which of the files that a sparse checkout leaves out are on disk all the same.
struct SkippedFiles<'a> {
    root: &'a Entry,
    are_examined: bool,
    /// The last folder found absent, with its slash. Paths come in order, so each such folder costs one look.
    absent_folder: Option<Vec<u8>>,
}

impl SkippedFiles<'_> {
    fn staging(&mut self, cx: &mut Cx, path: &RepoPath) -> Result<Staging> {
        if !self.are_examined || self.absent_folder.as_ref().is_some_and(|folder| path.starts_with(folder)) {
            return Ok(Staging::Unexamined);
        }
        let (mut entry, mut reached) = (self.root.clone(), 0);
        for name in path.split(|&byte| byte == b'/') {
            if matches!(name, b"" | b"." | b"..") {
                return Ok(Staging::Unexamined);
            }
            if entry.kind(cx) != Kind::Folder {
                self.absent_folder = Some(path[..reached].to_vec());
                return Ok(Staging::Unexamined);
            }
            entry = entry.child(os_path(name))?;
            reached += name.len() + 1;
        }
        Ok(if entry.exists(cx) { Staging::Normal } else { Staging::Unexamined })
    }
}

#[cfg(test)]
mod tests {
    use boardcache_testkit::{Project, seeds};

    use super::*;
    use crate::base::Run;
    use crate::git::repository;
    use crate::inputs::{Environment, Inputs};

    /// As `git ls-files` prints them.
    fn listed(project: &Project, index: &std::path::Path) -> String {
        let (inputs, environment) = (Inputs::new(Arc::default(), Arc::default(), None), Environment::of_process());
        let tracked = crate::memo::Graph::default().evaluate(&Run::new(1), |cx| {
            let root = inputs.root().resolve(cx, &project.root)?;
            let repository = repository::require(cx, &root, &project.root, &crate::base::Shared::new(environment))?;
            let (store, file) =
                (Store { objects: repository::objects(cx, &repository)?, repository }, root.resolve(cx, index)?);
            contents(cx, &store, &file, "")
        });
        let line = |file: &Tracked| format!("{} {}\n", file.item.id, file.path.escape_ascii());
        tracked.unwrap().value.tracked.iter().map(line).collect()
    }

    #[test]
    fn a_split_index_outside_the_git_folder_has_the_entries_that_git_lists() {
        for seed in seeds(4) {
            let project = Project::with_flags(if seed % 2 == 0 { "" } else { "--object-format=sha256" });
            let (mut rng, index) = (fastrand::Rng::with_seed(seed), project.sandbox.path("elsewhere"));
            let git = |line: &str| {
                let output = project.command(&Vec::from_iter(line.split(' '))).env("GIT_INDEX_FILE", &index).output();
                String::from_utf8(output.ok().filter(|output| output.status.success()).unwrap().stdout).unwrap()
            };
            project.git("config splitIndex.maxPercentChange 100");
            (0..400).for_each(|file| project.write(format!("{}/{file:03}", file / 150), ""));
            git("add -A");
            git(&format!("update-index --index-version {}", if seed % 4 < 2 { 2 } else { 4 }));
            git("update-index --split-index");
            for round in 0..8 {
                // Long stretches make runs in the bitmaps.
                let (first, is_removal) = (rng.usize(..450), rng.u8(..3) == 0);
                for path in
                    (first..first + rng.choice([1, 5, 200]).unwrap()).map(|file| format!("{}/{file:03}", file / 150))
                {
                    if is_removal { project.remove(path) } else { project.write(path, round.to_string()) }
                }
                git("add -A");
                assert!(!git("rev-parse --shared-index-path").is_empty());
                assert_eq!(listed(&project, &index), git("ls-files --format=%(objectname)%x20%(path)"), "seed {seed}");
            }
        }
    }
}
