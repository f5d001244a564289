//! The sessions' eval summaries: what each row shows, and the queue that computes them while there is a subscriber.

mod compute;
mod entry;
mod examine;
mod question;
mod queue;
mod session_view;
mod tracking;

use std::sync::Arc;

use super::Context;
use super::subscribers::Subscribers;
use crate::base::json::Opaque;
use crate::base::run::Cancel;
use crate::base::sync::Mutex;
use crate::base::{Map, Set, Shared};
use crate::host::Responder;
use crate::session_evals::{Common, Given};
use crate::sessions::listed::ListedSession;
use crate::sessions::session_list::SessionList;
use entry::Entry;
use examine::Background;
use question::Question;
pub use tracking::Tracked;
use tracking::TrackedPath;

pub struct Summaries {
    context: Arc<Context>,
    /// `None` is ours.
    summariser: Option<Responder>,
    subscribers: Arc<Subscribers>,
    epoch: String,
    closed: Cancel,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By id. Each is made only when it is first computed, so that a cache with no subscriber pays nothing.
    entries: Map<Arc<str>, Entry>,
    /// By path.
    tracked: Map<Arc<str>, TrackedPath>,
    latest: Option<Latest>,
    /// What the last board showed.
    shown: Shared<[Opaque]>,
    /// The rows of the last board that had no current summary or one in doubt, where that is to be computed.
    lacking: Vec<Shared<ListedSession>>,
    running: Vec<Arc<str>>,
    background: Background,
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
    pub fn new(context: Arc<Context>, summariser: Option<Responder>, subscribers: Arc<Subscribers>) -> Self {
        let epoch = uuid::Uuid::new_v4().to_string();
        Self { context, summariser, subscribers, epoch, closed: Cancel::default(), state: Mutex::default() }
    }

    pub fn close(&self) {
        self.closed.cancel();
        self.context.process.pool.clear_alarm(self.alarm_owner());
    }

    fn is_computed(&self, latest: &Latest, session: &ListedSession) -> bool {
        let is_wanted = match self.summariser {
            Some(_) => session.has_ops,
            None => self.context.options.compute_summaries && !session.is_archived(),
        };
        is_wanted && !latest.finished.contains_key(&*session.id)
    }

    fn question(&self, session: &ListedSession, common: &Common) -> Question {
        match self.summariser {
            Some(_) => Question::Files(session.path.clone(), (common.main_tip, common.remarks.clone())),
            None => Question::Evals(Given::new(session.subject(), common).into()),
        }
    }

    /// Each row's summary. One that the host has handed in finished comes first. This computes nothing.
    /// `None` if the version has no evals.
    pub fn of_rows(
        &self,
        session_list: &Shared<SessionList>,
        finished: &Shared<Map<String, Opaque>>,
        common: Option<Arc<Common>>,
    ) -> Option<Shared<[Opaque]>> {
        let Some(common) = common else {
            self.forget_all();
            return None;
        };
        let latest = Latest { session_list: session_list.clone(), finished: finished.clone(), common };
        let state = &mut *self.state.lock();
        let earlier = state.latest.take();
        let mut departed = Map::default();
        if earlier.as_ref().is_none_or(|it| (&it.session_list, &it.finished) != (session_list, finished)) {
            let with_entries = session_list.sessions.iter().filter(|it| self.is_computed(&latest, it));
            let ids: Set<_> = with_entries.map(|session| &session.id).filter(|_| !state.entries.is_empty()).collect();
            departed.extend(state.entries.extract_if(|id, _| !ids.contains(id)));
        }
        let changes = earlier.as_ref().map(|earlier| latest.common.changes_since(&earlier.common));
        let earlier_sessions = earlier.as_ref().map_or(&[][..], |earlier| &earlier.session_list.sessions);
        let loading = entry::loading(&self.epoch, state.first_generation);
        let (mut summaries, mut seen) = (Vec::with_capacity(session_list.sessions.len()), Set::default());
        state.lacking.clear();
        for (place, session) in session_list.sessions.iter().enumerate() {
            // Of rows with one id, the first decides.
            let is_first = session_list.has_usable_ids || seen.insert(&session.id);
            let (mut entry, mut is_in_doubt) = (state.entries.get_mut(&session.id), false);
            if let Some(entry) = &mut entry {
                let is_unaffected = match (&entry.followed.asked.question, &changes) {
                    (Question::Evals(given), Some(changes)) => {
                        earlier_sessions.get(place) == Some(session) && !changes.may_affect(given)
                    }
                    _ => false,
                };
                let question = (is_first && !is_unaffected).then(|| self.question(session, &latest.common));
                let standing = entry.followed.view.standing();
                is_in_doubt = standing.is_in_doubt();
                let is_outdated = entry.follow(question, standing.changes);
                // As in SpexCode, a new generation tells clients that the summary holds for the new main tip.
                if is_first && !is_outdated && changes.as_ref().is_some_and(|it| it.has_tip_moved) {
                    entry.carry_over();
                }
            }
            let is_lacking = match &entry {
                Some(entry) => entry.current().is_none() || is_in_doubt,
                None => self.is_computed(&latest, session),
            };
            if is_lacking {
                state.lacking.push(session.clone());
            }
            summaries.push(match (finished.get(&*session.id), entry) {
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

    fn forget_all(&self) {
        let mut state = self.state.lock();
        let departed = std::mem::take(&mut state.entries);
        state.note_departed(&departed);
        (state.latest, state.lacking) = (None, Vec::new());
        self.free_in_background(departed);
    }

    /// Large views take a while to free, and a read may be waiting for the caller.
    fn free_in_background(&self, departed: Map<Arc<str>, impl Send + 'static>) {
        if !departed.is_empty() {
            self.context.process.pool.spawn(Box::new(move || drop(departed)));
        }
    }
}
