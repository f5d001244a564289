//! Which board a reader gets, and when.

use std::time::{Duration, Instant};

use super::machine::{Machine, Tickets};
use super::{Consistency, Depth, Lane, Products, Reply, Request, Served};
use crate::base::{Error, ErrorExt, Result};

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
    ///
    /// `now` is asked only when there is work, since the clock would be most of what a quiet read costs.
    pub fn admit(&mut self, request: &Request, now: impl FnOnce() -> Instant) -> Option<Result<Served<P::Board>>> {
        if self.closed {
            return Some(Err(Error::closed()));
        }
        self.read_since_patrol = true;
        let held_revision = self.published.as_ref().map_or(0, |published| P::forge_revision(&published.board));
        let passes_fence = held_revision >= request.forge_revision;
        let takes_stale = request.consistency == Consistency::StaleOk && passes_fence && self.published.is_some();
        if request.consistency == Consistency::Verified || !passes_fence {
            Lane::BOTH.into_iter().for_each(|lane| self.claim(lane, Depth::Everything));
        } else if !takes_stale {
            self.claim_what_no_event_would();
        }

        // Where events are missing, only a check that began after the call can show that the board is current.
        let is_current = Lane::BOTH.iter().all(|&lane| !self.is_owed(lane) && !self.lanes[lane].blind);
        if let Some(published) = self.published.as_ref().filter(|published| is_current && published.is_complete) {
            return Some(Ok(Served { board: published.board.clone(), fresh: true, refreshing: false, error: None }));
        }
        if takes_stale { self.serve_stale(now()).map(Ok) } else { self.ask_for_work(now()).err().map(Err) }
    }

    fn is_owed(&self, lane: Lane) -> bool {
        self.lanes[lane].claimed > self.lanes[lane].published
    }

    fn claim_what_no_event_would(&mut self) {
        // With nothing watching, a host that announces sessions has the structure checked as well.
        if !self.policy.watching && self.is_owed(Lane::Sessions) && !self.is_owed(Lane::Structure) {
            self.claim(Lane::Structure, Depth::Whole);
        }
        for lane in Lane::BOTH {
            if self.lanes[lane].blind {
                self.claim(lane, Depth::Unwatched);
            }
        }
    }

    /// The held board. It starts a refresh too, except in a lane that has just failed.
    fn serve_stale(&mut self, now: Instant) -> Option<Served<P::Board>> {
        let mut refreshing = true;
        for lane in &mut self.lanes.0 {
            if lane.failure.as_ref().is_some_and(|failure| now < failure.at + self.policy.backoff) {
                refreshing = false;
            } else {
                lane.wanted = lane.claimed;
            }
        }
        Some(Served { board: self.published.as_ref()?.board.clone(), fresh: false, refreshing, error: self.failure() })
    }

    /// Why the last job of a lane failed.
    pub fn failure(&self) -> Option<Error> {
        self.lanes.0.iter().find_map(|lane| Some(lane.failure.as_ref()?.error.clone()))
    }

    /// For a read that will wait. It fails at once while a lane backs off from a failure, unless that lane has been
    /// claimed since: such a claim may be the cure, so it gets a new attempt.
    fn ask_for_work(&mut self, now: Instant) -> Result<()> {
        for lane in &self.lanes.0 {
            if let Some(failure) = &lane.failure
                && now < failure.at + self.policy.backoff
                && lane.claimed <= failure.ticket
            {
                return Err(failure.error.clone());
            }
        }
        for lane in &mut self.lanes.0 {
            lane.wanted = lane.claimed;
        }
        Ok(())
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

    /// Answers each waiter whose tickets the published board covers.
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
        // One that is covered and still here waits for a forge revision, which only asking the provider again can bring.
        if self.policy.has_provider
            && self.waiters.iter().any(is_covered)
            && self.lanes[Lane::Sessions].not_before.is_none()
        {
            self.claim(Lane::Sessions, Depth::Whole);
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
