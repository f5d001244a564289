//! One session's summary, as its row shows it.

use std::sync::Arc;
use std::time::Instant;

use crate::base::json::Opaque;
use crate::engine::session_view::SessionView;
use crate::session_evals::Given;
use crate::types::{EvalSummary, KnownSummary, SummaryAnswer, SummaryPhase};

/// An edit that is undone finds a host's summary among these.
const ANSWERS_KEPT: usize = 4;

#[derive(Default)]
pub struct Entry {
    /// Stands for all that the summary depends on. An answer is current while its address is this one.
    pub address: Option<u128>,
    pub generation: u64,
    /// Newest last.
    answers: Vec<(u128, KnownSummary)>,
    pub failed: Option<Instant>,
    /// Whether trying again is of no use until something changes.
    pub fails_for_good: bool,
    pub last_started: Option<Instant>,
    /// `None` where the host's summariser computes it.
    pub own: Option<Own>,
    /// What [`Entry::shown`] last gave, and whether that was in doubt. Any change to the entry drops it.
    last_shown: Option<(bool, Opaque)>,
}

/// What our own summary is derived from. The address is a serial number that goes up with any change to it.
pub struct Own {
    pub view: Arc<SessionView>,
    pub given: Given,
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
            self.generation += u64::from(self.address.is_some());
            (self.address, self.failed, self.last_shown) = (address, None, None);
        }
        if let Some(place) = self.answers.iter().position(|(known, _)| Some(*known) == address) {
            let (known, answer) = self.answers.remove(place);
            self.answers.push((known, KnownSummary { generation: self.generation, ..answer }));
        }
    }

    /// Ages our own summary if either of its inputs has moved on.
    pub fn follow(&mut self, given: Option<Given>, changes: u64) {
        let Some(own) = &mut self.own else { return };
        let has_moved = changes > own.changes || given.as_ref().is_some_and(|given| *given != own.given);
        own.changes = own.changes.max(changes);
        // Even an equal one is taken, since it has the newer main tip.
        if let Some(given) = given {
            own.given = given;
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

    /// Takes the outcome of computing it at the present address.
    pub fn settle(&mut self, answer: Option<SummaryAnswer>) {
        (self.failed, self.last_shown) = (answer.is_none().then(Instant::now), None);
        if let Some((address, SummaryAnswer { revision, value })) = self.address.zip(answer) {
            self.answers.retain(|(known, _)| *known != address && self.own.is_none());
            self.answers.push((address, KnownSummary { generation: self.generation, revision, value }));
            self.answers.drain(..self.answers.len().saturating_sub(ANSWERS_KEPT));
        }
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
            _ if self.failed.is_some() => SummaryPhase::Error,
            Some(_) => SummaryPhase::Updating,
            None => SummaryPhase::Loading,
        };
        let (revision, value) = current.map(|answer| (answer.revision.clone(), answer.value.clone())).unzip();
        let (epoch, last_known) = (epoch.into(), last_known.cloned());
        Opaque::of(&EvalSummary { epoch, generation: self.generation, phase, revision, value, last_known })
    }
}
