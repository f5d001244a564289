//! Computes one summary: by the host's summariser if there is one, and otherwise by ours.

use std::sync::Arc;

use super::entry::Entry;
use super::question::{Derived, Question};
use super::session_view::{self, Asked, Followed, Found, SessionView};
use super::{State, Summaries};
use crate::base::json::{self, Document};
use crate::base::log::LogKind;
use crate::base::run::Cancel;
use crate::base::{Result, Run};
use crate::host::{self, Responder};
use crate::session_evals::{self, Given, SessionEvals};
use crate::sessions::listed::ListedSession;
use crate::types::{SummaryAnswer, SummaryRequest, Verbatim};

/// What it takes to compute a summary without the lock of the entries.
pub struct Order {
    id: Arc<str>,
    path: Arc<str>,
    view: Arc<SessionView>,
    asked: Asked,
}

impl Summaries {
    /// The session's entry is made if there is none.
    pub(super) fn order<'a>(&self, state: &'a mut State, session: &ListedSession) -> Option<(Order, &'a mut Entry)> {
        let (question, generation) = (self.question(session, &state.latest.as_ref()?.common), state.first_generation);
        let new = || Entry::new(Followed::new(&self.context, question.clone()), generation);
        let entry = state.entries.entry(session.id.clone()).or_insert_with(new);
        // The one that it holds is equal, but may have an older main tip, which the session can have merged since.
        entry.follow((entry.followed.asked.question == question).then_some(question), 0);
        let Followed { view, asked, .. } = &entry.followed;
        let order =
            Order { id: session.id.clone(), path: session.path.clone(), view: view.clone(), asked: asked.clone() };
        Some((order, entry))
    }

    /// Keeps the summary, and gives what it was made from, with its generation. `None` if the session has changed meanwhile.
    pub(super) fn compute(&self, run: &Run, order: &Order) -> Option<(Result<Found>, u64)> {
        let computed = self.summarise(run, order);
        self.after_having(&order.id, &order.view);
        computed
    }

    fn summarise(&self, run: &Run, order: &Order) -> Option<(Result<Found>, u64)> {
        let (found, changes) = order.view.answer(run, &order.asked)?;
        let outcome = match (found.as_ref().map(|found| &found.derived), &self.summariser) {
            (Err(error), _) => Err(error.clone()),
            (Ok(Derived::Evals(_, evaluated)), _) => Ok(SummaryAnswer {
                revision: Verbatim::of(&evaluated.revision),
                value: Verbatim::of(&evaluated.summary),
            }),
            (Ok(Derived::Files(_)), summariser) => {
                let lacks_summary = |entry: &mut Entry| entry.current().is_none().then_some(entry.generation);
                let generation = self.with_entry(order, changes, lacks_summary)??;
                let outcome = self.ask(run, summariser.as_ref()?, order, generation);
                // The host may have read some files before a change and some after it.
                let (_, changes_now) = order.view.answer(run, &order.asked)?;
                if changes_now != changes {
                    return None;
                }
                outcome
            }
        };
        run.proceed().ok()?;
        let (unlogged, generation) =
            self.with_entry(order, changes, |entry| (entry.settle(outcome), entry.generation))?;
        if let Some(error) = unlogged {
            self.context.log.write(LogKind::Failure, error.message());
        }
        Some((found, generation))
    }

    /// Brings the entry up to this count of changes. `None` if it has gone further, or has another question.
    fn with_entry<T>(&self, order: &Order, changes: u64, work: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        let mut state = self.state.lock();
        let entry = state.entries.get_mut(&order.id)?;
        let Followed { view, asked, changes: known } = &entry.followed;
        if !Arc::ptr_eq(view, &order.view) || asked.serial != order.asked.serial || *known > changes {
            return None;
        }
        entry.follow(None, changes);
        Some(work(entry))
    }

    fn ask(&self, run: &Run, summariser: &Responder, order: &Order, generation: u64) -> Result<SummaryAnswer> {
        let request = SummaryRequest { id: order.id.to_string(), path: order.path.to_string(), generation };
        let answer =
            host::ask("summariser", summariser, json::to_string(&request), run, self.context.options.build_timeout)?;
        let document = Document::parse(&answer).map_err(|cause| host::failure("summariser", cause))?;
        let members = document.root().object().and_then(|answer| {
            Some(SummaryAnswer { revision: answer.get("revision")?.into(), value: answer.get("value")?.into() })
        });
        members.ok_or_else(|| host::failure("summariser", "its answer has no `revision` and `value`"))
    }

    /// The evals of the session, going by the last board. `None` if that has neither a row nor a record of it.
    pub fn on_demand(&self, id: &str, cancel: &Cancel) -> Result<Option<SessionEvals>> {
        let run = self.context.run.with_either_cancel(&self.closed, cancel);
        loop {
            let mut state = self.state.lock();
            let Some(latest) = &state.latest else { return Ok(None) };
            let Some(subject) = latest.session_list.subject(id) else { return Ok(None) };
            let question = Question::Evals(Given::new(subject, &latest.common).into());
            let row = latest.session_list.sessions.iter().find(|session| *session.id == *id);
            let ours = row.filter(|row| self.summariser.is_none() && self.is_computed(latest, row)).cloned();
            let order = ours.and_then(|row| Some(self.order(&mut state, &row)?.0));
            drop(state);
            let computed = match order {
                Some(order) => self.compute(&run, &order),
                None => {
                    run.stats.session_evals.bump();
                    Some((session_view::answer_once(&self.context, &run, &question), 0))
                }
            };
            run.proceed()?;
            if let Some((found, generation)) = computed
                && let Found { derived: Derived::Evals(_, evaluated), diagnostics } = found?
            {
                return Ok(Some(session_evals::answer(evaluated, diagnostics, &self.epoch, generation)));
            }
        }
    }
}
