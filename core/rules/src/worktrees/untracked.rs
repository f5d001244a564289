//! The files of a worktree that git neither tracks nor ignores.
//!
//! Nothing here reads git's index, so `git add` leaves all of it standing.

use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use super::local::Reach;
use crate::base::{PathKey, Result, Set, Shared, SortedMap, limits};
use crate::git::repository::Repository;
use crate::git::{RepoPath, config, ignore};
use crate::inputs::{Entry, Listed, Names};
use crate::memo::Cx;

/// The examined files, and nested repositories.
pub type Untracked = SortedMap<PathKey, ()>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Folder {
    pub repository: Repository,
    pub reach: Reach,
    /// Where git folds names, the tracked files that are examined, by their folded paths.
    pub folded: Option<Shared<Set<Vec<u8>>>>,
    pub entry: Entry,
    /// Its path with a slash at the end, or empty for the top.
    pub prefix: Arc<RepoPath>,
    pub depth: usize,
}

/// `names` are those in the folder that the index does not account for.
pub fn among(cx: &mut Cx, folder: &Folder, names: &Names) -> Result<Untracked> {
    cx.by_parts(folder, names, |cx, folder, names| {
        let Folder { repository, reach, folded, entry, prefix, depth } = folder;
        let (config, mut rules) = (config::of(cx, repository)?, None);
        let mut is_ignored = |cx: &mut Cx, path: &RepoPath, is_folder| -> Result<bool> {
            let known = rules.take().map_or_else(|| ignore::rules_in(cx, repository, prefix), Ok)?;
            Ok(rules.insert(known).ignore(path, is_folder))
        };
        let (mut files, mut found) = (Vec::new(), Vec::new());
        for (name, listed) in names.iter().filter(|(name, _)| **name != *".git") {
            let path = [prefix, &*config.precomposed(name.as_bytes())].concat();
            if *listed == Listed::Folder {
                // Under `.spec` it is cheaper to ask only about the specs that are found.
                if *reach == Reach::Specs || !is_ignored(cx, &path, true)? {
                    let (entry, prefix) = (entry.child(name)?, [&path, &b"/"[..]].concat().into());
                    found.push(inside(cx, Folder { entry, prefix, depth: depth + 1, ..folder.clone() })?);
                }
            } else if *listed != Listed::Special
                && reach.lists(&path)
                && !folded.as_ref().is_some_and(|folded| folded.contains(&config.folded(&path)))
                && !is_ignored(cx, &path, false)?
            {
                files.push((PathKey(path.into()), ()));
            }
        }
        found.push(files.into_iter().collect());
        Ok(Untracked::union(found))
    })
}

/// For a folder with no tracked file below it.
pub fn inside(cx: &mut Cx, folder: Folder) -> Result<Untracked> {
    cx.memo(folder, |cx, folder| {
        let listing = folder.entry.listing(cx)?;
        if let Some(path) = folder.prefix.strip_suffix(b"/").filter(|_| listing.find(b".git").is_some()) {
            let other_repository = (folder.reach != Reach::Specs).then(|| (path.into(), ()));
            return Ok(other_repository.into_iter().collect());
        }
        if folder.depth > limits::FOLDER_DEPTH { Ok(Untracked::default()) } else { among(cx, folder, &listing.names) }
    })
}
