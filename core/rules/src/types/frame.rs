//! The data of the change stream's frames.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::{BoardData, BoardMeta, BoardNode, SessionRow};

/// The data of one frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FrameData {
    /// A whole board.
    Full(FullData),
    /// A patch.
    Delta(DeltaData),
}

/// The data of a `graph-full` event: a whole board.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FullData {
    /// The board's tag, which names its content.
    pub to: String,
    /// The board.
    pub graph: BoardData,
}

/// The data of a `graph-delta` event: a patch, which leads from one board to the next.
// The library fills `Set` with JSON that is serialised already.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[cfg_attr(feature = "schema", schemars(rename = "DeltaData"))]
pub struct DeltaData<Set = ChangedUnits> {
    /// The tag of the board that it applies to.
    pub from: String,
    /// The tag of the board that it leads to.
    pub to: String,
    /// The parts of the board that are new or have changed.
    pub set: Set,
    /// The keys of the parts that are gone: `node:ID` or `sess:ID`.
    pub del: Vec<String>,
}

/// The parts of a board that a patch replaces. In JSON it is one object, and each field says what its keys are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChangedUnits {
    /// `node:ID`: the nodes that are new or have changed, by id.
    pub nodes: BTreeMap<String, BoardNode>,
    /// `nodes#order`: the ids of all the nodes, if that list has changed.
    pub node_order: Option<Vec<String>>,
    /// `sess:ID`: the sessions that are new or have changed, by id.
    pub sessions: BTreeMap<String, SessionRow>,
    /// `sess#order`: the ids of all the sessions, if that list has changed.
    pub session_order: Option<Vec<String>>,
    /// `meta`: the board's other members, if any of them has changed.
    pub meta: Option<BoardMeta>,
}

impl ChangedUnits {
    /// What stands before a node's id in a key of `set` or `del`.
    pub const NODE_PREFIX: &str = "node:";
    /// What stands before a session's id there.
    pub const SESSION_PREFIX: &str = "sess:";
    pub(crate) const NODE_ORDER: &str = "nodes#order";
    pub(crate) const SESSION_ORDER: &str = "sess#order";
    pub(crate) const META: &str = "meta";

    fn insert(&mut self, key: &str, json: &str) -> serde_json::Result<()> {
        if let Some(id) = key.strip_prefix(Self::NODE_PREFIX) {
            self.nodes.insert(id.into(), serde_json::from_str(json)?);
        } else if let Some(id) = key.strip_prefix(Self::SESSION_PREFIX) {
            self.sessions.insert(id.into(), serde_json::from_str(json)?);
        } else if key == Self::NODE_ORDER {
            self.node_order = serde_json::from_str(json)?;
        } else if key == Self::SESSION_ORDER {
            self.session_order = serde_json::from_str(json)?;
        } else if key == Self::META {
            self.meta = serde_json::from_str(json)?;
        }
        Ok(())
    }
}

impl<'de> Deserialize<'de> for ChangedUnits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut units = Self::default();
        for (key, json) in BTreeMap::<String, Box<RawValue>>::deserialize(deserializer)? {
            units.insert(&key, json.get()).map_err(serde::de::Error::custom)?;
        }
        Ok(units)
    }
}
