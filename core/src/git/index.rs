//! A work tree's index. It is only ever read.

use std::sync::Arc;

use gix_index::entry::{Flags, Stat};

use super::presence::Store;
use super::repository::read_file;
use super::tree::{self, Item, Mode};
use super::{RepoPath, config, os_path};
use crate::base::{Error, Result, limits};
use crate::inputs::{Entry, Kind, Stamp};
use crate::memo::Cx;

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

fn digest(modified: (u32, u32), changed: (u32, u32), inode: u32, size: u32) -> u64 {
    let fields = [modified.0, modified.1, changed.0, changed.1, inode, size].map(u32::to_le_bytes);
    xxhash_rust::xxh3::xxh3_64(fields.as_flattened())
}

fn seconds_and_rest(nanoseconds: i64) -> (u32, u32) {
    ((nanoseconds / 1_000_000_000) as u32, (nanoseconds % 1_000_000_000) as u32)
}

impl Tracked {
    /// Whether a file with this stamp is sure to hold `item`'s content.
    pub fn vouches_for(&self, stamp: &Stamp) -> bool {
        let (modified, changed) = (seconds_and_rest(stamp.modified), seconds_and_rest(stamp.changed));
        self.vouched == Some(digest(modified, changed, stamp.inode as u32, stamp.size as u32))
    }
}

/// The entries whose paths start with `prefix`, in byte order, one for each path.
pub fn tracked(cx: &mut Cx, store: &Store, prefix: &'static str) -> Result<Arc<[Tracked]>> {
    tracked_in(cx, store, &store.repository.git.child("index")?, prefix)
}

/// The same for any index file of the work tree.
pub fn tracked_in(cx: &mut Cx, store: &Store, file: &Entry, prefix: &'static str) -> Result<Arc<[Tracked]>> {
    cx.memo((store.clone(), file.clone(), prefix), |cx, (store, file, prefix)| {
        let written = seconds_and_rest(file.stamp(cx).modified);
        let Some(bytes) = read_file(cx, file.parent(), file.name())? else { return Ok(Arc::default()) };
        let damaged =
            |_| Error::repository(format!("{} is damaged; remove it and run `git reset`", file.path().display()));
        let options = gix_index::decode::Options {
            thread_limit: Some(1),
            alloc_limit_bytes: Some(limits::GIT_TABLE as usize),
            ..Default::default()
        };
        let format = store.objects.format;
        let (mut state, _) =
            gix_index::State::from_bytes(&bytes, std::time::UNIX_EPOCH.into(), format, options).map_err(damaged)?;
        if state.link().is_some() {
            // The shared half of a split index is named by its content, so it needs no record.
            state = gix_index::File::at(file.path(), format, true, options).map_err(damaged)?.into();
        }

        let mut skipped = SkippedFiles {
            root: &store.repository.root,
            are_examined: config::of(cx, &store.repository)?.examines_skipped_files,
            absent_folder: None,
        };
        let mut tracked: Vec<Tracked> = Vec::new();
        for entry in state.entries() {
            let path: &[u8] = entry.path(&state);
            if !path.starts_with(prefix.as_bytes()) || tracked.last().is_some_and(|last| *last.path == *path) {
                continue;
            }
            let item = Item { mode: Mode::from_bits(entry.mode.bits()), id: entry.id };
            if let Some(folder) = item.as_folder() {
                for file in tree::compare(&store.objects, cx.run, path, None, Some(folder))? {
                    let Some(item) = file.after else { continue };
                    let staging = skipped.staging(cx, &file.path)?;
                    tracked.push(Tracked { path: file.path, item, staging, vouched: None });
                }
                continue;
            }
            let staging = match entry.flags {
                _ if entry.stage_raw() != 0 => Staging::Conflicted,
                flags if flags.contains(Flags::INTENT_TO_ADD) => Staging::IntentToAdd,
                flags if flags.contains(Flags::ASSUME_VALID) => Staging::Unexamined,
                flags if flags.contains(Flags::SKIP_WORKTREE) => skipped.staging(cx, path)?,
                _ => Staging::Normal,
            };
            let Stat { mtime, ctime, ino, size, .. } = entry.stat;
            let (modified, changed) = ((mtime.secs, mtime.nsecs), (ctime.secs, ctime.nsecs));
            // A file written in the same clock tick as the index may have been written again since. Git marks such
            // entries of an earlier index with a size of zero.
            let vouches = staging == Staging::Normal && modified.max(changed) < written && size > 0;
            tracked.push(Tracked {
                path: path.into(),
                item,
                staging,
                vouched: vouches.then(|| digest(modified, changed, ino, size)),
            });
        }
        Ok(tracked.into())
    })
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
