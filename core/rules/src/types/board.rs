//! The board as a whole.

use serde::{Deserialize, Serialize};

use super::{BoardNode, SessionRow};

/// The state of a project: its spec nodes, and the sessions that work on them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BoardData {
    /// The nodes, each parent before its children, and then the ghosts.
    pub nodes: Vec<BoardNode>,
    /// The sessions, in the order in which a dashboard lists them.
    pub sessions: Vec<SessionRow>,
    /// The other members.
    #[serde(flatten)]
    pub meta: BoardMeta,
}

/// The members of a board that are neither nodes nor sessions. A patch replaces them together.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BoardMeta {
    /// How the project presents itself.
    pub identity: Identity,
    /// Changes when the issues do. It is `OPEN:ALL:REPLIES:LATEST`: three counts, and the time of the last activity.
    pub issues_stamp: String,
}

/// How a project presents itself, from `dashboard` in its `spexcode.json`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Identity {
    /// The project's name. By default it is the name of its folder.
    pub title: String,
    /// The name of its icon. By default it is `spexcode`.
    pub icon: String,
}
