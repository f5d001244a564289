//! Hash maps, and two that forget.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, Weak};

pub type Map<K, V> = foldhash::HashMap<K, V>;
pub type Set<K> = foldhash::HashSet<K>;

/// For a map of weak values, before each insertion. If it is full, the dead entries go, and it grows only if most are alive.
pub fn make_room<K: Hash + Eq, V>(map: &mut Map<K, V>, is_alive: impl Fn(&V) -> bool) {
    if map.len() == map.capacity() {
        map.retain(|_, value| is_alive(value));
        map.reserve(map.len() / 2);
    }
}

/// A few values, each for as long as somebody else holds it.
pub struct WeakList<T>(Vec<Weak<T>>);

impl<T> Default for WeakList<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> WeakList<T> {
    /// One that is there already moves to the end.
    pub fn push(&mut self, value: &Arc<T>) {
        self.0.retain(|other| other.strong_count() > 0 && other.as_ptr() != Arc::as_ptr(value));
        self.0.push(Arc::downgrade(value));
    }

    pub fn iter(&self) -> impl Iterator<Item = Arc<T>> {
        self.0.iter().filter_map(Weak::upgrade)
    }

    pub fn is_alive(&self) -> bool {
        self.0.iter().any(|value| value.strong_count() > 0)
    }
}

/// Finds values for as long as somebody else holds them.
pub struct WeakMap<K, V>(Map<K, Weak<V>>);

impl<K, V> Default for WeakMap<K, V> {
    fn default() -> Self {
        Self(Map::default())
    }
}

impl<K: Hash + Eq, V> WeakMap<K, V> {
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Arc<V>>
    where
        K: Borrow<Q>,
    {
        self.0.get(key)?.upgrade()
    }

    pub fn insert(&mut self, key: K, value: &Arc<V>) {
        make_room(&mut self.0, |value| value.strong_count() > 0);
        self.0.insert(key, Arc::downgrade(value));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn values(&self) -> Vec<Arc<V>> {
        self.0.values().filter_map(Weak::upgrade).collect()
    }
}

/// Keeps what was used lately, within a budget of bytes: when the young half is full, the old half goes.
pub struct Recent<K, V> {
    young: Map<K, (V, usize)>,
    old: Map<K, (V, usize)>,
    young_bytes: usize,
    pub budget: usize,
}

impl<K: Hash + Eq, V: Clone> Recent<K, V> {
    pub fn new(budget: usize) -> Self {
        Self { young: Map::default(), old: Map::default(), young_bytes: 0, budget }
    }

    pub fn get(&mut self, key: &K) -> Option<V> {
        if let Some((value, _)) = self.young.get(key) {
            return Some(value.clone());
        }
        let (key, (value, bytes)) = self.old.remove_entry(key)?;
        self.insert(key, value.clone(), bytes);
        Some(value)
    }

    /// Adds what has not been used yet, so that it is the first to go.
    pub fn insert_unused(&mut self, key: K, value: V, bytes: usize) {
        self.old.insert(key, (value, bytes));
    }

    pub fn reserve_unused(&mut self, count: usize) {
        self.old.reserve(count);
    }

    /// What was used lately, and the rest.
    pub fn halves(&self) -> [impl Iterator<Item = (&K, &V)>; 2] {
        [&self.young, &self.old].map(|half| half.iter().map(|(key, (value, _))| (key, value)))
    }

    pub fn insert(&mut self, key: K, value: V, bytes: usize) {
        let charged = bytes + size_of::<(K, V)>() + 32;
        if charged > self.budget / 2 {
            return;
        }
        if self.young_bytes + charged > self.budget / 2 {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            self.young_bytes = 0;
        }
        self.young_bytes += charged;
        self.young.insert(key, (value, bytes));
    }
}
