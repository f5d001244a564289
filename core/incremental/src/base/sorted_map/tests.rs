use std::collections::BTreeMap;

use super::*;

type Model = BTreeMap<u32, u8>;

fn assert_holds(map: &SortedMap<u32, u8>, model: &Model, probe: u32) {
    assert!(map.iter().copied().eq(model.clone()));
    assert_eq!((map.len(), map.get(&probe)), (model.len(), model.get(&probe)));
    assert!(map.iter_after(|key| *key < probe).copied().eq(model.clone().split_off(&probe)));
}

#[test]
fn random_edits_give_the_entries_and_the_changes_that_a_plain_map_does() {
    for seed in 0..20 {
        let (mut rng, mut map, mut model) = (fastrand::Rng::with_seed(seed), SortedMap::default(), Model::new());
        for _ in 0..60 {
            let (count, removals) = (rng.choice([1, 3, 40, 3000]).unwrap(), rng.choice([0, 5, 10]).unwrap());
            let edits: Vec<_> =
                (0..count).map(|_| (rng.u32(..3000), (rng.u8(..10) >= removals).then(|| rng.u8(..3)))).collect();
            let (before, edited) = (model.clone(), map.edited(edits.clone()));
            for (key, value) in edits {
                _ = value.map(|value| model.insert(key, value)).unwrap_or_else(|| model.remove(&key));
            }
            assert_holds(&edited, &model, rng.u32(..3000));
            let expected = (0..3000).map(|key| (key, before.get(&key), model.get(&key))).filter(|it| it.1 != it.2);
            assert!(map.changes_to(&edited).iter().map(|it| (*it.key, it.old, it.new)).eq(expected));
            assert!(edited.edited_to(&model.clone().into_iter().collect()).by_address() == edited.by_address());
            map = edited;
        }
    }
}

#[test]
fn a_union_has_every_key_once_however_the_maps_overlap() {
    for seed in 0..200 {
        let (mut rng, mut model) = (fastrand::Rng::with_seed(seed), Model::new());
        let maps = (0..rng.usize(..50)).map(|_| {
            let (start, span) = (rng.u32(..5000), rng.choice([1, 20, 3000]).unwrap());
            let entries: Vec<_> = (0..rng.usize(..200)).map(|_| (start + rng.u32(..span), 0)).collect();
            model.extend(entries.clone());
            SortedMap::from_iter(entries)
        });
        let union = SortedMap::union(maps.collect());
        assert_holds(&union, &model, rng.u32(..5000));
        model.insert(2500, 1);
        assert_holds(&union.edited([(2500, Some(1))]), &model, 2500);
    }
}

#[test]
fn finding_one_edit_in_a_large_map_compares_one_part() {
    #[derive(Clone)]
    struct Counted<'a>(u8, &'a std::cell::Cell<usize>);
    impl PartialEq for Counted<'_> {
        fn eq(&self, other: &Self) -> bool {
            self.1.set(self.1.get() + 1);
            self.0 == other.0
        }
    }
    let comparisons = std::cell::Cell::new(0);
    let map: SortedMap<_, _> = (0..100_000).map(|key| (key, Counted(0, &comparisons))).collect();
    assert_eq!(map.changes_to(&map.edited([(777, Some(Counted(1, &comparisons)))])).len(), 1);
    assert!(comparisons.get() <= WIDTH + 1);
}
