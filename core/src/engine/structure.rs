//! The lane that builds the structure.

use std::hash::Hash;
use std::sync::Arc;

use super::areas;
use super::git_wait::WorkTrees;
use super::reader::{Pass, Reader};
use super::repositories::KeptHistory;
use super::view_builder::{ViewBuilder, kept_history};
use crate::base::sync::Mutex;
use crate::base::{Result, Set, Shared, SortedMap, json};
use crate::board::structure::{Structure, StructureBuilder};
use crate::git::repository::{self, Repository};
use crate::git::{self, Oid, refs};
use crate::inputs::{Entry, SavedRecord};
use crate::issues::{local, remarks};
use crate::memo::{Cx, Diagnostics};
use crate::scheduler::{Job, Lane, Produced};
use crate::session_evals::Common;
use crate::spec::view::View;
use crate::version::Version;
use crate::worktrees::{self, fingerprint};

/// A build that reads this many objects leaves the caches full of what no later change will ask for.
const MANY_OBJECTS: u64 = 2000;

/// For each session's path, a digest of all that its eval summary can depend on.
pub type Addresses = SortedMap<Arc<str>, u128>;

/// The paths of the sessions' worktrees.
type Roots = Shared<[Arc<str>]>;

pub struct Built {
    pub structure: Arc<Structure>,
    pub roots: Roots,
    pub addresses: Addresses,
    /// `None` if the version has no evals.
    pub common: Option<Arc<Common>>,
    /// It differs from that of the last product if a whole check has found that a summary has aged.
    aged_summaries: u64,
    /// How many ageings the provider has to have been told of.
    pub ageings: u64,
    pub diagnostics: Diagnostics,
    pub kept: Shared<KeptHistory>,
    /// How many missing blobs are watched for.
    pub unread_blobs: usize,
}

/// The paths whose address has changed since the provider was last asked.
#[derive(Default)]
pub struct Aged {
    pub paths: Set<Arc<str>>,
    pub count: u64,
}

pub struct StructureLane {
    pub reader: Reader,
    has_provider: bool,
    pub aged: Mutex<Aged>,
    views: ViewBuilder,
    structures: StructureBuilder,
    version: Mutex<Option<Version>>,
    state: Mutex<State>,
    /// What the record's areas were last made from.
    areas_of: Mutex<Option<(Repository, Roots)>>,
}

#[derive(Default)]
struct State {
    last: Option<Shared<Built>>,
    work_trees: Shared<WorkTrees>,
}

struct Derived {
    structure: Structure,
    addresses: Addresses,
    common: Option<Arc<Common>>,
    kept: Shared<KeptHistory>,
    unread_blobs: usize,
    work_trees: Shared<WorkTrees>,
}

impl StructureLane {
    pub fn new(reader: Reader, has_provider: bool, rebuilds_index: bool) -> Self {
        let (aged, structures, version, state, areas_of) = Default::default();
        Self {
            reader,
            has_provider,
            aged,
            views: ViewBuilder::new(rebuilds_index),
            structures,
            version,
            state,
            areas_of,
        }
    }

    /// That of the last build. This lane decides it, since only this one waits while git replaces the config.
    pub fn version(&self) -> Option<Version> {
        *self.version.lock()
    }

    pub fn build(&self, job: &Job, roots: &Roots, aged_summaries: u64) -> Result<Produced<Shared<Built>>> {
        let (mut state, stats) = (self.state.lock(), &self.reader.context.run.stats);
        let (known_trees, objects_before) = (state.work_trees.clone(), stats.objects_read.get());
        if let Some(last) = &state.last {
            last.kept.compact();
        }
        let mut pass = self.reader.begin(job, &known_trees);
        let mut outcome = self.reader.evaluate(job, &mut pass, |cx, pass| self.derive(cx, pass, roots))?;
        outcome.diagnostics = self.reader.with_watch_diagnostics(outcome.diagnostics, Vec::new());
        let Derived { structure, addresses, common, kept, unread_blobs, work_trees } = outcome.value;
        state.work_trees = work_trees;
        // Review rows that were derived meanwhile may have missed further blobs.
        let has_more_unread = structure.history.unread_blob_count() != unread_blobs;
        structure.history.note_built();
        if stats.objects_read.get() - objects_before > MANY_OBJECTS {
            structure.history.objects.release_caches();
        }

        let has_only_lost_sessions = state.last.as_ref().is_some_and(|last| {
            !pass.moved && last.roots != *roots && roots.iter().all(|root| last.structure.proposals.contains_key(root))
        });
        let has_built = outcome.derived && !has_only_lost_sessions;
        let is_same = |last: &Shared<Built>| {
            (&*last.structure, &last.addresses, last.unread_blobs) == (&structure, &addresses, unread_blobs)
                && (&last.common, last.aged_summaries, &last.diagnostics)
                    == (&common, aged_summaries, &outcome.diagnostics)
        };
        let built = state.last.clone().filter(is_same).unwrap_or_else(|| {
            let ageings = self.note_ageing(state.last.as_ref().map(|last| &last.addresses), &addresses);
            let (structure, roots, diagnostics) = (Arc::new(structure), roots.clone(), outcome.diagnostics);
            Shared::new(Built {
                structure,
                roots,
                addresses,
                common,
                aged_summaries,
                ageings,
                diagnostics,
                kept,
                unread_blobs,
            })
        });
        state.last = Some(built.clone());
        if has_built {
            stats.builds.bump()
        } else {
            stats.discharges.bump()
        }
        self.reader.await_claim(Lane::Structure, job, &pass);
        let produced = self.reader.end(&pass, built, has_built)?;
        *self.version.lock() = Some(produced.product.structure.version);
        Ok(Produced { moved: produced.moved || has_more_unread, ..produced })
    }

    /// Adds the lane's record, provided that it is exactly what `structure` was derived from.
    pub fn save_record(&self, structure: &Arc<Structure>, record: &mut SavedRecord) -> bool {
        let state = self.state.lock();
        state.last.as_ref().is_some_and(|last| Arc::ptr_eq(&last.structure, structure))
            && self.reader.save_record(record)
    }

    fn note_ageing(&self, old: Option<&Addresses>, new: &Addresses) -> u64 {
        let mut aged = self.aged.lock();
        let changes = old.filter(|_| self.has_provider).map(|old| old.changes_to(new)).unwrap_or_default();
        for change in changes.iter().filter(|change| change.old.is_some() && change.new.is_some()) {
            aged.paths.insert(change.key.clone());
            aged.count += 1;
        }
        aged.count
    }

    fn derive(&self, cx: &mut Cx, pass: &mut Pass, roots: &Roots) -> Result<Derived> {
        let options = &self.reader.context.options;
        let (start, repository) = self.reader.locate(cx)?;
        pass.git.require_idle(&repository)?;
        self.update_areas(cx, &repository, roots)?;
        self.apply_watch_bans(cx, &repository, roots)?;
        let version = self.reader.version(cx, &start, &repository)?;
        let issues = local::folder(cx, &repository, &start, options.issues_dir.as_deref())?;
        let (kept, head) = (kept_history(cx, &self.reader.context, &repository)?, refs::head(cx, &repository)?);
        if let Some(index) = &kept.index {
            index.note_head(head);
        }
        let view = self
            .views
            .at(cx, &repository, &kept, head, &|cx| Structure::parse_files(cx, &repository, &issues, version))?;
        let structure = self.structures.derive(cx, &view, &issues, roots, version)?;
        let (mut by_path, mut common) = (Addresses::default(), None);
        if version.rules().has_evals {
            if options.track_summaries {
                by_path = addresses(cx, &view, &issues, &structure, roots)?;
            }
            common = Some(Arc::new(Common {
                work_trees: if roots.is_empty() { None } else { Some(git::work_trees::list(cx, &repository)?) },
                main_tip: main_tip(cx, &view, &structure)?,
                proposals: structure.proposals.clone(),
                remarks: remarks::of(cx, &issues)?,
                evidence: structure.evidence.clone(),
            }));
        }
        let (unread_blobs, work_trees) =
            (self.views.settle_unread_blobs(cx, &view)?, work_trees(cx, &repository, roots)?);
        Ok(Derived { structure, addresses: by_path, common, kept, unread_blobs, work_trees })
    }

    fn update_areas(&self, cx: &mut Cx, repository: &Repository, roots: &Roots) -> Result<()> {
        let (mut known, now) = (self.areas_of.lock(), Some((repository.clone(), roots.clone())));
        if self.reader.inputs.has_watcher() && *known != now {
            self.reader.inputs.set_areas(areas::of_structure(cx, repository, roots)?);
            *known = now;
        }
        Ok(())
    }

    fn apply_watch_bans(&self, cx: &mut Cx, repository: &Repository, roots: &[Arc<str>]) -> Result<()> {
        if self.reader.context.options.unwatched.is_empty() {
            return Ok(());
        }
        self.reader.apply_watch_ban("project-root", &repository.root);
        self.reader.apply_watch_ban("refs", &repository.common);
        let registry = repository.common.resolve(cx, "worktrees")?;
        self.reader.apply_watch_ban("worktrees", &registry);
        self.reader.apply_watch_ban("refs", &repository.git);
        for root in roots {
            let folder = repository.root.resolve(cx, &**root)?;
            self.reader.apply_watch_ban(if folder == repository.root { "project-root" } else { "worktrees" }, &folder);
        }
        Ok(())
    }
}

fn main_tip(cx: &mut Cx, view: &View, structure: &Structure) -> Result<Option<Oid>> {
    worktrees::main_tip(cx, view, &structure.settings.main_branch).or_else(|error| error.unless_damage(None))
}

fn addresses(
    cx: &mut Cx,
    view: &View,
    issues: &Option<Entry>,
    structure: &Structure,
    roots: &Roots,
) -> Result<Addresses> {
    let remarks = cx.memo(issues.clone(), |cx, issues| {
        Ok(xxhash_rust::xxh3::xxh3_128(json::to_string(&Vec::from_iter(remarks::of(cx, issues)?.iter())).as_bytes()))
    })?;
    let context = (view.clone(), main_tip(cx, view, structure)?, remarks);
    cx.memo((context, roots.clone()), |cx, (context, roots)| {
        let roots = worktrees::as_map(cx, roots)?;
        cx.map_values(context, &roots, |cx, (view, tip, remarks), root, ()| {
            let mut hasher = xxhash_rust::xxh3::Xxh3::new();
            (tip, remarks, cx.on_behalf_of(root, |cx| fingerprint::of(cx, view, root))?).hash(&mut hasher);
            Ok(Some(hasher.digest128()))
        })
    })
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
