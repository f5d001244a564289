//! A board's review rows in pieces, so that a host parses only those that it has not seen.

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
        let earlier = earlier.map_or(&[][..], |earlier| &earlier.nodes);
        internal::places_in(&self.nodes, earlier, NodeReview::id, internal::is_same_review)
    }

    pub fn has_issues_of(&self, earlier: Option<&Self>) -> bool {
        earlier.is_some_and(|earlier| internal::have_same_issues(&earlier.board, &self.board))
    }
}
