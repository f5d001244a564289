//! The nodes and scenarios on one side of a session's work.

use std::sync::{Arc, OnceLock};

use super::changes::fixed_start;
use crate::base::{Map, PathKey, Result, Shared, SortedMap, text};
use crate::evals::capture;
use crate::evals::scenarios::{Scenario, Scenarios};
use crate::git::Oid;
use crate::git::tree_files::TreeFiles;
use crate::history::{History, Timeline};
use crate::inputs::{Entry, Inputs};
use crate::memo::{Cx, Graph};
use crate::spec::fields::{self, Declared};
use crate::spec::layout;
use crate::spec::relations::{self, Relation};
use crate::version::Version;

type Ids = Vec<Arc<str>>;

pub struct Side {
    /// By the path of each one's folder.
    pub nodes: SortedMap<PathKey, SideNode>,
    by_id: SortedMap<(Arc<str>, PathKey), ()>,
    /// The ids, by the [`fixed_start`] of each entry that their nodes list. Only a base needs it.
    by_entry: OnceLock<Map<Box<[u8]>, Ids>>,
}

impl PartialEq for Side {
    fn eq(&self, other: &Self) -> bool {
        self.nodes == other.nodes
    }
}

impl Side {
    /// The last node with this id.
    pub fn node(&self, id: &str) -> Option<&SideNode> {
        self.nodes.get(self.by_id.group(id).last()?.0)
    }

    /// At least the ids of the nodes with an entry that claims the path.
    pub fn ids_claiming<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Arc<str>> {
        let by_entry = self.by_entry.get_or_init(|| {
            let mut by_entry: Map<_, Vec<_>> = Map::default();
            for node in self.nodes.values() {
                let (related, scenarios) = (node.related(), node.scenarios.list.iter().flat_map(|it| &*it.entries));
                let entries = node.declared.code.iter().chain(&related).chain(scenarios);
                for start in text::distinct(entries.map(|entry| fixed_start(&entry.path))) {
                    by_entry.entry(start.as_bytes().into()).or_default().push(node.id.clone());
                }
            }
            by_entry
        });
        (0..=path.len()).filter_map(|end| by_entry.get(&path.as_bytes()[..end])).flatten()
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct SideNode {
    pub id: Arc<str>,
    pub folder: String,
    pub declared: Arc<Declared>,
    pub has_evals: bool,
    /// Those of the `eval.md` beside its `spec.md`.
    pub scenarios: Arc<Scenarios>,
}

impl SideNode {
    /// Its own `related` entries, and those of its scenarios.
    pub fn related(&self) -> Vec<Relation> {
        let of_scenarios = self.scenarios.list.iter().flat_map(|it| relations::group("related", &it.related).entries);
        self.declared.related.iter().cloned().chain(of_scenarios).collect()
    }

    /// The scenario of this name, with its own `code` or else the node's.
    pub fn scenario(&self, name: &str) -> Option<(&Scenario, &[Relation])> {
        let scenario = self.scenarios.named(name)?;
        Some((scenario, if scenario.entries.is_empty() { &self.declared.code } else { &scenario.entries }))
    }
}

pub fn on_disk(cx: &mut Cx, history: &Shared<History>, root: &Entry) -> Result<Arc<Side>> {
    cx.memo((history.clone(), root.clone()), |cx, (history, root)| read(cx, history, root).map(Arc::new))
}

pub fn of_tree(cx: &mut Cx, timeline: &Timeline, tree: Oid) -> Result<Arc<Side>> {
    cx.memo((timeline.clone(), tree), |cx, (timeline, tree)| {
        let store = &timeline.store;
        let root = &store.repository.root;
        // A tree never changes, so its record and its memos are not kept. Nor are its diagnostics, which no edit mends.
        let read_tree = || {
            let files = TreeFiles::new(store.objects.clone(), cx.run.clone(), root.path(), *tree);
            let inputs = Inputs::of_source(Arc::new(files), root);
            let outcome = Graph::default().evaluate(cx.run, |cx| {
                let top = inputs.root().resolve(cx, root.path())?;
                read(cx, &timeline.history, &top)
            });
            Ok(outcome?.value)
        };
        if store.objects.replacements.is_empty() {
            root.share_by_id(tree.as_bytes(), read_tree)
        } else {
            read_tree().map(Arc::new)
        }
    })
}

fn read(cx: &mut Cx, history: &Shared<History>, root: &Entry) -> Result<Side> {
    let layout = layout::of(cx, root, Version::WITH_EVALS, false)?;
    let nodes = cx.map_values(&(history.clone(), root.clone()), &layout.places, |cx, (history, root), _, place| {
        let scenarios = if place.has_own_evals() {
            capture::scenarios_in(cx, history, root, &place.folder)?
        } else {
            Arc::default()
        };
        let (id, folder) = (place.id.clone(), String::from_utf8_lossy(&place.folder.path).into());
        Ok(Some(SideNode {
            id,
            folder,
            declared: fields::declared(cx, place)?,
            has_evals: place.evals.is_some(),
            scenarios,
        }))
    })?;
    Ok(Side { nodes, by_id: layout.by_id.clone(), by_entry: OnceLock::new() })
}
