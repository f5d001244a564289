//! A board's review rows in pieces, so that a host parses only those that it has not seen.

use std::collections::HashMap;
use std::sync::Arc;

use boardcache::{Board, NodeReview, Result};
use boardcache_rules::board::internal;

#[derive(Clone)]
pub struct ReviewPieces {
    pub board: Board,
    pub nodes: Arc<[NodeReview]>,
}

impl ReviewPieces {
    /// Blocks.
    pub fn derive(board: &Board) -> Result<Self> {
        Ok(Self { nodes: board.node_reviews()?.into(), board: board.clone() })
    }

    /// For each node, where `earlier` has the same rows.
    pub fn places_in(&self, earlier: Option<&Self>) -> Vec<Option<u32>> {
        let earlier_nodes = earlier.map_or(&[][..], |earlier| &earlier.nodes).iter().zip(0..);
        let known: HashMap<_, _> = earlier_nodes.map(|(node, place)| (node.id(), (node, place))).collect();
        let place = |node: &NodeReview| {
            let (old, place) = known.get(node.id())?;
            internal::is_same_review(old, node).then_some(*place)
        };
        self.nodes.iter().map(place).collect()
    }

    pub fn has_issues_of(&self, earlier: Option<&Self>) -> bool {
        earlier.is_some_and(|earlier| internal::have_same_issues(&earlier.board, &self.board))
    }
}
