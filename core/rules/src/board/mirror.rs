//! Applies frames to a parsed board.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::base::{Error, ErrorExt, Map, Result};
use crate::types::{BoardNode, FrameData, FullData, SessionRow};

/// The board, with its tag, that `frame` leads to from `board`. Pass `None` before the first frame. A patch that is for
/// another board fails with [`ErrorKind::InvalidArgument`](crate::base::ErrorKind::InvalidArgument).
pub fn apply_frame(board: Option<FullData>, frame: FrameData) -> Result<FullData> {
    let patch = match frame {
        FrameData::Full(full) => return Ok(full),
        FrameData::Delta(patch) => patch,
    };
    let misfit = || Error::invalid("the patch is for another board; ask for the whole board again");
    let board = board.ok_or_else(|| Error::invalid("a patch needs the board that it applies to"))?;
    if board.to != patch.from {
        return Err(misfit());
    }
    let (mut graph, set) = (board.graph, patch.set);
    graph.nodes = patched(graph.nodes, node_id, set.nodes, set.node_order).ok_or_else(misfit)?;
    graph.sessions = patched(graph.sessions, session_id, set.sessions, set.session_order).ok_or_else(misfit)?;
    graph.meta = set.meta.unwrap_or(graph.meta);
    Ok(FullData { to: patch.to, graph })
}

fn node_id(node: &BoardNode) -> Cow<'_, str> {
    node.id().into()
}

fn session_id(row: &SessionRow) -> Cow<'_, str> {
    match row {
        SessionRow::Full(session) => session.id.as_str().into(),
        SessionRow::Host(session) => session.members.get::<String>("id").unwrap_or_default().into(),
    }
}

/// `None` if a unit is missing, or one of `new` has no place.
fn patched<T>(
    mut list: Vec<T>,
    id_of: fn(&T) -> Cow<str>,
    mut new: BTreeMap<String, T>,
    order: Option<Vec<String>>,
) -> Option<Vec<T>> {
    if let Some(order) = order {
        let mut old: Map<_, _> = list.into_iter().map(|unit| (id_of(&unit).into_owned(), unit)).collect();
        list = order.iter().map(|id| new.remove(id).or_else(|| old.remove(id))).collect::<Option<_>>()?;
    }
    for unit in &mut list {
        if let Some(replacement) = new.remove(&*id_of(unit)) {
            *unit = replacement;
        }
    }
    new.is_empty().then_some(list)
}
