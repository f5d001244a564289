//! The lane that builds the structure.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;

use super::areas;
use super::git_wait::WorkTrees;
use super::reader::{Pass, Reader};
use super::repositories::KeptHistory;
use super::view_builder::{ViewBuilder, kept_history};
use crate::base::sync::Mutex;
use crate::base::{Map, Result, Set, Shared, json};
use crate::board::structure::Structure;
use crate::git::repository::{self, Repository};
use crate::git::{self, Oid, refs};
use crate::inputs::Entry;
use crate::issues::local;
use crate::memo::{Cx, Diagnostics};
use crate::scheduler::{Job, Produced};
use crate::session_evals::Common;
use crate::spec::view::View;
use crate::version::Version;
use crate::worktrees::{self, fingerprint};

/// A build that reads this many objects leaves the caches full of what no later change will ask for.
const MANY_OBJECTS: u64 = 2000;

/// For each session's path, a digest of all that its eval summary can depend on.
pub type Addresses = Map<Arc<str>, u128>;

/// The paths of the sessions' worktrees.
type Roots = Shared<[Arc<str>]>;

pub struct Built {
    pub structure: Arc<Structure>,
    pub roots: Shared<[Arc<str>]>,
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
    version: Mutex<Option<Version>>,
    state: Mutex<State>,
    /// What the record's areas were last made from.
    areas_of: Mutex<Option<(Repository, Roots)>>,
}

#[derive(Default)]
struct State {
    last: Option<Shared<Built>>,
    work_trees: Arc<WorkTrees>,
}

struct Derived {
    structure: Structure,
    addresses: Addresses,
    common: Option<Arc<Common>>,
    kept: Shared<KeptHistory>,
    unread_blobs: usize,
    work_trees: WorkTrees,
}

impl StructureLane {
    pub fn new(reader: Reader, has_provider: bool, rebuilds_index: bool) -> Self {
        let (aged, version, state, areas_of) = Default::default();
        Self { reader, has_provider, aged, views: ViewBuilder::new(rebuilds_index), version, state, areas_of }
    }

    /// That of the last build. This lane decides it, since only this one waits while git replaces the config.
    pub fn version(&self) -> Option<Version> {
        *self.version.lock()
    }

    pub fn build(&self, job: &Job, roots: &Shared<[Arc<str>]>, aged_summaries: u64) -> Result<Produced<Shared<Built>>> {
        let (mut state, stats) = (self.state.lock(), &self.reader.context.run.stats);
        let (known_trees, objects_before) = (state.work_trees.clone(), stats.objects_read.get());
        if let Some(last) = &state.last {
            last.kept.compact();
        }
        let mut pass = self.reader.begin(job, &known_trees);
        let mut outcome = self.reader.evaluate(job, &mut pass, |cx, pass| self.derive(cx, pass, roots))?;
        outcome.diagnostics = self.reader.with_watch_diagnostics(outcome.diagnostics, Vec::new());
        let Derived { structure, addresses, common, kept, unread_blobs, work_trees } = outcome.value;
        state.work_trees = Arc::new(work_trees);
        // Review rows that were derived meanwhile may have missed further blobs.
        let has_more_unread = structure.history.unread_blob_count() != unread_blobs;
        structure.history.note_built();
        if stats.objects_read.get() - objects_before > MANY_OBJECTS {
            structure.history.objects.release_caches();
        }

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
        if outcome.derived {
            stats.builds.bump()
        } else {
            stats.discharges.bump()
        }
        let produced = self.reader.end(job, &pass, built, outcome.derived)?;
        *self.version.lock() = Some(produced.product.structure.version);
        Ok(Produced { moved: produced.moved || has_more_unread, ..produced })
    }

    fn note_ageing(&self, old: Option<&Addresses>, new: &Addresses) -> u64 {
        let mut aged = self.aged.lock();
        let changed =
            new.iter().filter(|(path, address)| old.and_then(|old| old.get(*path)).is_some_and(|old| old != *address));
        for (path, _) in changed.filter(|_| self.has_provider) {
            aged.paths.insert(path.clone());
            aged.count += 1;
        }
        aged.count
    }

    fn derive(&self, cx: &mut Cx, pass: &mut Pass, roots: &Shared<[Arc<str>]>) -> Result<Derived> {
        let options = &self.reader.context.options;
        let (start, repository) = self.reader.locate(cx)?;
        pass.git.require_idle(&repository)?;
        self.update_areas(cx, &repository, roots)?;
        self.apply_watch_bans(cx, &repository, roots)?;
        let version = Version::of(cx, &repository, options.spexcode)?;
        let issues = local::folder(cx, &repository, &start, options.issues_dir.as_deref())?;
        let (kept, head) = (kept_history(cx, &self.reader.context, &repository)?, refs::head(cx, &repository)?);
        if let Some(index) = &kept.index {
            index.note_head(head);
        }
        let view = self
            .views
            .at(cx, &repository, &kept, head, &|cx| Structure::parse_files(cx, &repository, &issues, version))?;
        let mut structure = Structure::derive(cx, &view, &issues, roots, version)?;
        let (mut by_path, mut common) = (Addresses::default(), None);
        if version.rules().has_evals {
            if options.track_summaries {
                by_path = addresses(cx, &view, &issues, &mut structure)?;
            }
            common = Some(Arc::new(Common {
                work_trees: if roots.is_empty() { None } else { Some(git::work_trees::list(cx, &repository)?) },
                main_tip: main_tip(cx, &view, &structure)?,
                remarks: Shared(local::all_remarked(cx, &issues)?),
                evidence: structure.evidence.clone(),
            }));
        }
        let (unread_blobs, work_trees) =
            (self.views.settle_unread_blobs(cx, &view)?, work_trees(cx, &repository, roots)?);
        Ok(Derived { structure, addresses: by_path, common, kept, unread_blobs, work_trees })
    }

    /// It is no memo, since deriving one would make a session that leaves count as a build.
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

fn addresses(cx: &mut Cx, view: &View, issues: &Option<Entry>, structure: &mut Structure) -> Result<Addresses> {
    let remarks = cx.memo(issues.clone(), |cx, issues| {
        let by_node = local::all_remarked(cx, issues)?;
        Ok(xxhash_rust::xxh3::xxh3_128(json::to_string(&BTreeMap::from_iter(by_node.iter())).as_bytes()))
    })?;
    let tip = main_tip(cx, view, structure)?;
    let roots: Vec<_> = structure.ops.keys().collect();
    let fingerprints = cx.map(&roots, |cx, root| cx.apart(|cx| fingerprint::of(cx, view, root)))?;
    let mut addresses = Addresses::default();
    for (root, (fingerprint, diagnostics)) in roots.into_iter().zip(fingerprints) {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        (tip, remarks, fingerprint).hash(&mut hasher);
        addresses.insert(root.clone(), hasher.digest128());
        structure.worktree_diagnostics.push((root.clone(), diagnostics));
    }
    Ok(addresses)
}

fn work_trees(cx: &mut Cx, served: &Repository, roots: &[Arc<str>]) -> Result<WorkTrees> {
    let mut of_sessions = Vec::new();
    for root in roots {
        of_sessions.extend(cx.memo((served.clone(), root.clone()), |cx, (served, root)| {
            let root = served.root.resolve(cx, &**root)?;
            repository::open(cx, &root, &served.environment).or_else(|error| error.unless_damage(None))
        })?);
    }
    Ok(WorkTrees::new(served, &of_sessions))
}
