//! Lays the sessions' ops over the nodes. An addition that names no node makes a ghost.

use std::sync::Arc;

use super::structure::Structure;
use crate::base::{Map, PathKey, Set, Shared, SortedMap, stringify};
use crate::sessions::session_list::Author;
use crate::spec::layout::Layout;
use crate::types::{Op, OpKind, Overlay};
use crate::version::Version;
use crate::worktrees::ops::{self, Proposal};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ghost {
    pub id: Arc<str>,
    pub path: String,
    pub parent: Option<String>,
}

/// The place of an op's author among the authors, and its own among that author's ops.
type OpPlace = (usize, usize);

/// JavaScript lists an object's array indexes first, and boards show that order. The rest follow their first ops.
pub type GhostOrder = (u32, OpPlace);

/// Each is made from the one before, by laying again only the ops that a change concerns.
#[derive(Clone)]
pub struct Overlays {
    /// By the session's path.
    pub ops: SortedMap<Arc<str>, Arc<[Op]>>,
    pub by_node: SortedMap<Arc<str>, Arc<[Overlay]>>,
    pub ghosts: SortedMap<GhostOrder, Ghost>,
    /// Every op, first by its `nodeId`.
    pub by_id: SortedMap<(Arc<str>, OpPlace), Arc<Op>>,
    /// Every op, first by the folder of its path and, for a move, also by the one that it left.
    by_folder: SortedMap<(PathKey, OpPlace), Arc<Op>>,
    layout: Shared<Layout>,
    proposals: SortedMap<Arc<str>, Proposal>,
    authors: Arc<Authors>,
}

/// When any of this changes, all ops are laid anew.
struct Authors {
    list: Shared<[Author]>,
    places_by_path: Map<Arc<str>, Vec<usize>>,
    branch_prefix: Option<String>,
    version: Version,
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn folder_name(path: &str) -> &str {
    folder_of(path).rsplit('/').next().unwrap_or_default()
}

/// Gives the op the id of its node.
fn named(layout: &Layout, op: &ops::Op) -> Op {
    let kept_name =
        op.from.as_ref().filter(|from| from.ends_with("/spec.md") && folder_name(from) == folder_name(&op.path));
    let id = [Some(&op.path), kept_name].into_iter().flatten().find_map(|path| layout.id_in_folder(folder_of(path)));
    Op {
        node_id: id.map_or(folder_name(&op.path), |id| id).into(),
        op: op.kind,
        path: op.path.clone(),
        from_path: op.from.clone(),
        to_path: op.from.as_ref().map(|_| op.path.clone()),
        committed: op.committed,
        dirty: op.dirty,
    }
}

impl Overlays {
    pub fn of(structure: &Structure, authors: &Shared<[Author]>, previous: Option<&Self>) -> Self {
        let (branch_prefix, version) = (&structure.settings.branch_prefix, structure.version);
        let is_for_these =
            |it: &Authors| (&it.list, &it.branch_prefix, it.version) == (authors, branch_prefix, version);
        if let Some(previous) = previous.filter(|previous| is_for_these(&previous.authors)) {
            return previous.updated(structure);
        }
        let mut places_by_path: Map<_, Vec<_>> = Map::default();
        for (place, author) in authors.iter().enumerate() {
            places_by_path.entry(author.path.clone()).or_default().push(place);
        }
        let authors =
            Arc::new(Authors { list: authors.clone(), places_by_path, branch_prefix: branch_prefix.clone(), version });
        let empty = Self {
            ops: SortedMap::default(),
            by_node: SortedMap::default(),
            ghosts: SortedMap::default(),
            by_id: SortedMap::default(),
            by_folder: SortedMap::default(),
            layout: structure.layout.clone(),
            proposals: SortedMap::default(),
            authors,
        };
        empty.updated(structure)
    }

    fn updated(&self, structure: &Structure) -> Self {
        let mut next =
            Self { layout: structure.layout.clone(), proposals: structure.proposals.clone(), ..self.clone() };
        let proposal_changes = self.proposals.changes_to(&structure.proposals);
        let mut paths: Set<&Arc<str>> = proposal_changes.iter().map(|change| change.key).collect();
        let mut ids: Set<Arc<str>> = Set::default();
        if !self.by_id.is_empty() {
            for change in self.layout.places.changes_to(&structure.layout.places) {
                ids.extend(change.old.into_iter().chain(change.new).map(|place| place.id.clone()));
                for ((author, _), op) in self.ops_at_or_below(String::from_utf8_lossy(change.key).as_bytes()) {
                    paths.insert(&self.authors.list[author].path);
                    ids.insert(op.node_id.as_str().into());
                }
            }
        }
        next.name_ops(paths);
        ids.extend(self.by_id.changes_to(&next.by_id).iter().map(|change| change.key.0.clone()));
        // An addition is the parent of what is added below it, or moved there.
        for change in self.by_folder.changes_to(&next.by_folder).iter().filter(|_| !self.by_id.is_empty()) {
            if change.old.into_iter().chain(change.new).any(|op| op.op == OpKind::Added) {
                ids.extend(next.ops_at_or_below(&change.key.0).map(|(_, op)| op.node_id.as_str().into()));
            }
        }
        next.by_node = self.by_node.edited(ids.iter().map(|id| (id.clone(), next.overlays_on(id))));
        let gone = ids.iter().filter_map(|id| self.first_addition(id)).map(|(order, _)| (order, None));
        let ghosts = ids.iter().filter_map(|id| {
            let (order, op) = next.first_addition(id)?;
            Some((order, Some(Ghost { id: id.clone(), path: op.path.clone(), parent: next.owner(&op.path) })))
        });
        next.ghosts = self.ghosts.edited(gone.chain(ghosts));
        next
    }

    /// Takes the ops of these sessions from the proposals again, and indexes them.
    fn name_ops(&mut self, paths: Set<&Arc<str>>) {
        let (mut by_path, mut by_id, mut by_folder) = (Vec::new(), Vec::new(), Vec::new());
        for path in paths {
            let Some(authors) = self.authors.places_by_path.get(path) else { continue };
            let name_all = |proposal: &Proposal| proposal.ops.iter().map(|op| named(&self.layout, op)).collect();
            let (old, new): (_, Option<Arc<[Op]>>) = (self.ops.get(path), self.proposals.get(path).map(name_all));
            for (ops, is_new) in [(old, false), (new.as_ref(), true)].into_iter().filter(|_| old != new.as_ref()) {
                for (number, op) in ops.into_iter().flat_map(|ops| ops.iter()).enumerate() {
                    let held = is_new.then(|| Arc::new(op.clone()));
                    for place in authors.iter().map(|&author| (author, number)) {
                        by_id.push(((op.node_id.as_str().into(), place), held.clone()));
                        for path in [&op.path].into_iter().chain(&op.from_path) {
                            by_folder.push(((folder_of(path).as_bytes().into(), place), held.clone()));
                        }
                    }
                }
            }
            by_path.push((path.clone(), new));
        }
        (self.ops, self.by_id) = (self.ops.edited(by_path), self.by_id.edited(by_id));
        self.by_folder = self.by_folder.edited(by_folder);
    }

    fn ops_at_or_below(&self, folder: &[u8]) -> impl Iterator<Item = (OpPlace, &Arc<Op>)> + use<'_> {
        let folder = PathKey::from(folder);
        let from_folder = self.by_folder.iter_after(|(other, _)| *other < folder);
        let within = from_folder.take_while(move |((other, _), _)| *other == folder || other.is_inside(&folder));
        within.map(|((_, place), op)| (*place, op))
    }

    /// The id of the nearest node above the spec at `path`, counting those that sessions add.
    fn owner(&self, path: &str) -> Option<String> {
        let mut above = std::iter::successors(Some(folder_of(path)), |folder| Some(folder.rsplit_once('/')?.0)).skip(1);
        above.find_map(|folder| {
            let key = PathKey::from(folder.as_bytes());
            let added = self.by_folder.group(&key).filter(|(_, op)| op.op == OpKind::Added).last();
            added.map(|(_, op)| op.node_id.clone()).or_else(|| Some(self.layout.id_in_folder(folder)?.to_string()))
        })
    }

    /// The op that makes a ghost of this id, if there is one.
    fn first_addition(&self, id: &str) -> Option<(GhostOrder, &Op)> {
        let (place, op) = self.by_id.group(id).find(|(_, op)| op.op == OpKind::Added)?;
        (!self.layout.has_id(id)).then(|| ((stringify::array_index(id).unwrap_or(u32::MAX), *place), &**op))
    }

    pub fn ghost(&self, id: &str) -> Option<&Ghost> {
        self.ghosts.get(&self.ghost_order(id)?)
    }

    /// Its key in `ghosts`, if there is such a ghost.
    pub fn ghost_order(&self, id: &str) -> Option<GhostOrder> {
        Some(self.first_addition(id)?.0)
    }

    fn overlays_on(&self, id: &str) -> Option<Arc<[Overlay]>> {
        let (Authors { list, branch_prefix, version, .. }, is_real) = (&*self.authors, self.layout.has_id(id));
        let overlay = |(&(author, _), op): (&OpPlace, &Arc<Op>)| Overlay {
            op: op.op,
            source: list[author].path.to_string(),
            label: label(&list[author], branch_prefix.as_deref(), *version),
            branch: list[author].naming.branch.clone().map(Into::into),
            seed: list[author].seed.to_string(),
            committed: op.committed,
            dirty: op.dirty,
            to_parent: op.to_path.as_deref().and_then(|path| self.owner(path)),
        };
        let shown = self.by_id.group(id).filter(|(_, op)| is_real || op.op == OpKind::Added);
        Some(shown.map(overlay).collect::<Arc<[_]>>()).filter(|overlays| !overlays.is_empty())
    }
}

fn label(author: &Author, prefix: Option<&str>, version: Version) -> String {
    let branch = author.naming.branch.as_ref().and_then(|branch| branch.value().text());
    let node = author.naming.node.as_deref().or_else(|| branch.as_deref()?.strip_prefix(prefix?));
    let node = node.filter(|_| version.rules().has_session_node);
    [node, branch.as_deref()].into_iter().flatten().find(|text| !text.is_empty()).unwrap_or(&author.path).into()
}
