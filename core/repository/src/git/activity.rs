//! Tells whether a git command is in the middle of changing a work tree, so that no board shows its half-done work.
//!
//! These are the only files that are looked at outside the record. They decide when to read, never what a board holds.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::repository::{Folders, Repository};
use crate::base::{Error, ErrorExt, Result};
use crate::memo::Cx;

/// How long HEAD may name a branch that does not exist before that is believed.
const RENAMING: Duration = Duration::from_secs(1);

/// A command that has shown no sign of life for this long is taken to have stopped or crashed.
const SILENCE: Duration = Duration::from_millis(500);
/// How long a checkout may take from writing the index to moving HEAD. No lock is held in between.
const MOVING_HEAD: Duration = Duration::from_millis(25);
/// A lock that is older was left behind, and delays nothing.
const STALE_LOCK: Duration = Duration::from_secs(10);

/// The signs of git's work in one work tree. Any command that rewrites its files or moves its HEAD changes them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Activity {
    /// When a lock was taken that is held while files are rewritten or HEAD is moved. A lock on the index that has
    /// content does not count: that one is held while a commit waits for its hooks or its editor.
    locked: Option<SystemTime>,
    /// The same for the index alone. A hook that watches refs runs while HEAD is locked.
    index_locked: Option<SystemTime>,
    index: Option<IndexWrite>,
    head_moved: Option<SystemTime>,
    /// The last step of a rebase, or of a series of picks, that has not stopped for the user.
    last_step: Option<SystemTime>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct IndexWrite {
    inode: u64,
    /// The file began as the lock, so this is when the command took that.
    begun: SystemTime,
    ended: SystemTime,
}

impl Activity {
    pub fn of(folders: &Folders) -> Self {
        let git = folders.git.path();
        let changed = |name: &str| changed_at(&git.join(name));
        let index_lock = fs::metadata(git.join("index.lock")).ok().filter(|lock| lock.len() == 0);
        // In the order in which a checkout moves from one to the next, so that it cannot slip between two.
        let index_locked = index_lock.and_then(|lock| change_time(&lock));
        let index = fs::metadata(git.join("index")).ok().and_then(|index| {
            let ended = change_time(&index)?;
            Some(IndexWrite { inode: index.ino(), begun: index.created().unwrap_or(ended - MOVING_HEAD), ended })
        });
        let head_moved = changed("logs/HEAD").or_else(|| changed("reftable")).max(changed("HEAD"));
        let locked = index_locked.or_else(|| changed("HEAD.lock"));
        let series = ["rebase-merge", "rebase-apply", "sequencer"].into_iter().find_map(changed);
        let last_step = series.filter(|_| !git.join("rebase-merge/stopped-sha").exists());
        Self { locked, index_locked, index, head_moved, last_step }
    }

    /// Whether these are the signs of a command that has rewritten files and has not moved HEAD. It has either not got
    /// that far or, like `git restore`, has ended without doing so.
    pub fn may_be_half_done(&self, files_changed: Option<SystemTime>) -> bool {
        let is_young = |time: SystemTime| time.elapsed().is_ok_and(|age| age < STALE_LOCK);
        let has_written = |changed| {
            let under_lock = self.locked.is_some_and(|locked| is_young(locked) && self.has_rewritten(changed, locked));
            let unfollowed = self.index.filter(|index| is_young(index.ended) && self.head_moved < Some(index.ended));
            under_lock || unfollowed.is_some_and(|index| index.begun <= changed && changed <= index.ended + MOVING_HEAD)
        };
        self.last_step.is_some_and(is_young) || files_changed.is_some_and(has_written)
    }

    /// Until when git has to be taken for busy, if these signs stay as they are. `files_changed` is when a file of the
    /// work tree that the board reads last changed, if one has since the last board.
    pub fn busy_until(&self, files_changed: Option<SystemTime>) -> Option<SystemTime> {
        let in_series = self.last_step.map(|step| step + SILENCE);
        let Some(changed) = files_changed else { return in_series };
        let is_young = |time: &SystemTime| time.elapsed().is_ok_and(|age| age < STALE_LOCK);
        let rewriting = self.locked.filter(is_young).filter(|&locked| self.has_rewritten(changed, locked));
        let awaits_head = self.index.filter(|index| index.begun <= changed && self.head_moved < Some(index.ended));
        let awaits_head = awaits_head.map(|index| index.ended + MOVING_HEAD);
        in_series.max(rewriting.map(|_| changed + SILENCE)).max(awaits_head)
    }

    /// The same with no earlier board, as in a hook. Each step of a rebase is then as good a state as any.
    pub fn busy_at_start_until(&self) -> Option<SystemTime> {
        self.index_locked.map(|locked| locked + SILENCE)
    }

    /// Whether the change came under this lock, or under that of the index which was written just before it.
    fn has_rewritten(&self, changed: SystemTime, locked: SystemTime) -> bool {
        let just_before = self.index.filter(|index| index.ended + MOVING_HEAD >= locked);
        changed >= just_before.map_or(locked, |index| index.begun.min(locked))
    }
}

/// Whether a git process in this work tree is running, or waiting for the processor or the disk. On a busy machine that
/// can outlast any fixed pause. One that waits for a hook, an editor or its input does not count. Only Linux tells.
pub fn is_git_running(root: &Path) -> bool {
    let is_git_there = |process: &Path| {
        fs::read_link(process.join("cwd")).is_ok_and(|folder| folder == root)
            && fs::read_to_string(process.join("stat"))
                .is_ok_and(|stat| stat.contains(" (git) R ") || stat.contains(" (git) D "))
    };
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let is_process = |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes().iter().all(u8::is_ascii_digit);
    processes.filter(is_process).any(|process| is_git_there(&process.path()))
}

fn change_time(metadata: &fs::Metadata) -> Option<SystemTime> {
    Some(UNIX_EPOCH + Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32))
}

fn changed_at(path: &Path) -> Option<SystemTime> {
    change_time(&fs::metadata(path).ok()?)
}

/// Fails, for the job to try again, while HEAD may only seem to have no commit. `git branch -m` deletes the old branch
/// before it points HEAD to the new one, and holds no lock in between.
pub fn confirm_unborn(cx: &mut Cx, repository: &Repository) -> Result<()> {
    let (git, common) = (repository.git.path(), repository.common.path());
    let witness = if repository.reftable { "index" } else { "logs/HEAD" };
    let has_had_commits = [witness, "ORIG_HEAD", "COMMIT_EDITMSG"].iter().any(|name| git.join(name).exists());
    let written = [git.join("HEAD"), git.join("logs/HEAD"), common.join("refs/heads"), common.join("reftable")];
    let last_write = written.iter().filter_map(|path| changed_at(path)).max();
    if has_had_commits && last_write.is_some_and(|time| time.elapsed().is_ok_and(|age| age < RENAMING)) {
        return Err(Error::transient(
            common,
            format!("the refs in {} keep changing while they are read", common.display()),
        ));
    }
    // The branch that it names may have been deleted since it was read, after a switch to another.
    repository.git.child("HEAD")?.kind(cx);
    repository.git.child("HEAD")?.confirm()
}
