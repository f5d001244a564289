//! Which board a reader gets, and when.

use std::time::{Duration, Instant};

use super::machine::{Machine, Tickets};
use super::{Consistency, Depth, Lane, Products, Reply, Request, Served};
use crate::base::{Error, Result};

/// How often a provider is asked again while a read waits for a forge revision.
const FENCE_PERIOD: Duration = Duration::from_millis(25);

pub struct Waiter<P: Products> {
    pub id: u64,
    pub needs: Tickets,
    forge_revision: u64,
    pub deadline: Option<(Instant, Duration)>,
    reply: Reply<P::Board>,
}

impl<P: Products> Machine<P> {
    /// Makes the claims that the read brings with it. Gives the answer if it need not wait.
    pub fn admit(&mut self, request: &Request, now: impl FnOnce() -> Instant) -> Option<Result<Served<P::Board>>> {
        if self.closed {
            return Some(Err(Error::closed()));
        }
        self.read_since_patrol = true;
        let passes_fence = self.published.as_ref().map_or(0, |published| P::forge_revision(&published.board))
            >= request.forge_revision;
        let takes_stale = request.consistency == Consistency::StaleOk && passes_fence && self.published.is_some();
        let is_owed = |machine: &Self, lane: Lane| machine.lanes[lane].claimed > machine.lanes[lane].published;
        for lane in Lane::BOTH {
            // With nothing watching, one that announces sessions has the structure checked as well.
            let goes_unwatched = !self.policy.watching
                && lane == Lane::Structure
                && is_owed(self, Lane::Sessions)
                && !is_owed(self, lane);
            if request.consistency == Consistency::Verified || !passes_fence {
                self.claim(lane, Depth::Announced);
            } else if !takes_stale && (self.lanes[lane].blind || goes_unwatched) {
                self.claim(lane, Depth::Whole);
            }
        }

        let is_blind = self.lanes.0.iter().any(|lane| lane.blind);
        let is_current = !Lane::BOTH.iter().any(|&lane| is_owed(self, lane)) && !is_blind;
        if let Some(published) = self.published.as_ref().filter(|published| is_current && published.is_complete) {
            return Some(Ok(Served { board: published.board.clone(), fresh: true, refreshing: false, error: None }));
        }
        let (now, backoff) = (now(), self.policy.backoff);
        let failures = self.lanes.0.iter().filter_map(|lane| Some((lane, lane.failure.as_ref()?)));
        // A claim after a failure may be its cure, so a reader who will wait gets a new attempt.
        let blocking = failures
            .clone()
            .find(|(lane, failure)| now < failure.at + backoff && (takes_stale || lane.claimed <= failure.ticket));
        let (error, blocking) = (
            failures.map(|(_, failure)| failure.error.clone()).next(),
            blocking.map(|(_, failure)| failure.error.clone()),
        );
        if let Some(error) = blocking.as_ref().filter(|_| !takes_stale) {
            return Some(Err(error.clone()));
        }
        for lane in &mut self.lanes.0 {
            if !(takes_stale && lane.failure.as_ref().is_some_and(|failure| now < failure.at + backoff)) {
                lane.wanted = lane.claimed;
            }
        }
        let board = self.published.as_ref().filter(|_| takes_stale)?.board.clone();
        Some(Ok(Served { board, fresh: false, refreshing: blocking.is_none(), error }))
    }

    /// Gives the waiter's id.
    pub fn wait(&mut self, request: &Request, reply: Reply<P::Board>, now: Instant) -> u64 {
        self.waiters_made += 1;
        let deadline = request.timeout.and_then(|timeout| Some((now.checked_add(timeout)?, timeout)));
        self.waiters.push(Waiter {
            id: self.waiters_made,
            needs: self.claimed(),
            forge_revision: request.forge_revision,
            deadline,
            reply,
        });
        self.waiters_made
    }

    pub fn serve_waiters(&mut self, now: Instant) {
        let Some(published) = self.published.as_ref().filter(|published| published.is_complete) else { return };
        let (board, revision) = (published.board.clone(), P::forge_revision(&published.board));
        let covered = self.lanes.0.each_ref().map(|lane| lane.published);
        let is_covered =
            |waiter: &Waiter<P>| waiter.needs.0.iter().zip(covered).all(|(needed, covered)| *needed <= covered);
        for waiter in self.waiters.extract_if(.., |waiter| is_covered(waiter) && waiter.forge_revision <= revision) {
            let served = Served { board: board.clone(), fresh: true, refreshing: false, error: None };
            self.effects.wakers.push(Box::new(|| (waiter.reply)(Ok(served))));
        }
        if self.policy.has_provider
            && self.waiters.iter().any(is_covered)
            && self.lanes[Lane::Sessions].not_before.is_none()
        {
            self.claim(Lane::Sessions, Depth::Announced);
            self.lanes[Lane::Sessions].not_before = Some(now + FENCE_PERIOD);
        }
    }

    /// A waiter whose claims came after the job began gets another attempt instead.
    pub fn fail_waiters(&mut self, lane: Lane, ticket: u64, error: &Error) {
        self.end_waiters(|waiter| (waiter.needs[lane] <= ticket).then(|| error.clone()));
    }

    pub fn end_waiters(&mut self, verdict: impl Fn(&Waiter<P>) -> Option<Error>) {
        for waiter in self.waiters.extract_if(.., |waiter| verdict(waiter).is_some()) {
            let error = verdict(&waiter).unwrap_or_else(Error::cancelled);
            self.effects.wakers.push(Box::new(|| (waiter.reply)(Err(error))));
        }
    }
}
