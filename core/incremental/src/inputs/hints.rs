//! Turns a watcher's events into hints about which entries the next check should look at.

use std::ffi::OsStr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, Weak};

use super::entry::{Entry, NAMES, Node, SUBFOLDERS};
use crate::base::{Map, Shared};

/// An event named the entry: read it again, whatever its stamp says.
pub(super) const NAMED: u8 = 1;
/// Names came or went in this folder, and it is not known which.
pub(super) const RELIST: u8 = 2;
/// Memos hold different versions of it, so all must go.
pub(super) const TORN: u8 = 4;

/// The names that [`Hinted`] has for this folder came or went.
const SOME_NAMES: u8 = 8;

/// Past this many in one folder, listing it again is as cheap as looking at each.
const MOST_NAMES: usize = 64;

/// The entries that have hints.
#[derive(Default)]
pub(super) struct Hinted {
    entries: Vec<Weak<Node>>,
    /// By the address of the folder's entry, which `entries` keeps from being used again.
    names: Map<usize, Vec<Box<OsStr>>>,
}

pub(super) struct Hint {
    pub entry: Entry,
    pub bits: u8,
    /// Those that came or went in it.
    pub names: Vec<Box<OsStr>>,
}

impl Hinted {
    fn add(&mut self, entry: &Entry, hint: u8) {
        if entry.hints.fetch_or(hint, SeqCst) == 0 {
            self.entries.push(Arc::downgrade(&entry.0));
        }
    }

    fn add_name(&mut self, folder: &Entry, name: &OsStr) {
        let names = self.names.entry(Arc::as_ptr(&folder.0).addr()).or_default();
        let has_room = names.len() < MOST_NAMES;
        names.extend(has_room.then(|| name.into()));
        self.add(folder, if has_room { SOME_NAMES } else { RELIST });
    }

    pub fn take(&mut self) -> Vec<Hint> {
        let Self { entries, mut names } = std::mem::take(self);
        let hint = |entry: Arc<Node>| Hint {
            bits: entry.hints.swap(0, SeqCst),
            names: names.remove(&Arc::as_ptr(&entry).addr()).unwrap_or_default(),
            entry: Shared(entry),
        };
        entries.iter().filter_map(Weak::upgrade).map(hint).collect()
    }
}

impl Hint {
    /// For a check that has failed.
    pub fn put_back(&self) {
        self.entry.hint(if self.names.is_empty() { self.bits } else { self.bits | RELIST });
    }
}

/// What happened to a name in a watched folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Happening {
    Altered,
    FileCameOrWent,
    FolderCameOrWent,
}

impl Entry {
    pub(super) fn hint(&self, hint: u8) {
        self.tracking.hinted.lock().add(self, hint);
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
            self.tracking.hinted.lock().add_name(self, name);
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
        self.tracking.checked_last.lock().push(&self.0);
    }
}
