//! A record as plain data, so that a later process can find out whether anything that was read has changed since.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::{Deserialize, Serialize, Serializer};

use super::Inputs;
use super::disk::{self, Digest, Kind, Sample};
use super::entry::{Entry, NAMES, STAMP};
use crate::base::sync::Mutex;
use crate::base::{Result, Run, Shared};

/// Threads share out the folders in runs of this many.
const FOLDERS_AT_ONCE: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub struct SavedRecord<'a> {
    /// Each folder, followed by all else that was asked about in it. Those that changed last come first, since they are
    /// the likeliest to have changed again.
    #[serde(borrow)]
    folders: Vec<Vec<SavedEntry<'a>>>,
}

#[derive(Serialize, Deserialize)]
struct SavedEntry<'a> {
    /// A folder has its whole path here.
    #[serde(borrow, serialize_with = "as_bytes")]
    name: Cow<'a, [u8]>,
    sample: Sample,
    /// Whether a memo has read the stamp itself.
    needs_stamp: bool,
    /// With the size limit that it was read under.
    content: Option<(Digest, u64)>,
    /// With whether it covers only the folders.
    listing: Option<(Digest, bool)>,
}

/// Serde would write them one by one.
fn as_bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

/// From the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Validity {
    Outdated,
    /// It holds, and has been given newer stamps that will spare the next check some reading.
    Restamped,
    Current,
}

impl SavedRecord<'_> {
    /// No job may be at work on `inputs`, which have to be those of the disk.
    pub fn add(&mut self, inputs: &Inputs) {
        let mut pending = vec![inputs.root.clone()];
        while let Some(folder) = pending.pop() {
            let (mut saved, children) =
                (vec![SavedEntry::of(&folder, folder.path().as_os_str())], folder.children.lock().values());
            for child in children.into_iter().map(Shared) {
                if child.seen.lock().sample.kind == Kind::Folder {
                    pending.push(child);
                } else {
                    saved.push(SavedEntry::of(&child, child.name()));
                }
            }
            self.folders.push(saved);
        }
        self.folders
            .sort_by_cached_key(|entries| std::cmp::Reverse(entries.iter().map(|it| it.sample.stamp.changed).max()));
    }

    /// Compares it with the disk, by the rules of a whole check, and stops at the first difference.
    pub fn check(&mut self, run: &Run) -> Validity {
        let is_outdated = AtomicBool::new(false);
        let shares: Vec<_> = self.folders.chunks_mut(FOLDERS_AT_ONCE).map(Mutex::new).collect();
        let results = run.map(&shares, |share| {
            let mut validity = Validity::Current;
            for folder in share.lock().iter_mut() {
                // An error is for the build, which follows, to meet.
                validity = validity.min(check_folder(run, folder).unwrap_or(Validity::Outdated));
                if validity == Validity::Outdated || is_outdated.load(Relaxed) {
                    is_outdated.store(true, Relaxed);
                    return Validity::Outdated;
                }
            }
            validity
        });
        results.into_iter().min().unwrap_or(Validity::Outdated)
    }
}

fn check_folder(run: &Run, entries: &mut [SavedEntry]) -> Result<Validity> {
    let Some((folder, inside)) = entries.split_first_mut() else { return Ok(Validity::Outdated) };
    let path = PathBuf::from(OsStr::from_bytes(&folder.name));
    let (mut validity, is_quiet) = folder.check(run, &path)?;
    // Nothing appears in a folder without moving its stamp.
    for entry in inside.iter_mut().filter(|entry| !is_quiet || entry.sample.kind != Kind::Absent) {
        if validity > Validity::Outdated {
            validity = validity.min(entry.check(run, &path.join(OsStr::from_bytes(&entry.name)))?.0);
        }
    }
    Ok(validity)
}

impl SavedEntry<'_> {
    fn of(entry: &Entry, name: &OsStr) -> Self {
        let (seen, asked) = (entry.seen.lock(), entry.asked.load(Relaxed));
        let folders_only = asked & (1 << NAMES) == 0;
        Self {
            name: name.as_bytes().to_vec().into(),
            sample: seen.sample.clone(),
            needs_stamp: asked & (1 << STAMP) != 0,
            content: seen.content,
            listing: seen.listing.as_ref().map(|listing| (listing.digest(folders_only), folders_only)),
        }
    }

    /// Also gives whether the stamp alone has vouched for it.
    fn check(&mut self, run: &Run, path: &Path) -> Result<(Validity, bool)> {
        run.stats.files_checked.bump();
        let now = disk::sample(path)?;
        if self.sample.is_replaced_by(&now) || (self.needs_stamp && now.stamp != self.sample.stamp) {
            return Ok((Validity::Outdated, false));
        }
        if self.sample.vouches_for(&now) {
            return Ok((Validity::Current, true));
        }
        if let Some((digest, limit)) = self.content {
            run.stats.files_read.add(u64::from(now.kind == Kind::File));
            if disk::read(path, &now.kind, limit)?.digest() != digest {
                return Ok((Validity::Outdated, false));
            }
        }
        if let Some((digest, folders_only)) = self.listing
            && disk::list(path, &now.kind)?.digest(folders_only) != digest
        {
            return Ok((Validity::Outdated, false));
        }
        let spares_reading = now.settled && (self.content.is_some() || self.listing.is_some());
        self.sample = now;
        Ok((if spares_reading { Validity::Restamped } else { Validity::Current }, false))
    }
}
