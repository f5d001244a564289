//! A file system that ignores case or normalises Unicode lets us read a file by one spelling of its name, and reports
//! its events under another. So an event counts for every entry whose name folds to the same. Where the names are in
//! fact two files, that costs one needless look.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::entry::{Entry, Node};
use crate::base::maps::{WeakList, make_room};
use crate::base::{Map, Shared, text};

/// The entries whose names change when folded, by their parent's address and a hash of the folded name.
#[derive(Default)]
pub(super) struct Spellings(Map<(usize, u64), WeakList<Node>>);

impl Entry {
    fn spelling_key(&self, folded: &[u8]) -> (usize, u64) {
        (Arc::as_ptr(&self.0).addr(), xxh3_64(folded))
    }

    /// For a new entry, under the lock of its parent's `children`.
    pub(super) fn note_spelling(&self) {
        if self.tracking.watcher.is_none() {
            return;
        }
        let folded = text::folded(self.name().as_bytes());
        if *folded == *self.name().as_bytes() {
            return;
        }
        let Spellings(known) = &mut *self.tracking.spellings.lock();
        make_room(known, WeakList::is_alive);
        known.entry(self.parent().spelling_key(&folded)).or_default().push(&self.0);
    }

    /// The entries in this folder that `name` may stand for.
    pub(super) fn children_spelled_like(&self, name: &OsStr) -> Vec<Entry> {
        let folded = text::folded(name.as_bytes());
        let plain = self.children.lock().get(OsStr::from_bytes(&folded));
        let spellings = self.tracking.spellings.lock();
        let others = spellings.0.get(&self.spelling_key(&folded)).into_iter().flat_map(WeakList::iter);
        others.chain(plain).map(Shared).collect()
    }
}
