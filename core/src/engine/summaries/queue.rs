//! Starts the jobs that compute summaries, while there is a subscriber.

use std::sync::Arc;
use std::time::Instant;

use super::{State, Summaries};
use crate::base::{Run, Shared};
use crate::sessions::listed::ListedSession;

const MOST_RUNNING: usize = 2;

/// One session's place among the running jobs. However the job ends, dropping this starts the next.
struct Slot {
    summaries: Arc<Summaries>,
    id: Arc<str>,
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.summaries.state.lock().running.retain(|other| *other != self.id);
        self.summaries.warm_up();
    }
}

impl Summaries {
    pub fn has_work(&self) -> bool {
        !self.subscribers.is_empty() && !self.state.lock().lacking.is_empty()
    }

    pub(super) fn background_run(&self) -> Run {
        self.context.run.on_one_thread().with_cancel(self.closed.clone())
    }

    /// The session whose job can start first, with the time. Of those that are due, live ones come first.
    fn next_due(&self, state: &State, now: Instant) -> Option<(Instant, Shared<ListedSession>)> {
        let (latest, retry_pause) = (state.latest.as_ref()?, self.context.options.retry_backoff * 10);
        let waiting = state.lacking.iter().filter(|session| !state.running.contains(&session.id));
        let ranked = waiting.filter_map(|session| {
            let (time, turn) = match state.entries.get(&session.id) {
                Some(entry) => (entry.due_time(now, retry_pause)?, entry.next_turn),
                None => (self.is_computed(latest, session).then_some(now)?, None),
            };
            // By turns, so that a session that changes all the time does not keep the others of its kind waiting.
            Some(((time.max(now), !session.is_live(), turn), session))
        });
        ranked.min_by_key(|(rank, _)| *rank).map(|((time, ..), session)| (time, session.clone()))
    }

    /// Starts jobs for the summaries that are due, as far as there is room and a subscriber, and sets an alarm for the
    /// next that will be.
    pub fn warm_up(self: &Arc<Self>) {
        let (state, now) = (&mut *self.state.lock(), Instant::now());
        while state.running.len() < MOST_RUNNING
            && !self.subscribers.is_empty()
            && !self.closed.is_cancelled()
            && let Some((time, session)) = self.next_due(state, now)
        {
            if time > now {
                let this = Arc::downgrade(self);
                let ring = move || this.upgrade().map_or((), |this| this.warm_up());
                return self.context.process.pool.set_alarm(self.alarm_owner(), time, Box::new(ring));
            }
            let Some((order, entry)) = self.order(state, &session) else { return };
            entry.start_job(now);
            let (this, id) = (self.clone(), session.id.clone());
            state.running.push(id.clone());
            self.context.process.pool.spawn(Box::new(move || {
                let _slot = Slot { summaries: this.clone(), id };
                this.compute(&this.background_run(), &order);
            }));
        }
    }

    pub(super) fn alarm_owner(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}
