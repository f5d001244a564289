//! The view of one session's worktree, and the one rule for whether a summary still holds: it does for as long as the view
//! would derive the same answer to the same question.
//!
//! A board must never show an outdated summary as ready, and must not wait for a new one. So an event first puts the
//! view in doubt, which a board shows as `updating`. A lane then *examines* the view: either the doubt ends, or the
//! result is dropped and `changes` goes up. Deriving the next result is left to the queue.
//!
//! A lane never waits for a view that another thread has, nor examines a large one. It leaves such a view in doubt, and
//! that is safe because of two rules. What was to be looked at stays in the [`Standing`] until somebody has looked. And
//! whoever has had the view reads the standing afterwards, and claims the sessions lane if it has to follow.

use std::sync::Arc;

use super::question::{Derived, Question};
use crate::base::sync::Mutex;
use crate::base::{Diagnostic, Error, ErrorExt, ErrorKind, Result, Run};
use crate::engine::Context;
use crate::engine::view::View;
use crate::inputs::Depth;
use crate::scheduler::Lane;

/// If more entries than this have moved, the result is taken to be outdated without a closer look.
const MOST_EXAMINED: usize = 64;

pub struct SessionView {
    view: View,
    /// It is never held while waiting for `state`.
    standing: Arc<Mutex<Standing>>,
    state: Mutex<State>,
}

/// What is known of a view without having it.
#[derive(Clone, Copy, Default)]
pub struct Standing {
    /// Counts the reasons for doubt: events, and checks that could not be made at once.
    doubts: u64,
    /// How many of them had come when the last examination began.
    examined: u64,
    /// How many had come when a lane last had to leave the view as it was.
    deferred: u64,
    /// The next look at the record has to be a whole check.
    owes_whole_check: bool,
    /// How many results have been found outdated.
    pub changes: u64,
    /// Some of what it read raises no events, although watching is on.
    pub is_blind: bool,
    pub is_large: bool,
}

impl Standing {
    pub fn is_in_doubt(&self) -> bool {
        self.examined < self.doubts
    }

    /// Whether the doubt is one that a lane's job had to settle and could not. A read may be waiting for that job.
    pub fn is_left_in_doubt(&self) -> bool {
        self.examined < self.deferred
    }

    /// Whether a check of this depth looks at more than events have named.
    pub fn needs_check(&self, depth: Depth) -> bool {
        depth >= Depth::Whole || (depth != Depth::Hinted && self.is_blind)
    }
}

#[derive(Default)]
struct State {
    last: Option<(Question, Result<Found>)>,
    /// The highest serial that has been asked.
    serial: u64,
    /// Something moved under the last evaluation.
    is_behind: bool,
}

/// A later one for the same view has a higher serial, unless its question is equal.
#[derive(Clone)]
pub struct Asked {
    pub question: Question,
    pub serial: u64,
}

#[derive(Clone)]
pub struct Found {
    pub derived: Derived,
    pub diagnostics: Vec<Diagnostic>,
}

/// A view with what it is asked, for whoever keeps something that depends on the answer.
pub struct Followed {
    pub view: Arc<SessionView>,
    pub asked: Asked,
    /// The view's count of changes.
    pub changes: u64,
}

/// Whether the failure stays until something that was read changes. A fault of the machine may pass without any event.
pub fn is_lasting(error: &Error) -> bool {
    error.kind() == ErrorKind::Repository && !error.is_transient()
}

impl Followed {
    pub fn new(context: &Arc<Context>, question: Question) -> Self {
        let standing = Arc::<Mutex<Standing>>::default();
        let shared = standing.clone();
        let view = View::of_disk(context, context.watcher_for_session(move || shared.lock().doubts += 1));
        let view = Arc::new(SessionView { view, standing, state: Mutex::default() });
        Self { view, asked: Asked { question, serial: 0 }, changes: 0 }
    }

    /// Takes the present question, if that is known, and the view's count of changes. Returns whether what depends on the
    /// view is outdated.
    pub fn follow(&mut self, question: Option<Question>, changes: u64) -> bool {
        let is_other_question = question.as_ref().is_some_and(|question| *question != self.asked.question);
        let has_changed = changes > self.changes;
        self.changes = self.changes.max(changes);
        self.asked.serial += u64::from(is_other_question);
        // Even an equal one is taken, since it may have a newer main tip.
        if let Some(question) = question {
            self.asked.question = question;
        }
        has_changed || is_other_question
    }

    pub fn has_changed(&self) -> bool {
        self.view.standing().changes > self.changes
    }
}

/// For an answer that nothing is kept of.
pub fn answer_once(context: &Arc<Context>, run: &Run, question: &Question) -> Result<Found> {
    refresh(&View::of_disk(context, None), run, Depth::Whole, question).map(|(found, _)| found)
}

/// Also gives whether something moved meanwhile.
fn refresh(view: &View, run: &Run, depth: Depth, question: &Question) -> Result<(Found, bool)> {
    let refreshed = view.refresh(run, depth, |cx, refresh| question.derive(cx, refresh))?;
    Ok((Found { derived: refreshed.value, diagnostics: refreshed.diagnostics.list() }, refreshed.is_behind))
}

impl SessionView {
    pub fn standing(&self) -> Standing {
        *self.standing.lock()
    }

    pub fn watch_diagnostics(&self) -> Vec<Diagnostic> {
        self.view.inputs.watch_diagnostics()
    }

    /// For a lane: examines the view if that takes no wait, and otherwise leaves it in doubt. Returns whether it did.
    pub fn examine_or_defer(&self, run: &Run, depth: Depth) -> bool {
        // Held across the attempt, so that whoever has the view finds the doubt after letting go of it.
        let mut standing = self.standing.lock();
        let Some(mut state) = self.state.try_lock().filter(|_| !standing.is_large) else {
            if standing.needs_check(depth) {
                standing.owes_whole_check = true;
                standing.doubts += 1;
            }
            standing.deferred = standing.doubts;
            return false;
        };
        drop(standing);
        self.examine(&mut state, run, depth);
        true
    }

    /// A check that no read depends on, and that will be made again. It is skipped if another thread has the view.
    pub fn poll(&self, run: &Run) {
        if let Some(mut state) = self.state.try_lock() {
            self.examine(&mut state, run, Depth::Polled);
        }
    }

    /// A whole check that no read depends on. If it drops a result of which there was no doubt, it gives the standing
    /// from before.
    pub fn patrol(&self, run: &Run) -> Option<Standing> {
        let state = &mut *self.state.lock();
        let (before, was_behind) = (self.standing(), state.is_behind);
        let has_moved = self.examine(state, run, Depth::Whole);
        let is_dropped = has_moved && self.standing().changes != before.changes;
        (is_dropped && !was_behind && !before.is_in_doubt() && !before.is_blind).then_some(before)
    }

    pub fn has_been_doubted_since(&self, earlier: &Standing) -> bool {
        self.standing().doubts > earlier.doubts
    }

    /// Returns whether an entry of the record has moved.
    fn examine(&self, state: &mut State, run: &Run, depth: Depth) -> bool {
        let (doubts, is_blind, is_whole) = {
            let mut standing = self.standing.lock();
            let is_whole = standing.owes_whole_check || depth >= Depth::Whole;
            // With no result to judge, the check is left to the next refresh.
            standing.owes_whole_check = is_whole && state.last.is_none();
            (standing.doubts, standing.is_blind, is_whole)
        };
        let (mut moved, mut is_outdated) = (0, false);
        if let Some((question, result)) = &state.last {
            let holds = Error::catch(|| {
                moved = self.view.check(run, if is_whole { Depth::Whole } else { depth })?;
                let last = result.as_ref().map(|found| &found.derived);
                let has_moved = state.is_behind || moved > 0;
                Ok(!has_moved || (moved <= MOST_EXAMINED && question.has_same_answer(&self.view, run, last)))
            });
            state.is_behind = self.view.inputs.take_torn();
            is_outdated = holds != Ok(true) || state.is_behind;
            if is_outdated {
                state.last = None;
            }
        } else if is_blind && !self.view.inputs.has_late_events() {
            // No result is at stake, but a check is what asks for the missing watches again.
            let _ = Error::catch(|| self.view.check(run, depth));
        }
        if is_blind || is_outdated || state.last.is_some() {
            self.note_watches();
        }
        let mut standing = self.standing.lock();
        standing.changes += u64::from(is_outdated);
        standing.examined = doubts;
        moved > 0
    }

    /// Reads have to start checking the disk before a board can show a result that events do not cover. So this comes
    /// before the result is given out, and before a doubt of it ends.
    fn note_watches(&self) {
        let is_blind = self.view.is_blind();
        let was_blind = std::mem::replace(&mut self.standing.lock().is_blind, is_blind);
        if is_blind && !was_blind {
            self.view.context.claim(Lane::Sessions);
        }
    }

    /// The answer as it is now, with the count of changes that it belongs to. `None` if a later question has been asked: the
    /// record has to go on following the result that may be shown.
    pub fn answer(&self, run: &Run, Asked { question, serial }: &Asked) -> Option<(Result<Found>, u64)> {
        let state = &mut *self.state.lock();
        if *serial < state.serial {
            return None;
        }
        state.serial = *serial;
        self.view.context.drain_events();
        self.examine(state, run, Depth::Unwatched);
        let changes = self.standing().changes;
        if let Some((_, result)) = state.last.as_ref().filter(|(last, _)| last == question)
            && result.as_ref().err().is_none_or(is_lasting)
        {
            return Some((result.clone(), changes));
        }

        run.stats.session_evals.add(u64::from(matches!(question, Question::Evals(_))));
        let is_whole = std::mem::take(&mut self.standing.lock().owes_whole_check);
        let depth = if is_whole { Depth::Whole } else { Depth::Unwatched };
        let result = Error::catch(|| refresh(&self.view, run, depth, question)).map(|(found, is_behind)| {
            let mut standing = self.standing.lock();
            (state.is_behind, standing.is_large) = (is_behind, found.derived.is_large());
            standing.doubts += u64::from(is_behind);
            found
        });
        self.note_watches();
        state.last = run.proceed().is_ok().then(|| (question.clone(), result.clone()));
        Some((result, changes))
    }
}
