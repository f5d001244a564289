//! The lane that builds the structure.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::git_wait::WorkTrees;
use super::index_keeping;
use super::reader::{Pass, Reader};
use super::repositories::KeptHistory;
use super::unread_blobs;
use crate::base::sync::Mutex;
use crate::base::{Error, Map, Result, Set, Shared, json};
use crate::board::structure::Structure;
use crate::git::presence::Store;
use crate::git::refs;
use crate::git::repository::{self, Repository};
use crate::history::{self, History, Timeline};
use crate::inputs::Entry;
use crate::issues::local;
use crate::memo::{Cx, Diagnostics};
use crate::scheduler::{Job, Produced};
use crate::spec::view::View;
use crate::worktrees::{self, fingerprint};

/// A build that reads this many objects leaves the caches full of what no later change will ask for.
const MANY_OBJECTS: u64 = 2000;

/// For each session's path, a digest of all that its eval summary can depend on.
pub type Addresses = Map<Arc<str>, u128>;

pub struct Built {
    pub structure: Arc<Structure>,
    pub roots: Shared<[Arc<str>]>,
    pub addresses: Addresses,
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
    reader: Reader,
    has_provider: bool,
    pub aged: Mutex<Aged>,
    /// The index is not loaded, and is replaced.
    rebuilds_index: bool,
    state: Mutex<State>,
    /// Goes up when the blobs that were found missing have to be forgotten, with all that was derived around them.
    generation: AtomicU64,
}

#[derive(Default)]
struct State {
    last: Option<Shared<Built>>,
    work_trees: Arc<WorkTrees>,
}

struct Derived {
    structure: Structure,
    addresses: Addresses,
    kept: Shared<KeptHistory>,
    unread_blobs: usize,
    work_trees: WorkTrees,
}

impl StructureLane {
    pub fn new(reader: Reader, has_provider: bool, rebuilds_index: bool) -> Self {
        let (aged, state, generation) = Default::default();
        Self { reader, has_provider, aged, rebuilds_index, state, generation }
    }

    pub fn build(&self, job: &Job, roots: &Shared<[Arc<str>]>) -> Result<Produced<Shared<Built>>> {
        let (mut state, stats) = (self.state.lock(), &self.reader.context.run.stats);
        let (known_trees, objects_before) = (state.work_trees.clone(), stats.objects_read.get());
        if let Some(last) = &state.last {
            last.kept.compact();
        }
        let mut pass = self.reader.begin(job, &known_trees);
        let outcome = self.reader.evaluate(job, &mut pass, |cx, pass| self.derive(cx, pass, roots))?;
        let Derived { structure, addresses, kept, unread_blobs, work_trees } = outcome.value;
        state.work_trees = Arc::new(work_trees);
        // Review rows that were derived meanwhile may have missed further blobs.
        let has_more_unread = structure.history.unread_blob_count() != unread_blobs;
        structure.history.note_built();
        if stats.objects_read.get() - objects_before > MANY_OBJECTS {
            structure.history.objects.release_caches();
        }

        let is_same = |last: &Shared<Built>| {
            (&*last.structure, &last.addresses, last.unread_blobs) == (&structure, &addresses, unread_blobs)
                && last.diagnostics == outcome.diagnostics
        };
        let built = state.last.clone().filter(is_same).unwrap_or_else(|| {
            let ageings = self.note_ageing(state.last.as_ref().map(|last| &last.addresses), &addresses);
            let (structure, roots, diagnostics) = (Arc::new(structure), roots.clone(), outcome.diagnostics);
            Shared::new(Built { structure, roots, addresses, ageings, diagnostics, kept, unread_blobs })
        });
        state.last = Some(built.clone());
        if outcome.derived {
            stats.builds.bump()
        } else {
            stats.discharges.bump()
        }
        let produced = self.reader.end(job, &pass, built, outcome.derived)?;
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
        if pass.git.mind(&repository) && pass.git.is_busy() {
            return Err(Error::transient(format!("git keeps changing {}", repository.root.path().display())));
        }
        self.apply_watch_bans(cx, &repository, roots)?;
        let issues = local::folder(cx, &repository, &start, options.issues_dir.as_deref())?;
        let kept = self.kept_history(cx, &repository)?;
        let view = self.view_at_head(cx, &repository, &kept, &issues)?;
        let mut structure = Structure::derive(cx, &view, &issues, roots)?;
        let addresses =
            if options.track_summaries { addresses(cx, &view, &issues, &mut structure)? } else { Addresses::default() };

        let unread_blobs = view.history.unread_blob_count();
        if unread_blobs > 0 && unread_blobs::report_and_watch(cx, &view, unread_blobs)? {
            self.generation.fetch_add(1, Relaxed);
            return Err(Error::transient("missing blobs keep arriving"));
        }
        Ok(Derived { structure, addresses, kept, unread_blobs, work_trees: work_trees(cx, &repository, roots)? })
    }

    fn kept_history(&self, cx: &mut Cx, repository: &Repository) -> Result<Shared<KeptHistory>> {
        cx.memo((repository.clone(), Shared(self.reader.context.clone())), |cx, (repository, context)| {
            let (objects, grafts) = (repository::objects(cx, repository)?, history::grafts(cx, repository)?);
            Ok(context.process.repositories.history(&objects, &grafts, index_keeping::locate(context, repository)))
        })
    }

    /// The view's timeline, moved to its HEAD.
    fn view_at_head(
        &self,
        cx: &mut Cx,
        repository: &Repository,
        kept: &KeptHistory,
        issues: &Option<Entry>,
    ) -> Result<View> {
        let key = (repository.clone(), kept.current(), self.generation.load(Relaxed));
        let view = cx.memo(key, |_, (repository, shared, _)| {
            let store = Store { repository: repository.clone(), objects: shared.objects.clone() };
            Ok(Shared::new(Timeline::new(Shared::new(History::new(shared.clone())), store)))
        })?;
        // Without this, a pack that `git gc` has deleted would stay open.
        view.store.follow_packs(cx)?;
        let (head, run) = (refs::head(cx, repository)?, cx.run);
        let advance = || {
            if let Some(index) = &kept.index {
                index.load(run, &view.history, self.rebuilds_index);
                index.note_head(head);
            }
            run.stats.history_us.time(|| view.advance(run, head))
        };
        if !view.has_head() {
            // The first walk of history has work for only one thread.
            cx.prefetch_during(|| advance().map(drop), |cx| Structure::parse_files(cx, &repository.root, issues))?;
        } else if advance()? && view.history.unread_blob_count() > 0 {
            // Those blobs may have belonged to the commits that went.
            self.generation.fetch_add(1, Relaxed);
            return self.view_at_head(cx, repository, kept, issues);
        }
        Ok(view)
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

fn addresses(cx: &mut Cx, view: &View, issues: &Option<Entry>, structure: &mut Structure) -> Result<Addresses> {
    let remarks = cx.memo(issues.clone(), |cx, issues| {
        let by_node = local::all_remarked(cx, issues)?;
        Ok(xxhash_rust::xxh3::xxh3_128(json::to_string(&BTreeMap::from_iter(by_node.iter())).as_bytes()))
    })?;
    let tip =
        worktrees::main_tip(cx, view, &structure.settings.main_branch).or_else(|error| error.unless_damage(None))?;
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
