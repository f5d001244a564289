//! Which entries raise events. Each one that cannot is checked by itself, and the others stay trusted.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use super::disk::Kind;
use super::entry::{Entry, Node, Seen};
use super::{Areas, Inputs, Tracking};
use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, Shared};

/// Watches on behalf of one [`Inputs`].
pub trait EntryWatcher: Send + Sync {
    /// Starts to report what happens to the entry, or inside it if it is a folder.
    fn watch(&self, entry: &Entry, areas: &Areas) -> Watched;
    /// Whether the file is mounted over its name, so that its folder hears nothing of writes to it.
    fn is_mount_point(&self, file: &Path) -> bool;
    /// Whether the event of a finished write may still be on its way after a drain.
    fn is_late(&self) -> bool;
}

pub enum Watched {
    /// Until this is dropped.
    Until(Box<dyn Send + Sync>),
    /// This watcher leaves such an entry to checks, and nothing is wrong.
    Polled,
    Refused(Refusal),
}

/// Why something cannot be watched, and what the user can do about it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Refusal {
    cause: Arc<str>,
    remedy: &'static str,
}

impl Refusal {
    pub fn new(cause: impl Into<Arc<str>>, remedy: &'static str) -> Self {
        Self { cause: cause.into(), remedy }
    }

    pub fn past_own_limit(limit: usize) -> Self {
        Self::new(
            format!("the limit of {limit} watches is used up"),
            "raise the option maxWatches, or close some sessions",
        )
    }
}

/// The entries that need a watch and have none.
#[derive(Default)]
pub(super) struct Unwatched {
    entries: BTreeMap<u64, Weak<Node>>,
    /// Of those entries that were refused one, by the same keys.
    refusals: BTreeMap<u64, Refusal>,
    last_serial: u64,
    /// The first refusal, until that has been reported.
    news: Option<String>,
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
            let mut unwatched = tracking.unwatched.lock();
            unwatched.entries.remove(serial);
            unwatched.refusals.remove(serial);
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
        let Some(watcher) = self.tracking.watcher.as_ref().filter(|_| is_wanted) else {
            seen.watch = Some(Watch::Unwanted);
            return;
        };
        let areas = self.tracking.areas.lock().clone();
        seen.watch = Some(match watcher.watch(self, &areas) {
            Watched::Until(guard) => Watch::Active { _until_dropped: guard },
            Watched::Polled => self.list_as_unwatched(None),
            Watched::Refused(refusal) => self.list_as_unwatched(Some(refusal)),
        });
    }

    fn list_as_unwatched(&self, refusal: Option<Refusal>) -> Watch {
        let unwatched = &mut *self.tracking.unwatched.lock();
        unwatched.last_serial += 1;
        unwatched.entries.insert(unwatched.last_serial, Arc::downgrade(&self.0));
        if let Some(refusal) = refusal {
            if unwatched.refusals.is_empty() {
                let (path, Refusal { cause, remedy }) = (self.path().display(), &refusal);
                unwatched.news =
                    Some(format!("cannot watch {path}: {cause}; reads check it on the disk instead; {remedy}"));
            }
            unwatched.refusals.insert(unwatched.last_serial, refusal);
        }
        Watch::Failed(self.tracking.clone(), unwatched.last_serial)
    }
}

impl Inputs {
    pub fn has_watcher(&self) -> bool {
        self.tracking.watcher.is_some()
    }

    pub fn has_late_events(&self) -> bool {
        self.tracking.watcher.as_ref().is_some_and(|watcher| watcher.is_late())
    }

    /// Whether a drain of the watcher brings an event for every finished change to what was read.
    pub fn is_fully_watched(&self) -> bool {
        self.has_watcher() && !self.has_late_events() && self.tracking.unwatched.lock().entries.is_empty()
    }

    /// It applies to the watches that start from now on, and to the entries that were polled for lack of an area.
    pub fn set_areas(&self, areas: Arc<Areas>) {
        let is_new = std::mem::replace(&mut *self.tracking.areas.lock(), areas.clone()) != areas;
        if !is_new || !self.has_late_events() {
            return;
        }
        let all: Vec<_> = self.tracking.unwatched.lock().entries.values().cloned().collect();
        let entries = all.iter().filter_map(Weak::upgrade).map(Shared);
        for entry in entries.filter(|entry| areas.outermost(entry.path()).is_some()) {
            entry.renew_watch(&mut entry.seen.lock());
            // A write may have come before the watch. A record with late events is polled, which takes this up.
            entry.note_own_event();
        }
    }

    /// Why it has stopped being fully watched, once.
    pub fn take_watch_failure(&self) -> Option<String> {
        self.tracking.unwatched.lock().news.take()
    }

    /// For each cause, one for each session's folder that lacks watches, and one for all else that does.
    pub fn watch_diagnostics(&self) -> Vec<Diagnostic> {
        let refused: Vec<_> = {
            let Unwatched { entries, refusals, .. } = &*self.tracking.unwatched.lock();
            refusals.iter().filter_map(|(key, refusal)| Some((entries.get(key)?.clone(), refusal.clone()))).collect()
        };
        let areas = self.tracking.areas.lock().clone();
        // Each with the innermost folder that holds all of its entries.
        let mut groups: BTreeMap<(Option<PathBuf>, Refusal), PathBuf> = BTreeMap::new();
        for (entry, refusal) in refused {
            let Some(entry) = entry.upgrade() else { continue };
            let session = areas.session_of(&entry.path).map(PathBuf::from);
            let holder = groups.entry((session, refusal)).or_insert_with(|| entry.path.to_path_buf());
            while !entry.path.starts_with(&holder) && holder.pop() {}
        }
        let describe = |((session, Refusal { cause, remedy }), holder): ((Option<PathBuf>, Refusal), PathBuf)| {
            let what = if session.is_some() { "this folder of a session" } else { "it" };
            let cause = format!("not all of {what} can be watched, so reads are slower and frames come later: {cause}");
            Diagnostic::new(DiagnosticCode::WatchRefused, &session.unwrap_or(holder), cause, remedy)
        };
        groups.into_iter().map(describe).collect()
    }

    /// The highest entry of each group that is not watched.
    pub(super) fn unwatched_tops(&self) -> Vec<Entry> {
        // Dropping an entry takes this lock, so none is upgraded under it.
        let all: Vec<_> = self.tracking.unwatched.lock().entries.values().cloned().collect();
        let entries = all.iter().filter_map(Weak::upgrade).map(Shared);
        entries.filter(|entry| entry.parent() == entry || !entry.parent().seen.lock().is_unwatched()).collect()
    }
}
