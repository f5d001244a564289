//! Lets threads that want the same result leave the work to the first.

use std::hash::Hash;
use std::thread::{self, Thread};

use super::sync::Mutex;
use super::{Result, Run, Set};

/// The keys that some thread is working on. A thread that holds a key may ask only for keys whose work never asks for
/// the one that it holds. With `()` for a key, it is a lock that a caller can stop waiting for.
pub struct InProgress<K>(Mutex<State<K>>);

struct State<K> {
    keys: Set<K>,
    waiting: Vec<Thread>,
}

/// Releases its keys when it is dropped, whether the work was done or failed.
pub struct Held<'a, K: Hash + Eq> {
    all: &'a InProgress<K>,
    pub keys: Vec<K>,
}

impl<K> Default for InProgress<K> {
    fn default() -> Self {
        Self(Mutex::new(State { keys: Set::default(), waiting: Vec::new() }))
    }
}

impl<K: Hash + Eq + Copy> InProgress<K> {
    /// Waits until no other thread holds the key. The caller then has to look whether the work is still to be done.
    pub fn hold(&self, run: &Run, key: K) -> Result<Held<'_, K>> {
        run.proceed()?;
        loop {
            let mut state = self.0.lock();
            if state.keys.insert(key) {
                return Ok(Held { all: self, keys: vec![key] });
            }
            state.waiting.push(thread::current());
            drop(state);
            run.sleep(None)?;
        }
    }

    pub fn is_held(&self, key: &K) -> bool {
        self.0.lock().keys.contains(key)
    }

    /// Takes those of the keys that are free, without waiting.
    pub fn hold_free(&self, keys: &[K]) -> Held<'_, K> {
        let mut state = self.0.lock();
        Held { all: self, keys: keys.iter().copied().filter(|&key| state.keys.insert(key)).collect() }
    }
}

impl<K: Hash + Eq> Drop for Held<'_, K> {
    fn drop(&mut self) {
        let mut state = self.all.0.lock();
        for key in &self.keys {
            state.keys.remove(key);
        }
        state.waiting.drain(..).for_each(|waiter| waiter.unpark());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::ErrorKind;

    #[test]
    fn a_waiter_is_woken_by_its_cancellation_and_by_the_release() {
        let (lock, holder, runs) = (InProgress::default(), Run::new(1), [Run::new(1), Run::new(1)]);
        let held = lock.hold(&holder, ()).unwrap();
        thread::scope(|scope| {
            let [cancelled, patient] = runs.each_ref().map(|run| scope.spawn(|| lock.hold(run, ()).map(drop)));
            while lock.0.lock().waiting.len() < 2 {
                thread::yield_now();
            }
            runs[0].cancel.cancel();
            assert_eq!(cancelled.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
            assert!(!patient.is_finished());
            drop(held);
            assert_eq!(patient.join().unwrap(), Ok(()));
        });
    }
}
