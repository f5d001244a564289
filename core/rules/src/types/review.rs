//! The review rows: the detail behind the counts on the board.
//!
//! A type parameter here stands for a long list. The library fills it with JSON that is serialised already.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{DriftFile, Issue, Number, Verbatim, present, words};

/// The detail behind the counts on a board: every issue, and every result of every scenario.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[cfg_attr(feature = "schema", schemars(rename = "Review"))]
pub struct Review<Issues = Vec<Issue>, Nodes = Vec<NodeReviewData>> {
    /// Every issue, newest first, apart from those that hold the remarks on a scenario.
    pub issues: Issues,
    /// The nodes that have an `eval.md`, in the board's order.
    pub eval_nodes: Nodes,
    /// The revision of the host's forge data that the issues were made with.
    pub forge_revision: u64,
}

/// One node's scenarios and their results.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[cfg_attr(feature = "schema", schemars(rename = "NodeReview"))]
pub struct NodeReviewData<Scenarios = Vec<Scenario>, Readings = Vec<Reading>> {
    /// The node's id.
    pub id: String,
    /// The node's colour. It is left out for a ghost.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub hue: Option<Hue>,
    /// The scenarios that its `eval.md` declares, in that order.
    pub scenarios: Scenarios,
    /// The newest reading of each scenario that has one, newest first.
    pub evals: Readings,
    /// Every reading that has not been retracted, newest first.
    pub readings: Readings,
}

/// An angle on the colour wheel, or null if the node's header gives one that is not a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Hue(pub Option<Number>);

/// A check of a node's behaviour, as its `eval.md` declares it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Scenario {
    /// Its name, by which readings refer to it.
    pub name: String,
    /// What should happen.
    pub expected: String,
    /// Words that group it with others. It is left out if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// The automated test that performs it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<ScenarioTest>,
    /// The files, or `file#selector`s, whose change makes its results stale. By default it is the node's `code`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub code: Vec<String>,
}

/// The automated test that performs a scenario.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ScenarioTest {
    /// The test's file.
    pub path: String,
    /// The test's name within the file. It is left out if none is given.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
}

/// One result of a scenario, measured at one commit: a line of `evals.ndjson`, and whether it still holds.
// The members are in SpexCode's order, since its routes hash the text of a row.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reading {
    /// The scenario's name.
    pub scenario: String,
    /// What the scenario now says should happen. It is empty if the scenario is no longer declared.
    pub expected: String,
    /// The commit that was measured.
    pub code_sha: String,
    /// The files that show what happened, such as screenshots. It is left out if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<EvidenceFile>,
    /// The hash of the main evidence file: the first video, or else the first file.
    pub blob: Option<String>,
    /// The kind of the main evidence file.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub blob_kind: Option<Verbatim<String>>,
    /// The hash of a file that says which step happens when in the video.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeline_blob: Option<Verbatim<String>>,
    /// What did the measuring.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evaluator: Option<Verbatim<String>>,
    /// Who filed the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<Verbatim<String>>,
    /// How it came out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verbatim<Verdict>>,
    /// When it was measured.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub ts: Option<Verbatim<String>>,
    /// Whether it still applies. It is true when `staleAxes` is empty.
    pub fresh: bool,
    /// The reasons why it is stale.
    pub stale_axes: Vec<StaleAxis>,
    /// If its code has changed, the files that have. It is left out if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub code_drift: Vec<DriftFile>,
    /// Whether the main evidence file is on this machine.
    pub blob_state: EvidenceState,
    /// The issue that holds the remarks on this scenario.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<Arc<Issue>>,
    /// The remarks on this very reading. It is left out if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
    /// A person's approval of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub human_ok: Option<SignOff>,
}

/// How a scenario came out. It has whatever other members its author gave it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Verdict {
    /// `pass` or `fail`. Any other word counts as no result.
    pub status: String,
    /// The author's comment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

words! {
    /// A reason why a reading is stale.
    pub enum StaleAxis {
        /// The commit that it measured is not in the repository.
        Anchor = "anchor",
        /// The scenario's code has changed since.
        Code = "code",
        /// The scenario's own text has changed since, or it is no longer declared.
        Scenario = "scenario",
        /// A remark on the scenario is unresolved, or was resolved only after the reading.
        Remark = "remark",
    }
}

/// A file that shows what happened when a scenario was measured.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct EvidenceFile {
    /// The hash of its content, which is its name in the evidence folder.
    pub hash: String,
    /// Such as `image` or `video`.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub kind: Option<Verbatim<String>>,
    /// Whether it is on this machine. It is never `none`.
    pub state: EvidenceState,
}

words! {
    /// Whether an evidence file is on this machine. Git does not carry these files.
    pub enum EvidenceState {
        /// It is here.
        Present = "present",
        /// It is not here.
        Miss = "miss",
        /// The reading names no file.
        None = "none",
    }
}

/// An objection to a reading.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Remark {
    /// Its id within its issue.
    pub rid: String,
    /// Its id in the project: `ISSUE#RID`.
    pub r#ref: String,
    /// Its author.
    pub by: String,
    /// When it was written.
    pub at: String,
    /// Its text.
    pub body: String,
    /// The commit of the reading that it objects to, or empty.
    pub target_code_sha: String,
    /// Whether somebody has resolved it.
    pub resolved: bool,
    /// When it was resolved. It is left out if that is not known.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub resolved_at: String,
    /// Who resolved it. It is left out if that is not known.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub resolved_by: String,
    /// Whether no reading measured the commit that it names. It is then shown on the scenario's newest reading.
    pub dangling: bool,
}

/// A person's approval of a reading.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SignOff {
    /// Who gave it.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub by: Option<Verbatim<String>>,
    /// When it was given.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub ts: Option<Verbatim<String>>,
}
