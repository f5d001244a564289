//! Hands log records to the host's sink, which may be slow or stuck, without ever making a writer wait for it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use super::pool::Pool;
use super::sync::{Condvar, Mutex};
use super::words;
use super::{Error, ErrorExt};

words! {
    /// What a log record is about.
    #[non_exhaustive]
    pub enum LogKind {
        /// A refresh took longer than the `budget` option.
        Budget = "budget",
        /// A refresh failed, and the last good board is kept. Or an eval summary failed, or log records were dropped.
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
#[derive(Clone, Debug, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LogRecord {
    /// What it is about.
    pub kind: LogKind,
    /// The line.
    pub message: String,
}

/// Past this many waiting records, new ones are counted and dropped.
const MOST_WAITING: usize = 10_000;

type Sink = Arc<dyn Fn(&LogRecord) + Send + Sync>;

/// The host's sink, if it has one.
#[derive(Clone, Default)]
pub struct Log(pub Option<Sink>);

/// Records reach the sink in order, one at a time.
pub struct LogQueue {
    pool: Arc<Pool>,
    state: Mutex<State>,
    emptied: Condvar,
}

#[derive(Default)]
struct State {
    /// `None` once it is closed.
    sink: Option<Sink>,
    waiting: VecDeque<LogRecord>,
    dropped: usize,
    is_delivering: bool,
}

impl LogQueue {
    pub fn new(Log(sink): Log, pool: Arc<Pool>) -> Arc<Self> {
        Arc::new(Self { pool, state: Mutex::new(State { sink, ..State::default() }), emptied: Condvar::default() })
    }

    pub fn write(self: &Arc<Self>, kind: LogKind, message: impl Into<String>) {
        let mut state = self.state.lock();
        if state.sink.is_none() {
            return;
        }
        if state.waiting.len() >= MOST_WAITING {
            state.dropped += 1;
            return;
        }
        state.waiting.push_back(LogRecord { kind, message: message.into() });
        if !std::mem::replace(&mut state.is_delivering, true) {
            let queue = self.clone();
            self.pool.spawn(Box::new(move || queue.deliver()));
        }
    }

    fn deliver(&self) {
        let mut state = self.state.lock();
        while let Some(sink) = state.sink.clone() {
            let record = match state.waiting.pop_front() {
                Some(record) => record,
                None if state.dropped == 0 => break,
                None => {
                    let dropped = std::mem::take(&mut state.dropped);
                    let message = format!("{dropped} log records were dropped, because the log callback was too slow");
                    LogRecord { kind: LogKind::Failure, message }
                }
            };
            drop(state);
            Error::shield(move || sink(&record));
            state = self.state.lock();
        }
        state.is_delivering = false;
        self.emptied.notify_all();
    }

    /// Waits for the sink to take what is waiting, but not past `deadline`. No call of it starts afterwards.
    pub fn close(&self, deadline: Instant) {
        let mut state = self.state.lock();
        while state.is_delivering && Instant::now() < deadline {
            state = self.emptied.wait(state, Some(deadline));
        }
        let unused = (state.sink.take(), std::mem::take(&mut state.waiting));
        drop(state);
        drop(unused);
    }
}
