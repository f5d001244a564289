//! What the host's callbacks are asked.

use serde::{Deserialize, Serialize};

/// What the host's provider is asked, whenever sessions are listed. It answers with host inputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ProviderRequest {
    /// The ids of the sessions whose eval summaries a change has made out of date, if the cache tracks that.
    pub aged_sessions: Vec<String>,
    /// The ids of the sessions whose records or rows in the session database have changed since the last answer. The
    /// provider may answer for those alone, with `changedRows`. It is null if anything may have changed: the first time,
    /// after `invalidate` or a failure, and on each patrol.
    pub changed_sessions: Option<Vec<String>>,
}

/// What the host's summariser is asked: to compute one session's eval summary.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SummaryRequest {
    /// The session's id.
    pub id: String,
    /// The path of its worktree.
    pub path: String,
    /// The generation that the answer will be shown with.
    pub generation: u64,
}
