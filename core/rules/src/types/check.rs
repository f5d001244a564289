//! What a change makes worse.

use serde::{Deserialize, Serialize};

use super::{CommitInfo, Level, LintRule};

/// The change to check. By default, it is all that HEAD has and the main branch does not.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct CheckRequest {
    /// Compare with the commit where the change left this one. By default it is HEAD for the staged changes, and the main
    /// branch for a commit.
    pub base: Option<String>,
    /// A name that git knows a commit by, such as `main~3`.
    pub rev: Option<String>,
    /// Git's index, as if it were committed now.
    pub staged: bool,
    /// With `staged`, the commit's message, so that its `Spec-OK` trailers count.
    pub message: Option<String>,
    /// The input of git's `reference-transaction` hook. Each commit that it adds is compared with its own parents.
    pub ref_transaction: Option<String>,
    /// What fails the check besides errors: `warn` for every finding, or else kinds and rules.
    pub fail_on: Vec<String>,
}

/// The result of comparing a revision with its base.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CheckReport {
    /// The commit that it was compared with. It is null if there is none, as for a first commit.
    pub base: Option<String>,
    /// The commit that was checked. It is null for the staged changes, and if a transaction adds no commit.
    pub rev: Option<String>,
    /// Whether no finding fails the check.
    pub passed: bool,
    /// What the change adds. Errors come first.
    pub findings: Vec<Finding>,
    /// Why there is nothing to check, if the project has no nodes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// One thing that a change makes worse.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Finding {
    /// The node's id. It is null for a finding that belongs to no node.
    pub node: Option<String>,
    /// The rule's name, with `stale` for `eval-drift`, or a diagnostic's code where one is more exact. It may also be
    /// `failing`, `reading-unreachable` or `acknowledgement`.
    pub kind: String,
    /// The rule of the lint, if it is a breach of one.
    pub rule: Option<LintRule>,
    /// How serious it is.
    pub level: Level,
    /// Whether it fails the check.
    pub fails: bool,
    /// The file to look at, from the project's top folder.
    pub path: String,
    /// The line, counted from 1, where it is known.
    pub line: Option<u32>,
    /// The scenario that it is about.
    pub scenario: Option<String>,
    /// What has become worse.
    pub cause: String,
    /// What to do about it.
    pub remedy: String,
    /// The commits that did it, where they are known.
    pub commits: Vec<CommitInfo>,
}
