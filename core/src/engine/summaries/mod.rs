//! The sessions' eval summaries: what each row shows, and the queue that computes them while there is a subscriber.

mod entry;
mod examine;
mod hosted;
mod own;
mod queue;

use std::sync::Arc;

use super::Context;
use super::structure::Built;
use crate::base::json::Opaque;
use crate::base::log::LogKind;
use crate::base::run::Cancel;
use crate::base::sync::Mutex;
use crate::base::{Map, Result, Set, Shared};
use crate::host::Responder;
use crate::session_evals::{Common, Given};
use crate::sessions::listed::ListedSession;
use crate::sessions::session_list::SessionList;
use crate::types::SummaryAnswer;
use entry::Entry;
use examine::Background;

pub struct Summaries {
    context: Arc<Context>,
    summariser: Option<Responder>,
    epoch: String,
    closed: Cancel,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// One of our own is made only when it is first computed, so that a cache with no subscriber pays nothing.
    entries: Map<Arc<str>, Entry>,
    latest: Option<Latest>,
    /// What the last board showed.
    shown: Shared<[Opaque]>,
    /// The rows of the last board that had no current summary or one in doubt, where that is ours or the summariser's to compute.
    lacking: Vec<Shared<ListedSession>>,
    running: Vec<Arc<str>>,
    background: Background,
    /// Goes up whenever some row has to show another summary.
    version: u64,
    /// An entry that is made anew starts here, since a dashboard rejects a generation that falls.
    first_generation: u64,
}

/// What the last board was composed from.
struct Latest {
    session_list: Shared<SessionList>,
    /// The summaries that the host has handed in.
    finished: Shared<Map<String, Opaque>>,
    common: Arc<Common>,
}

impl State {
    fn note_departed(&mut self, departed: &Map<Arc<str>, Entry>) {
        self.first_generation =
            departed.values().map(|entry| entry.generation + 1).fold(self.first_generation, u64::max);
    }
}

impl Summaries {
    pub fn new(context: Arc<Context>, summariser: Option<Responder>) -> Self {
        let (epoch, (closed, state)) = (uuid::Uuid::new_v4().to_string(), Default::default());
        Self { context, summariser, epoch, closed, state }
    }

    pub fn close(&self) {
        self.closed.cancel();
        self.context.process.pool.clear_alarm(self.alarm_owner());
    }

    fn is_hosted(&self, latest: &Latest, session: &ListedSession) -> bool {
        self.summariser.is_some() && session.has_ops && !latest.finished.contains_key(&*session.id)
    }

    fn is_own(&self, latest: &Latest, session: &ListedSession) -> bool {
        self.summariser.is_none()
            && self.context.options.compute_summaries
            && !session.is_archived()
            && !latest.finished.contains_key(&*session.id)
    }

    /// Each row's summary. One that the host has handed in finished comes first. This computes nothing.
    /// `None` if the version has no evals.
    pub fn of_rows(
        &self,
        session_list: &Shared<SessionList>,
        finished: &Shared<Map<String, Opaque>>,
        built: &Built,
    ) -> Option<Shared<[Opaque]>> {
        let Some(common) = built.common.clone() else {
            self.forget_all();
            return None;
        };
        let latest = Latest { session_list: session_list.clone(), finished: finished.clone(), common };
        let state = &mut *self.state.lock();
        let earlier = state.latest.take();
        let mut departed = Map::default();
        if earlier.as_ref().is_none_or(|it| (&it.session_list, &it.finished) != (session_list, finished)) {
            let with_entries =
                session_list.sessions.iter().filter(|it| self.is_hosted(&latest, it) || self.is_own(&latest, it));
            let ids: Set<_> = with_entries.map(|session| &session.id).filter(|_| !state.entries.is_empty()).collect();
            departed.extend(state.entries.extract_if(|id, _| !ids.contains(id)));
        }
        let changes = earlier.as_ref().map(|earlier| latest.common.changes_since(&earlier.common));
        let earlier_sessions = earlier.as_ref().map_or(&[][..], |earlier| &earlier.session_list.sessions);
        let loading = Entry::new(state.first_generation).shown(&self.epoch, false);
        let (mut summaries, mut seen) = (Vec::with_capacity(session_list.sessions.len()), Set::default());
        state.lacking.clear();
        for (place, session) in session_list.sessions.iter().enumerate() {
            let (id, is_own) = (&session.id, self.is_own(&latest, session));
            // Of rows with one id, the first decides.
            let is_first = session_list.has_usable_ids || seen.insert(id);
            if is_first && self.is_hosted(&latest, session) {
                let entry = state.entries.entry(id.clone()).or_insert_with(|| Entry::new(state.first_generation));
                entry.move_to(built.addresses.get(&session.path).copied());
            }
            let (mut entry, mut is_in_doubt) = (state.entries.get_mut(id), false);
            if let Some(entry) = &mut entry
                && let Some(own) = &entry.own
            {
                let is_same_row = earlier_sessions.get(place) == Some(session);
                let is_unaffected =
                    is_same_row && changes.as_ref().is_some_and(|it| !it.may_affect(&own.question.given));
                let given = (is_first && !is_unaffected).then(|| Given::new(session.subject(), &latest.common));
                let (standing, generation) = (own.view.standing(), entry.generation);
                is_in_doubt = standing.is_in_doubt();
                entry.follow(given, standing.changes);
                // As in SpexCode, a new generation tells clients that the summary holds for the new main tip.
                if is_first && entry.generation == generation && changes.as_ref().is_some_and(|it| it.has_tip_moved) {
                    entry.start_generation();
                }
            }
            if entry.as_ref().map_or(is_own, |entry| entry.current().is_none() || is_in_doubt) {
                state.lacking.push(session.clone());
            }
            summaries.push(match (finished.get(&**id), entry) {
                (Some(given), _) => given.clone(),
                (None, Some(entry)) => entry.shown(&self.epoch, is_in_doubt),
                (None, None) => loading.clone(),
            });
        }
        state.note_departed(&departed);
        state.latest = Some(latest);
        if *state.shown != *summaries {
            state.shown = Shared(summaries.into());
        }
        self.free_in_background(departed);
        Some(state.shown.clone())
    }

    /// Whether every row shows that its summary is still loading.
    pub fn has_none(&self) -> bool {
        let state = self.state.lock();
        self.summariser.is_none() && state.entries.is_empty() && state.first_generation == 0
    }

    fn forget_all(&self) {
        let mut state = self.state.lock();
        let departed = std::mem::take(&mut state.entries);
        state.note_departed(&departed);
        (state.latest, state.lacking) = (None, Vec::new());
        self.free_in_background(departed);
    }

    /// Large views take a while to free, and a read may be waiting for the caller.
    fn free_in_background(&self, departed: Map<Arc<str>, Entry>) {
        if !departed.is_empty() {
            self.context.process.pool.spawn(Box::new(move || drop(departed)));
        }
    }

    fn settle(&self, entry: &mut Entry, outcome: Result<SummaryAnswer>) {
        if let Some(error) = entry.settle(outcome) {
            self.context.log.write(LogKind::Failure, error.message());
        }
    }
}
