//! What has been parsed, by the content that it was parsed from, so that all views with the same file share one result.

use std::any::{Any, TypeId};
use std::hash::BuildHasher;
use std::sync::{Arc, Weak};

use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use crate::base::Map;
use crate::base::diagnostic::Flaws;
use crate::base::maps::make_room;
use crate::base::sync::Mutex;

type Key = (TypeId, u128);
type Known = Map<Key, (Weak<dyn Any + Send + Sync>, Flaws)>;

/// A result lives for as long as some memo or board holds it.
pub struct ParsedFiles {
    /// Unknown to the authors of the files, so that no project can be made to collide with another's.
    seed: u64,
    known: Mutex<Known>,
}

impl Default for ParsedFiles {
    fn default() -> Self {
        Self { seed: std::hash::RandomState::new().hash_one(()), known: Mutex::default() }
    }
}

impl ParsedFiles {
    /// `T` has to have one parser, whose result depends on nothing but the bytes and `name`.
    pub(super) fn key<T: Any>(&self, name: &str, bytes: &[u8]) -> Key {
        (TypeId::of::<T>(), xxh3_128_with_seed(bytes, xxh3_64_with_seed(name.as_bytes(), self.seed)))
    }

    /// The same for content that goes by a name, such as a git object's id.
    pub(super) fn key_of_id<T: Any>(&self, name: &str, id: &[u8]) -> Key {
        (TypeId::of::<T>(), xxh3_128_with_seed(id, xxh3_64_with_seed(name.as_bytes(), !self.seed)))
    }

    pub(super) fn find<T: Any + Send + Sync>(&self, key: Key) -> Option<(Arc<T>, Flaws)> {
        find(&self.known.lock(), key)
    }

    /// Gives `made` back, unless another view has made the same meanwhile.
    pub(super) fn keep<T: Any + Send + Sync>(&self, key: Key, made: (Arc<T>, Flaws)) -> (Arc<T>, Flaws) {
        let mut known = self.known.lock();
        if let Some(found) = find(&known, key) {
            return found;
        }
        make_room(&mut known, |(value, _)| value.strong_count() > 0);
        known.insert(key, (Arc::downgrade(&made.0) as _, made.1.clone()));
        made
    }

    pub(super) fn get_or_make<T: Any + Send + Sync>(
        &self,
        key: Key,
        make: impl FnOnce() -> (T, Flaws),
    ) -> (Arc<T>, Flaws) {
        self.find(key).unwrap_or_else(|| {
            let (value, flaws) = make();
            self.keep(key, (Arc::new(value), flaws))
        })
    }
}

fn find<T: Any + Send + Sync>(known: &Known, key: Key) -> Option<(Arc<T>, Flaws)> {
    let (value, flaws) = known.get(&key)?;
    Some((value.upgrade()?.downcast().ok()?, flaws.clone()))
}
