//! The nodes of a board.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::{Number, OpKind, Verbatim, present, words};

/// A node of the board: one that the project has, or one that a session is adding.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
#[allow(clippy::large_enum_variant, reason = "nearly every node is of the larger kind")]
pub enum BoardNode {
    /// A node of the project.
    Spec(SpecNode),
    /// A node that so far exists only in a session's worktree.
    Ghost(GhostNode),
}

macro_rules! shared_fields {
    ($($(#[$doc:meta])* $name:ident: $type:ty = |$field:ident| $value:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> $type {
            let (Self::Spec(SpecNode { $name: $field, .. }) | Self::Ghost(GhostNode { $name: $field, .. })) = self;
            $value
        }
    )*};
}

impl BoardNode {
    shared_fields! {
        /// See [`SpecNode::id`].
        id: &str = |id| id;
        /// See [`SpecNode::parent`].
        parent: Option<&str> = |parent| parent.as_deref();
        /// See [`SpecNode::path`].
        path: &str = |path| path;
        /// See [`SpecNode::title`].
        title: &str = |title| title;
        /// See [`SpecNode::status`].
        status: NodeStatus = |status| *status;
        /// See [`SpecNode::overlays`].
        overlays: &[Overlay] = |overlays| overlays;
        /// See [`SpecNode::review_summary`].
        review_summary: Option<&ReviewSummary> = |summary| summary.as_ref();
    }
}

impl<'de> Deserialize<'de> for BoardNode {
    // Serde's own way of trying each variant buffers the members, which loses the text that `Verbatim` needs.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Kind {
            #[serde(default)]
            ghost: bool,
        }

        let json = Box::<RawValue>::deserialize(deserializer)?;
        let node = match serde_json::from_str(json.get()) {
            Ok(Kind { ghost: true }) => serde_json::from_str(json.get()).map(Self::Ghost),
            _ => serde_json::from_str(json.get()).map(Self::Spec),
        };
        node.map_err(serde::de::Error::custom)
    }
}

/// A folder under `.spec` with a `spec.md`, which describes one part of the project.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SpecNode {
    /// The folder's name. Where several folders share one, names of folders above are put before it, joined by `_`.
    pub id: String,
    /// The id of the nearest node in a folder above. It is null for a node at the top.
    pub parent: Option<String>,
    /// The `spec.md`, relative to the project's root.
    pub path: String,
    /// The `title` in the file's header, or else the id.
    pub title: String,
    /// Where the node stands, as worked out from git and from the sessions.
    pub status: NodeStatus,
    /// The `status` that the file's header states, which can be any text.
    pub fm_status: Option<String>,
    /// The session that the last commit to the `spec.md` names, or else the `session` in its header.
    pub session: Option<String>,
    /// The node's colour, as an angle on the colour wheel. It is 210 by default, and null if it is not a number.
    pub hue: Option<Number>,
    /// The `desc` in the header: a short description, or empty.
    pub desc: String,
    /// The paths that the header lists under `code`: the files that the spec describes.
    pub code: Vec<String>,
    /// The same paths, each with its selectors.
    pub code_entries: Vec<Relation>,
    /// Those of the `code` entries that have selectors.
    pub code_scoped: Vec<Relation>,
    /// The paths that the header lists under `related`: files that matter to the node, but do not change its status.
    pub related: Vec<String>,
    /// The same paths, each with its selectors.
    pub related_entries: Vec<Relation>,
    /// Those of the `related` entries that have selectors.
    pub related_scoped: Vec<Relation>,
    /// Mistakes in the two lists, such as a path that is listed twice, as sentences for a person.
    pub relation_problems: Vec<String>,
    /// How many commits have changed the content of the `spec.md`. It is 0 until the file is committed.
    pub version: usize,
    /// The subject of the last of those commits, or empty.
    pub reason: String,
    /// The date of that commit, in ISO 8601.
    pub last_edited: Option<String>,
    /// How far the spec is behind its code: the sum of `behind` over `driftFiles`.
    pub drift: usize,
    /// The `code` files that commits have changed since the spec last changed. Acknowledged commits do not count.
    pub drift_files: Vec<DriftFile>,
    /// Like `driftFiles`, for the `related` files that have no selectors. SpexCode 0.7 leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub related_drift_files: Option<Vec<DriftFile>>,
    /// The changes to the `spec.md` that sessions have and the main branch does not.
    pub overlays: Vec<Overlay>,
    /// Counts of its issues and scenarios. It is left out if the node has neither.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_summary: Option<ReviewSummary>,
}

/// A node that so far exists only in a session's worktree. Its file is not read, so most members have fixed values.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GhostNode {
    /// The folder's name.
    pub id: String,
    /// The id of the nearest node or ghost in a folder above.
    pub parent: Option<String>,
    /// The `spec.md`, relative to the worktree's root.
    pub path: String,
    /// The id.
    pub title: String,
    /// Always `active`.
    pub status: NodeStatus,
    /// Always 0.
    pub version: usize,
    /// Always null.
    pub session: Option<String>,
    /// Always null.
    pub fm_status: Option<String>,
    /// Always empty.
    pub desc: String,
    /// Always empty.
    pub code: Vec<String>,
    /// Always empty.
    pub related: Vec<String>,
    /// Always empty.
    pub body: String,
    /// Always 0.
    pub drift: usize,
    /// Always empty.
    pub drift_files: Vec<DriftFile>,
    /// Always true. No other node has this member.
    #[cfg_attr(feature = "schema", schemars(extend("const" = true)))]
    pub ghost: bool,
    /// The changes that sessions have made to it, of which at least one adds it.
    pub overlays: Vec<Overlay>,
    /// Counts of its issues and scenarios. It is left out if the node has neither.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_summary: Option<ReviewSummary>,
}

words! {
    /// Where a node stands.
    pub enum NodeStatus {
        /// It is planned: its header says so and lists no code, or it has not been committed yet.
        Pending = "pending",
        /// A session is changing it.
        Active = "active",
        /// It is committed, and its code has not changed since.
        Merged = "merged",
        /// Its code has changed since the spec last did.
        Drift = "drift",
    }
}

/// A path that a node or scenario lists, with all the selectors that it gives for that path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Relation {
    /// The path, relative to the project's root.
    pub path: String,
    /// The names after `#`. Each picks one function, class or the like. With none, the whole file is meant.
    pub selectors: Vec<String>,
}

/// A file that has changed since a spec was written, or since a scenario was measured.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DriftFile {
    /// The path, relative to the project's root.
    pub file: String,
    /// How many commits have changed it since.
    pub behind: usize,
}

/// A session's change to a node, as the node shows it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Overlay {
    /// What the session did to the `spec.md`.
    pub op: OpKind,
    /// The path of the session's worktree.
    pub source: String,
    /// A short name for the session: its node (in SpexCode 0.6), or else its branch, or else its path.
    pub label: String,
    /// The session's git branch, as its record gives it.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub branch: Option<Verbatim<Option<String>>>,
    /// The session's id. Of several sessions with one worktree, it is the last on the board.
    pub seed: String,
    /// Whether the session's commits change the file.
    pub committed: bool,
    /// Whether the file has changes that the session has not committed.
    pub dirty: bool,
    /// For a move, the id of the node that it is moved under. Otherwise it is null.
    pub to_parent: Option<String>,
}

/// Counts of what the review rows hold for one node.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReviewSummary {
    /// It is left out if no issue names the node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub issues: Option<IssueCounts>,
    /// It is left out if the node has no `eval.md`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evals: Option<ScenarioCounts>,
}

/// The issues that name a node.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct IssueCounts {
    /// How many are open.
    pub open: usize,
    /// How many are not.
    pub closed: usize,
    /// The ids of the open ones, newest first.
    pub open_ids: Vec<String>,
}

/// A node's scenarios, counted by the newest result of each. A result is stale once what it measured has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ScenarioCounts {
    /// All the scenarios, which is the sum of the other five.
    pub total: usize,
    /// Those that passed, and are not stale.
    pub pass: usize,
    /// Those that failed, and are not stale.
    pub fail: usize,
    /// Those that passed, and are stale.
    pub stale_pass: usize,
    /// Those that failed, and are stale.
    pub stale_fail: usize,
    /// Those with no result, or with one that is neither a pass nor a failure.
    pub empty: usize,
}
