//! Summaries that we compute ourselves, and the models behind them.

use std::sync::Arc;

use super::entry::{Entry, Own};
use super::{State, Summaries};
use crate::base::run::Cancel;
use crate::base::{Result, Run};
use crate::engine::session_view::{Found, Question, SessionView};
use crate::session_evals::Given;
use crate::sessions::listed::Subject;
use crate::types::{EvalRevision, SummaryAnswer, Verbatim};

impl Summaries {
    /// The session's view and what it is asked. Its entry is made if there is none.
    pub(super) fn own_entry(&self, state: &mut State, subject: Subject) -> Option<(Arc<SessionView>, Question)> {
        let (common, generation) = (&state.latest.as_ref()?.common, state.first_generation);
        let given = Given::new(subject, common);
        let entry = state.entries.entry(given.subject.id.clone()).or_insert_with(|| {
            let (view, mut entry) = (Arc::new(SessionView::new(&self.context, true)), Entry::new(generation));
            let question = Question { given: given.clone(), serial: 0 };
            (entry.address, entry.own) = (Some(0), Some(Own { view, question, changes: 0 }));
            entry
        });
        // The one that it holds is equal, but may have an older main tip, which the session can have merged since.
        entry.follow(entry.own.as_ref().is_some_and(|own| own.question.given == given).then_some(given), 0);
        entry.own.as_ref().map(|own| (own.view.clone(), own.question.clone()))
    }

    /// Evaluates the view, keeps its summary, and gives its generation. `None` if the session has changed meanwhile.
    pub(super) fn compute(
        &self,
        run: &Run,
        view: &Arc<SessionView>,
        question: &Question,
    ) -> Option<(Result<Found>, u64)> {
        let evaluated = view.evaluate(run, question).filter(|_| run.proceed().is_ok());
        let kept = evaluated.and_then(|(result, changes)| self.keep(view, question, result, changes));
        self.after_having(&question.given.subject.id, view);
        kept
    }

    fn keep(
        &self,
        view: &Arc<SessionView>,
        question: &Question,
        result: Result<Found>,
        changes: u64,
    ) -> Option<(Result<Found>, u64)> {
        let is_mine = |own: &Own| {
            Arc::ptr_eq(&own.view, view) && own.question.serial == question.serial && own.changes <= changes
        };
        let mut state = self.state.lock();
        let entry = state.entries.get_mut(&question.given.subject.id)?;
        entry.own.as_ref().filter(|own| is_mine(own))?;
        entry.follow(None, changes);
        let answer = result.clone().map(|Found { evaluated, .. }| SummaryAnswer {
            revision: Verbatim::of(&evaluated.revision),
            value: Verbatim::of(&evaluated.summary),
        });
        self.settle(entry, answer);
        Some((result, entry.generation))
    }

    /// The evals of the session, going by the last board. `None` if that has neither a row nor a record of it.
    pub fn on_demand(&self, id: &str, cancel: &Cancel) -> Result<Option<(Found, EvalRevision)>> {
        let run = self.context.run.with_either_cancel(&self.closed, cancel);
        loop {
            let mut state = self.state.lock();
            let Some(latest) = &state.latest else { return Ok(None) };
            let Some(subject) = latest.session_list.subject(id) else { return Ok(None) };
            let has_own_summary =
                latest.session_list.sessions.iter().any(|it| *it.id == *id && self.is_own(latest, it));
            let common = latest.common.clone();
            let kept = if has_own_summary { self.own_entry(&mut state, subject.clone()) } else { None };
            drop(state);
            let computed = match kept {
                Some((view, question)) => self.compute(&run, &view, &question),
                None => {
                    let question = Question { given: Given::new(subject, &common), serial: 0 };
                    SessionView::new(&self.context, false).evaluate(&run, &question).map(|(result, _)| (result, 0))
                }
            };
            run.proceed()?;
            if let Some((result, generation)) = computed {
                let found = result?;
                let content = found.evaluated.revision.clone();
                return Ok(Some((found, EvalRevision { epoch: self.epoch.clone(), generation, content })));
            }
        }
    }
}
