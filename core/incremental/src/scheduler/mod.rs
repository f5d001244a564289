//! Decides what work runs when, and which board each reader gets. It knows nothing of git or specs.
//!
//! There are two lanes, one for the structure and one for the session rows. Each runs one job at a time. A claim takes
//! a lane's next ticket, a job covers the tickets taken before it began, and a reader waits until a published board
//! covers the tickets that were out when it asked. A board is composed from the latest product of each lane, so a
//! splice can overtake a build, and a build that ends later keeps the newer rows.

mod consistency;
mod driver;
mod machine;
mod reads;
#[cfg(test)]
mod tests;
mod timers;

use std::time::Duration;

use crate::base::run::Cancel;
use crate::base::{Error, Result};
pub use crate::inputs::Depth;
pub use consistency::Consistency;
pub use driver::Scheduler;
pub use timers::{POLL_SHARE, poll_pause};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    Structure,
    Sessions,
}

impl Lane {
    pub const BOTH: [Self; 2] = [Self::Structure, Self::Sessions];

    fn other(self) -> Self {
        if self == Self::Structure { Self::Sessions } else { Self::Structure }
    }
}

pub struct Job {
    /// It is the deepest of the claims that the job covers.
    pub depth: Depth,
    /// What its claims have asked for. The rest of `depth` is the patrol's or a poll's, and no read depends on that.
    pub required: Depth,
    pub cancel: Cancel,
}

pub struct Produced<T> {
    pub product: T,
    /// Whether anything was derived or listed, rather than merely checked.
    pub worked: bool,
    /// The job's own look at its inputs found a change. If nothing had claimed the lane, that is a repair.
    pub found_change: bool,
    /// An input moved while the job ran, so the lane is claimed again.
    pub moved: bool,
    /// Watching is on, and yet some input of this lane raises no events, or raises them late.
    pub blind: bool,
}

/// Equal products are the same product, so comparing them is cheap.
pub trait Products: 'static {
    type Structure: Clone + PartialEq + Send;
    type Rows: Clone + PartialEq + Send;
    type Board: Clone + Send;

    /// The lane whose product does not yet take the other's into account.
    fn lagging(structure: &Self::Structure, rows: &Self::Rows) -> Option<Lane>;
    fn forge_revision(board: &Self::Board) -> u64;
}

/// Calls into the host. Each runs as a task of its own, so one that is slow delays nothing else.
pub type Wakers = Vec<Box<dyn FnOnce() + Send>>;

pub trait Work<P: Products>: Send + Sync + 'static {
    fn list(&self, job: &Job, structure: Option<&P::Structure>) -> Result<Produced<P::Rows>>;
    fn build(&self, job: &Job, rows: &P::Rows) -> Result<Produced<P::Structure>>;
    /// Whether the same products would now make another board.
    fn has_news(&self) -> bool {
        false
    }
    fn compose(&self, structure: &P::Structure, rows: &P::Rows, previous: Option<&P::Board>) -> Result<P::Board>;
    /// Queues frames. It runs under the scheduler's lock, so that no read returns a board ahead of its frame.
    fn broadcast(&self, board: &P::Board) -> Wakers;
    /// It runs on any thread, ahead of the replies that the event brings, so it must be quick.
    fn report(&self, event: Event<P::Board>);
}

pub enum Event<B> {
    Finished { lane: Lane, took: Duration, worked: bool },
    Failed(Error),
    Published { board: B, previous: Option<B>, lane: Lane, took: Duration, is_repair: bool },
}

#[derive(Clone)]
pub struct Policy {
    pub watching: bool,
    /// It is known from the start that both lanes are blind, so a read checks the disk even if no job has succeeded.
    pub starts_blind: bool,
    pub has_provider: bool,
    pub watchdog: Option<Duration>,
    pub backoff: Duration,
    pub patrol: Option<Duration>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    pub consistency: Consistency,
    pub forge_revision: u64,
    pub timeout: Option<Duration>,
}

pub struct Served<B> {
    pub board: B,
    pub fresh: bool,
    pub refreshing: bool,
    pub error: Option<Error>,
}

pub type Reply<B> = Box<dyn FnOnce(Result<Served<B>>) + Send>;
