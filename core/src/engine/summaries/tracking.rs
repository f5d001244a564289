//! For a host that keeps summaries itself, and has its provider told which are outdated.

use std::sync::Arc;

use super::Summaries;
use super::question::{OfProject, Question};
use super::session_view::{Followed, is_lasting};
use crate::base::{Result, Run};
use crate::engine::structure::Roots;

/// The sessions' paths, and what all their summaries depend on besides their own files.
pub type Tracked = (Roots, OfProject);

pub struct TrackedPath {
    pub followed: Followed,
    /// The view has an answer to compare the next change with.
    is_answered: bool,
}

impl Summaries {
    /// Calls `on_aged` with each path whose summary has become outdated. Unlike a row, the provider cannot be left in doubt,
    /// so this waits for the views. It leaves each with an answer, from before the provider computes anything.
    pub fn track(&self, run: &Run, tracked: Option<&Tracked>, on_aged: impl Fn(&Arc<str>) + Sync) -> Result<()> {
        let mut state = self.state.lock();
        let (mut departed, mut due) = (std::mem::take(&mut state.tracked), Vec::new());
        for (path, main) in tracked.iter().flat_map(|(roots, main)| roots.iter().map(move |path| (path, main))) {
            let question = Question::Files(path.clone(), main.clone());
            let new = || TrackedPath { followed: Followed::new(&self.context, question.clone()), is_answered: false };
            let mut one = departed.remove(path).unwrap_or_else(new);
            let standing = one.followed.view.standing();
            if one.followed.follow(Some(question), standing.changes) {
                one.is_answered = false;
                on_aged(path);
            }
            if !one.is_answered || standing.is_in_doubt() {
                due.push((path.clone(), one.followed.view.clone(), one.followed.asked.clone()));
            }
            state.tracked.insert(path.clone(), one);
        }
        drop(state);
        self.free_in_background(departed);

        let results = run.map(&due, |(path, view, asked)| {
            let Some((result, changes)) = view.answer(run, asked) else { return Ok(()) };
            let result = result.map(drop).or_else(|error| if is_lasting(&error) { Ok(()) } else { Err(error) });
            if let Some(one) = self.state.lock().tracked.get_mut(path) {
                one.is_answered = result.is_ok() && run.proceed().is_ok();
                if one.followed.follow(None, changes) {
                    on_aged(path);
                }
            }
            self.after_having(path, view);
            result
        });
        results.into_iter().collect()
    }
}
