//! The frames of the change stream.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde_json::value::RawValue;

use super::units::{Outline, Units};
use crate::base::json::{self, AsObject};
use crate::base::{Map, Result};
use crate::types::{ChangedUnits, DeltaData, FrameData};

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
    has_dashboard_tag: bool,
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

    /// A patch if one is possible, however long or short.
    pub(super) fn resuming(old: &Outline, new: &Arc<Units>) -> Self {
        delta(old, new).map_or_else(|| Self::full(new), |delta| Self(Content::Delta(Arc::new(delta))))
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

    /// The `id` of its server-sent event, by which a browser resumes after a lost connection. It is [`Frame::to`] for a
    /// board of SpexCode 0.7. The events of 0.6 have none.
    pub fn event_id(&self) -> Option<&str> {
        let has_id = match &self.0 {
            Content::Full(units) => units.has_dashboard_tag,
            Content::Delta(delta) => delta.has_dashboard_tag,
        };
        has_id.then(|| self.to())
    }

    /// Whether no other board has the tag that it leads to. See [`Board::etag`](super::Board::etag) for the exception.
    pub fn has_unique_tag(&self) -> bool {
        match &self.0 {
            Content::Full(units) => units.has_unique_tag(),
            Content::Delta(_) => true,
        }
    }

    /// The event's data: JSON on one line.
    pub fn json(&self) -> &str {
        match &self.0 {
            Content::Full(units) => units.full_frame(),
            Content::Delta(delta) => &delta.data,
        }
    }

    /// [`Frame::json`], parsed anew with each call.
    pub fn data(&self) -> Result<FrameData> {
        match self.kind() {
            FrameKind::Full => json::parse_own(self.json()).map(FrameData::Full),
            FrameKind::Delta => json::parse_own(self.json()).map(FrameData::Delta),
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

/// `None` if the ids of a list cannot serve as keys.
fn delta(old: &Outline, new: &Outline) -> Option<Delta> {
    if !old.is_keyed || !new.is_keyed {
        return None;
    }
    let mut set: Vec<(String, Cow<RawValue>)> = Vec::new();
    let mut deleted: Vec<String> = Vec::new();
    let lists = [
        (ChangedUnits::NODE_PREFIX, ChangedUnits::NODE_ORDER, &old.nodes, &new.nodes),
        (ChangedUnits::SESSION_PREFIX, ChangedUnits::SESSION_ORDER, &old.sessions, &new.sessions),
    ];
    for (prefix, order_key, old, new) in lists {
        let changes = old.units.changes_to(&new.units);
        let (olds, news) = (|| changes.iter().filter_map(|it| it.old), || changes.iter().filter_map(|it| it.new));
        // A unit may only have moved. Those that the new list has are taken out, and the rest are gone.
        let mut gone: Map<&str, u128> = olds().map(|unit| (&*unit.id, unit.hash)).collect();
        for unit in news() {
            if gone.remove(&*unit.id) != Some(unit.hash) {
                set.push((format!("{prefix}{}", unit.id), Cow::Borrowed(&unit.json)));
            }
        }
        deleted.extend(olds().filter(|unit| gone.contains_key(&*unit.id)).map(|unit| format!("{prefix}{}", unit.id)));
        let keeps_places = changes.iter().all(|it| it.old.map(|unit| &unit.id) == it.new.map(|unit| &unit.id));
        if !keeps_places && (old.units.len() != new.units.len() || old.ids().ne(new.ids())) {
            set.push((order_key.into(), Cow::Owned(json::to_raw(&Vec::from_iter(new.ids())))));
        }
    }
    if old.meta.hash != new.meta.hash {
        set.push((ChangedUnits::META.into(), Cow::Borrowed(&new.meta.json)));
    }

    let patch = DeltaData { from: old.tag().into(), to: new.tag().into(), set: AsObject(&set), del: deleted };
    let data = json::to_string(&patch);
    let DeltaData { from, to, del: deleted, .. } = patch;
    let keys = set.into_iter().map(|(key, _)| key).chain(deleted).collect();
    Some(Delta { from, to, data, keys, has_dashboard_tag: new.has_dashboard_tag })
}
