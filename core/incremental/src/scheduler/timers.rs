//! What happens with time alone: timeouts, the watchdog, the patrol, and polling where events are missing.

use std::time::{Duration, Instant};

use super::machine::Machine;
use super::{Depth, Lane, Products};
use crate::base::{Error, ErrorKind};

const SHORTEST_POLL: Duration = Duration::from_millis(250);
/// Polling takes at most one part in this many of a core.
pub const POLL_SHARE: u32 = 20;

/// The time from the end of a poll that took this long to the next.
pub fn poll_pause(took: Duration) -> Duration {
    (took * POLL_SHARE).clamp(SHORTEST_POLL, 20 * SHORTEST_POLL)
}

impl<P: Products> Machine<P> {
    pub fn tick(&mut self, now: Instant) {
        self.end_waiters(|waiter| {
            let (_, timeout) = waiter.deadline.filter(|(deadline, _)| *deadline <= now)?;
            Some(Error::new(
                ErrorKind::Timeout,
                format!(
                    "no board within {} ms; the refresh goes on, so try again or allow a longer timeout",
                    timeout.as_millis()
                ),
            ))
        });
        let patrols = self.next_patrol.is_some_and(|time| time <= now);
        let is_patrolled = self.subscribers > 0 || (self.policy.watching && self.read_since_patrol);
        for lane in Lane::BOTH {
            self.mind_watchdog(lane, now);
            let depth = match self.poll_time(lane) {
                _ if patrols && is_patrolled && self.published.is_some() => Depth::Everything,
                Some(time) if time <= now => Depth::Polled,
                _ => continue,
            };
            let state = &mut self.lanes[lane];
            state.unprompted = state.unprompted.max(Some(depth));
        }
        if patrols {
            self.next_patrol = self.policy.patrol.and_then(|period| now.checked_add(period));
            self.read_since_patrol = false;
        }
    }

    /// A job that overruns is cancelled and fails at once, but keeps its slot until it has really ended.
    fn mind_watchdog(&mut self, lane: Lane, now: Instant) {
        let Some(limit) = self.policy.watchdog else { return };
        let Some(running) =
            self.lanes[lane].running.as_mut().filter(|running| running.overdue.is_some_and(|time| time <= now))
        else {
            return;
        };
        let error = Error::new(
            ErrorKind::Watchdog,
            format!("the refresh did not settle within {} ms; aborting", limit.as_millis()),
        );
        let (ticket, is_first) = (running.ticket, !running.cancel.is_cancelled());
        running.cancel.cancel();
        running.overdue = now.checked_add(limit.max(Duration::from_millis(10)));
        if is_first {
            self.fail(lane, ticket, error, now);
        } else {
            self.fail_waiters(lane, u64::MAX, &error);
        }
    }

    fn poll_time(&self, lane: Lane) -> Option<Instant> {
        let state = &self.lanes[lane];
        let is_polled = state.blind
            && (self.subscribers > 0 || self.read_since_patrol)
            && state.running.is_none()
            && state.unprompted.is_none();
        let (ended, took) = state.last.filter(|_| is_polled)?;
        Some(ended + poll_pause(took))
    }

    /// When there will next be something to do, if nothing else happens.
    pub fn wake_time(&self, now: Instant) -> Option<Instant> {
        let of_lane = |lane: Lane| {
            [
                self.start_time(lane, now),
                self.poll_time(lane),
                self.lanes[lane].running.as_ref().and_then(|it| it.overdue),
            ]
        };
        let deadlines = self.waiters.iter().map(|waiter| waiter.deadline.map(|(deadline, _)| deadline));
        Lane::BOTH
            .into_iter()
            .flat_map(of_lane)
            .chain(deadlines)
            .chain([self.publish_time(now), self.next_patrol])
            .flatten()
            .min()
    }
}
