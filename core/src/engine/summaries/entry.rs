//! One session's summary, as its row shows it.

use std::time::{Duration, Instant};

use super::question::Question;
use super::session_view::{Followed, is_lasting};
use crate::base::Error;
use crate::base::json::Opaque;
use crate::types::{EvalSummary, KnownSummary, SummaryAnswer, SummaryPhase};

/// One session's jobs start this far apart on average. Each brings at most three frames: the new summary, a doubt of it,
/// and the next generation. So a session that never stops changing causes fewer than 20 frames a second.
const JOB_SPACING: Duration = Duration::from_millis(160);

pub struct Entry {
    pub followed: Followed,
    pub generation: u64,
    /// The last answer. It is current while its generation is the entry's.
    known: Option<KnownSummary>,
    /// Of the last attempt in this generation.
    failure: Option<Failure>,
    /// The failure that was last logged, until an attempt succeeds.
    logged: Option<Error>,
    /// When the next job would start if all were evenly spaced. `None` before the first.
    pub next_turn: Option<Instant>,
    /// What [`Entry::shown`] last gave, and whether that was in doubt. Any change to the entry drops it.
    last_shown: Option<(bool, Opaque)>,
}

struct Failure {
    at: Instant,
    /// Trying again is of no use until something changes.
    is_lasting: bool,
}

/// What a row shows before it has an entry.
pub fn loading(epoch: &str, generation: u64) -> Opaque {
    let phase = SummaryPhase::Loading;
    Opaque::of(&EvalSummary { epoch: epoch.into(), generation, phase, revision: None, value: None, last_known: None })
}

impl Entry {
    pub fn new(followed: Followed, generation: u64) -> Self {
        Self { followed, generation, known: None, failure: None, logged: None, next_turn: None, last_shown: None }
    }

    pub fn current(&self) -> Option<&KnownSummary> {
        self.known.as_ref().filter(|known| known.generation == self.generation)
    }

    /// Starts a generation without a summary, if the question or the view has moved on. Returns whether it did.
    pub fn follow(&mut self, question: Option<Question>, changes: u64) -> bool {
        let is_outdated = self.followed.follow(question, changes);
        if is_outdated {
            (self.generation, self.failure, self.last_shown) = (self.generation + 1, None, None);
        }
        is_outdated
    }

    /// Starts a generation, and keeps the summary.
    pub fn carry_over(&mut self) {
        if let Some(known) = self.known.as_mut().filter(|known| known.generation == self.generation) {
            known.generation += 1;
        }
        (self.generation, self.last_shown) = (self.generation + 1, None);
    }

    /// When its next job may start, if it needs one. An attempt that failed is repeated after `retry_pause`.
    pub fn due_time(&self, now: Instant, retry_pause: Duration) -> Option<Instant> {
        let standing = self.followed.view.standing();
        let wanted = match &self.failure {
            // Only a job can end this doubt, since no lane examines a large view.
            _ if standing.is_large && standing.is_in_doubt() => now,
            _ if self.current().is_some() => return None,
            Some(failure) if failure.is_lasting => return None,
            Some(failure) => failure.at.checked_add(retry_pause)?,
            None => now,
        };
        // One job may come ahead of its turn, since many programs save a file in two steps.
        Some(self.next_turn.map_or(wanted, |turn| wanted.max(turn - JOB_SPACING)))
    }

    pub fn start_job(&mut self, now: Instant) {
        self.next_turn = Some(self.next_turn.map_or(now, |turn| turn.max(now)) + JOB_SPACING);
    }

    /// Takes the outcome of computing it in this generation. Gives a failure that has yet to be logged.
    pub fn settle(&mut self, outcome: Result<SummaryAnswer, Error>) -> Option<Error> {
        if self.current().is_some() {
            return None;
        }
        (self.failure, self.last_shown) = (None, None);
        match outcome {
            Ok(SummaryAnswer { revision, value }) => {
                (self.known, self.logged) = (Some(KnownSummary { generation: self.generation, revision, value }), None);
                None
            }
            Err(error) => {
                self.failure = Some(Failure { at: Instant::now(), is_lasting: is_lasting(&error) });
                (self.logged.replace(error.clone()).as_ref() != Some(&error)).then_some(error)
            }
        }
    }

    /// Whether the row has to be made again. It compares the view with what was last shown, and uses nothing up, so the
    /// answer does not depend on which thread has found a change, or on whether that thread has told anybody yet.
    pub fn has_news(&self) -> bool {
        let Some((was_in_doubt, _)) = self.last_shown else { return true };
        let standing = self.followed.view.standing();
        let shows_doubt_wrongly = was_in_doubt != standing.is_left_in_doubt();
        standing.changes > self.followed.changes || (self.current().is_some() && shows_doubt_wrongly)
    }

    /// An answer that is in doubt is not shown as current.
    pub fn shown(&mut self, epoch: &str, is_in_doubt: bool) -> Opaque {
        let known = self.last_shown.take().filter(|(was_in_doubt, _)| *was_in_doubt == is_in_doubt);
        let shown = known.unwrap_or_else(|| (is_in_doubt, self.serialised(epoch, is_in_doubt)));
        self.last_shown.insert(shown).1.clone()
    }

    fn serialised(&self, epoch: &str, is_in_doubt: bool) -> Opaque {
        let current = self.current().filter(|_| !is_in_doubt);
        let last_known = self.known.as_ref().filter(|_| current.is_none());
        let phase = match last_known {
            _ if current.is_some() => SummaryPhase::Ready,
            _ if self.failure.is_some() => SummaryPhase::Error,
            Some(_) => SummaryPhase::Updating,
            None => SummaryPhase::Loading,
        };
        let (revision, value) = current.map(|answer| (answer.revision.clone(), answer.value.clone())).unzip();
        let (epoch, last_known) = (epoch.into(), last_known.cloned());
        Opaque::of(&EvalSummary { epoch, generation: self.generation, phase, revision, value, last_known })
    }
}
