//! What a change makes worse.

use serde::{Deserialize, Serialize};

use super::CommitInfo;

/// The result of comparing a revision with its base.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CheckReport {
    /// The commit that it was compared with. It is null if the staged changes would be the first commit.
    pub base: Option<String>,
    /// The commit that was checked. It is null for the staged changes.
    pub rev: Option<String>,
    /// What is worse than in the base. The check passes if there is nothing.
    pub findings: Vec<Finding>,
}

/// One thing that a change makes worse.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// The node's id. It is null for a diagnostic about a file that belongs to no node.
    pub node: Option<String>,
    /// `drift`, `stale`, `failing`, or a diagnostic's code.
    pub kind: String,
    /// The file to look at, from the project's top folder.
    pub path: String,
    /// The line, counted from 1, where it is known.
    pub line: Option<u32>,
    /// The scenario, for `stale` and `failing`.
    pub scenario: Option<String>,
    /// What has become worse.
    pub cause: String,
    /// What to do about it.
    pub remedy: String,
    /// The commits that did it, where they are known.
    pub commits: Vec<CommitInfo>,
}
