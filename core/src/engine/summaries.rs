//! The sessions' eval summaries, which the host computes and we keep.
//!
//! An entry is addressed by the content of all that it can depend on. That address comes with the structure, so an entry
//! ages in the very publication that brings the change, and is never wrongly `ready`.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use super::Context;
use super::structure::Addresses;
use crate::base::json::{self, Document, Opaque};
use crate::base::log::LogKind;
use crate::base::run::Cancel;
use crate::base::sync::Mutex;
use crate::base::{Map, Result};
use crate::host::{self, Responder};
use crate::scheduler::Lane;
use crate::sessions::session_list::SessionList;
use crate::types::{EvalSummary, KnownSummary, SummaryAnswer, SummaryPhase, SummaryRequest};

const MOST_RUNNING: usize = 2;
/// An edit that is undone finds its summary among these.
const ANSWERS_KEPT: usize = 4;

pub struct Summaries {
    context: Arc<Context>,
    summariser: Option<Responder>,
    epoch: String,
    /// What a row shows when nothing is known.
    loading: Opaque,
    closed: Cancel,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    entries: Map<Arc<str>, Entry>,
    /// The sessions whose summary is wanted, each at most once.
    queue: VecDeque<Arc<str>>,
    running: Vec<Arc<str>>,
    /// Goes up with each finished job.
    version: u64,
    /// An entry that is made anew starts here, since a dashboard rejects a generation that falls.
    first_generation: u64,
}

#[derive(Default)]
struct Entry {
    path: Arc<str>,
    address: Option<u128>,
    generation: u64,
    /// Newest last.
    answers: Vec<(u128, KnownSummary)>,
    failed: Option<Instant>,
}

impl Entry {
    fn current(&self) -> Option<&KnownSummary> {
        self.answers.last().filter(|(address, _)| Some(*address) == self.address).map(|(_, answer)| answer)
    }

    fn move_to(&mut self, address: Option<u128>) {
        if address != self.address {
            self.generation += u64::from(self.address.is_some());
            (self.address, self.failed) = (address, None);
        }
        if let Some(place) = self.answers.iter().position(|(known, _)| Some(*known) == address) {
            let (known, answer) = self.answers.remove(place);
            self.answers.push((known, KnownSummary { generation: self.generation, ..answer }));
        }
    }

    fn shown(&self, epoch: &str) -> Opaque {
        let current = self.current();
        let last_known = self.answers.last().map(|(_, answer)| answer).filter(|_| current.is_none());
        let phase = match last_known {
            _ if current.is_some() => SummaryPhase::Ready,
            _ if self.failed.is_some() => SummaryPhase::Error,
            Some(_) => SummaryPhase::Updating,
            None => SummaryPhase::Loading,
        };
        let (revision, value) = current.map(|answer| (answer.revision.clone(), answer.value.clone())).unzip();
        Opaque::of(&EvalSummary {
            epoch: epoch.into(),
            generation: self.generation,
            phase,
            revision,
            value,
            last_known: last_known.cloned(),
        })
    }
}

impl Summaries {
    pub fn new(context: Arc<Context>, summariser: Option<Responder>) -> Self {
        let epoch = uuid::Uuid::new_v4().to_string();
        Self {
            context,
            summariser,
            loading: Entry::default().shown(&epoch),
            epoch,
            closed: Cancel::default(),
            state: Mutex::default(),
        }
    }

    pub fn version(&self) -> u64 {
        self.state.lock().version
    }

    pub fn close(&self) {
        self.closed.cancel();
    }

    /// Each row's summary. One that the host has handed in finished comes first. This computes nothing.
    pub fn of_rows(
        &self,
        session_list: &SessionList,
        finished: &Map<String, Opaque>,
        addresses: &Addresses,
    ) -> Vec<Opaque> {
        let state = &mut *self.state.lock();
        let mut departed = std::mem::take(&mut state.entries);
        state.queue.clear();
        let summaries = session_list.sessions.iter().map(|session| {
            let given = finished.get(&*session.id);
            if given.is_some() || self.summariser.is_none() || !session.has_ops {
                return given.unwrap_or(&self.loading).clone();
            }
            let entry = state.entries.entry(session.id.clone()).or_insert_with(|| {
                let mut entry = departed
                    .remove(&session.id)
                    .unwrap_or_else(|| Entry { generation: state.first_generation, ..Entry::default() });
                entry.path = session.path.clone();
                entry.move_to(addresses.get(&session.path).copied());
                state.queue.extend((entry.current().is_none() && entry.address.is_some()).then(|| session.id.clone()));
                entry
            });
            entry.shown(&self.epoch)
        });
        let summaries = summaries.collect();
        state.first_generation =
            departed.values().map(|entry| entry.generation + 1).fold(state.first_generation, u64::max);
        summaries
    }

    pub fn has_work(&self) -> bool {
        self.summariser.is_some() && !self.state.lock().queue.is_empty()
    }

    /// Starts jobs for the queued entries, as far as there is room and a subscriber.
    pub fn warm_up(self: &Arc<Self>) {
        let state = &mut *self.state.lock();
        // Otherwise each failure's own frame would bring on the next attempt.
        let pause = self.context.options.retry_backoff * 10;
        while state.running.len() < MOST_RUNNING
            && self.context.run.stats.subscribers.get() > 0
            && !self.closed.is_cancelled()
        {
            let is_due = |id: &Arc<str>| {
                let entry = &state.entries[id];
                !state.running.contains(id)
                    && entry.current().is_none()
                    && entry.failed.is_none_or(|at| at.elapsed() > pause)
            };
            let Some(id) = state.queue.iter().position(is_due).and_then(|place| state.queue.remove(place)) else {
                return;
            };
            let (entry, this, own_id) = (&state.entries[&id], self.clone(), id.clone());
            let (address, generation) = (entry.address.unwrap_or_default(), entry.generation);
            let question =
                json::to_string(&SummaryRequest { id: id.to_string(), path: entry.path.to_string(), generation });
            let job = move || this.finish(&own_id, address, generation, this.compute(question));
            self.context.process.pool.spawn(Box::new(job));
            state.running.push(id);
        }
    }

    fn compute(&self, question: String) -> Result<SummaryAnswer> {
        let summariser = self.summariser.as_ref().ok_or_else(crate::Error::closed)?;
        let answer = host::ask("summariser", summariser, question, &self.closed, self.context.options.build_timeout)?;
        let document = Document::parse(&answer).map_err(|cause| host::failure("summariser", cause))?;
        let members = document.root().object().and_then(|answer| {
            Some(SummaryAnswer { revision: answer.get("revision")?.into(), value: answer.get("value")?.into() })
        });
        members.ok_or_else(|| host::failure("summariser", "its answer has no `revision` and `value`"))
    }

    fn finish(self: &Arc<Self>, id: &Arc<str>, address: u128, generation: u64, result: Result<SummaryAnswer>) {
        if self.closed.is_cancelled() {
            return;
        }
        if let Err(error) = &result {
            self.context.log.write(LogKind::Failure, error.message());
        }
        // An event that is still on its way may have changed what the host was reading.
        self.context.catch_up();
        let mut state = self.state.lock();
        state.running.retain(|other| other != id);
        state.version += 1;
        // An answer from across a change describes neither address, so it is dropped.
        if let Some(entry) =
            state.entries.get_mut(id).filter(|entry| entry.generation == generation && entry.address == Some(address))
        {
            entry.failed = result.is_err().then(Instant::now);
            entry.answers.extend(
                result.map(|SummaryAnswer { revision, value }| (address, KnownSummary { generation, revision, value })),
            );
            entry.answers.drain(..entry.answers.len().saturating_sub(ANSWERS_KEPT));
        }
        drop(state);
        self.context.claim(Lane::Sessions);
        self.warm_up();
    }
}
