use std::hash::Hash;

use super::{Cx, Signals};
use crate::base::SortedMap;
use crate::base::sync::RwLock;

/// A map whose readers each depend on one key. Were they to read a memo of the whole map, any change to it would make
/// all of them dirty.
pub struct Table<K, V> {
    entries: RwLock<SortedMap<K, V>>,
    signals: Signals<K>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { entries: RwLock::default(), signals: Signals::default() }
    }
}

impl<K: Ord + Hash + Clone, V: PartialEq + Clone> Table<K, V> {
    /// Only the root of a run may call this, and before any memo of that run reads the table.
    pub fn set(&self, entries: &SortedMap<K, V>) {
        let old = std::mem::replace(&mut *self.entries.write(), entries.clone());
        if !self.signals.is_empty() {
            old.changes_to(entries).iter().for_each(|change| self.signals.raise(change.key));
        }
    }

    pub fn get(&self, cx: &mut Cx, key: &K) -> Option<V> {
        self.signals.listen(cx, key.clone());
        self.entries.read().get(key).cloned()
    }
}

/// One value that comes from outside the graph.
pub type Input<V> = Table<(), V>;

impl<V: PartialEq + Clone> Input<V> {
    /// See [`Table::set`].
    pub fn set_value(&self, value: V) {
        self.set(&SortedMap::from_iter([((), value)]));
    }

    pub fn value(&self, cx: &mut Cx) -> V {
        self.get(cx, &()).expect("an input is set before it is read")
    }
}
