//! One evaluation over a view, whatever the source of its files.

use std::sync::{Arc, OnceLock};

use crate::base::sync::Mutex;
use crate::base::{Result, Run, Shared};
use crate::engine::Context;
use crate::engine::repositories::KeptHistory;
use crate::engine::view_builder::ViewBuilder;
use crate::git::Oid;
use crate::git::repository::Repository;
use crate::inputs::Entry;
use crate::issues::local;
use crate::lint::Project;
use crate::memo::{Cx, Graph, Hold, Outcome};
use crate::spec::view::View;

/// Each keeps its own memos alive, so that asking one does not make the next of another cost more.
#[derive(Clone, Copy)]
pub enum Question {
    Board,
    Specs,
    Evals,
    ChangedEvals,
    PreCommit,
    Untracked,
    Owners,
    Check,
}

const QUESTIONS: usize = Question::Check as usize + 1;

/// All that one view keeps from one call to the next, besides its record.
#[derive(Default)]
pub struct Memos {
    graph: Graph,
    holds: [Hold; QUESTIONS],
    views: ViewBuilder,
    /// The history that has something to save, until it is taken from here.
    history: Mutex<Option<Shared<KeptHistory>>>,
}

/// Where a view stands in history.
pub struct Position {
    pub kept: Shared<KeptHistory>,
    pub commit: Option<Oid>,
    /// Whether that is the repository's HEAD.
    pub is_head: bool,
}

pub struct Visit<'a> {
    pub project: Project,
    /// The folder that the host named.
    pub start: Entry,
    context: &'a Context,
    memos: &'a Memos,
    position: &'a (dyn Fn(&mut Cx, &Repository) -> Result<Position> + Sync),
    view: OnceLock<(View, Position)>,
}

impl Memos {
    /// `locate` gives the folder that the host named, and the files to look at. `position` is called only if `root` asks for the history.
    pub fn visit<T>(
        &self,
        context: &Arc<Context>,
        run: &Run,
        question: Question,
        locate: impl FnOnce(&mut Cx) -> Result<(Entry, Project)>,
        position: impl Fn(&mut Cx, &Repository) -> Result<Position> + Sync,
        root: impl FnOnce(&mut Cx, &Visit) -> Result<T>,
    ) -> Result<Outcome<T>> {
        self.graph.evaluate_in(&self.holds[question as usize], run, |cx| {
            let (start, project) = locate(cx)?;
            let visit = Visit { project, start, context, memos: self, position: &position, view: OnceLock::new() };
            let value = root(cx, &visit)?;
            if let Some((view, Position { kept, commit, is_head })) = visit.view.into_inner() {
                self.views.settle_unread_blobs(cx, &view)?;
                view.history.note_built();
                match &kept.index {
                    Some(index) if is_head => index.note_head(commit),
                    Some(index) => index.keep_indexed_head(),
                    None => {}
                }
                // A hook runs after each commit, and learns little each time. So that is left to add up.
                let can_wait = context.options.single_read
                    && !matches!(question, Question::Board)
                    && kept.index.as_ref().is_some_and(|index| index.is_sound())
                    && !view.history.is_worth_saving();
                if !can_wait {
                    *self.history.lock() = Some(kept);
                }
            }
            Ok(value)
        })
    }

    pub fn take_history(&self) -> Option<Shared<KeptHistory>> {
        self.history.lock().take()
    }
}

impl Visit<'_> {
    /// Reads the history, and runs `prefetch` beside that if it is the first time. Only the root of the run may call it.
    pub fn view(&self, cx: &mut Cx, prefetch: &(dyn Fn(&mut Cx) -> Result<()> + Sync)) -> Result<View> {
        let position = (self.position)(cx, &self.project.repository)?;
        let view = self.memos.views.at(cx, &self.project.repository, &position.kept, position.commit, prefetch)?;
        Ok(self.view.get_or_init(|| (view, position)).0.clone())
    }

    /// The folder of local threads.
    pub fn issues(&self, cx: &mut Cx) -> Result<Option<Entry>> {
        local::folder(cx, &self.project.repository, &self.start, self.context.options.issues_dir.as_deref())
    }
}
