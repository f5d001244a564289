//! Recognises a node after a change, even if its folder has moved.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::Arc;

use super::Linted;
use crate::base::Map;
use crate::spec::fields::Declared;
use crate::spec::layout::Place;

type Node = (Arc<Place>, Arc<Declared>);

fn folder((place, _): &Node) -> &[u8] {
    &place.folder.path
}

/// The folder that each node had before, by the one that it has now, if those differ. A node is known by its folder, or else
/// by its id, by what its spec lists, or by its spec's words.
pub fn old_folders<'a>(before: &'a Linted, after: &'a Linted) -> Map<&'a [u8], &'a [u8]> {
    let changes = before.specs.changes_to(&after.specs);
    let old = changes.iter().filter(|it| it.new.is_none()).filter_map(|it| it.old).collect();
    let new = changes.iter().filter(|it| it.old.is_none()).filter_map(|it| it.new).collect();
    let mut pairing = Pairing { old, new, folders: Map::default() };
    pairing.pair_by(|(place, _)| &place.id);
    pairing.pair_by(|(_, declared)| (&declared.code, &declared.related, &declared.title, &declared.body));
    pairing.pair_by(|(_, declared)| (&declared.title, &declared.desc, &declared.body));
    pairing.folders
}

struct Pairing<'a> {
    /// Those that have no partner yet.
    old: Vec<&'a Node>,
    new: Vec<&'a Node>,
    folders: Map<&'a [u8], &'a [u8]>,
}

impl<'a> Pairing<'a> {
    /// Nodes with one key are paired in their order.
    fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(&'a Node) -> K) {
        let mut waiting: Map<K, VecDeque<usize>> = Map::default();
        for (place, &node) in self.old.iter().enumerate() {
            waiting.entry(key(node)).or_default().push_back(place);
        }
        let mut old: Vec<_> = self.old.drain(..).map(Some).collect();
        self.new.retain(|&node| {
            let partner = waiting.get_mut(&key(node)).and_then(VecDeque::pop_front).and_then(|place| old[place].take());
            self.folders.extend(partner.map(|partner| (folder(node), folder(partner))));
            partner.is_none()
        });
        self.old.extend(old.into_iter().flatten());
    }
}
