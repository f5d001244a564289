//! The lane that builds the structure.

use std::sync::Arc;

use super::repositories::KeptHistory;
use super::summaries::Tracked;
use super::view::{Refresh, View, Visit, WorkTrees};
use super::{areas, lane};
use crate::base::sync::Mutex;
use crate::base::{ErrorExt, Result, Shared};
use crate::board::structure::{Structure, StructureBuilder};
use crate::git;
use crate::git::presence::Store;
use crate::git::repository::{self, Repository};
use crate::issues::remarks;
use crate::memo::{Cx, Diagnostics};
use crate::scheduler::{Job, Lane, Produced};
use crate::session_evals::Common;
use crate::version::Rules;
use crate::worktrees;

/// The paths of the sessions' worktrees.
pub type Roots = Shared<[Arc<str>]>;

#[derive(PartialEq)]
pub struct Built {
    pub structure: Arc<Structure>,
    pub roots: Roots,
    /// `None` if the version has no evals.
    pub common: Option<Arc<Common>>,
    /// `None` unless the provider is told of outdated summaries.
    pub tracked: Option<Tracked>,
    pub kept: Shared<KeptHistory>,
    pub diagnostics: Diagnostics,
    /// How many missing blobs are watched for.
    pub unread_blobs: usize,
}

pub struct StructureLane {
    pub view: View,
    structures: StructureBuilder,
    /// Held for a whole job.
    last: Mutex<Option<Shared<Built>>>,
}

impl StructureLane {
    pub fn new(view: View) -> Self {
        Self { view, structures: StructureBuilder::default(), last: Mutex::default() }
    }

    pub fn build(&self, job: &Job, roots: &Roots) -> Result<Produced<Shared<Built>>> {
        let (mut last, run) = (self.last.lock(), self.view.context.run.with_cancel(job.cancel.clone()));
        self.view.context.compact_histories();
        let refreshed = self.view.refresh(&run, job.depth, |cx, refresh| self.derive(cx, refresh, roots))?;
        let (diagnostics, unread_blobs) =
            (lane::diagnostics(&self.view, &refreshed, Vec::new()), refreshed.unread_blobs);
        let history = refreshed.value.structure.history.clone();
        history.objects.release_full_caches();

        let has_only_lost_sessions = last.as_ref().is_some_and(|last| {
            last.roots != *roots && roots.iter().all(|root| last.structure.proposals.contains_key(root))
        });
        let has_built = refreshed.derived && (refreshed.found_change || !has_only_lost_sessions);
        let counter = if has_built { &run.stats.builds } else { &run.stats.discharges };
        counter.bump();
        let refreshed = refreshed.map(|built| Shared::renew(&mut last, Built { diagnostics, unread_blobs, ..built }));
        let produced = lane::produced(&self.view, (Lane::Structure, job, &run), refreshed, has_built)?;
        // Review rows that were derived meanwhile may have missed further blobs.
        Ok(Produced { moved: produced.moved || history.unread_blob_count() != unread_blobs, ..produced })
    }

    /// It leaves out what only the end of the refresh tells.
    fn derive(&self, cx: &mut Cx, refresh: &Refresh, roots: &Roots) -> Result<Built> {
        let (options, (_, repository)) = (&self.view.context.options, self.view.locate(cx)?);
        refresh.require_idle(&repository)?;
        if self.view.inputs.has_watcher() {
            self.view.inputs.set_areas(areas::of_structure(cx, &repository, roots)?.0);
        }
        self.apply_watch_bans(cx, &repository, roots)?;
        let visit = Visit::new(cx, refresh, None)?;
        let (structure, kept) =
            (Arc::new(visit.structure(cx, &self.structures, roots)?), self.view.kept_history(cx, &repository)?);
        let mut common = None;
        if Rules::of(structure.version).has_evals {
            let store = Store { repository: repository.clone(), objects: structure.history.objects.clone() };
            let (issues, main_tip) =
                (visit.issues(cx)?, worktrees::main_tip(cx, &store, &structure.settings.main_branch));
            common = Some(Arc::new(Common {
                work_trees: if roots.is_empty() { None } else { Some(git::work_trees::list(cx, &repository)?) },
                main_tip: main_tip.or_else(|error| error.unless_damage(None))?,
                proposals: structure.proposals.clone(),
                remarks: remarks::of(cx, &issues)?,
                evidence: structure.evidence.clone(),
            }));
        }
        let tracked = common.as_ref().filter(|_| options.track_summaries);
        let tracked = tracked.map(|common| (roots.clone(), (common.main_tip, common.remarks.clone())));
        refresh.set_work_trees(work_trees(cx, &repository, roots)?);
        let roots = roots.clone();
        Ok(Built { structure, roots, common, tracked, kept, diagnostics: Diagnostics::default(), unread_blobs: 0 })
    }

    fn apply_watch_bans(&self, cx: &mut Cx, repository: &Repository, roots: &[Arc<str>]) -> Result<()> {
        if self.view.context.options.unwatched.is_empty() {
            return Ok(());
        }
        self.view.apply_watch_ban("project-root", &repository.root);
        self.view.apply_watch_ban("refs", &repository.common);
        let registry = repository.common.resolve(cx, "worktrees")?;
        self.view.apply_watch_ban("worktrees", &registry);
        self.view.apply_watch_ban("refs", &repository.git);
        for root in roots {
            let folder = repository.root.resolve(cx, &**root)?;
            self.view.apply_watch_ban(if folder == repository.root { "project-root" } else { "worktrees" }, &folder);
        }
        Ok(())
    }
}

fn work_trees(cx: &mut Cx, served: &Repository, roots: &Roots) -> Result<Shared<WorkTrees>> {
    cx.memo((served.clone(), roots.clone()), |cx, (served, roots)| {
        let mut of_sessions = Vec::new();
        for root in roots.iter() {
            of_sessions.extend(cx.memo((served.clone(), root.clone()), |cx, (served, root)| {
                let root = served.root.resolve(cx, &**root)?;
                repository::open(cx, &root, &served.environment).or_else(|error| error.unless_damage(None))
            })?);
        }
        Ok(Shared::new(WorkTrees::new(served, &of_sessions)))
    })
}
