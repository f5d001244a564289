//! A board's long lists item by item, so that a host takes only the items that it has not seen.

use super::Board;
use super::specs::spec_text;
use crate::base::{Map, json};
use crate::spec::fields::Fields;

pub enum Piece {
    /// The place of an equal item in the earlier board's list.
    Earlier(u32),
    Json(String),
}

/// For each item, where `earlier` has the same one.
pub fn places_in<T>(
    items: &[T],
    earlier: &[T],
    id: impl Fn(&T) -> &str,
    is_same: impl Fn(&T, &T) -> bool,
) -> Vec<Option<u32>> {
    let known: Map<_, _> = earlier.iter().zip(0..).map(|(item, place)| (id(item), (item, place))).collect();
    let place = |item: &T| {
        let (old, place) = known.get(id(item))?;
        is_same(old, item).then_some(*place)
    };
    items.iter().map(place).collect()
}

fn pieces<T>(items: &[T], places: Vec<Option<u32>>, json: impl Fn(&T) -> String) -> Vec<Piece> {
    let piece = |(item, place): (&T, Option<u32>)| place.map_or_else(|| Piece::Json(json(item)), Piece::Earlier);
    items.iter().zip(places).map(piece).collect()
}

/// The items of [`Board::issues`].
pub fn issue_pieces(board: &Board, earlier: Option<&Board>) -> Vec<Piece> {
    let places = places_in(board.issues(), earlier.map_or(&[], Board::issues), |issue| &issue.id, PartialEq::eq);
    pieces(board.issues(), places, json::to_string)
}

/// The items of [`Board::spec_texts`].
pub fn spec_text_pieces(board: &Board, earlier: Option<&Board>) -> Vec<Piece> {
    let specs: Vec<&Fields> = board.all_fields().collect();
    let old: Vec<&Fields> = earlier.into_iter().flat_map(Board::all_fields).collect();
    let places = places_in(&specs, &old, |spec| &spec.place.id, |a, b| a.place == b.place && a.declared == b.declared);
    pieces(&specs, places, |spec| json::to_string(&spec_text(spec)))
}
