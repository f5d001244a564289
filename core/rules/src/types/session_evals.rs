//! The scenarios that a session's work affects.
//!
//! A session's work is all that its worktree has changed since the *base*, the commit at which it left the main branch.
//! That includes what is not committed yet.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::{Diagnostic, EvalCounts, Hue, Reading, Relation, Scenario, words};

/// The scenarios that one session's work affects, and their results.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[cfg_attr(feature = "schema", schemars(rename = "SessionEvals"))]
pub struct SessionEvalsData<Model = SessionModel> {
    /// The counts, as the session's row shows them.
    pub summary: EvalCounts,
    /// The detail behind the counts.
    pub model: Model,
    /// Which summary on the session's row this belongs to.
    pub eval_revision: EvalRevision,
    /// A digest of the model's `impact`.
    pub impact_revision: String,
    /// What is wrong with the worktree's files, such as a selector that names nothing.
    pub diagnostics: Vec<Diagnostic>,
}

/// Names one state of a session's evals.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct EvalRevision {
    /// The `epoch` of the row's summary.
    pub epoch: String,
    /// The `generation` of the row's summary. It may be ahead of the last board's.
    pub generation: u64,
    /// The `revision` of the row's summary. It changes whenever the summary or the model does.
    pub content: String,
}

/// The nodes and scenarios that a session's work affects.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[cfg_attr(feature = "schema", schemars(rename = "SessionModel"))]
pub struct SessionModel<Nodes = Vec<SessionNode>, Impact = SessionImpact> {
    /// The session's id.
    pub id: String,
    /// The node that the session was started for.
    pub node: Option<String>,
    /// The session's branch.
    pub branch: Option<String>,
    /// That node's title, or else the node, the branch or the start of the id.
    pub title: String,
    /// The affected nodes that have scenarios, or need some. Those with most results from this session come first.
    pub nodes: Nodes,
    /// Why each node and scenario is affected.
    pub impact: Impact,
}

/// One affected node, as the session's worktree has it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SessionNode {
    /// The node's id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// Its colour.
    pub hue: Hue,
    /// Its description.
    pub desc: String,
    /// Whether it has an `eval.md`.
    pub has_eval_file: bool,
    /// Whether it has no `eval.md`, although the session changed user interface files that it lists.
    pub uncovered_frontend: bool,
    /// The user interface files that make `uncoveredFrontend` true.
    pub unknown_coverage: Vec<String>,
    /// Why it is affected.
    pub causes: Vec<Cause>,
    /// Its affected scenarios, in the order of its `eval.md`.
    pub scenarios: Vec<AffectedScenario>,
    /// Every reading of those scenarios, newest first, judged at the worktree's HEAD.
    pub evals: Vec<SessionReading>,
}

/// A scenario that a session's work affects.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AffectedScenario {
    /// The scenario.
    #[serde(flatten)]
    pub scenario: Scenario,
    /// How it is affected.
    pub impact: Vec<ImpactKind>,
}

/// A reading, as a session sees it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SessionReading {
    /// The reading.
    #[serde(flatten)]
    pub reading: Reading,
    /// Whether the session filed it, or it measured one of the session's own commits.
    pub in_session: bool,
}

impl<'de> Deserialize<'de> for SessionReading {
    // Serde's own way of reading flattened members buffers them, which loses the text that `Verbatim` needs.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Mark {
            in_session: bool,
        }
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let Mark { in_session } = serde_json::from_str(json.get()).map_err(D::Error::custom)?;
        Ok(Self { reading: serde_json::from_str(json.get()).map_err(D::Error::custom)?, in_session })
    }
}

/// What a session's work changes, node by node.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SessionImpact {
    /// The commit at which the session left the main branch.
    pub base: String,
    /// The worktree's HEAD.
    pub head: String,
    /// The nodes that are affected or whose scenarios have changed, in order of id.
    pub nodes: Vec<NodeImpact>,
}

/// What a session's work changes for one node.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct NodeImpact {
    /// The node's id.
    pub id: String,
    /// Why it is affected, one for each kind.
    pub causes: Vec<Cause>,
    /// All the scenarios that it has at the base or now, in order of name.
    pub scenarios: Vec<ScenarioImpact>,
}

/// One kind of reason why a node is affected.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cause {
    /// The kind.
    pub kind: CauseKind,
    /// The changed files.
    pub paths: Vec<String>,
    /// The scenarios that are affected in this way.
    pub scenarios: Vec<String>,
    /// The changes to the declarations that selectors name.
    pub selector_hits: Vec<SelectorHit>,
}

words! {
    /// Why a node is affected.
    pub enum CauseKind {
        /// Its `spec.md` has changed.
        Spec = "spec",
        /// Its `eval.md` has changed.
        Eval = "eval",
        /// A file that it or a scenario lists under `code` has changed.
        Code = "code",
        /// A file that it or a scenario lists under `related` has changed.
        Related = "related",
        /// A scenario's description or expectation has changed.
        Contract = "contract",
        /// The session has a reading of one of its scenarios.
        Measurement = "measurement",
    }
}

words! {
    /// How a scenario is affected.
    pub enum ImpactKind {
        /// Its code has changed.
        Code = "code",
        /// Its description or expectation has changed, or it was added or removed.
        Contract = "contract",
        /// The session has a reading of it.
        Measurement = "measurement",
    }
}

/// One change to declarations that selectors name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SelectorHit {
    /// The path that the selectors are on.
    pub path: String,
    /// The commit, or `worktree` for a change that is not committed.
    pub commit: String,
    /// The selectors whose declarations it changed.
    pub selectors: Vec<String>,
}

/// What a session's work changes for one scenario.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ScenarioImpact {
    /// The scenario's name.
    pub name: String,
    /// Whether it is declared at the base, now, or both.
    pub state: ScenarioState,
    /// How it is affected. It is empty if it is not.
    pub impact: Vec<ImpactKind>,
    /// The changes to the declarations that its selectors name.
    pub selector_hits: Vec<SelectorHit>,
    /// Its code at the base: its own list, or else its node's.
    pub base_effective_code: Vec<Relation>,
    /// Its code now.
    pub head_effective_code: Vec<Relation>,
    /// The hash of its description and expectation at the base.
    pub base_scenario_hash: Option<String>,
    /// That hash now.
    pub head_scenario_hash: Option<String>,
    /// How its declaration has changed.
    pub delta: ScenarioDelta,
}

words! {
    /// Where a scenario is declared.
    pub enum ScenarioState {
        /// Only now.
        Added = "added",
        /// Only at the base.
        Removed = "removed",
        /// At both.
        Present = "present",
    }
}

/// How a scenario's declaration has changed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ScenarioDelta {
    /// In one word.
    pub kind: ScenarioDeltaKind,
    /// Whether its description or expectation differs, which makes its readings stale.
    pub semantic: bool,
    /// Whether its tags, test, related files or code differ.
    pub metadata: bool,
    /// Whether only those differ.
    pub metadata_only: bool,
}

words! {
    /// What has happened to a scenario's declaration.
    pub enum ScenarioDeltaKind {
        /// It is new.
        Added = "added",
        /// It is gone.
        Removed = "removed",
        /// It differs.
        Modified = "modified",
        /// It is the same.
        Unchanged = "unchanged",
    }
}
