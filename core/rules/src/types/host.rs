//! What a host hands in, and what it is asked.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use super::{EvalCounts, EvalSummary, Label, Liveness, Verbatim, present};

/// What only the host knows. A member that is left out keeps its value, and a null one goes back to its default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[serde(deny_unknown_fields)]
pub struct HostInputs {
    /// What each session's agent is doing, by the session's id.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub probes: Option<Option<BTreeMap<String, Option<Probe>>>>,
    /// The host's own session rows, in place of those that the records would give.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub rows: Option<Option<Vec<Verbatim<HostRow>>>>,
    /// Changes to `rows`, by the session's id: its new row, or null if it has none now. A row that is new, or has another
    /// `sortKey` or `created`, goes where SpexCode would list it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed_rows: Option<BTreeMap<String, Option<Verbatim<HostRow>>>>,
    /// Finished eval summaries, by the session's id. They take precedence over the summariser's.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub eval_summaries: Option<Option<BTreeMap<String, Option<Verbatim<EvalSummary>>>>>,
    /// The issues and pull requests of a service such as GitHub.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub forge: Option<Option<Forge>>,
}

/// What the host has observed of one session's agent.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[serde(default)]
pub struct Probe {
    /// Whether it is running. By default it is offline. A `codex-headless` agent is instead online by default in
    /// SpexCode 0.6, and goes by `resident` in 0.7.
    pub liveness: Option<Liveness>,
    /// What it is doing, in words for a person. It is shown while the agent is online.
    pub activity: Option<String>,
    /// For an archived session: whether its terminal window still exists.
    pub window: Option<bool>,
    /// For an archived session: whether its record changed while the host was looking.
    pub stale: Option<bool>,
    /// For a Codex session: the server that may hold it. It is null if the host knows of none.
    pub resident: Option<Resident>,
    /// Whether it runs with no terminal. By default that follows from its harness.
    pub headless: Option<bool>,
}

impl Default for Probe {
    fn default() -> Self {
        let resident = Some(Resident::default());
        Self { liveness: None, activity: None, window: None, stale: None, resident, headless: None }
    }
}

/// A server that runs many Codex sessions in one process, as it concerns one of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[serde(default)]
pub struct Resident {
    /// Whether the server answered. It is true by default.
    pub healthy: bool,
    /// Whether it still has the session loaded.
    pub loaded: bool,
    /// Why it did not answer.
    pub error: Option<String>,
}

impl Default for Resident {
    fn default() -> Self {
        Self { healthy: true, loaded: false, error: None }
    }
}

/// What a session row of the host's must have. All its other members are passed on to the board.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(extend("additionalProperties" = true)))]
pub struct HostRow {
    /// The session's id.
    pub id: String,
    /// The path of its worktree.
    pub path: String,
}

/// The issues and pull requests of a service such as GitHub. boardcache never fetches them itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[serde(default)]
pub struct Forge {
    /// The service's name, which starts each issue's id. It is `github` by default.
    pub host: Option<String>,
    /// A number that the host raises whenever this data changes. A read can wait for it. It is 0 by default.
    pub revision: Option<WholeNumber>,
    /// The issues.
    pub issues: Option<Vec<ForgeIssue>>,
    /// The pull requests.
    pub prs: Option<Vec<PullRequest>>,
}

/// An issue on the forge. A text that is left out is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(extend("additionalProperties" = true)))]
pub struct ForgeIssue {
    /// Its number.
    pub number: WholeNumber,
    /// Its title.
    pub title: Option<String>,
    /// Its text. A line `Spec: a, b` links it to the nodes with those ids.
    pub body: Option<String>,
    /// `open`, in either case, or any other word for one that is closed.
    pub state: Option<String>,
    /// Its page.
    pub url: Option<String>,
    /// Who made it.
    pub author: Option<String>,
    /// When it was made, in ISO 8601.
    pub created_at: Option<String>,
    /// When it was closed, in ISO 8601. Only SpexCode 0.7 shows it.
    pub closed_at: Option<Verbatim<String>>,
    /// Its labels.
    pub labels: Option<Vec<Verbatim<Label>>>,
    /// The replies to it.
    pub comments: Option<Vec<ForgeComment>>,
}

/// A reply to an issue on the forge. A text that is left out is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ForgeComment {
    /// Who wrote it.
    pub author: Option<String>,
    /// When it was written, in ISO 8601.
    pub created_at: Option<String>,
    /// Its text.
    pub body: Option<String>,
}

/// A pull request on the forge. One from a branch `node/ID…` links the issues that it closes to the node `ID`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(extend("additionalProperties" = true)))]
pub struct PullRequest {
    /// The name of its branch.
    pub head_ref_name: Option<String>,
    /// The numbers of the issues that it closes. Anything else in the list is skipped.
    pub closes_issues: Option<Vec<Verbatim<WholeNumber>>>,
}

/// A number with no fraction that is not negative. JSON may spell it `12`, `12.0` or `1.2e1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline, description = ""))]
pub struct WholeNumber(pub u64);

impl<'de> Deserialize<'de> for WholeNumber {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        if number < 0.0 || number.fract() != 0.0 {
            return Err(serde::de::Error::custom(format!("{number} is not a whole number")));
        }
        Ok(Self(number as u64))
    }
}

/// What the host's summariser answers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SummaryAnswer {
    /// The host's name for what the value was computed from.
    pub revision: Verbatim<String>,
    /// The counts.
    pub value: Verbatim<EvalCounts>,
}
