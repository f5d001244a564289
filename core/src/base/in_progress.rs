//! Lets threads that want the same result leave the work to the first.

use std::hash::Hash;
use std::time::{Duration, Instant};

use super::sync::{Condvar, Mutex};
use super::{Result, Run, Set};

/// How soon a thread that waits notices that it is cancelled.
const CANCEL_LATENCY: Duration = Duration::from_millis(5);

/// The keys that some thread is working on. A thread that holds a key may ask only for keys whose work never asks for
/// the one that it holds.
pub struct InProgress<K> {
    state: Mutex<State<K>>,
    released: Condvar,
}

struct State<K> {
    keys: Set<K>,
    waiting: usize,
}

/// Releases its keys when it is dropped, whether the work was done or failed.
pub struct Held<'a, K: Hash + Eq> {
    all: &'a InProgress<K>,
    pub keys: Vec<K>,
}

impl<K> Default for InProgress<K> {
    fn default() -> Self {
        Self { state: Mutex::new(State { keys: Set::default(), waiting: 0 }), released: Condvar::default() }
    }
}

impl<K: Hash + Eq + Copy> InProgress<K> {
    /// Waits until no other thread holds the key. The caller then has to look whether the work is still to be done.
    pub fn hold(&self, run: &Run, key: K) -> Result<Held<'_, K>> {
        let mut state = self.state.lock();
        while !state.keys.insert(key) {
            run.proceed()?;
            state.waiting += 1;
            state = self.released.wait(state, Some(Instant::now() + CANCEL_LATENCY));
            state.waiting -= 1;
        }
        Ok(Held { all: self, keys: vec![key] })
    }

    pub fn is_held(&self, key: &K) -> bool {
        self.state.lock().keys.contains(key)
    }

    /// Takes those of the keys that are free, without waiting.
    pub fn hold_free(&self, keys: &[K]) -> Held<'_, K> {
        let mut state = self.state.lock();
        Held { all: self, keys: keys.iter().copied().filter(|&key| state.keys.insert(key)).collect() }
    }
}

impl<K: Hash + Eq> Drop for Held<'_, K> {
    fn drop(&mut self) {
        let mut state = self.all.state.lock();
        for key in &self.keys {
            state.keys.remove(key);
        }
        if state.waiting > 0 {
            self.all.released.notify_all();
        }
    }
}
