use std::ops::Deref;
use std::sync::{Arc, Weak};
use std::time::Duration;

use super::Cache;
use crate::base::{Error, ErrorExt, Result, run};
use crate::board::Board;
use crate::engine::Scheduler;
use crate::scheduler::{Consistency, Reply, Request, Served};

/// How to read. The default is a fresh read with the cache's own timeout.
#[derive(Clone, Copy, Debug, Default)]
pub struct Read(Request);

impl Read {
    /// A read of this consistency.
    pub fn new(consistency: Consistency) -> Self {
        Self(Request { consistency, ..Request::default() })
    }

    /// Waits for a board that was made with at least this revision of the host's forge data.
    #[must_use]
    pub fn forge_revision(self, least: u64) -> Self {
        Self(Request { forge_revision: least, ..self.0 })
    }

    /// Gives up waiting after this long. The refresh goes on. [`Duration::MAX`] is no limit.
    #[must_use]
    pub fn timeout(self, limit: Duration) -> Self {
        Self(Request { timeout: Some(limit), ..self.0 })
    }
}

/// A board, and how current it is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The board. Its methods can be called on the answer too.
    pub board: Board,
    /// Whether the board is current. It can be false only after a stale-ok read.
    pub fresh: bool,
    /// It is stale, and a newer one is on its way.
    pub refreshing: bool,
    /// It is stale, and this is why the last refresh failed.
    pub error: Option<Error>,
}

impl Deref for Answer {
    type Target = Board;

    fn deref(&self) -> &Board {
        &self.board
    }
}

/// A board that cannot go stale, such as that of a commit.
impl From<Board> for Answer {
    fn from(board: Board) -> Self {
        Self { board, fresh: true, refreshing: false, error: None }
    }
}

impl From<Served<Board>> for Answer {
    fn from(Served { board, fresh, refreshing, error }: Served<Board>) -> Self {
        Self { board, fresh, refreshing, error }
    }
}

/// A read that is waiting. Dropping this leaves it waiting.
#[derive(Clone, Debug)]
pub struct PendingRead {
    scheduler: Weak<Scheduler>,
    waiter: u64,
}

impl PendingRead {
    /// Ends this caller's wait with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled), unless it has ended already.
    /// A refresh that others share goes on.
    pub fn cancel(&self) {
        if let Some(scheduler) = self.scheduler.upgrade() {
            scheduler.cancel(self.waiter);
        }
    }
}

impl Cache {
    /// A fresh board. While nothing has changed this allocates nothing, and does not depend on the board's size.
    pub fn get_board(&self) -> Result<Board> {
        self.read(Read::default()).map(|answer| answer.board)
    }

    /// A board of the chosen consistency. In one of the cache's own callbacks, a read that would have to wait fails
    /// instead, since it might wait for that very callback.
    pub fn read(&self, read: Read) -> Result<Answer> {
        let mut receiver = None;
        let reply = || -> Reply<Board> {
            let (sender, answers) = crossbeam_channel::bounded(1);
            receiver = Some(answers);
            Box::new(move |result| drop(sender.send(result)))
        };
        match self.begin(read, reply) {
            Ok(result) => result,
            Err(pending) if run::is_our_thread() => {
                pending.cancel();
                Err(Error::invalid(
                    "a callback cannot wait for a board, which may be waiting for it; use a stale-ok read, or another thread",
                ))
            }
            Err(_) => receiver
                .and_then(|answers| answers.recv().ok())
                .unwrap_or_else(|| Err(Error::closed()))
                .map(Answer::from),
        }
    }

    /// Reads without ever blocking. If the answer is known at once, it is `Ok` and `reply` is dropped. Otherwise `reply` is
    /// called exactly once, usually on one of the cache's threads, and should only hand the result on.
    pub fn begin_read(
        &self,
        read: Read,
        reply: impl FnOnce(Result<Answer>) + Send + 'static,
    ) -> Result<Result<Answer>, PendingRead> {
        self.begin(read, || Box::new(|result| reply(result.map(Answer::from))))
    }

    fn begin(&self, read: Read, reply: impl FnOnce() -> Reply<Board>) -> Result<Result<Answer>, PendingRead> {
        let parts = match self.parts() {
            Ok(parts) => parts,
            Err(error) => return Ok(Err(error)),
        };
        parts.context.drain_events();
        let request = Request { timeout: read.0.timeout.or(parts.context.options.timeout), ..read.0 };
        let outcome = parts.scheduler.read(&request, reply);
        outcome
            .map(|result| result.map(Answer::from))
            .map_err(|waiter| PendingRead { scheduler: Arc::downgrade(&parts.scheduler), waiter })
    }
}
