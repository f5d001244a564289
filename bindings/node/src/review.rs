//! A snapshot's review rows in pieces, so that JavaScript parses only those that it has not seen.

use boardcache::{Board, NodeReview};
use boardcache_hosting::ReviewPieces;
use boardcache_rules::board::internal;
use napi_derive::napi;

#[napi]
#[derive(Clone)]
pub struct Review {
    pieces: ReviewPieces,
    earlier_places: Vec<Option<u32>>,
}

impl Review {
    /// Blocks.
    pub fn derive(board: &Board, earlier: Option<Self>) -> boardcache::Result<Self> {
        let (pieces, earlier) = (ReviewPieces::derive(board)?, earlier.as_ref().map(|earlier| &earlier.pieces));
        Ok(Self { earlier_places: pieces.places_in(earlier), pieces })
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
        self.pieces.nodes.get(place as usize).cloned().map(|rows| NodeRows { rows })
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
