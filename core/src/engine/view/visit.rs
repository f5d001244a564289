//! The project as one evaluation finds it, on disk or in a commit.

use std::sync::{Arc, OnceLock};

use super::{Prefetch, Refresh};
use crate::base::{Result, Shared};
use crate::board::structure::{Structure, StructureBuilder};
use crate::engine::repositories::KeptHistory;
use crate::git::repository::Repository;
use crate::git::{Oid, refs};
use crate::history::{self, Timeline};
use crate::inputs::Entry;
use crate::issues::local;
use crate::lint::Project;
use crate::memo::Cx;
use crate::version;

/// Where a view stands in history.
pub struct Position {
    pub repository: Repository,
    pub kept: Shared<KeptHistory>,
    pub commit: Option<Oid>,
    /// Whether that is the repository's HEAD.
    pub is_head: bool,
}

pub struct Visit<'a> {
    pub project: Project,
    /// The folder that the host named.
    pub start: Entry,
    refresh: &'a Refresh<'a>,
    /// `None` is HEAD on disk, which is looked up only if the history is asked for.
    position: Option<&'a Position>,
    /// The history, once it has been asked for.
    pub kept: OnceLock<Shared<KeptHistory>>,
}

impl<'a> Visit<'a> {
    pub fn new(cx: &mut Cx, refresh: &'a Refresh<'a>, position: Option<&'a Position>) -> Result<Self> {
        let (view, context) = (refresh.view, &refresh.view.context);
        let (start, project) = match position {
            Some(Position { repository, .. }) => {
                let version = version::of_work_tree(cx, repository, context.options.spexcode)?;
                (repository.root.resolve(cx, &context.start)?, Project { version, repository: repository.clone() })
            }
            None => {
                let (start, repository) = view.locate(cx)?;
                let version = view.version(cx, &start, &repository)?;
                (start, Project { version, repository })
            }
        };
        Ok(Self { project, start, refresh, position, kept: OnceLock::new() })
    }

    /// Reads the history, and runs `prefetch` beside that if it is the first time. Only the root of an evaluation may call it.
    pub fn timeline(&self, cx: &mut Cx, prefetch: Prefetch) -> Result<Timeline> {
        let repository = &self.project.repository;
        let (kept, commit, is_head) = match self.position {
            Some(Position { kept, commit, is_head, .. }) => (kept.clone(), *commit, *is_head),
            None => (self.refresh.view.kept_history(cx, repository)?, refs::head(cx, repository)?, true),
        };
        kept.note_position(commit, is_head);
        self.refresh.timeline(cx, repository, self.kept.get_or_init(|| kept), commit, prefetch)
    }

    /// `roots` are the paths of the sessions' worktrees.
    pub fn structure(&self, cx: &mut Cx, builder: &StructureBuilder, roots: &Shared<[Arc<str>]>) -> Result<Structure> {
        let (Project { repository, version }, issues) = (&self.project, self.issues(cx)?);
        // For its diagnostic about a shallow clone.
        history::grafts(cx, repository)?;
        let timeline = self.timeline(
            cx,
            &[&|cx, _| Structure::parse_specs(cx, repository, *version), &|cx, history| {
                let history = history();
                local::threads(cx, &issues, *version)?;
                Structure::parse_evals(cx, &history, repository, *version)
            }],
        )?;
        builder.derive(cx, &timeline, &issues, roots, *version)
    }

    /// The folder of local threads.
    pub fn issues(&self, cx: &mut Cx) -> Result<Option<Entry>> {
        let chosen = self.refresh.view.context.options.issues_dir.as_deref();
        local::folder(cx, &self.project.repository, &self.start, chosen)
    }
}
