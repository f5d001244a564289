//! SpexCode's lint: the rules that a project's specs and evals have to keep.

use serde::{Deserialize, Serialize};

use super::words;
use crate::base::Diagnostic;

/// What to lint. By default, it is the specs on disk.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct LintRequest {
    /// Lint the scenarios and their readings, and not the specs.
    pub evals: bool,
    /// With `evals`, only the nodes that the current branch and its uncommitted edits reach.
    pub changed: bool,
    /// With `evals`, only what SpexCode refuses to commit: a staged `eval.md` with a mistake of form, and staged evidence.
    pub pre_commit: bool,
    /// A commit that is about to be put on the current branch. It is judged as SpexCode's git hook judges it.
    pub pending: Option<String>,
    /// With `pending`, pass over a commit that changes no spec, no config and no file that a spec lists.
    pub only_if_claimed: bool,
    /// A name that git knows a commit by, such as `main~3`.
    pub rev: Option<String>,
    /// Git's index, as if it were committed now.
    pub staged: bool,
    /// With `staged`, the commit's message, so that its `Spec-OK` trailers count.
    pub message: Option<String>,
}

/// What a lint has found. It has the form of SpexCode's own report.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LintReport {
    /// Always `spex.spec-lint.report`.
    pub projection: String,
    /// Always 1.
    pub schema_version: u32,
    /// The files that should each have a spec, in order. A lint of evals lists none.
    pub source_files: Vec<String>,
    /// The lint passes if none of them is an error.
    pub findings: Vec<LintFinding>,
    /// It is there, and true, if `onlyIfClaimed` has passed over the commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<bool>,
    /// What `changed` went by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<LintChanges>,
    /// Why there is nothing to lint, if the project has no nodes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What could not be read, such as a spec's header that is never closed. Findings may be missing because of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
    /// A hash of the other members: equal reports have equal tags, in any process.
    pub tag: String,
}

/// The changes of a branch.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LintChanges {
    /// The commit where it left the main branch.
    pub base: String,
    /// How many paths differ on disk from that commit, or are untracked.
    pub paths: usize,
}

/// One breach of a rule.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LintFinding {
    /// How serious it is.
    pub level: Level,
    /// The rule.
    pub rule: LintRule,
    /// The id of the node that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spec: Option<String>,
    /// The file that it is about, as a spec lists it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The scenario that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    /// The file to open in order to mend it, from the project's top folder.
    pub path: String,
    /// The line of `path`, counted from 1, where it is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// How many files or scenarios it stands for, if its rule gives one finding for all of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// The cause, the remedy and the place, in one line.
    pub msg: String,
}

words! {
    /// How serious a finding is.
    pub enum Level {
        /// SpexCode refuses a commit for it.
        Error = "error",
        /// It is advice.
        Warn = "warn",
    }
}

words! {
    /// A rule of the lint.
    #[non_exhaustive]
    pub enum LintRule {
        /// What a spec lists exists, is listed once, and has selectors that work. All specs are tracked by git.
        Integrity = "integrity",
        /// A node has at most one path in its `code`.
        OneGovern = "one-govern",
        /// A node's folder has a valid name that no other node's has.
        IdFormat = "id-format",
        /// Each `[[id]]` in a spec names a node.
        Mention = "mention",
        /// A spec has no heading for a past version, such as `## v2`.
        Living = "living",
        /// No commit has changed what a selector in `code` names since the spec last changed.
        AnchorDrift = "anchor-drift",
        /// No commit has changed a `related` file since the spec last changed.
        RelatedDrift = "related-drift",
        /// No commit has changed a file of `code` since the spec last changed.
        Drift = "drift",
        /// No selector names a TypeScript interface or type alias.
        Anchor = "anchor",
        /// No two nodes have names that differ in only one character.
        ConfusableId = "confusable-id",
        /// Some spec lists each source file.
        Coverage = "coverage",
        /// No file is in the `code` of too many nodes.
        Owners = "owners",
        /// Each box of a node's architecture diagram is one of its children.
        DiagramId = "diagram-id",
        /// Each source of such a box is a spec, or a file in some node's `code`.
        DiagramSource = "diagram-source",
        /// Each scenario's newest reading is fresh.
        EvalDrift = "eval-drift",
        /// Each scenario has a reading.
        EvalMissing = "eval-missing",
        /// A node with a source file in its `code` has an `eval.md`.
        EvalCoverage = "eval-coverage",
        /// Each remark is on a scenario that is declared or measured.
        EvalDangling = "eval-dangling",
        /// No file is in the `code` of too many scenarios.
        EvalOwners = "eval-owners",
        /// Each `eval.md` is well formed, and what it lists exists.
        EvalSchema = "eval-schema",
        /// No evidence of a reading is staged.
        StrayEvidence = "stray-evidence",
    }
}
