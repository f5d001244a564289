//! The stated limits. `docs/limits.md` says what happens past each one.

const MIB: u64 = 1 << 20;

/// A spec, `eval.md`, issue, config file, session record or artifact.
pub const TEXT_FILE: u64 = 16 * MIB;
/// One `evals.ndjson`.
pub const SIDECAR: u64 = 256 * MIB;
/// A source file that selectors point into.
pub const SOURCE_FILE: u64 = 8 * MIB;
/// A git object, or a file of a worktree that is compared with one.
pub const OBJECT: u64 = 128 * MIB;
/// The review rows of one call.
pub const REVIEW: u64 = 512 * MIB;
/// Git's index, `packed-refs` and the list of shallow commits.
pub const GIT_TABLE: u64 = 1024 * MIB;
/// One document of host inputs.
pub const HOST_INPUT: u64 = 256 * MIB;
/// Folders below `.spec`.
pub const FOLDER_DEPTH: usize = 128;
/// Folders in a git tree.
pub const TREE_DEPTH: usize = 1024;
/// The paths that one comparison of git trees gives, beyond [`TREE_EXPANSION`] times the size of those trees.
pub const TREE_LISTING: u64 = 32 * MIB;
/// Real trees list about four times their size. Those that name one subtree again and again can list far more.
pub const TREE_EXPANSION: u64 = 32;
/// The changes to files in all the commits of a history.
pub const HISTORY_CHANGES: usize = 64_000_000;
/// Arrays and objects in JSON.
pub const JSON_DEPTH: usize = 100;
/// The levels of issues below one that its `descendants` list.
pub const ISSUE_DEPTH: usize = 100;
/// Open subscriptions of one cache.
pub const SUBSCRIBERS: usize = 10_000;

pub fn describe(bytes: u64) -> String {
    format!("{} MiB", bytes / MIB)
}

/// The end of a sentence about a file that is too large.
pub fn exceeded(limit: u64) -> String {
    format!("is larger than the limit of {}", describe(limit))
}
