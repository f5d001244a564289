//! The review rows of a snapshot, derived on demand.

use std::sync::Arc;

use serde_json::value::RawValue;

use super::Board;
use super::overlays::Ghost;
use super::structure::Node;
use crate::base::{Result, Run, json};
use crate::evals::capture::Evals;
use crate::evals::rows::{self, Rows};
use crate::types::{Hue, Issue, NodeReviewData, Review};

/// One node's item of `evalNodes`. Its long lists are serialised once, and shared between snapshots.
#[derive(Clone, Debug)]
pub struct NodeReview {
    id: Arc<str>,
    /// A ghost has none.
    pub(super) hue: Option<Hue>,
    pub(super) rows: Arc<Rows>,
}

impl NodeReview {
    /// The node's id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// `{id, hue, scenarios, evals, readings}` as JSON.
    pub fn json(&self) -> String {
        json::to_string(&self.serialisable())
    }

    /// [`NodeReview::json`], parsed anew with each call.
    pub fn data(&self) -> Result<NodeReviewData> {
        json::parse_own(&self.json())
    }

    pub(super) fn serialisable(&self) -> NodeReviewData<&RawValue, &RawValue> {
        let Rows { scenarios, newest, readings, .. } = &*self.rows;
        NodeReviewData { id: self.id.to_string(), hue: self.hue, scenarios, evals: newest, readings }
    }
}

impl Board {
    fn reviews_of<'a>(
        &'a self,
        real: impl Iterator<Item = &'a Node>,
        ghosts: impl Iterator<Item = &'a Ghost>,
    ) -> Result<Vec<NodeReview>> {
        let structure = &self.snapshot.parts.structure;
        let real = real.filter_map(|node| Some((&**node.evals.as_ref()?, Some(Hue(node.fields.declared.hue)))));
        let ghosts = ghosts.filter_map(|ghost| Some((&**structure.strays.get(&ghost.id)?, None)));
        let (nodes, hues): (Vec<&Evals>, Vec<_>) = real.chain(ghosts).unzip();
        let work = |run: &Run| rows::of_all(run, &structure.history, &structure.evidence, &nodes);
        let rows = if nodes.len() > 1 { self.derive_for_all(work) } else { self.derive(work) }?;
        let reviews = nodes.iter().zip(hues).zip(rows);
        Ok(reviews.map(|((evals, hue), rows)| NodeReview { id: evals.owner.id.clone(), hue, rows }).collect())
    }

    /// The review rows of every node that has evals, in board order. The first call does the work, on the calling
    /// thread, and later snapshots derive only the nodes that a change has reached. It fails if git has since pruned an
    /// object that the rows need.
    pub fn node_reviews(&self) -> Result<Vec<NodeReview>> {
        self.reviews_of(self.snapshot.parts.structure.nodes(), self.snapshot.overlays.ghosts.values())
    }

    /// The review rows of one node, or `None` if no node with evals has this id.
    pub fn node_review(&self, id: &str) -> Result<Option<NodeReview>> {
        let (real, ghost) = (self.snapshot.parts.structure.nodes_with_id(id), self.snapshot.overlays.ghost(id));
        Ok(self.reviews_of(real, ghost.into_iter())?.into_iter().next())
    }

    /// The `issues` of the review: every thread in full, newest first, without the eval threads.
    pub fn issues(&self) -> &[Arc<Issue>] {
        self.snapshot.catalogue.issues()
    }

    /// [`Board::issues`] as a JSON list.
    pub fn issues_json(&self) -> String {
        json::to_string(self.issues())
    }

    /// The whole review as JSON: `{issues, evalNodes, forgeRevision}`.
    pub fn review_json(&self) -> Result<String> {
        let nodes = self.node_reviews()?;
        let eval_nodes: Vec<_> = nodes.iter().map(NodeReview::serialisable).collect();
        Ok(json::to_string(&Review { issues: self.issues(), eval_nodes, forge_revision: self.forge_revision() }))
    }

    /// A hash of [`Board::review_json`]: equal reviews have equal tags, in any process. It derives the rows, as that does,
    /// and hashes only those that have changed since an earlier board.
    pub fn review_tag(&self) -> Result<String> {
        let nodes = self.node_reviews()?;
        let nodes = Vec::from_iter(nodes.iter().map(|node| (node.id(), node.hue, node.rows.hash())));
        Ok(json::tag_of(&(self.snapshot.catalogue.tag(), nodes, self.forge_revision())))
    }

    /// [`Board::review_json`], parsed anew with each call.
    pub fn review(&self) -> Result<Review> {
        json::parse_own(&self.review_json()?)
    }
}
