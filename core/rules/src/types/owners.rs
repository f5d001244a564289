//! Which nodes and scenarios a file belongs to.

use serde::{Deserialize, Serialize};

/// The files to ask about. By default, the specs on disk answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct OwnersRequest {
    /// Each may end in `:LINE`. A relative one starts at the folder that the cache was opened on if the file is there,
    /// and otherwise at the project's top folder.
    pub paths: Vec<String>,
    /// Whether to look for scenarios too, which reads every `eval.md`. By default it does.
    pub scenarios: Option<bool>,
    /// A name that git knows a commit by, such as `main~3`.
    pub rev: Option<String>,
    /// Git's index, as if it were committed now.
    pub staged: bool,
}

/// The owners of some files.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OwnersReport {
    /// How many nodes may govern one whole file before the lint warns.
    pub max_owners: usize,
    /// One for each path that was asked about.
    pub paths: Vec<PathOwners>,
}

/// The owners of a file, or of one of its lines.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PathOwners {
    /// From the project's top folder.
    pub path: String,
    /// The line that was asked about, counted from 1.
    pub line: Option<u32>,
    /// The nodes that have it in their `code`.
    pub governors: Vec<OwningNode>,
    /// The nodes that have it in their `related`.
    pub references: Vec<OwningNode>,
    /// The scenarios that have it in their code.
    pub scenarios: Vec<DependentScenario>,
}

/// A node that lists a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OwningNode {
    /// Its id.
    pub node: String,
    /// Its `spec.md`, from the project's top folder.
    pub spec: String,
    /// Its description.
    pub desc: String,
    /// The selectors that it lists the file with or, for a line, those that hold it. There are none for the whole file.
    pub selectors: Vec<String>,
}

/// A scenario that has a file in its code.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DependentScenario {
    /// Its node's id.
    pub node: String,
    /// Its name.
    pub scenario: String,
    /// As for a node.
    pub selectors: Vec<String>,
    /// Whether it lists no code of its own, and so has its node's.
    pub inherited: bool,
}
