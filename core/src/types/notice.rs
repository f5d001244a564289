//! What a subscriber to notices asks for, and is told.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::{Error, ErrorKind, Result, json};

/// The tags that notices should have. With none, they tell only of failures and recoveries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct NoticeRequest {
    /// That of the board's review rows.
    pub review: bool,
    /// That of the board's diagnostics.
    pub diagnostics: bool,
    /// That of the lint of the specs on disk.
    pub lint: bool,
    /// That of the lint of the evals on disk.
    pub eval_lint: bool,
}

impl FromStr for NoticeRequest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        json::parse_request(text)
    }
}

/// The present state of what no frame shows. A tag is there if it was asked for and could be computed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Notice {
    /// Why the last refresh failed, or else why a tag is missing. It is null while all is well.
    pub error: Option<NoticeError>,
    /// The tag of the latest board's review rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<String>,
    /// The tag of the latest board's diagnostics.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagnostics: Option<String>,
    /// The `tag` of the lint of the specs on disk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lint: Option<String>,
    /// The `tag` of the lint of the evals on disk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub eval_lint: Option<String>,
}

/// A failure, as a call would report it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NoticeError {
    /// Its kind.
    pub code: ErrorKind,
    /// Its cause, and the remedy if there is one.
    pub message: String,
}
