//! The nodes that a session's work can affect, found without going through the others.

use std::sync::Arc;

use super::changes::Changes;
use super::sides::{self, Side};
use crate::base::{PathKey, Result, Set, Shared, SortedMap};
use crate::git::Oid;
use crate::history::Timeline;
use crate::memo::Cx;
use crate::spec::work_tree::repository;

pub struct Sides {
    pub base: Arc<Side>,
    pub head: Arc<Side>,
    /// The folders in which the two have different nodes.
    differing: SortedMap<PathKey, ()>,
}

pub fn sides_of(cx: &mut Cx, timeline: &Timeline, changes: &Changes) -> Result<Shared<Sides>> {
    let head = changes.dirty.is_empty().then(|| timeline.history.tree(changes.head));
    sides(cx, timeline, timeline.history.tree(changes.base), head)
}

/// With no `head` tree, that side is on the disk.
fn sides(cx: &mut Cx, timeline: &Timeline, base: Oid, head: Option<Oid>) -> Result<Shared<Sides>> {
    cx.memo_with_previous(
        (timeline.clone(), base, head),
        |cx, (timeline, base, head), previous: Option<&Shared<Sides>>| {
            let base = sides::of_tree(cx, timeline, *base)?;
            let head = match head {
                Some(tree) => sides::of_tree(cx, timeline, *tree)?,
                None => sides::on_disk(cx, &timeline.history, &repository(timeline).root)?,
            };
            // To start with, the head is taken to have been the base.
            let previous = previous.filter(|previous| Arc::ptr_eq(&previous.base, &base));
            let (old_head, differing) =
                previous.map_or((&base, SortedMap::default()), |it| (&it.head, it.differing.clone()));
            let changes = old_head.nodes.changes_to(&head.nodes);
            let edits = changes.iter().map(|it| (it.key.clone(), (base.nodes.get(it.key) != it.new).then_some(())));
            let differing = differing.edited(edits);
            Ok(Shared::new(Sides { base, head, differing }))
        },
    )
}

/// At least the ids of the nodes that differ, have a changed file of their own, or claim a changed path. One that does not
/// differ has the same folder and entries on both sides, so the base answers for it.
pub fn ids(Sides { base, head, differing }: &Sides, changes: &Changes) -> Set<Arc<str>> {
    let on_both_sides = differing.keys().flat_map(|folder| [base.nodes.get(folder), head.nodes.get(folder)]);
    let mut ids: Set<_> = on_both_sides.flatten().map(|node| node.id.clone()).collect();
    // Paths are compared as text, in which different bytes can look the same.
    if changes.count() > base.nodes.len() || changes.paths().any(|path| !is_plain_text(path)) {
        ids.extend(base.nodes.values().map(|node| node.id.clone()));
        return ids;
    }
    for path in changes.paths().map(|path| String::from_utf8_lossy(path)) {
        let folder = path.rsplit_once('/').and_then(|(folder, _)| base.nodes.get(&PathKey::from(folder.as_bytes())));
        ids.extend(base.ids_claiming(&path).chain(folder.map(|node| &node.id)).cloned());
    }
    ids
}

fn is_plain_text(path: &[u8]) -> bool {
    !String::from_utf8_lossy(path).contains(char::REPLACEMENT_CHARACTER)
}
