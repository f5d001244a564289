//! Tells whether a git command is in the middle of changing a work tree, so that no board shows its half-done work.
//!
//! These are the only files that are looked at outside the record. They decide when to read, never what a board holds.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::repository::Repository;
use crate::base::{Error, Result};
use crate::memo::Cx;

/// How long HEAD may name a branch that does not exist before that is believed.
const RENAMING: Duration = Duration::from_secs(1);

fn changed_at(path: &Path) -> Option<SystemTime> {
    let metadata = fs::metadata(path).ok()?;
    Some(UNIX_EPOCH + Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32))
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
        return Err(Error::transient(format!("the refs in {} keep changing while they are read", common.display())));
    }
    // The branch that it names may have been deleted since it was read, after a switch to another.
    repository.git.child("HEAD")?.kind(cx);
    repository.git.child("HEAD")?.confirm()
}
