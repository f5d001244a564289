//! Objects that exist only in memory, such as the trees that `git commit` would write.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::{Object, Objects};
use crate::base::Map;
use crate::base::maps::WeakList;
use crate::base::sync::Mutex;
use crate::git::Oid;

/// Each id is the hash of its object, so these can never disagree with the repository.
pub type Unwritten = Map<Oid, Object>;

#[derive(Default)]
pub(super) struct UnwrittenSets {
    /// Spares the lock to every read of a store that never had any.
    has_any: AtomicBool,
    sets: Mutex<WeakList<Unwritten>>,
}

impl Objects {
    /// Makes these readable for as long as the caller holds them.
    pub fn add_unwritten(&self, set: &Arc<Unwritten>) {
        self.unwritten.sets.lock().push(set);
        self.unwritten.has_any.store(true, SeqCst);
    }

    pub fn unwritten(&self, id: &Oid) -> Option<Object> {
        if !self.unwritten.has_any.load(SeqCst) {
            return None;
        }
        self.unwritten.sets.lock().iter().find_map(|set| set.get(id).cloned())
    }
}
