//! Which entries raise events. Each one that cannot is checked by itself, and the others stay trusted.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use super::disk::Kind;
use super::entry::{Entry, Node, Seen};
use super::{Inputs, Tracking};
use crate::base::Shared;

/// Watches on behalf of one [`Inputs`].
pub trait EntryWatcher: Send + Sync {
    /// Starts to report what happens to the entry, or inside it if it is a folder, until the result is dropped. The
    /// error says why it cannot.
    fn watch(&self, entry: &Entry) -> Result<Box<dyn Send + Sync>, String>;
    /// Whether the file is mounted over its name, so that its folder hears nothing of writes to it.
    fn is_mount_point(&self, file: &Path) -> bool;
}

/// The entries that should be watched and are not.
#[derive(Default)]
pub(super) struct Unwatched {
    entries: BTreeMap<u64, Weak<Node>>,
    last_serial: u64,
    /// Why the first is not, until that has been reported.
    cause: Option<String>,
}

pub(super) enum Watch {
    /// There is no watcher, or nothing to watch, or the host has turned it off here.
    Unwanted,
    Active {
        _until_dropped: Box<dyn Send + Sync>,
    },
    /// With its key in [`Unwatched`].
    Failed(Arc<Tracking>, u64),
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Self::Failed(tracking, serial) = self {
            tracking.unwatched.lock().entries.remove(serial);
        }
    }
}

impl Seen {
    pub fn is_unwatched(&self) -> bool {
        matches!(self.watch, Some(Watch::Failed(..)))
    }
}

impl Entry {
    /// Turns the watches on or off for this folder and for what is first asked about below it from now on.
    pub fn set_watched(&self, watched: bool) {
        if self.muted.swap(!watched, Relaxed) == watched {
            let mut seen = self.seen.lock();
            if seen.watch.is_some() {
                self.renew_watch(&mut seen);
            }
        }
    }

    /// Any other file is covered by the watch of its folder.
    pub(super) fn needs_own_watch(&self, seen: &Seen) -> bool {
        seen.sample.kind == Kind::File
            && self.tracking.watcher.as_ref().is_some_and(|it| it.is_mount_point(self.path()))
    }

    /// The new watch starts before the old one ends, so that no event falls between the two.
    pub(super) fn renew_watch(&self, seen: &mut Seen) {
        let is_wanted = (seen.sample.kind == Kind::Folder || self.needs_own_watch(seen)) && !self.muted.load(Relaxed);
        let watch = match self.tracking.watcher.as_ref().filter(|_| is_wanted).map(|watcher| watcher.watch(self)) {
            None => Watch::Unwanted,
            Some(Ok(guard)) => Watch::Active { _until_dropped: guard },
            Some(Err(cause)) => {
                let unwatched = &mut *self.tracking.unwatched.lock();
                if unwatched.entries.is_empty() {
                    unwatched.cause = Some(format!("cannot watch {}: {cause}", self.path().display()));
                }
                unwatched.last_serial += 1;
                unwatched.entries.insert(unwatched.last_serial, Arc::downgrade(&self.0));
                Watch::Failed(self.tracking.clone(), unwatched.last_serial)
            }
        };
        seen.watch = Some(watch);
    }
}

impl Inputs {
    /// Whether every change to what was read will raise an event.
    pub fn is_fully_watched(&self) -> bool {
        self.tracking.watcher.is_some() && self.tracking.unwatched.lock().entries.is_empty()
    }

    /// Why it has stopped being fully watched, once.
    pub fn take_watch_failure(&self) -> Option<String> {
        self.tracking.unwatched.lock().cause.take()
    }

    /// The highest entry of each group that is not watched.
    pub(super) fn unwatched_tops(&self) -> Vec<Entry> {
        // Dropping an entry takes this lock, so none is upgraded under it.
        let all: Vec<_> = self.tracking.unwatched.lock().entries.values().cloned().collect();
        let entries = all.iter().filter_map(Weak::upgrade).map(Shared);
        entries.filter(|entry| entry.parent() == entry || !entry.parent().seen.lock().is_unwatched()).collect()
    }
}
