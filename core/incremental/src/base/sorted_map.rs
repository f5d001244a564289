//! A sorted map that never changes. An edit gives a new map, which shares all untouched parts with the old one.
//!
//! It is what lets a change cost the same in a large collection as in a small one: two versions are compared, and work is
//! memoised, part by part, and a shared part is known by its address. No crate of persistent maps exposes its parts.

mod combine;
mod edit;
#[cfg(test)]
mod tests;

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::slice;
use std::sync::Arc;

pub use edit::Change;

/// The most entries, or parts, in one part. A change looks at all its neighbours in each part above it, while a first build
/// makes a memo for each part. So a smaller width speeds up the one and slows down the other.
const WIDTH: usize = 16;

/// A B-tree whose parts are maps themselves. No part is empty. Parts are split when they overflow and never merged, so
/// equal maps can differ in shape.
pub struct SortedMap<K, V>(Option<Arc<Part<K, V>>>);

struct Part<K, V> {
    len: usize,
    /// 0 if it has entries, and otherwise more than that of any of its parts.
    height: usize,
    /// One of these two is empty.
    entries: Box<[(K, V)]>,
    parts: Box<[SortedMap<K, V>]>,
}

impl<K, V> Default for SortedMap<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K, V> Clone for SortedMap<K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Equal maps of different shapes count as unequal. An edit that changes nothing keeps the shape.
impl<K: PartialEq, V: PartialEq> PartialEq for SortedMap<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
            || (self.len() == other.len() && self.own_entries() == other.own_entries() && self.parts() == other.parts())
    }
}

impl<K: Eq, V: Eq> Eq for SortedMap<K, V> {}

/// Of entries with one key, the last holds.
impl<K: Ord, V> FromIterator<(K, V)> for SortedMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self::of_sorted_entries(sorted_by_key(entries.into_iter().collect()))
    }
}

/// Of pairs with one key, the last is kept.
fn sorted_by_key<K: Ord, T>(mut pairs: Vec<(K, T)>) -> Vec<(K, T)> {
    if !pairs.is_sorted_by(|a, b| a.0 < b.0) {
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        pairs.dedup_by(|later, earlier| {
            let is_repeat = later.0 == earlier.0;
            if is_repeat {
                std::mem::swap(later, earlier);
            }
            is_repeat
        });
    }
    pairs
}

/// Cuts the items into as few runs of at most [`WIDTH`] as will do, of nearly equal lengths, and makes a part of each.
fn add_runs<T, P>(items: Vec<T>, make_part: fn(Vec<T>) -> P, parts: &mut Vec<P>) {
    let mut items = items.into_iter();
    for runs_left in (1..=items.len().div_ceil(WIDTH)).rev() {
        let length = items.len().div_ceil(runs_left);
        parts.push(make_part(items.by_ref().take(length).collect()));
    }
}

impl<K, V> SortedMap<K, V> {
    fn with_entries(entries: Vec<(K, V)>) -> Self {
        if entries.is_empty() {
            return Self(None);
        }
        Self(Some(Arc::new(Part { len: entries.len(), height: 0, entries: entries.into(), parts: Box::default() })))
    }

    fn with_parts(mut parts: Vec<Self>) -> Self {
        if parts.len() < 2 {
            return parts.pop().unwrap_or_default();
        }
        let (len, height) = (parts.iter().map(Self::len).sum(), 1 + parts.iter().map(Self::height).max().unwrap_or(0));
        Self(Some(Arc::new(Part { len, height, entries: Box::default(), parts: parts.into() })))
    }

    fn of_sorted_entries(entries: Vec<(K, V)>) -> Self {
        if entries.len() <= WIDTH {
            return Self::with_entries(entries);
        }
        let mut parts = Vec::new();
        add_runs(entries, Self::with_entries, &mut parts);
        Self::of_sorted_parts(parts)
    }

    /// None may be empty, and the keys of each have to lie below those of the next.
    fn of_sorted_parts(mut parts: Vec<Self>) -> Self {
        while parts.len() > WIDTH {
            add_runs(std::mem::take(&mut parts), Self::with_parts, &mut parts);
        }
        Self::with_parts(parts)
    }

    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |part| part.len)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    fn height(&self) -> usize {
        self.0.as_ref().map_or(0, |part| part.height)
    }

    fn address(&self) -> usize {
        self.0.as_ref().map_or(0, |part| Arc::as_ptr(part).addr())
    }

    /// For a memo's key.
    pub fn by_address(&self) -> ByAddress<K, V> {
        ByAddress(self.clone())
    }

    /// The maps that it is made of, in order. A small one has none, and has [`SortedMap::own_entries`] instead.
    pub fn parts(&self) -> &[Self] {
        self.0.as_ref().map_or(&[], |part| &part.parts)
    }

    pub fn own_entries(&self) -> &[(K, V)] {
        self.0.as_ref().map_or(&[], |part| &part.entries)
    }

    /// The map must not be empty.
    fn first_key(&self) -> &K {
        self.parts().first().map_or_else(|| &self.own_entries()[0].0, Self::first_key)
    }

    pub fn last(&self) -> Option<&(K, V)> {
        self.parts().last().map_or_else(|| self.own_entries().last(), Self::last)
    }

    /// The place of the last part that starts with such a key, or else of the first part.
    fn last_part_starting(&self, is_low_enough: impl Fn(&K) -> bool) -> usize {
        self.parts().partition_point(|part| is_low_enough(part.first_key())).saturating_sub(1)
    }

    pub fn get_key_value<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&(K, V)>
    where
        K: Borrow<Q>,
    {
        let mut at = self;
        while let Some(part) = at.parts().get(at.last_part_starting(|first| first.borrow() <= key)) {
            at = part;
        }
        let entries = at.own_entries();
        entries.binary_search_by(|(other, _)| other.borrow().cmp(key)).ok().map(|place| &entries[place])
    }

    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.get_key_value(key).map(|(_, value)| value)
    }

    pub fn contains_key<Q: Ord + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.get(key).is_some()
    }

    pub fn iter(&self) -> Entries<'_, K, V> {
        self.iter_after(|_| false)
    }

    /// Leaves out the entries at the start whose keys are skipped. Once a key is not, no higher one may be.
    pub fn iter_after(&self, is_skipped: impl Fn(&K) -> bool) -> Entries<'_, K, V> {
        let (mut at, mut later) = (self, Vec::new());
        while let Some((part, rest)) = at.parts()[at.last_part_starting(&is_skipped)..].split_first() {
            later.push(rest.iter());
            at = part;
        }
        let entries = at.own_entries();
        Entries { current: entries[entries.partition_point(|(key, _)| is_skipped(key))..].iter(), later }
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }
}

impl<A: Ord, B, V> SortedMap<(A, B), V> {
    /// In a map whose keys are pairs, the entries whose keys start with `first`.
    pub fn group<'a, 'q, Q: Ord + ?Sized>(
        &'a self,
        first: &'q Q,
    ) -> impl Iterator<Item = (&'a B, &'a V)> + use<'a, 'q, A, B, V, Q>
    where
        A: Borrow<Q>,
    {
        let from_first = self.iter_after(|(other, _)| other.borrow() < first);
        from_first
            .take_while(move |((other, _), _)| other.borrow() == first)
            .map(|((_, second), value)| (second, value))
    }
}

pub struct Entries<'a, K, V> {
    current: slice::Iter<'a, (K, V)>,
    /// The parts still to come at each level, the lowest level last.
    later: Vec<slice::Iter<'a, SortedMap<K, V>>>,
}

impl<'a, K, V> Iterator for Entries<'a, K, V> {
    type Item = &'a (K, V);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(entry) = self.current.next() {
                return Some(entry);
            }
            match self.later.last_mut()?.next() {
                Some(part) if part.parts().is_empty() => self.current = part.own_entries().iter(),
                Some(part) => self.later.push(part.parts().iter()),
                None => _ = self.later.pop(),
            }
        }
    }
}

/// A map that is compared and hashed by address, as a [`Shared`](super::Shared) is.
pub struct ByAddress<K, V>(SortedMap<K, V>);

impl<K, V> Default for ByAddress<K, V> {
    fn default() -> Self {
        Self(SortedMap::default())
    }
}

impl<K, V> Clone for ByAddress<K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K, V> Deref for ByAddress<K, V> {
    type Target = SortedMap<K, V>;

    fn deref(&self) -> &SortedMap<K, V> {
        &self.0
    }
}

impl<K, V> PartialEq for ByAddress<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl<K, V> Eq for ByAddress<K, V> {}

impl<K, V> Hash for ByAddress<K, V> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}
