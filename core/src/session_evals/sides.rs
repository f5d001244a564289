//! The nodes and scenarios on one side of a session's work.

use std::sync::Arc;

use crate::base::{Map, Result};
use crate::evals::capture;
use crate::evals::scenarios::{Scenario, Scenarios};
use crate::git::Oid;
use crate::git::tree_files::TreeFiles;
use crate::inputs::{Entry, Inputs};
use crate::memo::{Cx, Graph};
use crate::spec::fields::{self, Declared};
use crate::spec::layout;
use crate::spec::relations::Relation;
use crate::spec::view::View;
use crate::version::Version;

/// By id.
#[derive(PartialEq, Eq)]
pub struct Side(pub Map<Arc<str>, SideNode>);

#[derive(PartialEq, Eq)]
pub struct SideNode {
    pub folder: String,
    pub declared: Arc<Declared>,
    /// Those of the `eval.md` beside its `spec.md`.
    pub scenarios: Arc<Scenarios>,
}

impl SideNode {
    /// The scenario of this name, with its own `code` or else the node's.
    pub fn scenario(&self, name: &str) -> Option<(&Scenario, &[Relation])> {
        let scenario = self.scenarios.named(name)?;
        Some((scenario, if scenario.entries.is_empty() { &self.declared.code } else { &scenario.entries }))
    }
}

pub fn on_disk(cx: &mut Cx, root: &Entry) -> Result<Arc<Side>> {
    cx.memo(root.clone(), |cx, root| read(cx, root).map(Arc::new))
}

pub fn of_tree(cx: &mut Cx, view: &View, tree: Oid) -> Result<Arc<Side>> {
    cx.memo((view.store.clone(), tree), |cx, (store, tree)| {
        let root = &store.repository.root;
        // A tree never changes, so its record and its memos are not kept. Nor are its diagnostics, which no edit mends.
        let read_tree = || {
            let files = TreeFiles::new(store.objects.clone(), cx.run.clone(), root.path(), *tree);
            let inputs = Inputs::of_source(Arc::new(files), root);
            let outcome = Graph::default().evaluate(cx.run, |cx| {
                let top = inputs.root().resolve(cx, root.path())?;
                read(cx, &top)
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

fn read(cx: &mut Cx, root: &Entry) -> Result<Side> {
    let layout = layout::of(cx, root, Version::WITH_EVALS, false)?;
    let nodes = cx.map(&Vec::from_iter(layout.places()), |cx, place| {
        let scenarios =
            if place.has_own_evals() { capture::scenarios_in(cx, root, &place.folder)? } else { Arc::default() };
        let folder = String::from_utf8_lossy(&place.folder.path).into();
        Ok((place.id.clone(), SideNode { folder, declared: fields::declared(cx, place)?, scenarios }))
    })?;
    Ok(Side(nodes.into_iter().collect()))
}
