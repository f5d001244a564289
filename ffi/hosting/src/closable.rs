//! A cache that a host may keep a handle on for long after it is closed.

use std::sync::{Arc, Mutex};

use boardcache::{Cache, Error, ErrorKind, Result, Stats};

use crate::held;

/// Once it is closed, this holds nothing of the cache but its last stats. Clones share one state.
#[derive(Clone)]
pub struct ClosableCache(Arc<Mutex<State>>);

enum State {
    Open(Cache),
    Closed(Box<Stats>),
}

impl From<Cache> for ClosableCache {
    fn from(cache: Cache) -> Self {
        Self(Arc::new(Mutex::new(State::Open(cache))))
    }
}

impl ClosableCache {
    pub fn get(&self) -> Result<Cache> {
        match &*held(self.0.lock()) {
            State::Open(cache) => Ok(cache.clone()),
            State::Closed(_) => Err(Error::new(ErrorKind::Closed, "the cache is closed")),
        }
    }

    pub fn stats(&self) -> Stats {
        match &*held(self.0.lock()) {
            State::Open(cache) => cache.stats(),
            State::Closed(stats) => **stats,
        }
    }

    /// Blocks until the cache is closed, even if another thread began that. The cache is freed with no lock held.
    pub fn close(&self) {
        let Ok(cache) = self.get() else { return };
        cache.close();
        *held(self.0.lock()) = State::Closed(Box::new(cache.stats()));
    }
}
