//! One session's summary, as its row shows it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::base::Error;
use crate::base::json::Opaque;
use crate::engine::session_view::{Question, SessionView, is_lasting};
use crate::session_evals::Given;
use crate::types::{EvalSummary, KnownSummary, SummaryAnswer, SummaryPhase};

/// An edit that is undone finds a host's summary among these.
const ANSWERS_KEPT: usize = 4;
/// One session's jobs start this far apart on average. Each brings at most three frames: the new summary, a doubt of it,
/// and the next generation. So a session that never stops changing causes fewer than 20 frames a second.
const JOB_SPACING: Duration = Duration::from_millis(160);

#[derive(Default)]
pub struct Entry {
    /// Stands for all that the summary depends on. An answer is current while its address is this one.
    pub address: Option<u128>,
    pub generation: u64,
    /// Newest last.
    answers: Vec<(u128, KnownSummary)>,
    /// Of the last attempt at the present address.
    failure: Option<Failure>,
    /// The failure that was last logged, until an attempt succeeds.
    logged: Option<Error>,
    /// When the next job would start if all were evenly spaced. `None` before the first.
    pub next_turn: Option<Instant>,
    /// A job has started in this generation, so its answer must not be taken for the next one's.
    is_asked: bool,
    /// `None` where the host's summariser computes it.
    pub own: Option<Own>,
    /// What [`Entry::shown`] last gave, and whether that was in doubt. Any change to the entry drops it.
    last_shown: Option<(bool, Opaque)>,
}

struct Failure {
    at: Instant,
    /// Trying again is of no use until something changes.
    is_lasting: bool,
}

/// What our own summary is derived from. The address is a serial number that goes up with any change to it.
pub struct Own {
    pub view: Arc<SessionView>,
    pub question: Question,
    /// The view's count of changes.
    pub changes: u64,
}

impl Entry {
    pub fn new(generation: u64) -> Self {
        Self { generation, ..Self::default() }
    }

    pub fn current(&self) -> Option<&KnownSummary> {
        self.answers.last().filter(|(address, _)| Some(*address) == self.address).map(|(_, answer)| answer)
    }

    pub fn move_to(&mut self, address: Option<u128>) {
        if address != self.address {
            // A host's summary that is outdated already stays in its generation, or each write would send a frame.
            let is_answered = self.answers.iter().any(|(known, _)| [self.address, address].contains(&Some(*known)));
            let is_news = self.own.is_some() || self.is_asked || is_answered;
            self.generation += u64::from(self.address.is_some() && is_news);
            (self.address, self.failure, self.is_asked, self.last_shown) = (address, None, false, None);
        }
        if let Some(place) = self.answers.iter().position(|(known, _)| Some(*known) == address) {
            let (known, answer) = self.answers.remove(place);
            self.answers.push((known, KnownSummary { generation: self.generation, ..answer }));
        }
    }

    /// Ages our own summary if either of its inputs has moved on.
    pub fn follow(&mut self, given: Option<Given>, changes: u64) {
        let Some(own) = &mut self.own else { return };
        let is_other_question = given.as_ref().is_some_and(|given| *given != own.question.given);
        let has_moved = changes > own.changes || is_other_question;
        own.changes = own.changes.max(changes);
        own.question.serial += u64::from(is_other_question);
        // Even an equal one is taken, since it has the newer main tip.
        if let Some(given) = given {
            own.question.given = given;
        }
        if has_moved {
            self.move_to(self.address.map(|serial| serial + 1));
        }
    }

    /// Raises the generation, and keeps the summary.
    pub fn start_generation(&mut self) {
        (self.generation, self.last_shown) = (self.generation + 1, None);
        self.move_to(self.address);
    }

    /// When its next job may start, if it needs one. An attempt that failed is repeated after `retry_pause`.
    pub fn due_time(&self, now: Instant, retry_pause: Duration) -> Option<Instant> {
        let wanted = match &self.failure {
            _ if self.awaits_examination() => now,
            _ if self.address.is_none() || self.current().is_some() => return None,
            Some(failure) if failure.is_lasting => return None,
            Some(failure) => failure.at.checked_add(retry_pause)?,
            None => now,
        };
        // One job may come ahead of its turn, since many programs save a file in two steps.
        Some(self.next_turn.map_or(wanted, |turn| wanted.max(turn - JOB_SPACING)))
    }

    /// Whether it is in a doubt that only a job can end, since no lane examines a large view.
    pub fn awaits_examination(&self) -> bool {
        self.own.as_ref().map(|own| own.view.standing()).is_some_and(|it| it.is_large && it.is_in_doubt())
    }

    pub fn start_job(&mut self, now: Instant) {
        (self.next_turn, self.is_asked) = (Some(self.next_turn.map_or(now, |turn| turn.max(now)) + JOB_SPACING), true);
    }

    /// Takes the outcome of computing it at the present address. Gives a failure that has yet to be logged.
    pub fn settle(&mut self, outcome: Result<SummaryAnswer, Error>) -> Option<Error> {
        let address = self.address.filter(|_| self.current().is_none())?;
        (self.failure, self.last_shown) = (None, None);
        match outcome {
            Ok(SummaryAnswer { revision, value }) => {
                self.answers.retain(|(known, _)| *known != address && self.own.is_none());
                self.answers.push((address, KnownSummary { generation: self.generation, revision, value }));
                self.answers.drain(..self.answers.len().saturating_sub(ANSWERS_KEPT));
                self.logged = None;
                None
            }
            Err(error) => {
                self.failure =
                    Some(Failure { at: Instant::now(), is_lasting: self.own.is_some() && is_lasting(&error) });
                (self.logged.replace(error.clone()).as_ref() != Some(&error)).then_some(error)
            }
        }
    }

    /// Whether the row has to be made again. It compares the view with what was last shown, and uses nothing up, so the
    /// answer does not depend on which thread has found a change, or on whether that thread has told anybody yet.
    pub fn has_news(&self) -> bool {
        let Some((was_in_doubt, _)) = self.last_shown else { return true };
        let Some(own) = &self.own else { return false };
        let standing = own.view.standing();
        let shows_doubt_wrongly = was_in_doubt != standing.is_left_in_doubt();
        standing.changes > own.changes || (self.current().is_some() && shows_doubt_wrongly)
    }

    /// An answer that is in doubt is not shown as current.
    pub fn shown(&mut self, epoch: &str, is_in_doubt: bool) -> Opaque {
        let known = self.last_shown.take().filter(|(was_in_doubt, _)| *was_in_doubt == is_in_doubt);
        let shown = known.unwrap_or_else(|| (is_in_doubt, self.serialised(epoch, is_in_doubt)));
        self.last_shown.insert(shown).1.clone()
    }

    fn serialised(&self, epoch: &str, is_in_doubt: bool) -> Opaque {
        let current = self.current().filter(|_| !is_in_doubt);
        let last_known = self.answers.last().map(|(_, answer)| answer).filter(|_| current.is_none());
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
