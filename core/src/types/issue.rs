//! Issues, from the project's own files and from the forge.

use serde::{Deserialize, Serialize};

use super::Verbatim;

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
    /// `open` or `landed` for a file. From a forge, it is the forge's own state in lower case.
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
