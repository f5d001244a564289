use std::sync::Arc;

use serde::Serialize;

use super::Error;

/// What a log record is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LogKind {
    /// A build or splice took longer than the budget.
    Budget,
    /// A refresh failed. The last good board is kept.
    Failure,
    /// The watchdog cancelled a refresh.
    Watchdog,
    /// A board was published. It is logged only in debug mode, and its message is one JSON object.
    CacheCommit,
    /// The patrol found a change that nothing had announced.
    PatrolRepair,
    /// A folder cannot be watched, and is checked instead.
    Watch,
    /// The index could not be used or written.
    Index,
}

impl LogKind {
    /// The stable name that every binding uses, such as `cache-commit`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Budget => "budget",
            Self::Failure => "failure",
            Self::Watchdog => "watchdog",
            Self::CacheCommit => "cache-commit",
            Self::PatrolRepair => "patrol-repair",
            Self::Watch => "watch",
            Self::Index => "index",
        }
    }
}

impl Serialize for LogKind {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// One line for the host's log. boardcache itself never prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LogRecord {
    /// What it is about.
    pub kind: LogKind,
    /// The line.
    pub message: String,
}

type Sink = Arc<dyn Fn(&LogRecord) + Send + Sync>;

#[derive(Clone, Default)]
pub struct Log(pub Option<Sink>);

impl Log {
    /// The sink may call back into the cache, so no lock may be held.
    pub fn write(&self, kind: LogKind, message: impl Into<String>) {
        if let Some(sink) = &self.0 {
            Error::shield(|| sink(&LogRecord { kind, message: message.into() }));
        }
    }
}
