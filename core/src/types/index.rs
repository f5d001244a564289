//! The state of the index: a file of facts about past commits, which makes a restart quick.

use std::path::PathBuf;

use serde::Serialize;

use crate::base::{Diagnostic, words};

words! {
    /// The state of an index. If several apply, it is the worst of them. The board is right in every state.
    #[non_exhaustive]
    pub enum IndexState {
        /// It is complete, and was written at the commit that is checked out.
        Ready = "ready",
        /// There is no file yet.
        Absent = "absent",
        /// It was written at another commit, or before the shallow boundary, grafts or replace refs changed.
        Stale = "stale",
        /// Some kind of facts is missing or too old, and is derived from git instead.
        Degraded = "degraded",
        /// The file, or some of its rows, is damaged.
        Damaged = "damaged",
        /// A newer release wrote it.
        Newer = "newer",
        /// The file is not a boardcache index.
        Foreign = "foreign",
        /// Another process is writing it.
        Busy = "busy",
        /// The file cannot be opened.
        Unreadable = "unreadable",
    }
}

/// The state of one kind of stored facts.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FeatureStatus {
    /// `commits`, `facts`, `syntax` or `disk`.
    pub name: &'static str,
    /// Whether the index holds these facts completely.
    pub ready: bool,
    /// The version of their encoding and meaning that the index holds.
    pub contract_version: Option<u32>,
    /// The version that this library reads and writes.
    pub reader_contract_version: u32,
}

/// The state of a repository's index.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct IndexStatus {
    /// The index file.
    #[serde(serialize_with = "crate::base::diagnostic::lossy")]
    pub path: PathBuf,
    /// The git folder that all the repository's worktrees share.
    #[serde(serialize_with = "crate::base::diagnostic::lossy")]
    pub git_folder: PathBuf,
    /// Its state.
    pub state: IndexState,
    /// The index is complete, and was written at the workspace's HEAD.
    pub index_matches_workspace: bool,
    /// A newer release wrote it, so this one neither reads nor writes it.
    pub index_newer_than_reader: bool,
    /// Whether this process may write it.
    pub writable: bool,
    /// The size of the file.
    pub size_bytes: u64,
    /// One bit for each kind of facts that is ready. It is the file's `PRAGMA user_version`.
    pub readiness_bits: u32,
    /// Each kind of facts.
    pub features: Vec<FeatureStatus>,
    /// The release that last wrote it.
    pub writer_version: Option<String>,
    /// This release.
    pub reader_version: &'static str,
    /// HEAD when it was last written.
    pub indexed_head: Option<String>,
    /// HEAD now.
    pub workspace_head: Option<String>,
    /// The damage that a writer last found and repaired.
    pub last_repair: Option<String>,
    /// What is wrong. The board is right regardless.
    pub problems: Vec<String>,
    /// What to do about it.
    pub remedies: Vec<String>,
    /// What this cache cannot watch for changes now, each with its cause and remedy. It does not bear on `state`.
    pub unwatched: Vec<Diagnostic>,
}
