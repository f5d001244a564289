//! A snapshot's review rows in pieces, so that JavaScript parses only those that it has not seen.

use boardcache_rules::board::internal;
use std::collections::HashMap;
use std::sync::Arc;

use boardcache::{Board, NodeReview};
use napi_derive::napi;

#[napi]
#[derive(Clone)]
pub struct Review {
    board: Board,
    nodes: Arc<[NodeReview]>,
    earlier_places: Vec<Option<u32>>,
    new_issues: Option<Arc<str>>,
}

impl Review {
    /// Blocks.
    pub fn derive(board: Board, earlier: Option<Self>) -> boardcache::Result<Self> {
        let nodes: Arc<[_]> = board.node_reviews()?.into();
        let earlier_nodes = earlier.as_ref().map_or(&[][..], |earlier| &earlier.nodes).iter().zip(0..);
        let known: HashMap<_, _> = earlier_nodes.map(|(node, place)| (node.id(), (node, place))).collect();
        let earlier_place = |node: &NodeReview| {
            known.get(node.id()).filter(|old| internal::is_same_review(old.0, node)).map(|old| old.1)
        };
        let earlier_places = nodes.iter().map(earlier_place).collect();
        let has_same_issues =
            earlier.as_ref().is_some_and(|earlier| internal::have_same_issues(&earlier.board, &board));
        Ok(Self { new_issues: (!has_same_issues).then(|| board.issues_json().into()), board, nodes, earlier_places })
    }
}

#[napi]
impl Review {
    /// For each node, where the earlier review has the same rows.
    #[napi(catch_unwind)]
    pub fn earlier_places(&self) -> Vec<Option<u32>> {
        self.earlier_places.clone()
    }

    #[napi(catch_unwind)]
    pub fn node(&self, place: u32) -> Option<NodeRows> {
        self.nodes.get(place as usize).cloned().map(|rows| NodeRows { rows })
    }

    /// `None` if the earlier review has the same issues.
    #[napi(catch_unwind)]
    pub fn new_issues_json(&self) -> Option<&str> {
        self.new_issues.as_deref()
    }
}

/// One node's rows. It keeps no board alive.
#[napi]
pub struct NodeRows {
    rows: NodeReview,
}

#[napi]
impl NodeRows {
    #[napi(catch_unwind)]
    pub fn json(&self) -> String {
        self.rows.json()
    }

    #[napi(catch_unwind)]
    pub fn json_without_readings(&self) -> String {
        internal::review_without_readings(&self.rows)
    }
}
