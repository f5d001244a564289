//! Deriving something from every entry of a large map, at the cost of the entries that changed.

use std::hash::{Hash, Hasher};

use super::{Cx, Key, Value};
use crate::base::{Result, SortedMap};

/// A result that can be put together from the results for neighbouring parts of a map.
pub trait Join: Value {
    /// They are in the order of their keys.
    fn join(parts: Vec<Self>) -> Self;
}

impl<K: Key + Ord + Clone, V: Value> Join for SortedMap<K, V> {
    fn join(parts: Vec<Self>) -> Self {
        Self::union(parts)
    }
}

/// For digests of sets, in which order plays no part.
impl Join for u128 {
    fn join(parts: Vec<Self>) -> Self {
        parts.into_iter().fold(0, Self::wrapping_add)
    }
}

/// A closure as part of a memo's key. It captures nothing, so all of one type are equal.
#[derive(Clone, Copy)]
struct Function<F>(F);

impl<F> PartialEq for Function<F> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<F> Eq for Function<F> {}

impl<F> Hash for Function<F> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Cx<'_> {
    /// Calls `derive` for each run of entries, and joins the results. Each part of the map is a memo, so only the runs
    /// that are new, or whose inputs have changed, are derived again. The top level is the caller's own work.
    pub fn by_parts<C, K, V, R, F>(&mut self, context: &C, map: &SortedMap<K, V>, derive: F) -> Result<R>
    where
        C: Key + Clone,
        K: Send + Sync + 'static,
        V: Send + Sync + 'static,
        R: Join,
        F: Fn(&mut Cx, &C, &[(K, V)]) -> Result<R> + Copy + Send + Sync + 'static,
    {
        const { assert!(size_of::<F>() == 0, "it takes all that it needs from the context") };
        if map.parts().is_empty() {
            return derive(self, context, map.own_entries());
        }
        let results = self.map(map.parts(), |cx, part| {
            cx.memo((context.clone(), part.by_address(), Function(derive)), |cx, (context, part, derive)| {
                cx.by_parts(context, part, derive.0)
            })
        })?;
        Ok(R::join(results))
    }

    /// [`Cx::by_parts`] that gives a map with the same keys, less those for which `derive` gives `None`.
    pub fn map_values<C, K, V, U, F>(
        &mut self,
        context: &C,
        map: &SortedMap<K, V>,
        derive: F,
    ) -> Result<SortedMap<K, U>>
    where
        C: Key + Clone,
        K: Key + Ord + Clone,
        V: Send + Sync + 'static,
        U: Value,
        F: Fn(&mut Cx, &C, &K, &V) -> Result<Option<U>> + Copy + Send + Sync + 'static,
    {
        self.by_parts(context, map, move |cx, context, entries| {
            let values = cx.map(entries, |cx, (key, value)| derive(cx, context, key, value))?;
            Ok(entries.iter().zip(values).filter_map(|((key, _), value)| value.map(|it| (key.clone(), it))).collect())
        })
    }
}
