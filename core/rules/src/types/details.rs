//! What a board gives on demand about its specs and its project.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Issue, Liveness, Op, Reading, Remark, Scenario, SpecNode, Verbatim, present};

/// All that has been recorded about one node's scenarios.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[cfg_attr(feature = "schema", schemars(rename = "EvalTimeline"))]
pub struct EvalTimeline<Scenarios = Vec<Scenario>, Readings = Vec<Reading>> {
    /// The id that was asked for.
    pub node: String,
    /// Whether there is an `eval.md` for that id. If not, the lists are empty.
    pub has_eval_file: bool,
    /// The scenarios that it declares, in that order.
    pub scenarios: Scenarios,
    /// Every reading that is not retracted, newest first.
    pub readings: Readings,
    /// The lines that withdraw a reading, newest first.
    pub retractions: Vec<Verbatim<Retraction>>,
    /// The remarks on scenarios that are not declared and have no reading. The oldest thread comes first.
    pub dangling: Vec<DanglingThread>,
}

/// Withdraws a reading. It has whatever other members its author gave it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Retraction {
    /// The reading's scenario.
    pub scenario: String,
    /// The reading's `ts`.
    pub retracts: String,
}

/// The remarks on a scenario that has been renamed or removed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DanglingThread {
    /// The name that the scenario had.
    pub scenario: String,
    /// The id of the issue that holds the remarks.
    pub thread_id: String,
    /// That issue.
    pub thread: Arc<Issue>,
    /// Its remarks.
    pub remarks: Vec<Remark>,
}

/// A commit that changed a node's `spec.md`. The counts cover that file and the node's `code`, and are 0 for a merge.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SpecVersion {
    /// The commit's id.
    pub hash: String,
    /// When it was written, in ISO 8601.
    pub date: String,
    /// Its subject.
    pub reason: String,
    /// The session that its message names.
    pub session: Option<String>,
    /// How many lines it added.
    pub additions: usize,
    /// How many lines it removed.
    pub deletions: usize,
    /// How many files it changed.
    pub files: usize,
}

/// The text of a `spec.md`. Its lines end in LF, however the file was saved.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SpecContent {
    /// All that follows the header, trimmed.
    pub body: String,
    /// It is null if the body has neither of the two headings.
    pub parts: Option<SpecParts>,
}

/// The two parts that a spec's body can be divided into.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SpecParts {
    /// The text under `## raw source`: what a person asked for.
    pub raw_source: String,
    /// The text under `## expanded spec`: what was worked out from that.
    pub expanded_spec: String,
}

/// A node with its text. Sessions and issues play no part: `overlays` is empty, and `reviewSummary` is left out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Spec {
    /// The node.
    #[serde(flatten)]
    pub node: SpecNode,
    /// Its text.
    #[serde(flatten)]
    pub content: SpecContent,
}

/// What a search needs of a node.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SpecText {
    /// The node's id.
    pub id: String,
    /// The `title` in the file's header, or else the id.
    pub title: String,
    /// The `spec.md`, relative to the project's root.
    pub path: String,
    /// The `desc` in the header, or empty.
    pub desc: String,
    /// All that follows the header, trimmed.
    pub body: String,
}

/// Where a project's main checkout and its sessions' worktrees are.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ProjectLayout {
    /// The setting `main`, or else the path of the main checkout.
    pub main: String,
    /// The settings that name these things.
    pub convention: Convention,
    /// The main checkout, then the sessions in the order of their folders' names, then those with unusable records.
    pub worktrees: Vec<Worktree>,
}

/// How a project names its checkout and its branches.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Convention {
    /// The setting `main`, or empty.
    pub main: String,
    /// The branch that sessions merge into.
    pub main_branch: String,
    /// What the branches of sessions start with. It is null if the setting is not text.
    pub branch_prefix: Option<String>,
}

/// The main checkout, or one session's worktree.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Worktree {
    /// Its folder. It is empty if the session's record is unusable.
    pub path: String,
    /// Its branch, as the record gives it.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub branch: Option<Verbatim<Option<String>>>,
    /// The node that the session works on. SpexCode 0.7 leaves it out.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(extend("x-may-be-null" = true)))]
    pub node: Option<Option<String>>,
    /// The session's id. It is null for the main checkout.
    pub session: Option<String>,
    /// The `status` as the record gives it, or `corrupt`. It is null for the main checkout.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub status: Option<Verbatim<Option<String>>>,
    /// Whether it is the main checkout.
    pub is_main: bool,
    /// It is `offline` while the session is being resumed, `unknown` if its record is unusable, and else left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub liveness: Option<Liveness>,
    /// Its changes to specs. An archived session has none.
    pub ops: Vec<Op>,
}
