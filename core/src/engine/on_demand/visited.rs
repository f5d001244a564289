//! A view that calls put their questions to by turns.

use crate::base::{Result, Run};
use crate::engine::repositories::KeptHistory;
use crate::engine::view::{Position, Refreshed, View, Visit};
use crate::inputs::Depth;
use crate::memo::{Cx, Hold};

/// Each keeps its own memos alive, so that asking one does not make the next of another cost more.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Board,
    Specs,
    Evals,
    ChangedEvals,
    PreCommit,
    Untracked,
    Owners,
    Check,
}

pub struct Visited {
    pub view: View,
    holds: [Hold; Purpose::Check as usize + 1],
}

impl Visited {
    pub fn new(view: View) -> Self {
        Self { view, holds: Default::default() }
    }

    pub fn visit<T>(
        &self,
        run: &Run,
        depth: Depth,
        position: Option<&Position>,
        purpose: Purpose,
        derive: impl Fn(&mut Cx, &Visit) -> Result<T>,
    ) -> Result<Refreshed<T>> {
        let context = &self.view.context;
        self.view.refresh_holding(&self.holds[purpose as usize], run, depth, |cx, refresh| {
            let visit = Visit::new(cx, refresh, position)?;
            let value = derive(cx, &visit)?;
            if let Some(kept) = visit.kept.get() {
                KeptHistory::save_soon(kept, context);
            }
            Ok(value)
        })
    }
}
