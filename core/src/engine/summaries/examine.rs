//! Finds out whether the summaries still hold: in a lane where a read depends on it, and otherwise in the background.

use std::sync::Arc;
use std::time::Instant;

use super::Summaries;
use super::entry::Entry;
use super::session_view::{SessionView, Standing};
use crate::base::{Diagnostic, Error, ErrorExt, Run, json};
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
    /// Worktrees are checked whole when everything is, and not for each change to a record. With watching off, the host's
    /// word that the sessions have changed is all that there is to go by.
    pub fn examine_for(self: &Arc<Self>, job: &Job, run: &Run) {
        let is_watching = self.context.options.watch;
        if job.required >= if is_watching { Depth::Everything } else { Depth::Whole } {
            return self.examine(run, Depth::Whole);
        }
        if job.depth == Depth::Everything && !self.views(|_| true).is_empty() {
            self.in_background(|background| background.owes_patrol = true);
        }
        if is_watching && job.required >= Depth::Unwatched {
            return self.examine(run, Depth::Unwatched);
        }
        if job.depth >= Depth::Polled {
            self.poll(run, |standing| !standing.is_large);
            if !self.views(|standing| standing.is_blind && standing.is_large).is_empty() {
                self.in_background(|background| {
                    background.owes_poll |= background.next_poll.is_none_or(|time| time <= Instant::now());
                });
            }
        }
        self.examine(run, Depth::Hinted);
    }

    fn examine(&self, run: &Run, depth: Depth) {
        let views = self.views(|standing| standing.is_in_doubt() || standing.needs_check(depth));
        run.map(&views, |(_, view)| {
            if view.examine_or_defer(run, depth) && view.standing().is_left_in_doubt() {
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
    pub(super) fn after_having(&self, key: &str, view: &SessionView) {
        let has_news = || {
            let state = self.state.lock();
            state.entries.get(key).is_some_and(Entry::has_news)
                || state.tracked.get(key).is_some_and(|one| one.followed.has_changed())
        };
        if view.standing().is_in_doubt() || has_news() {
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

    /// Whether some row has to show another summary than the last board did.
    pub fn has_news(&self) -> bool {
        self.state.lock().entries.values().any(Entry::has_news)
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

    /// Each with its session's id or, if it is tracked for the provider, its path.
    fn views(&self, is_wanted: impl Fn(&Standing) -> bool) -> Vec<(Arc<str>, Arc<SessionView>)> {
        let state = self.state.lock();
        let of_rows = state.entries.iter().map(|(id, entry)| (id, &entry.followed.view));
        let all = of_rows.chain(state.tracked.iter().map(|(path, one)| (path, &one.followed.view)));
        all.filter(|(_, view)| is_wanted(&view.standing())).map(|(id, view)| (id.clone(), view.clone())).collect()
    }
}
