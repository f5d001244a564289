//! Editing a map, and finding what an edit has changed.

use std::cmp::Ordering;

use super::{SortedMap, add_runs, sorted_by_key};
use crate::base::Set;

/// A key whose value differs between two maps.
pub struct Change<'a, K, V> {
    pub key: &'a K,
    pub old: Option<&'a V>,
    pub new: Option<&'a V>,
}

impl<K: Ord + Clone, V: PartialEq + Clone> SortedMap<K, V> {
    /// Sets each key to its value, or with `None` removes it. Of edits to one key, the last holds. An entry that is set to
    /// an equal value keeps the old one, and a part with no real change keeps its address.
    pub fn edited(&self, edits: impl IntoIterator<Item = (K, Option<V>)>) -> Self {
        let edits = sorted_by_key(edits.into_iter().collect());
        if self.is_empty() {
            return Self::of_sorted_entries(edits.into_iter().filter_map(|(key, value)| Some((key, value?))).collect());
        }
        let mut parts = Vec::new();
        self.add_edited(&edits, &mut parts);
        Self::of_sorted_parts(parts)
    }

    /// A map with the entries of `other`, which shares all that it can with this one.
    pub fn edited_to(&self, other: &Self) -> Self {
        if self.is_empty() {
            return other.clone();
        }
        self.edited(self.changes_to(other).into_iter().map(|change| (change.key.clone(), change.new.cloned())))
    }

    /// Adds what takes this part's place: nothing, one part or several.
    fn add_edited(&self, mut edits: &[(K, Option<V>)], result: &mut Vec<Self>) {
        if edits.is_empty() {
            result.push(self.clone());
        } else if self.parts().is_empty() {
            match edited_entries(self.own_entries(), edits) {
                Some(entries) => add_runs(entries, Self::with_entries, result),
                None => result.push(self.clone()),
            }
        } else {
            let (old, mut new) = (self.parts(), Vec::with_capacity(self.parts().len() + 1));
            for (place, part) in old.iter().enumerate() {
                let next = old.get(place + 1);
                let count = edits.partition_point(|(key, _)| next.is_none_or(|next| key < next.first_key()));
                part.add_edited(&edits[..count], &mut new);
                edits = &edits[count..];
            }
            if new.iter().map(Self::address).eq(old.iter().map(Self::address)) {
                result.push(self.clone());
            } else {
                add_runs(new, Self::with_parts, result);
            }
        }
    }
}

/// `None` if the edits change nothing.
fn edited_entries<K: Ord + Clone, V: PartialEq + Clone>(
    mut rest: &[(K, V)],
    edits: &[(K, Option<V>)],
) -> Option<Vec<(K, V)>> {
    let (mut entries, mut is_changed) = (Vec::with_capacity(rest.len() + edits.len()), false);
    for (key, new) in edits {
        let (before, from_key) = rest.split_at(rest.partition_point(|(other, _)| other < key));
        entries.extend_from_slice(before);
        let old = from_key.first().filter(|(other, _)| other == key);
        rest = &from_key[usize::from(old.is_some())..];
        if old.map(|(_, value)| value) == new.as_ref() {
            entries.extend(old.cloned());
        } else {
            entries.extend(new.clone().map(|value| (key.clone(), value)));
            is_changed = true;
        }
    }
    entries.extend_from_slice(rest);
    is_changed.then_some(entries)
}

impl<K: Ord, V: PartialEq> SortedMap<K, V> {
    /// In the order of the keys. It looks into no part that the two share.
    pub fn changes_to<'a>(&'a self, new: &'a Self) -> Vec<Change<'a, K, V>> {
        let [mut olds, mut news] =
            unshared_parts(self, new).map(|parts| parts.into_iter().flat_map(Self::iter).peekable());
        let mut changes = Vec::new();
        loop {
            let order = match (olds.peek(), news.peek()) {
                (None, None) => return changes,
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (Some(old), Some(new)) => old.0.cmp(&new.0),
            };
            let (old, new) = (olds.next_if(|_| order.is_le()), news.next_if(|_| order.is_ge()));
            let (key, _) = new.or(old).expect("one of the two has been taken");
            let (old, new) = (old.map(|(_, value)| value), new.map(|(_, value)| value));
            if old != new {
                changes.push(Change { key, old, new });
            }
        }
    }
}

/// The highest parts are opened first. A shared part has one height on both sides, so it shows on both before it is opened.
fn unshared_parts<'a, K, V>(old: &'a SortedMap<K, V>, new: &'a SortedMap<K, V>) -> [Vec<&'a SortedMap<K, V>>; 2] {
    if old.address() == new.address() {
        return [Vec::new(), Vec::new()];
    }
    let mut sides = [vec![old], vec![new]];
    loop {
        let height = sides.iter().flatten().map(|part| part.height()).max().unwrap_or(0);
        if height == 0 || sides.iter().any(|side| side.iter().all(|part| part.is_empty())) {
            return sides;
        }
        let opened = |part: &&'a SortedMap<K, V>| {
            if part.height() == height { part.parts() } else { std::slice::from_ref(*part) }
        };
        sides = sides.map(|side| side.iter().flat_map(opened).collect());
        let [in_old, in_new] = sides.each_ref().map(|side| side.iter().map(|part| part.address()).collect::<Set<_>>());
        sides[0].retain(|part| !in_new.contains(&part.address()));
        sides[1].retain(|part| !in_old.contains(&part.address()));
    }
}
