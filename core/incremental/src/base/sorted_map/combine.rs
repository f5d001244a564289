//! Making one map of several.

use super::SortedMap;

impl<K: Ord + Clone, V: Clone> SortedMap<K, V> {
    /// All their entries. It opens only the parts whose ranges of keys overlap. If several have one key, any one holds.
    pub fn union(mut maps: Vec<Self>) -> Self {
        maps.retain(|map| !map.is_empty());
        if maps.is_sorted_by(Self::lies_below) {
            return Self::of_sorted_parts(maps);
        }
        // The one that starts lowest is last.
        maps.sort_by(|a, b| b.first_key().cmp(a.first_key()));
        let mut parts = Vec::new();
        while let Some(lowest) = maps.pop() {
            let Some(next) = maps.last().filter(|next| !lowest.lies_below(next)) else {
                parts.push(lowest);
                continue;
            };
            let mut pieces = lowest.parts().to_vec();
            if pieces.is_empty() {
                let (entries, limit) = (lowest.own_entries(), next.first_key());
                let below = &entries[..entries.partition_point(|(key, _)| key < limit)];
                let above = &entries[entries.partition_point(|(key, _)| key <= limit)..];
                parts.extend((!below.is_empty()).then(|| Self::with_entries(below.to_vec())));
                pieces.extend((!above.is_empty()).then(|| Self::with_entries(above.to_vec())));
            }
            for piece in pieces {
                maps.insert(maps.partition_point(|other| other.first_key() > piece.first_key()), piece);
            }
        }
        Self::of_sorted_parts(parts)
    }

    fn lies_below(&self, other: &Self) -> bool {
        self.last().is_none_or(|(key, _)| key < other.first_key())
    }
}
