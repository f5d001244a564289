//! Summaries that we compute ourselves, and the models behind them.

use std::sync::Arc;

use super::entry::{Entry, Own};
use super::{State, Summaries};
use crate::base::log::LogKind;
use crate::base::run::Cancel;
use crate::base::{Diagnostic, Result, Run};
use crate::engine::session_view::{Found, SessionView, is_lasting};
use crate::inputs::Extent;
use crate::scheduler::Lane;
use crate::session_evals::Given;
use crate::sessions::listed::Subject;
use crate::types::{EvalRevision, SummaryAnswer, Verbatim};

impl Summaries {
    /// The session's view and what it is given. Its entry is made if there is none.
    pub(super) fn own_entry(&self, state: &mut State, subject: Subject) -> Option<(Arc<SessionView>, Given)> {
        let (common, generation) = (&state.latest.as_ref()?.common, state.first_generation);
        let given = Given::new(subject, common);
        let entry = state.entries.entry(given.subject.id.clone()).or_insert_with(|| {
            let (view, mut entry) = (Arc::new(SessionView::new(&self.context, true)), Entry::new(generation));
            (entry.address, entry.own) = (Some(0), Some(Own { view, given: given.clone(), changes: 0 }));
            entry
        });
        // The one that it holds is equal, but may have an older main tip, which the session can have merged since.
        entry.follow(entry.own.as_ref().is_some_and(|own| own.given == given).then_some(given), 0);
        entry.own.as_ref().map(|own| (own.view.clone(), own.given.clone()))
    }

    /// Evaluates the view and keeps its summary. The generation is `None` if the session has changed meanwhile.
    pub(super) fn compute(&self, run: &Run, view: &Arc<SessionView>, given: &Given) -> (Result<Found>, Option<u64>) {
        let (result, changes) = view.evaluate(run, given);
        let mut state = self.state.lock();
        let Some(entry) = state.entries.get_mut(&given.subject.id).filter(|_| run.proceed().is_ok()) else {
            return (result, None);
        };
        let is_mine = |own: &Own| Arc::ptr_eq(&own.view, view) && own.given == *given && own.changes <= changes;
        if !entry.own.as_ref().is_some_and(is_mine) {
            return (result, None);
        }
        entry.follow(None, changes);
        if let Some(error) = result.as_ref().err().filter(|_| entry.failed.is_none()) {
            self.context.log.write(LogKind::Failure, error.message());
        }
        entry.fails_for_good = result.as_ref().is_err_and(is_lasting);
        let (generation, was_current) = (entry.generation, entry.current().is_some());
        entry.settle(result.as_ref().ok().map(|Found { evaluated, .. }| SummaryAnswer {
            revision: Verbatim::of(&evaluated.revision),
            value: Verbatim::of(&evaluated.summary),
        }));
        state.version += u64::from(!was_current);
        (result, Some(generation))
    }

    /// Examines the views, so that the next board shows whether each summary still holds. Returns whether the rows have
    /// to be made again.
    pub fn examine(&self, run: &Run, extent: Extent) -> bool {
        let views = self.views(|view| view.needs_examining(extent));
        let has_changed = run.map(&views, |view| {
            let (_, changes) = view.standing();
            view.examine(run, extent);
            view.standing().1 != changes
        });
        let mut state = self.state.lock();
        // A doubt that a board has shown may have ended.
        let is_news = std::mem::take(&mut state.has_shown_doubt) || has_changed.contains(&true);
        state.version += u64::from(is_news);
        is_news
    }

    /// Whether something that a summary depends on raises no events.
    pub fn is_blind(&self) -> bool {
        !self.views(SessionView::is_blind).is_empty()
    }

    pub fn watch_diagnostics(&self) -> Vec<Diagnostic> {
        let blind = self.views(SessionView::is_blind).into_iter();
        let mut all: Vec<_> = blind.flat_map(|view| view.watch_diagnostics()).collect();
        all.sort_unstable();
        all
    }

    fn views(&self, is_wanted: impl Fn(&SessionView) -> bool) -> Vec<Arc<SessionView>> {
        let state = self.state.lock();
        let all = state.entries.values().filter_map(|entry| Some(&entry.own.as_ref()?.view));
        all.filter(|view| is_wanted(view)).cloned().collect()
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
            let version = state.version;
            drop(state);
            let (result, generation) = match kept {
                Some((view, given)) => {
                    let computed = self.compute(&run, &view, &given);
                    // The row has to follow, or an examination that found the view taken has to be repeated.
                    if self.version() != version || view.standing().0 {
                        self.context.claim(Lane::Sessions);
                    }
                    computed
                }
                None => {
                    (SessionView::new(&self.context, false).evaluate(&run, &Given::new(subject, &common)).0, Some(0))
                }
            };
            run.proceed()?;
            if let Some(generation) = generation {
                let found = result?;
                let content = found.evaluated.revision.clone();
                return Ok(Some((found, EvalRevision { epoch: self.epoch.clone(), generation, content })));
            }
        }
    }
}
