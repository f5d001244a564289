//! Lets a process go by what an earlier one has read, under the same rule as a check: the stamp is settled, and has not moved.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use super::disk::{Fingerprint, Kind, Sample, Stamp};
use super::entry::{BYTES, Entry};
use super::listing::{Listing, Names};
use crate::base::Result;
use crate::memo::Cx;

/// Listings that outlast the process.
pub trait KeptListings {
    fn find(&self, folder: &Path, stamp: &Stamp) -> Option<Names>;
    fn is_keeping(&self) -> bool;
    fn keep(&self, folder: &Path, stamp: &Stamp, names: &Names);
}

impl Entry {
    /// Whether it came into the record after the last check.
    pub fn is_new(&self) -> bool {
        self.checks_before == self.tracking.checks.load(Relaxed)
    }

    /// The stamp of a new entry for a file, if any later write is sure to move it. An older entry may have been written
    /// since it was sampled, in a way that no check has looked for.
    pub fn lasting_stamp(&self) -> Option<Stamp> {
        self.seen.lock().sample.lasting_stamp(&Kind::File).filter(|_| self.is_new())
    }

    /// That of the bytes that were read, if they belong to its stamp.
    pub fn confirmed_fingerprint(&self) -> Result<Option<Fingerprint>> {
        let seen = self.seen.lock();
        let Some((fingerprint, _)) = seen.content else { return Ok(None) };
        Ok(self.still_has(&seen.sample.stamp)?.then_some(fingerprint))
    }

    /// A folder above it can be swapped for another and back, which moves no stamp inside. So what was read is kept under a
    /// stamp only if the path has that stamp afterwards too.
    fn still_has(&self, stamp: &Stamp) -> Result<bool> {
        Ok(self.tracking.sample(self.path())?.stamp == *stamp)
    }

    /// Records a [`Entry::read`] that was not made, since the file is known to have had these bytes under its lasting stamp.
    pub fn record_as_read(&self, cx: &mut Cx, bytes: Fingerprint, limit: u64) {
        self.ask(cx, BYTES);
        self.record_content(cx, &mut self.seen.lock(), bytes, limit);
    }

    pub(super) fn find_or_list(&self, recorded: &Sample, kept: &dyn KeptListings) -> Result<Listing> {
        let (tracking, path) = (&self.tracking, self.path());
        // The stamp stands in for a listing, so it has to be as recent: from after the last check, and after the watch began.
        let now = if self.is_new() && tracking.watcher.is_none() { recorded.clone() } else { tracking.sample(path)? };
        let stamp = now.lasting_stamp(&Kind::Folder).filter(|_| recorded.kind == Kind::Folder);
        if let Some(names) = stamp.and_then(|stamp| kept.find(path, &stamp)) {
            return Ok(Listing { names, barred: None });
        }
        let listing = tracking.list(path, &recorded.kind)?;
        if let Some(stamp) = stamp.filter(|_| listing.barred.is_none() && kept.is_keeping())
            && self.still_has(&stamp)?
        {
            kept.keep(path, &stamp, &listing.names);
        }
        Ok(listing)
    }
}
