use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Cx, Dependency, Dependents, Diagnostics, Facet, Graph, Observation};
use crate::base::maps::WeakMap;
use crate::base::sync::Mutex;
use crate::base::{Result, Run};

/// Stands in for state that is kept outside the graph: its readers listen on a key, and its writer raises that key.
pub struct Signals<K>(Mutex<WeakMap<K, Signal>>);

#[derive(Default)]
struct Signal {
    version: AtomicU32,
    dependents: Dependents,
}

impl<K> Default for Signals<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq> Signals<K> {
    pub fn listen(&self, cx: &mut Cx, key: K) {
        let mut signals = self.0.lock();
        let signal = signals.get(&key).unwrap_or_else(|| {
            let signal = Arc::default();
            signals.insert(key, &signal);
            signal
        });
        let version = signal.version.load(Relaxed);
        cx.depend(signal, 0, version);
    }

    /// Whether nobody has listened yet.
    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub fn raise(&self, key: &K) {
        let signal = self.0.lock().get(key);
        if let Some(signal) = signal {
            signal.raise();
        }
    }

    pub fn raise_all(&self) {
        let signals = self.0.lock().values();
        signals.iter().for_each(|signal| signal.raise());
    }
}

impl Signal {
    fn raise(&self) {
        self.version.fetch_add(1, Relaxed);
        self.dependents.mark_dirty(0);
    }
}

impl Dependency for Signal {
    fn observe(&self, _: Facet, _: &Graph, _: &Run) -> Result<Observation> {
        Ok(Observation { version: self.version.load(Relaxed), diagnostics: Diagnostics::default() })
    }

    fn dependents(&self) -> &Dependents {
        &self.dependents
    }
}
