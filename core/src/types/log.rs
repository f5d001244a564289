//! What the log sink receives.

use serde::Serialize;

use super::words;

words! {
    /// What a log record is about.
    #[non_exhaustive]
    pub enum LogKind {
        /// A refresh took longer than the `budget` option.
        Budget = "budget",
        /// A refresh failed. The last good board is kept.
        Failure = "failure",
        /// A refresh was cancelled, since it took longer than the build timeout.
        Watchdog = "watchdog",
        /// There is a new board. It is logged only in debug mode, and its message is one JSON object.
        CacheCommit = "cache-commit",
        /// The periodic comparison with the disk found a change that nothing had announced.
        PatrolRepair = "patrol-repair",
        /// A folder cannot be watched, and is checked instead.
        Watch = "watch",
        /// The index could not be used or written.
        Index = "index",
    }
}

/// One line for the host's log. boardcache itself never prints.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LogRecord {
    /// What it is about.
    pub kind: LogKind,
    /// The line.
    pub message: String,
}
