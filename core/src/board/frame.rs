//! The frames of the change stream.

use std::fmt;
use std::sync::Arc;

use super::units::{List, Unit, Units};
use crate::base::{Map, Shared, json};

/// Whether a frame holds a whole board or a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameKind {
    /// Its data is `{"to": TAG, "graph": BOARD}`.
    Full,
    /// Its data is `{"from": TAG, "to": TAG, "set": {KEY: VALUE}, "del": [KEY]}`.
    Delta,
}

/// One step of the change stream. Its bytes are made once and shared by all subscribers; a clone is cheap.
#[derive(Clone)]
pub struct Frame(Content);

#[derive(Clone)]
enum Content {
    Full(Arc<Units>),
    Delta(Arc<Delta>),
}

struct Delta {
    from: String,
    to: String,
    data: String,
    keys: Vec<String>,
}

impl Frame {
    pub(super) fn full(units: &Arc<Units>) -> Self {
        Self(Content::Full(units.clone()))
    }

    /// A patch if one is possible and shorter than the full frame.
    pub(super) fn between(old: &Units, new: &Arc<Units>) -> Self {
        let delta = delta(old, new).filter(|delta| delta.data.len() < new.full_frame_len());
        delta.map_or_else(|| Self::full(new), |delta| Self(Content::Delta(Arc::new(delta))))
    }

    /// Whether it holds a whole board or a patch.
    pub fn kind(&self) -> FrameKind {
        match self.0 {
            Content::Full(_) => FrameKind::Full,
            Content::Delta(_) => FrameKind::Delta,
        }
    }

    /// The name of its server-sent event: `graph-full` or `graph-delta`.
    pub fn event(&self) -> &'static str {
        if self.kind() == FrameKind::Full { "graph-full" } else { "graph-delta" }
    }

    /// The event's data: JSON on one line.
    pub fn data(&self) -> &str {
        match &self.0 {
            Content::Full(units) => units.full_frame(),
            Content::Delta(delta) => &delta.data,
        }
    }

    /// The tag of the board that a patch applies to.
    pub fn from(&self) -> Option<&str> {
        if let Content::Delta(delta) = &self.0 { Some(&delta.from) } else { None }
    }

    /// The tag of the board that this frame leads to.
    pub fn to(&self) -> &str {
        match &self.0 {
            Content::Full(units) => units.tag(),
            Content::Delta(delta) => &delta.to,
        }
    }

    /// The length of the data, without making it.
    pub(crate) fn len(&self) -> usize {
        match &self.0 {
            Content::Full(units) => units.full_frame_len(),
            Content::Delta(delta) => delta.data.len(),
        }
    }

    /// The keys of the units that a patch sets or deletes.
    pub(crate) fn keys(&self) -> Option<&[String]> {
        if let Content::Delta(delta) = &self.0 { Some(&delta.keys) } else { None }
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frame").field("from", &self.from()).field("to", &self.to()).field("bytes", &self.len()).finish()
    }
}

fn delta(old: &Units, new: &Units) -> Option<Delta> {
    let (mut set, mut deleted): (Vec<(String, &Shared<Unit>)>, Vec<String>) = Default::default();
    for (prefix, order_key, old, new) in
        [("node:", "nodes#order", &old.nodes, &new.nodes), ("sess:", "sess#order", &old.sessions, &new.sessions)]
    {
        (old.order.is_keyed && new.order.is_keyed).then_some(())?;
        let mut gone: Map<&str, u128> = units_not_in(old, new).map(|unit| (&*unit.id, unit.hash)).collect();
        let changed = units_not_in(new, old).filter(|unit| gone.remove(&*unit.id) != Some(unit.hash));
        set.extend(changed.map(|unit| (format!("{prefix}{}", unit.id), unit)));
        deleted.extend(
            units_not_in(old, new)
                .filter(|unit| gone.contains_key(&*unit.id))
                .map(|unit| format!("{prefix}{}", unit.id)),
        );
        set.extend((old.order.unit.hash != new.order.unit.hash).then(|| (order_key.into(), &new.order.unit)));
    }
    set.extend((old.meta.hash != new.meta.hash).then(|| ("meta".into(), &new.meta)));

    let members: Vec<_> = set.iter().map(|(key, unit)| format!("{}:{}", json::to_string(key), unit.json)).collect();
    let data = format!(
        r#"{{"from":{},"to":{},"set":{{{}}},"del":{}}}"#,
        old.etag,
        new.etag,
        members.join(","),
        json::to_string(&deleted)
    );
    let keys = set.into_iter().map(|(key, _)| key).chain(deleted).collect();
    Some(Delta { from: old.tag().into(), to: new.tag().into(), data, keys })
}

/// The units of those chunks that `other` does not have in the same place.
fn units_not_in<'a>(list: &'a List, other: &List) -> impl Iterator<Item = &'a Shared<Unit>> {
    let differing = list.chunks.iter().enumerate().filter(|(place, chunk)| other.chunks.get(*place) != Some(chunk));
    differing.flat_map(|(_, chunk)| &chunk.units)
}
