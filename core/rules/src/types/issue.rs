//! Issues, from the project's own files and from the forge.

use serde::{Deserialize, Serialize};

use super::{Verbatim, present, words};

/// An issue with all its replies. It comes from a file in the project, or from a forge such as GitHub.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Issue {
    /// The file's name without `.md`, or `FORGE#NUMBER`.
    pub id: String,
    /// `local` for a file, or else the forge's name.
    pub store: String,
    /// Its title.
    pub concern: String,
    /// Its author.
    pub by: String,
    /// `open` or `landed` for a file, or in SpexCode 0.7 `rejected`. From a forge, it is the forge's own state in lower case.
    pub status: String,
    /// The ids of the nodes that it is about.
    pub nodes: Vec<String>,
    /// When it was made, as its source gives it, or empty.
    pub created: String,
    /// Its text.
    pub body: String,
    /// The replies, in the order of the source.
    pub replies: Vec<Reply>,
    /// The hashes of the attached files, such as screenshots.
    pub evidence: Vec<String>,
    /// The forge's labels.
    pub labels: Vec<Verbatim<Label>>,
    /// Its page on the forge. A local issue has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// In SpexCode 0.7, when it was closed, if its source says so.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(extend("x-may-be-null" = true)))]
    pub closed_at: Option<Option<String>>,
    /// In SpexCode 0.7, how it hangs together with other issues.
    #[serde(flatten)]
    pub hierarchy: Option<IssueHierarchy>,
}

/// How an issue hangs together with others. Each list of ids runs from the oldest issue to the newest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct IssueHierarchy {
    /// In SpexCode 0.7, the id of the issue that it is a part of. It is null if that is unknown, or parents form a cycle.
    #[cfg_attr(feature = "schema", schemars(extend("x-may-be-null" = true)))]
    pub parent: Option<String>,
    /// In SpexCode 0.7, what it says of other issues that exist.
    pub relations: Vec<IssueRelation>,
    /// In SpexCode 0.7, the issues whose parent it is.
    pub children: Vec<String>,
    /// In SpexCode 0.7, each child, followed by that child's descendants.
    pub descendants: Vec<String>,
    /// In SpexCode 0.7, how many of its children are open and closed.
    pub child_counts: ChildCounts,
    /// In SpexCode 0.7, the issues that block it.
    pub blocked_by: Vec<String>,
    /// In SpexCode 0.7, the issues that call it related.
    pub related_by: Vec<String>,
    /// In SpexCode 0.7, the issues that are duplicates of it.
    pub duplicated_by: Vec<String>,
    /// In SpexCode 0.7, the first issue that it is a duplicate of.
    #[cfg_attr(feature = "schema", schemars(extend("x-may-be-null" = true)))]
    pub duplicate_of: Option<String>,
}

/// What an issue says of another.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct IssueRelation {
    /// How the two are related.
    pub r#type: IssueRelationKind,
    /// The other issue's id.
    pub id: String,
}

words! {
    /// How an issue is related to another.
    pub enum IssueRelationKind {
        /// The other has to wait for it. Once it is closed, this reads `related`.
        Blocks = "blocks",
        /// They have to do with each other.
        Related = "related",
        /// It repeats the other.
        Duplicate = "duplicate",
    }
}

/// The children of an issue, counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChildCounts {
    /// How many are open.
    pub open: usize,
    /// How many are not.
    pub closed: usize,
}

/// A label that a forge has put on an issue.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Label {
    /// Its text.
    pub name: String,
    /// Its colour, as the forge gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<String>,
}

/// A reply to an issue. One that has a `rid` is a remark.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reply {
    /// Its author.
    pub by: String,
    /// When it was written, as its source gives it.
    pub at: String,
    /// Its text.
    pub body: String,
    /// What it has in addition if it is a remark.
    #[serde(flatten)]
    pub remark: Option<RemarkState>,
}

/// Makes a reply a remark: an objection to a scenario's result. Results are stale until one follows its resolution.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RemarkState {
    /// The remark's id within its issue.
    pub rid: String,
    /// The commit of the result that it objects to, or empty.
    pub target_code_sha: String,
    /// Whether somebody has resolved it.
    pub resolved: bool,
    /// Who resolved it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolved_by: Option<String>,
    /// When it was resolved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolved_at: Option<String>,
}
