//! Gathers all that is mutable about one node's evals. What remains to be done after that is keyed by object id, so the
//! counts and the rows can be worked out at any later time and still belong to this refresh.

use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;

use super::counts::Counted;
use super::rows::RowsCache;
use super::scenarios::Scenarios;
use super::sidecar::Sidecar;
use crate::anchors::{self, SourceFile};
use crate::base::diagnostic::Flaws;
use crate::base::sync::Mutex;
use crate::base::{ErrorExt, Map, Result, Shared, limits};
use crate::git::tree::Item;
use crate::git::{Oid, RepoPath, parse_oid};
use crate::history::moves::Among;
use crate::history::touches::{self, Past};
use crate::history::{CommitId, History, PathId, Timeline, file_versions};
use crate::inputs::Entry;
use crate::issues::remarks::Remarked;
use crate::memo::Cx;
use crate::spec::layout::Place;
use crate::spec::relations::Relation;
use crate::spec::scan::{Folder, file_in};
use crate::spec::work_tree::repository;

/// The past of an `eval.md` follows only moves among such files. `yatsu.md` is their former name.
const EVAL_FILES: Among = Among { key: 1, endings: &[b"eval.md", b"yatsu.md"] };

/// Where a reading's commit is: on the history of HEAD, elsewhere in the repository, or nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    On(CommitId),
    Off(Oid),
    Lost,
}

/// A standing, and the full id that the `codeSha` is shown as.
type Tidied = (Standing, Option<Oid>);

/// Whose evals these are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Owner {
    pub id: Arc<str>,
    pub folder: Folder,
    /// The entries of a scenario that lists none.
    pub code: Arc<[Relation]>,
}

impl Owner {
    /// `None` if the node has no evals. A stray `eval.md` does not take the node's `code`.
    pub fn of_node(place: &Place, code: &Arc<[Relation]>) -> Option<Self> {
        let code = if place.has_own_evals() { code.clone() } else { [].into() };
        Some(Self { id: place.id.clone(), folder: place.evals.clone()?, code })
    }
}

/// The past of `eval.md` itself, for readings with no hash.
pub struct OwnPast {
    pub path: Box<RepoPath>,
    /// Looked up only if some reading stands off the history, since no other is compared with it.
    pub in_head: Option<Item>,
    pub versions: Arc<[(CommitId, PathId)]>,
}

pub struct Evals {
    pub history: Shared<History>,
    pub owner: Owner,
    pub scenarios: Arc<Scenarios>,
    pub sidecar: Arc<Sidecar>,
    pub threads: Arc<Remarked>,
    pub pasts: Map<String, Shared<Past>>,
    pub sources: Map<String, Shared<SourceFile>>,
    /// Each `codeSha` that is not simply the id of a commit on the history.
    unusual: Map<Arc<str>, Tidied>,
    pub own_past: Option<OwnPast>,
    pub counted: OnceLock<Counted>,
    pub rows: Mutex<Option<RowsCache>>,
}

impl Evals {
    pub fn entries(&self, scenario: &str) -> &[Relation] {
        self.scenarios
            .named(scenario)
            .map(|it| &it.entries)
            .filter(|entries| !entries.is_empty())
            .unwrap_or(&self.owner.code)
    }

    pub fn standing(&self, code_sha: &str) -> Standing {
        let on_history = || self.history.find(&Oid::from_hex(code_sha.as_bytes()).ok()?).map(Standing::On);
        self.unusual.get(code_sha).map(|(standing, _)| *standing).or_else(on_history).unwrap_or(Standing::Lost)
    }

    pub fn tidied(&self, code_sha: &str) -> Option<Oid> {
        self.unusual.get(code_sha)?.1
    }

    /// The scenarios' own entries that have selectors.
    pub fn selector_entries(&self) -> impl Iterator<Item = (&Shared<SourceFile>, &[String])> {
        let entries = self.scenarios.list.iter().flat_map(|scenario| scenario.entries.iter());
        entries
            .filter_map(|entry| Some((self.sources.get(&entry.path)?, &entry.selectors[..])))
            .filter(|(_, list)| !list.is_empty())
    }
}

pub fn of(cx: &mut Cx, timeline: &Timeline, threads: Arc<Remarked>, owner: Owner) -> Result<Shared<Evals>> {
    cx.memo((timeline.clone(), threads, owner), |cx, (timeline, threads, owner)| {
        let root = &repository(timeline).root;
        let (scenarios, sidecar) = parsed_files(cx, &timeline.history, root, &owner.folder)?;
        let unusual = unusual_standings(cx, timeline, &sidecar.code_shas)?;
        let has_any_off = unusual.values().any(|(standing, _)| matches!(standing, Standing::Off(_)));
        let mut evals = Evals {
            history: timeline.history.clone(),
            owner: owner.clone(),
            threads: threads.clone(),
            pasts: Map::default(),
            sources: Map::default(),
            unusual,
            own_past: sidecar.lacks_hashes.then(|| own_past(cx, timeline, &owner.folder, has_any_off)).transpose()?,
            scenarios,
            sidecar,
            counted: OnceLock::new(),
            rows: Mutex::default(),
        };
        let (mut pasts, mut sources) = (Map::default(), Map::default());
        for entry in evals.sidecar.newest.iter().flat_map(|measure| evals.entries(&measure.scenario)) {
            if !pasts.contains_key(&entry.path) {
                pasts.insert(entry.path.clone(), Shared(touches::past(cx, timeline, entry.path.as_bytes())?));
            }
        }
        for entry in evals.scenarios.list.iter().flat_map(|scenario| scenario.entries.iter()).chain(owner.code.iter()) {
            if !entry.selectors.is_empty() && !sources.contains_key(&entry.path) {
                sources.insert(entry.path.clone(), anchors::source(cx, root, &entry.path)?);
            }
        }
        (evals.pasts, evals.sources) = (pasts, sources);
        Ok(Shared::new(evals))
    })
}

/// Gives the history, with what the index knows of files on disk. Those who need none of that are spared loading it.
pub type LoadDiskFacts<'a> = &'a (dyn Fn() -> Shared<History> + Sync);

/// The folder's `eval.md` and `evals.ndjson`. One that is missing or cannot be read is empty.
pub fn parsed_files(
    cx: &mut Cx,
    history: &Shared<History>,
    root: &Entry,
    folder: &Folder,
) -> Result<(Arc<Scenarios>, Arc<Sidecar>)> {
    Ok((scenarios_in(cx, history, root, folder)?, sidecar_in(cx, history, root, folder)?))
}

pub fn scenarios_in(cx: &mut Cx, history: &Shared<History>, root: &Entry, folder: &Folder) -> Result<Arc<Scenarios>> {
    let file = file_in(cx, root, folder, "eval.md")?;
    cx.memo((history.clone(), file), |cx, (history, file)| {
        let Some(file) = file else { return Ok(Arc::default()) };
        let parse = |text: &str, _, flaws: &mut Flaws| Scenarios::parse(text, flaws);
        Ok(history.parse_file(cx, file, limits::TEXT_FILE, parse)?.unwrap_or_default())
    })
}

pub fn sidecar_in(cx: &mut Cx, history: &Shared<History>, root: &Entry, folder: &Folder) -> Result<Arc<Sidecar>> {
    let file = file_in(cx, root, folder, "evals.ndjson")?;
    cx.memo_with_previous((history.clone(), file), |cx, (history, file), previous: Option<&Arc<Sidecar>>| {
        let Some(file) = file else { return Ok(Arc::default()) };
        if let Some(extended) = previous.and_then(|previous| extended_sidecar(cx, file, previous)) {
            return Ok(Arc::new(extended));
        }
        let lines = &cx.run.stats.reading_lines;
        let parse = |text: &str, fingerprint, flaws: &mut Flaws| {
            let sidecar = Sidecar::parse(text, fingerprint, flaws);
            lines.add(sidecar.line_ends() as u64);
            sidecar
        };
        Ok(history.parse_file(cx, file, limits::SIDECAR, parse)?.unwrap_or_default())
    })
}

/// Readings are appended, so usually only the end of the file has to be parsed.
fn extended_sidecar(cx: &mut Cx, file: &Entry, previous: &Sidecar) -> Option<Sidecar> {
    let addition = file.read_addition(cx, previous.extensible_text()?, limits::SIDECAR)?;
    let extended = previous.extended(addition.bytes.to_str().ok()?, addition.fingerprint)?;
    cx.run.stats.parses.bump();
    cx.run.stats.reading_lines.add((extended.line_ends() - previous.line_ends()) as u64);
    cx.report(extended.flaws().in_file(file.path()));
    Some(extended)
}

fn own_past(cx: &mut Cx, timeline: &Timeline, folder: &Folder, has_any_off: bool) -> Result<OwnPast> {
    let path = folder.path_of("eval.md");
    Ok(OwnPast {
        in_head: if has_any_off { timeline.file_in_head(cx, &path)? } else { None },
        versions: file_versions::of(cx, timeline, &path, EVAL_FILES)?,
        path: path.into(),
    })
}

fn unusual_standings(cx: &mut Cx, timeline: &Timeline, code_shas: &[Arc<str>]) -> Result<Map<Arc<str>, Tidied>> {
    let format = timeline.history.objects.format;
    let as_id =
        |sha: &str| parse_oid(sha.as_bytes(), format).filter(|_| !sha.bytes().any(|byte| byte.is_ascii_uppercase()));
    let elsewhere = timeline.not_reached(cx, code_shas.iter().filter_map(|sha| as_id(sha)));
    let unusual = code_shas.iter().filter(|sha| as_id(sha).is_none_or(|id| elsewhere.contains(&id)));
    unusual.map(|sha| Ok((sha.clone(), standing(cx, timeline, sha)?))).collect()
}

fn standing(cx: &mut Cx, timeline: &Timeline, code_sha: &str) -> Result<Tidied> {
    cx.memo((timeline.clone(), Box::<str>::from(code_sha)), |cx, (timeline, code_sha)| {
        let tidied = timeline.store.commit_with_prefix(cx, code_sha)?;
        let named = match tidied {
            Some(id) if timeline.not_reached(cx, [id].into_iter()).is_empty() => {
                return Ok((timeline.history.find(&id).map_or(Standing::Lost, Standing::On), tidied));
            }
            Some(id) => Some(id),
            // A damaged ref names nothing.
            None => timeline.store.commit_named(cx, code_sha).or_else(|error| error.unless_damage(None))?,
        };
        Ok((named.filter(|_| !timeline.is_unborn(cx)).map_or(Standing::Lost, Standing::Off), tidied))
    })
}
