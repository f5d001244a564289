//! Why a node is as the board shows it.

use serde::{Deserialize, Serialize};

use super::{NodeStatus, StaleAxis};

/// The commits and readings behind one node's drift and eval counts.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Why {
    /// The node's id.
    pub node: String,
    /// Its `spec.md`, from the project's top folder.
    pub path: String,
    /// Its status on the board.
    pub status: NodeStatus,
    /// How many commits have changed its `spec.md`.
    pub version: usize,
    /// The last commit that changed its `spec.md`, from which drift is counted. It is null if there is none.
    pub version_commit: Option<CommitInfo>,
    /// The files of its `code` that have changed since.
    pub drift: Vec<FileDrift>,
    /// The `related` files that have changed since. They do not count as drift.
    pub related_drift: Vec<FileDrift>,
    /// The commits whose `Spec-OK` trailer keeps changes to those files from counting, newest first.
    pub acknowledgements: Vec<Acknowledgement>,
    /// The declared scenarios whose newest reading is stale.
    pub evals: Vec<JudgedScenario>,
    /// The declared scenarios whose newest reading is fresh, and is a failure.
    pub failing: Vec<JudgedScenario>,
    /// The scenarios that have readings and are no longer declared. The board's counts leave them out.
    pub undeclared: Vec<UndeclaredScenario>,
}

/// A commit, as an explanation names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CommitInfo {
    /// Its full id.
    pub id: String,
    /// The first paragraph of its message.
    pub subject: String,
    /// Its author's date.
    pub date: String,
    /// The session that its `Session:` trailer names.
    pub session: Option<String>,
    /// Whether it stands for the staged changes. Git has no commit with its id then.
    pub staged: bool,
}

/// The commits that have changed one file since a node's latest version.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FileDrift {
    /// The file, as the spec lists it.
    pub file: String,
    /// Each commit comes before its ancestors.
    pub commits: Vec<CommitInfo>,
}

/// A commit with a `Spec-OK` trailer that names the node.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Acknowledgement {
    /// The commit with the trailer.
    pub commit: CommitInfo,
    /// Whether it changes no file, and so excuses all its ancestors. Any other excuses only itself.
    pub checkpoint: bool,
    /// The changes that would count as drift without it.
    pub excused: Vec<FileDrift>,
}

/// A scenario's newest reading, and what has happened since.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct JudgedScenario {
    /// The scenario's name.
    pub scenario: String,
    /// Its newest reading.
    pub reading: ReadingInfo,
    /// The reasons why that is stale. There are none if it is fresh.
    pub reasons: Vec<StaleAxis>,
    /// The reasons in words.
    pub cause: String,
    /// The files that make it stale.
    pub files: Vec<StaleFile>,
}

/// A reading, as an explanation names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReadingInfo {
    /// The commit that was measured.
    pub code_sha: String,
    /// When it was measured.
    pub ts: Option<String>,
    /// Whether it passed. It is null if the reading says neither `pass` nor `fail`.
    pub passed: Option<bool>,
}

/// A file whose change has made a reading stale.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct StaleFile {
    /// The file, as the scenario or its node lists it.
    pub file: String,
    /// The commits since the reading that changed it. With selectors, only those that changed what one names.
    pub commits: Vec<CommitHit>,
    /// What is wrong with its selectors. With a broken selector, any change to the file makes the reading stale.
    pub problems: Vec<String>,
}

/// A commit that changed what a scenario measures.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CommitHit {
    /// The commit.
    #[serde(flatten)]
    pub commit: CommitInfo,
    /// The selectors whose code it changed. There are none if the whole file counts.
    pub selectors: Vec<String>,
}

/// A scenario that `evals.ndjson` has readings of, and that `eval.md` does not declare.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UndeclaredScenario {
    /// The name that its readings give.
    pub scenario: String,
    /// The newest of them.
    pub reading: ReadingInfo,
    /// How many there are.
    pub readings: usize,
}
