//! Turns a watcher's events into hints about which entries the next check should look at.

use std::ffi::OsStr;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::entry::{Entry, NAMES, SUBFOLDERS};

/// An event named the entry: read it again, whatever its stamp says.
pub(super) const NAMED: u8 = 1;
/// Names came or went in this folder.
pub(super) const RELIST: u8 = 2;
/// Memos hold different versions of it, so all must go.
pub(super) const TORN: u8 = 4;

/// What happened to a name in a watched folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Happening {
    Altered,
    FileCameOrWent,
    FolderCameOrWent,
}

impl Entry {
    pub(super) fn hint(&self, hint: u8) {
        let mut hinted = self.tracking.hinted.lock();
        if self.hints.fetch_or(hint, SeqCst) == 0 {
            hinted.push(Arc::downgrade(&self.0));
        }
    }

    pub(super) fn note_torn(&self) {
        self.hint(TORN);
        self.tracking.torn.store(true, Relaxed);
    }

    /// Makes the next check a whole one that also renews every watch.
    pub fn note_events_lost(&self) {
        self.tracking.events_lost.store(true, Relaxed);
    }

    /// Notes an event about the folder itself.
    pub fn note_own_event(&self) {
        self.hint(NAMED);
    }

    /// Notes an event about `name` in this folder. Returns whether it concerns anything that was read.
    pub fn note_event(&self, name: &OsStr, happening: Happening) -> bool {
        let listing_facets = match happening {
            Happening::Altered => 0,
            Happening::FileCameOrWent => 1 << NAMES,
            Happening::FolderCameOrWent => 1 << NAMES | 1 << SUBFOLDERS,
        };
        let relist = self.asked.load(SeqCst) & listing_facets != 0;
        if relist {
            self.hint(RELIST);
        }
        // A child that is added after this is sampled after it, and one that was added before is found below.
        let children = self.children.lock();
        self.events.fetch_add(1, SeqCst);
        drop(children);
        let named = self.children_spelled_like(name);
        for child in &named {
            child.hint(NAMED);
        }
        !named.is_empty() || relist
    }

    /// Whether the file of this name in this folder is one that [`Entry::follow_writes`] was called on.
    #[cfg(target_os = "linux")]
    pub fn stays_open(&self, name: &OsStr) -> bool {
        let child = self.children.lock().get(name);
        child.is_some_and(|child| child.stays_open.load(Relaxed))
    }

    /// Has each check that found a change end with this entry. Git writes `packed-refs` before it deletes a loose ref,
    /// so only that order of reading is sure to find the ref in one of the two.
    pub fn check_last(&self) {
        let mut list = self.tracking.checked_last.lock();
        list.retain(|other| other.strong_count() > 0 && other.as_ptr() != Arc::as_ptr(&self.0));
        list.push(Arc::downgrade(&self.0));
    }
}
