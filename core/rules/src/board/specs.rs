//! The texts and versions of a snapshot's specs. Nothing here reads the work tree, so all of it belongs to the snapshot.

use super::Board;
use super::nodes::{self, Additions};
use crate::base::{Result, text};
use crate::spec::fields::Fields;
use crate::spec::{body, versions};
use crate::types::{Spec, SpecContent, SpecText, SpecVersion};

impl Board {
    pub(super) fn all_fields(&self) -> impl Iterator<Item = &Fields> {
        self.snapshot.parts.structure.nodes().map(|node| &*node.fields)
    }

    fn fields_of(&self, id: &str) -> Option<&Fields> {
        self.snapshot.parts.structure.nodes_with_id(id).next().map(|node| &*node.fields)
    }

    /// Every node but the ghosts, with its text, in board order.
    pub fn specs(&self) -> Vec<Spec> {
        let spec = |fields: &Fields| Spec {
            node: nodes::spec_node(fields, None, &Additions { overlays: None, issues: None }),
            content: body::content(&fields.declared.body),
        };
        self.all_fields().map(spec).collect()
    }

    /// What a search needs of [`Board::specs`].
    pub fn spec_texts(&self) -> Vec<SpecText> {
        self.all_fields().map(spec_text).collect()
    }

    /// The text of one node's `spec.md`, or `None` if only a ghost or no node has this id.
    pub fn spec_content(&self, id: &str) -> Option<SpecContent> {
        self.fields_of(id).map(|fields| body::content(&fields.declared.body))
    }

    /// The commits that changed one node's `spec.md`, newest first, or `None` if no node has this id. It works on the
    /// calling thread, and fails if git has since pruned an object that it needs.
    pub fn spec_versions(&self, id: &str) -> Result<Option<Vec<SpecVersion>>> {
        let structure = &self.snapshot.parts.structure;
        match self.fields_of(id).zip(structure.head) {
            Some((fields, head)) => self.derive(|run| versions::list(run, &structure.history, head, fields)).map(Some),
            None => Ok(self.node_json(id).map(|_| Vec::new())),
        }
    }
}

pub(super) fn spec_text(Fields { place, declared, .. }: &Fields) -> SpecText {
    SpecText {
        id: place.id.to_string(),
        title: declared.title.as_deref().unwrap_or(&place.id).into(),
        path: place.path(),
        desc: declared.desc.clone(),
        body: text::trim(&declared.body).into(),
    }
}
