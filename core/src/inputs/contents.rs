//! What has been parsed, by the content that it was parsed from, so that all views with the same file share one result.

use std::any::{Any, TypeId};
use std::hash::BuildHasher;
use std::sync::{Arc, Weak};

use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use crate::base::Map;
use crate::base::diagnostic::Flaws;
use crate::base::sync::Mutex;

type Key = (TypeId, u128);

/// A result lives for as long as some memo or board holds it.
pub struct Contents {
    /// Unknown to the authors of the files, so that no project can be made to collide with another's.
    seed: u64,
    known: Mutex<Map<Key, (Weak<dyn Any + Send + Sync>, Flaws)>>,
}

impl Default for Contents {
    fn default() -> Self {
        Self { seed: std::hash::RandomState::new().hash_one(()), known: Mutex::default() }
    }
}

impl Contents {
    /// `T` has to have one parser, whose result depends on nothing but the bytes and `name`.
    pub(super) fn key<T: Any>(&self, name: &str, bytes: &[u8]) -> Key {
        (TypeId::of::<T>(), xxh3_128_with_seed(bytes, xxh3_64_with_seed(name.as_bytes(), self.seed)))
    }

    pub(super) fn get_or_make<T: Any + Send + Sync>(
        &self,
        key: Key,
        make: impl FnOnce() -> (T, Flaws),
    ) -> (Arc<T>, Flaws) {
        let find = |known: &Map<Key, (Weak<dyn Any + Send + Sync>, Flaws)>| {
            let (value, flaws) = known.get(&key)?;
            Some((value.upgrade()?.downcast().ok()?, flaws.clone()))
        };
        if let Some(found) = find(&self.known.lock()) {
            return found;
        }
        let (value, flaws) = make();
        let mut known = self.known.lock();
        // Another view may have made it meanwhile.
        if let Some(found) = find(&known) {
            return found;
        }
        if known.len() == known.capacity() {
            known.retain(|_, (value, _)| value.strong_count() > 0);
            let room = known.len() / 2;
            known.reserve(room);
        }
        let value = Arc::new(value);
        known.insert(key, (Arc::downgrade(&value) as _, flaws.clone()));
        (value, flaws)
    }
}
