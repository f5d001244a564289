//! What the cache and the bindings need of a board, and its users do not get.

use std::sync::Arc;

use super::compose::Parts;
pub use super::pieces::{Piece, issue_pieces, places_in, spec_text_pieces};
use super::{Board, Frame, NodeReview, Outline};
use crate::base::json;
use crate::types::NodeReviewData;

pub fn parts(board: &Board) -> &Parts {
    &board.snapshot.parts
}

pub fn outline(board: &Board) -> &Arc<Outline> {
    board.outline()
}

/// The board's `sessions`, without joining its nodes.
pub fn sessions_json(board: &Board) -> String {
    json::to_string(&Vec::from_iter(board.outline().sessions.units.values().map(|unit| &unit.json)))
}

/// The first frame for a subscriber that holds `held`, or nothing.
pub fn first_frame(board: &Board, held: Option<&Outline>) -> Frame {
    held.map_or_else(|| board.full_frame(), |held| Frame::resuming(held, board.units()))
}

/// The length of its data, without making that.
pub fn frame_length(frame: &Frame) -> usize {
    frame.len()
}

/// The keys of the units that a patch sets or deletes.
pub fn changed_keys(frame: &Frame) -> Option<&[String]> {
    frame.keys()
}

pub fn have_same_issues(first: &Board, second: &Board) -> bool {
    first.snapshot.catalogue.has_same_issues(&second.snapshot.catalogue)
}

/// Whether the two have the same JSON. It costs nothing where the rows were not derived again.
pub fn is_same_review(first: &NodeReview, second: &NodeReview) -> bool {
    (first.id(), first.hue) == (second.id(), second.hue)
        && (Arc::ptr_eq(&first.rows, &second.rows) || first.rows == second.rows)
}

/// [`NodeReview::json`] with an empty `readings`, which is most of its length.
pub fn review_without_readings(review: &NodeReview) -> String {
    let none = json::to_raw(&[(); 0]);
    json::to_string(&NodeReviewData { readings: &*none, ..review.serialisable() })
}
