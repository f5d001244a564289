//! Finds out whether our own summaries still hold: in a lane where a read depends on it, and otherwise in the background.

use std::sync::Arc;
use std::time::Instant;

use super::Summaries;
use super::entry::Entry;
use crate::base::{Diagnostic, Error, Run, json};
use crate::engine::session_view::{SessionView, Standing};
use crate::inputs::Extent;
use crate::scheduler::{Depth, Job, Lane, POLL_SHARE};

/// The checks that no read depends on. One task makes them, a view at a time.
#[derive(Default)]
pub(super) struct Background {
    is_running: bool,
    owes_patrol: bool,
    owes_poll: bool,
    next_poll: Option<Instant>,
}

impl Summaries {
    /// The sessions lane's part: events, and what raises none. Worktrees are checked whole along with the structure,
    /// and not for each change to a record.
    pub fn examine_for_rows(self: &Arc<Self>, job: &Job) {
        let run = self.context.run.with_cancel(job.cancel.clone());
        if self.context.options.watch && job.required >= Depth::Unwatched {
            return self.examine(&run, Extent::Unwatched);
        }
        if job.depth >= Depth::Polled {
            self.poll(&run, |standing| !standing.is_large);
            if !self.views(|standing| standing.is_blind && standing.is_large).is_empty() {
                self.in_background(|background| {
                    background.owes_poll |= background.next_poll.is_none_or(|time| time <= Instant::now());
                });
            }
        }
        self.examine(&run, Extent::Hinted);
    }

    /// The structure lane's part. Returns whether the rows have to be made again.
    pub fn examine_for_structure(self: &Arc<Self>, job: &Job) -> bool {
        if job.required >= Depth::Whole {
            self.examine(&self.context.run.with_cancel(job.cancel.clone()), Extent::Whole);
            return self.has_news();
        }
        if job.depth >= Depth::Whole && !self.views(|_| true).is_empty() {
            self.in_background(|background| background.owes_patrol = true);
        }
        false
    }

    fn examine(&self, run: &Run, extent: Extent) {
        let views = self.views(|standing| standing.is_in_doubt() || standing.needs_check(extent));
        run.map(&views, |(_, view)| {
            if view.examine_or_defer(run, extent) && view.standing().is_left_in_doubt() {
                self.context.claim(Lane::Sessions);
            }
        });
    }

    fn poll(&self, run: &Run, is_wanted: impl Fn(&Standing) -> bool) {
        run.map(&self.views(|standing| standing.is_blind && is_wanted(standing)), |(id, view)| {
            view.poll(run);
            self.after_having(id, view);
        });
    }

    /// For whoever has had a view outside a lane's examination. A lane may have found it taken, or have to show what was
    /// found in it.
    pub(super) fn after_having(&self, id: &str, view: &SessionView) {
        if view.standing().is_in_doubt() || self.state.lock().entries.get(id).is_some_and(Entry::has_news) {
            self.context.claim(Lane::Sessions);
        }
    }

    fn in_background(self: &Arc<Self>, ask: impl FnOnce(&mut Background)) {
        let background = &mut self.state.lock().background;
        ask(background);
        if (background.owes_patrol || background.owes_poll) && !std::mem::replace(&mut background.is_running, true) {
            let this = self.clone();
            self.context.process.pool.spawn(Box::new(move || this.check_in_background()));
        }
    }

    fn check_in_background(self: &Arc<Self>) {
        let (run, started) = (self.background_run(), Instant::now());
        let is_patrol = std::mem::take(&mut self.state.lock().background.owes_patrol);
        Error::shield(|| if is_patrol { self.patrol(&run) } else { self.poll(&run, |standing| standing.is_large) });
        // The next one is a task of its own, so that the pool's other work comes in between.
        self.in_background(|background| {
            (background.is_running, background.owes_poll) = (false, false);
            background.next_poll = Some(Instant::now() + started.elapsed() * POLL_SHARE);
        });
    }

    fn patrol(&self, run: &Run) {
        for (id, view) in self.views(|_| true).iter().take_while(|_| run.proceed().is_ok()) {
            let undoubted = view.patrol(run);
            self.after_having(id, view);
            if undoubted.is_some_and(|before| !self.context.await_event(|| view.has_been_doubted_since(&before))) {
                self.context.report_repair(&json::to_string(&[format!("sess:{id}")]));
            }
        }
    }

    fn has_news(&self) -> bool {
        self.state.lock().entries.values().any(Entry::has_news)
    }

    /// It differs from what the last call gave if some row has to show another summary than the last board did.
    pub fn version(&self) -> u64 {
        let has_news = self.has_news();
        let mut state = self.state.lock();
        state.version += u64::from(has_news);
        state.version
    }

    /// Whether something that a summary depends on raises no events.
    pub fn is_blind(&self) -> bool {
        !self.views(|standing| standing.is_blind).is_empty()
    }

    pub fn watch_diagnostics(&self) -> Vec<Diagnostic> {
        let blind = self.views(|standing| standing.is_blind).into_iter();
        let mut all: Vec<_> = blind.flat_map(|(_, view)| view.watch_diagnostics()).collect();
        all.sort_unstable();
        all
    }

    /// Each with its session's id.
    fn views(&self, is_wanted: impl Fn(&Standing) -> bool) -> Vec<(Arc<str>, Arc<SessionView>)> {
        let state = self.state.lock();
        let all = state.entries.iter().filter_map(|(id, entry)| Some((id, &entry.own.as_ref()?.view)));
        all.filter(|(_, view)| is_wanted(&view.standing())).map(|(id, view)| (id.clone(), view.clone())).collect()
    }
}
