//! The state of the lanes and of publication. It has no threads and no clock: every step is given the time.

use std::ops::{Index, IndexMut};
use std::time::{Duration, Instant};

use super::reads::Waiter;
use super::{Depth, Event, Job, Lane, Policy, Produced, Products, Wakers};
use crate::base::run::Cancel;
use crate::base::{Error, ErrorExt, Result};

/// How long one lane's new product waits for the other's, so that one change usually makes one frame.
pub const GRACE: Duration = Duration::from_millis(20);
/// The longest that files still being written can put off work that no reader waits for.
pub const LONGEST_HOLD: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Default)]
pub struct PerLane<T>(pub [T; 2]);

impl<T> Index<Lane> for PerLane<T> {
    type Output = T;

    fn index(&self, lane: Lane) -> &T {
        &self.0[lane as usize]
    }
}

impl<T> IndexMut<Lane> for PerLane<T> {
    fn index_mut(&mut self, lane: Lane) -> &mut T {
        &mut self.0[lane as usize]
    }
}

pub type Tickets = PerLane<u64>;

#[derive(Default)]
pub struct LaneState {
    /// The last ticket that was taken.
    pub claimed: u64,
    /// The last that a reader has asked for.
    pub wanted: u64,
    /// The last that the held product covers.
    pub done: u64,
    /// The last that the published board covers.
    pub published: u64,
    /// What claims require of the next job.
    pub depth: Depth,
    /// The next job starts with no claim, looks at least this far, and leaves reads fresh meanwhile.
    pub unprompted: Option<Depth>,
    /// When the hold began, and when it ends.
    pub hold: Option<(Instant, Instant)>,
    pub not_before: Option<Instant>,
    pub running: Option<Running>,
    pub failure: Option<Failure>,
    pub blind: bool,
    /// When the last job ended, and how long it took.
    pub last: Option<(Instant, Duration)>,
    /// Since when its product has waited to be published.
    pub unpublished: Option<Instant>,
}

pub struct Running {
    pub ticket: u64,
    pub depth: Depth,
    pub started: Instant,
    pub cancel: Cancel,
    /// When the watchdog next fires.
    pub overdue: Option<Instant>,
}

pub struct Failure {
    pub error: Error,
    pub ticket: u64,
    pub at: Instant,
    pub count: u32,
}

pub enum Task<P: Products> {
    List(Job, Option<P::Structure>),
    Build(Job, P::Rows),
    Publish(Publication<P>),
}

pub struct Publication<P: Products> {
    pub structure: P::Structure,
    pub rows: P::Rows,
    pub previous: Option<P::Board>,
    /// The previous board is already made of these products.
    pub is_unchanged: bool,
    tickets: Tickets,
    is_repair: bool,
}

pub struct Published<P: Products> {
    pub board: P::Board,
    structure: P::Structure,
    rows: P::Rows,
    /// Neither product lags behind the other.
    pub is_complete: bool,
}

/// What has to be done once the lock is released.
pub struct Effects<P: Products> {
    pub events: Vec<Event<P::Board>>,
    pub wakers: Wakers,
}

impl<P: Products> Default for Effects<P> {
    fn default() -> Self {
        Self { events: Vec::new(), wakers: Vec::new() }
    }
}

pub struct Machine<P: Products> {
    pub policy: Policy,
    pub lanes: PerLane<LaneState>,
    structure: Option<P::Structure>,
    pub rows: Option<P::Rows>,
    pub published: Option<Published<P>>,
    pub publishing: bool,
    /// An unprompted job has changed a product.
    repaired: bool,
    pub waiters: Vec<Waiter<P>>,
    pub waiters_made: u64,
    pub subscribers: usize,
    /// The first subscriber's first frame has to cover these.
    chain_start: Tickets,
    pub next_patrol: Option<Instant>,
    pub read_since_patrol: bool,
    pub closed: bool,
    pub effects: Effects<P>,
}

impl<P: Products> Machine<P> {
    pub fn new(policy: Policy, now: Instant) -> Self {
        let blind = policy.starts_blind;
        let lane = || LaneState { claimed: 1, blind, ..LaneState::default() };
        Self {
            next_patrol: policy.patrol.and_then(|period| now.checked_add(period)),
            policy,
            lanes: PerLane([lane(), lane()]),
            structure: None,
            rows: None,
            published: None,
            publishing: false,
            repaired: false,
            waiters: Vec::new(),
            waiters_made: 0,
            subscribers: 0,
            chain_start: Tickets::default(),
            read_since_patrol: false,
            closed: false,
            effects: Effects::default(),
        }
    }

    pub fn claim(&mut self, lane: Lane, depth: Depth) {
        let lane = &mut self.lanes[lane];
        lane.claimed += 1;
        lane.depth = lane.depth.max(depth);
    }

    /// Whether the lane has a claim that no finished job covers.
    pub fn is_claimed(&self, lane: Lane) -> bool {
        self.lanes[lane].claimed > self.lanes[lane].done
    }

    pub fn claimed(&self) -> Tickets {
        PerLane(self.lanes.0.each_ref().map(|lane| lane.claimed))
    }

    /// Puts off work that no reader waits for, or with `None` lets it start.
    pub fn hold(&mut self, lane: Lane, until: Option<Instant>, now: Instant) {
        let since = self.lanes[lane].hold.map_or(now, |(since, _)| since);
        self.lanes[lane].hold = until.map(|until| (since, until.min(since + LONGEST_HOLD)));
    }

    pub fn add_subscriber(&mut self) {
        Lane::BOTH.into_iter().for_each(|lane| self.claim(lane, Depth::Everything));
        if self.subscribers == 0 {
            self.chain_start = self.claimed();
        }
        self.subscribers += 1;
    }

    /// When the lane's next job may start, if it has one.
    pub fn start_time(&self, lane: Lane, now: Instant) -> Option<Instant> {
        let state = &self.lanes[lane];
        let has_demand = self.subscribers > 0 || !self.waiters.is_empty() || state.wanted > state.done;
        let has_job = state.unprompted.is_some() || (state.claimed > state.done && has_demand);
        if !has_job || state.running.is_some() || (lane == Lane::Structure && self.rows.is_none()) {
            return None;
        }
        let is_awaited = self.waiters.iter().any(|waiter| waiter.needs[lane] > state.done);
        let unless_awaited =
            [state.hold.map(|(_, until)| until), state.failure.as_ref().map(|failure| self.retry_time(state, failure))];
        unless_awaited.into_iter().filter(|_| !is_awaited).chain([state.not_before, Some(now)]).flatten().max()
    }

    /// Retries that nothing prompts come at doubling intervals.
    fn retry_time(&self, lane: &LaneState, failure: &Failure) -> Instant {
        let is_prompted = lane.claimed > failure.ticket || lane.wanted > lane.done;
        let unprompted = self.policy.backoff.max(Duration::from_millis(10)) * (1 << (failure.count - 1).min(5));
        failure.at + if is_prompted { self.policy.backoff } else { unprompted }
    }

    /// When the products may be published, if there is anything to publish.
    pub fn publish_time(&self, now: Instant) -> Option<Instant> {
        let (lane, since) = Lane::BOTH.into_iter().find_map(|lane| Some((lane, self.lanes[lane].unpublished?)))?;
        if self.publishing || self.structure.is_none() {
            return None;
        }
        let other = &self.lanes[lane.other()];
        let other_began = match &other.running {
            _ if other.unpublished.is_some() => None,
            Some(running) => Some(running.started),
            None => self.start_time(lane.other(), now).filter(|start| *start <= now),
        };
        Some(other_began.map_or(now, |began| began.min(since) + GRACE))
    }

    pub fn next_task(&mut self, now: Instant) -> Option<Task<P>> {
        if self.publish_time(now).is_some_and(|time| time <= now) {
            return self.begin_publication().map(Task::Publish);
        }
        let lane = Lane::BOTH.into_iter().find(|&lane| self.start_time(lane, now).is_some_and(|time| time <= now))?;
        let state = &mut self.lanes[lane];
        let (required, cancel) = (std::mem::take(&mut state.depth), Cancel::default());
        let depth = required.max(state.unprompted.take().unwrap_or_default());
        let overdue = self.policy.watchdog.and_then(|limit| now.checked_add(limit));
        state.running = Some(Running { ticket: state.claimed, depth, started: now, cancel: cancel.clone(), overdue });
        (state.hold, state.not_before) = (None, None);
        let job = Job { depth, required, cancel };
        match lane {
            Lane::Sessions => Some(Task::List(job, self.structure.clone())),
            Lane::Structure => Some(Task::Build(job, self.rows.clone()?)),
        }
    }

    pub fn finish_list(&mut self, result: Result<Produced<P::Rows>>, now: Instant) -> Option<P::Rows> {
        let held = self.rows.clone();
        let product = self.finish(Lane::Sessions, result, &held, now)?;
        self.rows = Some(product);
        self.claim_lagging_lane();
        held
    }

    /// Gives the product that is replaced, for the caller to drop without the lock.
    pub fn finish_build(&mut self, result: Result<Produced<P::Structure>>, now: Instant) -> Option<P::Structure> {
        let held = self.structure.clone();
        let product = self.finish(Lane::Structure, result, &held, now)?;
        self.structure = Some(product);
        self.claim_lagging_lane();
        held
    }

    fn finish<T: PartialEq>(
        &mut self,
        lane: Lane,
        result: Result<Produced<T>>,
        held: &Option<T>,
        now: Instant,
    ) -> Option<T> {
        let state = &mut self.lanes[lane];
        let running = state.running.take()?;
        let took = now - running.started;
        state.last = Some((now, took));
        // The watchdog has already failed a job that it cancelled, and its late result is never published.
        let is_abandoned = running.cancel.is_cancelled();
        let produced = match result {
            Ok(produced) if !is_abandoned => produced,
            result => {
                state.depth = state.depth.max(running.depth);
                if let Some(error) = result.err().filter(|_| !is_abandoned) {
                    self.fail(lane, running.ticket, error, now);
                }
                return None;
            }
        };
        let was_unprompted = state.done == state.claimed && !state.blind;
        self.repaired |= was_unprompted && produced.found_change && held.as_ref() != Some(&produced.product);
        let has_turned_blind = produced.blind && !state.blind;
        (state.done, state.failure, state.blind) = (running.ticket, None, produced.blind);
        state.unpublished.get_or_insert(now);
        if produced.moved {
            self.claim(lane, Depth::Hinted);
        }
        // The readers that are waiting relied on events, so each has to wait for a check that begins after its call.
        if has_turned_blind && !self.waiters.is_empty() {
            self.claim(lane, Depth::Unwatched);
            self.waiters.iter_mut().for_each(|waiter| waiter.needs[lane] = self.lanes[lane].claimed);
        }
        self.effects.events.push(Event::Finished { lane, took, worked: produced.worked });
        Some(produced.product)
    }

    fn claim_lagging_lane(&mut self) {
        let Some(lane) =
            self.structure.as_ref().zip(self.rows.as_ref()).and_then(|(structure, rows)| P::lagging(structure, rows))
        else {
            return;
        };
        let state = &self.lanes[lane];
        if state.claimed == state.done {
            self.claim(lane, Depth::Hinted);
        }
        self.lanes[lane].wanted = self.lanes[lane].claimed;
    }

    /// Keeps the board, leaves the work owed, and fails the readers whom this job would have served.
    pub fn fail(&mut self, lane: Lane, ticket: u64, error: Error, now: Instant) {
        let state = &mut self.lanes[lane];
        // An unprompted job covers no claim, yet what it met has to be looked at again.
        if state.claimed == state.done {
            state.claimed += 1;
        }
        let ticket = ticket.max(state.done + 1);
        let count = state.failure.as_ref().map_or(1, |failure| failure.count.saturating_add(1));
        state.failure = Some(Failure { error: error.clone(), ticket, at: now, count });
        state.wanted = if state.wanted > ticket { state.wanted } else { 0 };
        self.fail_waiters(lane, ticket, &error);
        self.effects.events.push(Event::Failed(error));
    }

    fn begin_publication(&mut self) -> Option<Publication<P>> {
        let (structure, rows) = self.structure.clone().zip(self.rows.clone())?;
        self.publishing = true;
        self.lanes.0.iter_mut().for_each(|lane| lane.unpublished = None);
        Some(Publication {
            is_unchanged: self.published.as_ref().is_some_and(|old| old.structure == structure && old.rows == rows),
            previous: self.published.as_ref().map(|old| old.board.clone()),
            tickets: PerLane(self.lanes.0.each_ref().map(|lane| lane.done)),
            is_repair: std::mem::take(&mut self.repaired),
            structure,
            rows,
        })
    }

    /// Gives what was published before, for the caller to drop without the lock.
    pub fn finish_publication(
        &mut self,
        publication: Publication<P>,
        board: Result<P::Board>,
        broadcast: impl FnOnce(&P::Board) -> Result<Wakers>,
        now: Instant,
    ) -> Option<Published<P>> {
        let Publication { structure, rows, previous, is_unchanged, tickets, is_repair } = publication;
        self.publishing = false;
        if self.closed {
            return None;
        }
        let starts_chain = Lane::BOTH.iter().all(|&lane| tickets[lane] >= self.chain_start[lane]);
        let sent = board.and_then(|board| {
            if self.subscribers > 0 && starts_chain {
                self.effects.wakers.extend(broadcast(&board)?);
            }
            Ok(board)
        });
        let board = match sent {
            Ok(board) => board,
            Err(error) => {
                let state = &mut self.lanes[Lane::Structure];
                state.done = state.published;
                self.fail(Lane::Structure, self.lanes[Lane::Structure].claimed, error, now);
                return None;
            }
        };
        Lane::BOTH.into_iter().for_each(|lane| self.lanes[lane].published = tickets[lane]);
        let is_complete = P::lagging(&structure, &rows).is_none();
        if !is_unchanged {
            let is_splice = self.published.as_ref().is_some_and(|old| old.structure == structure);
            let lane = if is_splice { Lane::Sessions } else { Lane::Structure };
            let took = self.lanes[lane].last.map_or(Duration::ZERO, |(_, took)| took);
            self.effects.events.push(Event::Published { board: board.clone(), previous, lane, took, is_repair });
        }
        let replaced = self.published.replace(Published { board, structure, rows, is_complete });
        self.serve_waiters(now);
        replaced
    }

    /// Gives what it held, for the caller to drop without the lock.
    pub fn close(&mut self) -> impl Send + use<P> {
        self.closed = true;
        self.lanes.0.iter().filter_map(|lane| lane.running.as_ref()).for_each(|running| running.cancel.cancel());
        self.end_waiters(|_| Some(Error::closed()));
        (self.structure.take(), self.rows.take(), self.published.take())
    }
}
