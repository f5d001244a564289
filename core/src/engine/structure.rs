//! The lane that builds the structure.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::Keeper;
use super::reader::Reader;
use crate::base::sync::Mutex;
use crate::base::{Diagnostic, DiagnosticCode, Map, Result, Set, Shared, json};
use crate::board::structure::Structure;
use crate::git::presence::Store;
use crate::git::repository::{self, Repository};
use crate::git::{os_path, refs};
use crate::history::{self, History, Timeline};
use crate::inputs::Entry;
use crate::issues::local;
use crate::memo::{Cx, Diagnostics};
use crate::scheduler::{Job, Lane, Produced};
use crate::spec::project::Project;
use crate::worktrees::{self, fingerprint};

/// A build that reads this many objects leaves the caches full of what no later change will ask for.
const MANY_OBJECTS: u64 = 2000;
const LACKS_NAMED: usize = 20;

/// For each session's path, a digest of all that its eval summary can depend on.
pub type Addresses = Map<Arc<str>, u128>;

pub struct Built {
    pub structure: Arc<Structure>,
    pub roots: Shared<[Arc<str>]>,
    pub addresses: Addresses,
    /// How many ageings the provider has to have been told of.
    pub ageings: u64,
    pub diagnostics: Diagnostics,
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
    state: Mutex<State>,
    /// While it is set, the build itself will notice a blob that is found missing.
    is_building: Shared<AtomicBool>,
}

#[derive(Default)]
struct State {
    last: Option<Shared<Built>>,
    /// Goes up when a missing blob arrives, so that all facts derived around it are dropped.
    generation: u64,
}

struct Derived {
    structure: Structure,
    addresses: Addresses,
    lacks_checked: usize,
    blob_arrived: bool,
}

impl StructureLane {
    pub fn new(reader: Reader, has_provider: bool) -> Self {
        Self { reader, has_provider, aged: Mutex::default(), state: Mutex::default(), is_building: Shared::default() }
    }

    pub fn build(&self, job: &Job, roots: &Shared<[Arc<str>]>, keeper: &Keeper) -> Result<Produced<Shared<Built>>> {
        let (mut state, stats) = (self.state.lock(), &self.reader.context.run.stats);
        let (pass, objects_before) = (self.reader.begin(job)?, stats.objects_read.get());
        self.is_building.store(true, SeqCst);
        let evaluate =
            |generation| self.reader.graph.evaluate(&pass.run, |cx| self.derive(cx, generation, roots, keeper));
        let mut outcome = evaluate(state.generation);
        while outcome.as_ref().is_err_and(|error| error.is_transient()) {
            self.reader.begin(job)?;
            outcome = evaluate(state.generation);
        }
        if outcome.as_ref().is_ok_and(|outcome| outcome.value.blob_arrived) {
            state.generation += 1;
            outcome = evaluate(state.generation);
        }
        self.is_building.store(false, SeqCst);
        let outcome = outcome?;
        let Derived { structure, addresses, lacks_checked, .. } = outcome.value;
        let has_new_lacks = structure.history.lacking_count() != lacks_checked;
        if stats.objects_read.get() - objects_before > MANY_OBJECTS {
            structure.history.release_caches();
        }

        let is_same = |last: &Shared<Built>| {
            *last.structure == structure && last.addresses == addresses && last.diagnostics == outcome.diagnostics
        };
        let built = state.last.clone().filter(is_same).unwrap_or_else(|| {
            let ageings = self.note_ageing(state.last.as_ref().map(|last| &last.addresses), &addresses);
            Shared::new(Built {
                structure: Arc::new(structure),
                roots: roots.clone(),
                addresses,
                ageings,
                diagnostics: outcome.diagnostics,
            })
        });
        state.last = Some(built.clone());
        if outcome.derived {
            stats.builds.bump()
        } else {
            stats.discharges.bump()
        }
        let produced = self.reader.end(job, &pass, built, outcome.derived)?;
        Ok(Produced { moved: produced.moved || has_new_lacks, ..produced })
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

    fn derive(&self, cx: &mut Cx, generation: u64, roots: &[Arc<str>], keeper: &Keeper) -> Result<Derived> {
        let (options, run) = (&self.reader.context.options, cx.run);
        let (start, repository) = self.reader.locate(cx)?;
        self.apply_watch_bans(cx, &repository, roots)?;
        let project = self.project(cx, &repository, generation)?;
        // Without this, a pack that `git gc` has deleted would stay open.
        project.store.follow_packs(cx)?;
        let head = refs::head(cx, &repository)?;
        let issues = local::folder(cx, &repository, &start, options.issues_dir.as_deref())?;
        let read_history = || {
            keeper.attach(&project);
            run.stats.history_us.time(|| project.advance(run, head))
        };
        if project.has_head() {
            read_history()?;
        } else {
            // The first walk of history has work for only one thread.
            cx.prefetch_during(read_history, |cx| Structure::parse_files(cx, &repository.root, &issues))?;
        }
        keeper.note_head(head);

        let mut structure = Structure::derive(cx, &project, &issues, roots)?;
        let addresses = if options.track_summaries {
            addresses(cx, &project, &issues, &mut structure)?
        } else {
            Addresses::default()
        };
        let lacks_checked = project.history.lacking_count();
        let blob_arrived = lacks_checked > 0 && watch_for_blobs(cx, &project, lacks_checked)?;
        Ok(Derived { structure, addresses, lacks_checked, blob_arrived })
    }

    fn project(&self, cx: &mut Cx, repository: &Repository, generation: u64) -> Result<Project> {
        let key = (repository.clone(), generation, Shared(self.reader.context.clone()), self.is_building.clone());
        cx.memo(key, |cx, (repository, generation, context, is_building)| {
            let (objects, grafts) = (repository::objects(cx, repository)?, history::grafts(cx, repository)?);
            let store = Store { repository: repository.clone(), objects };
            cx.memo(
                (store, grafts, *generation, context.clone(), is_building.clone()),
                |_, (store, grafts, _, context, is_building)| {
                    let (context, is_building) = (context.clone(), is_building.clone());
                    let on_lack = move || {
                        if !is_building.load(SeqCst) {
                            context.claim(Lane::Structure);
                        }
                    };
                    let history = Shared::new(History::new(store.objects.clone(), grafts.clone(), Box::new(on_lack)));
                    Ok(Shared::new(Timeline::new(history, store.clone())))
                },
            )
        })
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

fn addresses(cx: &mut Cx, project: &Project, issues: &Option<Entry>, structure: &mut Structure) -> Result<Addresses> {
    let remarks = cx.memo(issues.clone(), |cx, issues| {
        let by_node = local::all_remarked(cx, issues)?;
        Ok(xxhash_rust::xxh3::xxh3_128(json::to_string(&BTreeMap::from_iter(by_node.iter())).as_bytes()))
    })?;
    let tip =
        worktrees::main_tip(cx, project, &structure.settings.main_branch).or_else(|error| error.unless_damage(None))?;
    let roots: Vec<_> = structure.ops.keys().collect();
    let fingerprints = cx.map(&roots, |cx, root| cx.apart(|cx| fingerprint::of(cx, project, root)))?;
    let mut addresses = Addresses::default();
    for (root, (fingerprint, diagnostics)) in roots.into_iter().zip(fingerprints) {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        (tip, remarks, fingerprint).hash(&mut hasher);
        addresses.insert(root.clone(), hasher.digest128());
        structure.worktree_diagnostics.push((root.clone(), diagnostics));
    }
    Ok(addresses)
}

/// Reports the blobs that could not be read, and says whether one of them has come since.
fn watch_for_blobs(cx: &mut Cx, project: &Project, count: usize) -> Result<bool> {
    cx.memo((project.clone(), count), |cx, (project, _)| {
        let (root, mut arrived) = (project.store.repository.root.path(), false);
        let lacking = project.history.lacking();
        for (index, (id, lack)) in lacking.iter().enumerate() {
            arrived |= !lack.too_large && project.store.kind_of(cx, id)?.is_some();
            let (fault, remedy) = match lack.too_large {
                true => ("is past the size limit", "list the file without selectors"),
                false => ("is missing or damaged", "fetch it (`git backfill` or `git fetch --refetch --no-filter`)"),
            };
            let cause = format!("its version {id} {fault}, so it is paired with no rename, makes no merge a touch, and hits every selector");
            cx.report((index < LACKS_NAMED).then(|| Diagnostic::new(DiagnosticCode::BlobUnreadable, &root.join(os_path(lack.path.strip_prefix(b"/").unwrap_or(&lack.path))), cause, remedy)));
        }
        if let more @ 1.. = lacking.len().saturating_sub(LACKS_NAMED) {
            cx.report([Diagnostic::new(DiagnosticCode::BlobUnreadable, root, format!("{more} more blobs cannot be read, as in a blobless clone"), "fetch them")]);
        }
        Ok(arrived)
    })
}
