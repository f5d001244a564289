//! The review rows of a snapshot, derived on demand.

use std::sync::Arc;

use super::Board;
use crate::base::Result;
use crate::base::json::{self, Number};
use crate::evals::capture::Evals;
use crate::evals::rows;

struct EvalNode<'a> {
    evals: &'a Evals,
    /// A ghost has none, and that of a node may be null.
    hue: Option<Option<Number>>,
}

/// One node's item of `evalNodes`, in two pieces so that the long one is shared between snapshots.
#[derive(Clone, Debug)]
pub struct NodeReview {
    id: Arc<str>,
    head: String,
    members: Arc<str>,
}

impl NodeReview {
    /// The node's id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// `{id, hue, scenarios, evals, readings}` as JSON.
    pub fn json(&self) -> String {
        self.pieces().concat()
    }

    /// Whether the two have the same JSON. It costs nothing where the rows were not derived again.
    pub fn is_same(&self, other: &Self) -> bool {
        self.head == other.head && (Arc::ptr_eq(&self.members, &other.members) || self.members == other.members)
    }

    fn pieces(&self) -> [&str; 3] {
        [&self.head, &self.members, "}"]
    }
}

impl Board {
    fn reviews_of(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<NodeReview>> {
        let structure = &self.0.parts.structure;
        let real = structure
            .nodes()
            .filter_map(|node| Some(EvalNode { evals: node.evals.as_ref()?, hue: Some(node.fields.declared.hue) }));
        let ghosts = self
            .0
            .overlays
            .ghosts
            .iter()
            .filter_map(|ghost| Some(EvalNode { evals: structure.strays.get(&ghost.id)?, hue: None }));
        let nodes: Vec<_> = real.chain(ghosts).filter(|node| is_wanted(&node.evals.owner.id)).collect();
        let all: Vec<_> = nodes.iter().map(|node| node.evals).collect();
        let members = self.0.derive(|run| rows::members_of_all(run, &structure.history, &structure.evidence, &all))?;
        let review = |(node, members): (&EvalNode, _)| {
            let (id, hue) = (&node.evals.owner.id, node.hue.map(|hue| format!(r#""hue":{},"#, json::to_string(&hue))));
            NodeReview {
                id: id.clone(),
                head: format!(r#"{{"id":{},{}"#, json::to_string(id), hue.unwrap_or_default()),
                members,
            }
        };
        Ok(nodes.iter().zip(members).map(review).collect())
    }

    /// The review rows of every node that has evals, in board order. The first call does the work, on the calling
    /// thread, and later snapshots derive only the nodes that a change has reached. It fails if git has since pruned an
    /// object that the rows need.
    pub fn node_reviews(&self) -> Result<Vec<NodeReview>> {
        self.reviews_of(|_| true)
    }

    /// The review rows of one node, or `None` if it has no evals.
    pub fn node_review(&self, id: &str) -> Result<Option<NodeReview>> {
        Ok(self.reviews_of(|other| other == id)?.into_iter().next())
    }

    /// The `issues` of the review as a JSON list: every thread in full, newest first, without the eval threads.
    pub fn issues_json(&self) -> String {
        json::to_string(&self.0.issue_index.issues)
    }

    /// Whether [`Board::issues_json`] is the same for the two.
    pub fn has_same_issues(&self, other: &Self) -> bool {
        self.0.issue_index == other.0.issue_index || self.0.issue_index.issues == other.0.issue_index.issues
    }

    /// The whole review as JSON: `{issues, evalNodes, forgeRevision}`.
    pub fn review_json(&self) -> Result<String> {
        let (nodes, issues, revision) = (self.node_reviews()?, self.issues_json(), self.forge_revision().to_string());
        let mut pieces = vec![r#"{"issues":"#, &issues, r#","evalNodes":["#];
        for (index, node) in nodes.iter().enumerate() {
            pieces.extend((index > 0).then_some(",").into_iter().chain(node.pieces()));
        }
        pieces.extend([r#"],"forgeRevision":"#, &revision, "}"]);
        Ok(pieces.concat())
    }
}
