//! The review rows: every reading of a node, with all its axes.

use std::ffi::OsStr;
use std::sync::{Arc, OnceLock};

use serde_json::value::RawValue;
use xxhash_rust::xxh3::Xxh3Default;

use super::capture::{Evals, Standing};
use super::evidence::Evidence;
use super::judge::{Code, Judge};
use super::lines::{Measure, ReadingLine, Verdict};
use crate::anchors::{self, Question, Staleness};
use crate::base::diagnostic::quoted;
use crate::base::json::{self, Object, Opaque, Value};
use crate::base::{Error, ErrorExt, Map, Result, Run, Set, limits};
use crate::history::History;
use crate::types::{
    EvidenceFile, EvidenceState, Issue, Reading, Remark, RemarkState, Reply, SignOff, StaleAxis, Verbatim,
};

const DRIFT_ENTRY_BYTES: usize = r#"{"file":"","behind":1},"#.len();
/// Searching rows for more names than this costs as much as deriving them again.
const MOST_EVIDENCE_SOUGHT: usize = 32;

/// The three lists of one node's review, serialised.
#[derive(Debug)]
pub struct Rows {
    pub scenarios: Box<RawValue>,
    /// The newest reading of each scenario.
    pub newest: Box<RawValue>,
    pub readings: Box<RawValue>,
    hash: OnceLock<u128>,
}

impl Rows {
    /// Each list is JSON, which says where it ends.
    pub fn hash(&self) -> u128 {
        *self.hash.get_or_init(|| {
            let mut hasher = Xxh3Default::new();
            self.texts().iter().for_each(|text| hasher.update(text.as_bytes()));
            hasher.digest128()
        })
    }

    fn texts(&self) -> [&str; 3] {
        [self.scenarios.get(), self.newest.get(), self.readings.get()]
    }

    fn bytes(&self) -> u64 {
        self.texts().iter().map(|text| text.len() as u64).sum()
    }
}

impl PartialEq for Rows {
    fn eq(&self, other: &Self) -> bool {
        self.texts() == other.texts()
    }
}

/// A node's rows hold for as long as its [`Evals`] are the same, and no evidence that they name has come or gone.
pub struct RowsCache {
    evidence: Evidence,
    rows: Arc<Rows>,
}

impl RowsCache {
    fn holds_with(&self, evidence: &Evidence) -> bool {
        // Any other name might be written with escapes.
        let is_not_named = |name: &[u8]| {
            name.iter().all(u8::is_ascii_alphanumeric)
                && memchr::memmem::find(self.rows.readings.get().as_bytes(), name).is_none()
        };
        let changes = self.evidence.changes_to(evidence);
        changes.len() <= MOST_EVIDENCE_SOUGHT && changes.iter().all(|it| is_not_named(it.key.as_encoded_bytes()))
    }
}

/// The rows of each node. Those of a node that nothing has reached are not derived again.
pub fn of_all(run: &Run, history: &History, evidence: &Evidence, nodes: &[&Evals]) -> Result<Vec<Arc<Rows>>> {
    let cached = |evals: &Evals| {
        let mut held = evals.rows.lock();
        let cache = held.as_mut().filter(|cache| cache.holds_with(evidence))?;
        cache.evidence = evidence.clone();
        Some(cache.rows.clone())
    };
    let known: Vec<_> = nodes.iter().map(|evals| cached(evals)).collect();
    let wanted: Vec<_> =
        nodes.iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(evals, _)| *evals).collect();
    refuse_too_large(known.iter().flatten().map(|rows| rows.bytes()).sum(), &wanted)?;

    let code_axes = run.map(&wanted, |evals| Ok((*evals, code_axes(run, evals, &evals.sidecar.readings(run)?)?)));
    let code_axes = code_axes.into_iter().collect::<Result<Vec<_>>>()?;
    let questions = code_axes.iter().flat_map(|(_, axes)| axes).flat_map(Code::questions).cloned().collect();
    let answers = anchors::answer(run, history, questions)?;
    let mut derived = run
        .map(&code_axes, |(evals, axes)| {
            let rows = Arc::new(of_node(run, evals, evidence, axes, &answers)?);
            run.stats.review_nodes.bump();
            *evals.rows.lock() = Some(RowsCache { evidence: evidence.clone(), rows: rows.clone() });
            Ok(rows)
        })
        .into_iter();
    known.into_iter().filter_map(|known| known.map(Ok).or_else(|| derived.next())).collect()
}

/// The rows of some of one node's scenarios, newest first.
pub fn of_scenarios(
    run: &Run,
    evals: &Evals,
    evidence: &Evidence,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<Reading>> {
    refuse_too_large(0, &[evals])?;
    let mut readings = evals.sidecar.readings(run)?;
    readings.retain(|reading| is_wanted(&reading.scenario));
    let axes = code_axes(run, evals, &readings)?;
    let answers = anchors::answer(run, &evals.history, axes.iter().flat_map(Code::questions).cloned().collect())?;
    judged(run, evals, evidence, &readings, &axes, &answers).collect()
}

fn code_axes<'a>(run: &'a Run, evals: &'a Evals, readings: &[ReadingLine]) -> Result<Vec<Code<'a>>> {
    run.proceed()?;
    let judge = Judge::new(evals, run);
    readings.iter().map(|reading| judge.code(&reading.measure(), evals.standing(&reading.code_sha))).collect()
}

/// The rows one by one, since all of a large node's together take far more memory than their JSON.
fn judged<'a: 'r, 'r>(
    run: &'r Run,
    evals: &'r Evals,
    evidence: &'r Evidence,
    readings: &'r [ReadingLine<'r>],
    axes: &'r [Code<'a>],
    answers: &'r Map<Question<'a>, Staleness>,
) -> impl Iterator<Item = Result<Reading>> {
    let (mut judge, mut remarks) = (Judge::new(evals, run), remarks_by_row(evals, readings));
    readings.iter().zip(axes).enumerate().map(move |(index, (reading, code))| {
        run.proceed()?;
        let row = row(&mut judge, evals, evidence, reading, code.is_stale(answers))?;
        Ok(Reading { remarks: remarks.remove(&index).unwrap_or_default(), ..row })
    })
}

/// Each row repeats its scenario's expectation, entries and thread, so small files can ask for enormous rows.
fn refuse_too_large(known_bytes: u64, wanted: &[&Evals]) -> Result<()> {
    let repeated = |evals: &Evals| -> u64 {
        let per_row = |name: &str| {
            evals.scenarios.named(name).map_or(0, |scenario| scenario.shown.expected.len())
                + evals.entries(name).iter().map(|entry| entry.path.len() + DRIFT_ENTRY_BYTES).sum::<usize>()
                + evals.threads.get(name).map_or(0, |thread| json::to_string(thread).len())
        };
        let scenarios = evals.sidecar.newest.iter().zip(&evals.sidecar.reading_counts);
        scenarios.map(|(newest, &count)| per_row(&newest.scenario) as u64 * count as u64).sum()
    };
    let sizes: Vec<_> = wanted.iter().map(|evals| (repeated(evals), &evals.owner.id)).collect();
    match sizes.iter().max() {
        Some((_, id)) if known_bytes + sizes.iter().map(|(size, _)| size).sum::<u64>() > limits::REVIEW => {
            Err(Error::repository(format!(
                "the review rows would be larger than the limit of {}, most of all those of the node {}; ask for one node's rows, or remove its old readings",
                limits::describe(limits::REVIEW),
                quoted(id)
            )))
        }
        _ => Ok(()),
    }
}

fn of_node<'a>(
    run: &Run,
    evals: &Evals,
    evidence: &Evidence,
    axes: &[Code<'a>],
    answers: &Map<Question<'a>, Staleness>,
) -> Result<Rows> {
    let (readings, mut named) = (evals.sidecar.readings(run)?, Set::default());
    let rows = judged(run, evals, evidence, &readings, axes, answers);
    let texts = rows.map(|row| Ok(json::to_raw(&row?))).collect::<Result<Vec<_>>>()?;
    let newest = readings.into_iter().zip(&texts).filter(|(reading, _)| named.insert(reading.scenario.clone()));
    let newest: Vec<_> = newest.map(|(_, text)| text).collect();
    let scenarios: Vec<_> = evals.scenarios.list.iter().map(|scenario| &scenario.shown).collect();
    Ok(Rows {
        scenarios: json::to_raw(&scenarios),
        newest: json::to_raw(&newest),
        readings: json::to_raw(&texts),
        hash: OnceLock::new(),
    })
}

fn row(
    judge: &mut Judge,
    evals: &Evals,
    stored: &Evidence,
    reading: &ReadingLine,
    code_is_stale: bool,
) -> Result<Reading> {
    let (measure, line) = (reading.measure(), &reading.line);
    let standing = evals.standing(&measure.code_sha);
    let axes = [
        (StaleAxis::Anchor, standing == Standing::Lost),
        (StaleAxis::Code, code_is_stale),
        (StaleAxis::Scenario, judge.scenario_applies(&measure, standing)?),
        (StaleAxis::Remark, judge.remark_applies(&measure)),
    ];
    let stale_axes: Vec<_> = axes.into_iter().filter(|(_, applies)| *applies).map(|(axis, _)| axis).collect();
    let evidence = evidence_items(line, stored);
    let is_video = |item: &&EvidenceFile| {
        item.kind.as_ref().and_then(|kind| kind.value().text()).is_some_and(|kind| kind == "video")
    };
    let primary = evidence.iter().find(is_video).or(evidence.first());
    let if_set = |key| line.if_set(key).map(Verbatim::from);
    Ok(Reading {
        scenario: reading.scenario.to_string(),
        expected: evals.scenarios.named(&reading.scenario).map_or("", |scenario| &scenario.shown.expected).into(),
        code_sha: shown_code_sha(evals, reading),
        blob: primary.map(|item| item.hash.clone()),
        blob_kind: primary.and_then(|item| item.kind.clone()),
        blob_state: primary.map_or(EvidenceState::None, |item| item.state),
        evidence,
        timeline_blob: if_set("timelineBlob"),
        evaluator: if_set("evaluator"),
        by: if_set("by"),
        verdict: tidy_verdict(line, &measure).map(Verbatim::from),
        ts: line.get("ts").map(Verbatim::from),
        fresh: stale_axes.is_empty(),
        stale_axes,
        code_drift: if code_is_stale { judge.code_drift(&measure, standing)? } else { Vec::new() },
        thread: evals.threads.get(&*reading.scenario).cloned(),
        remarks: Vec::new(),
        human_ok: reading.sign_off.map(|[by, ts]| SignOff { by: by.map(Verbatim::from), ts: ts.map(Verbatim::from) }),
    })
}

fn shown_code_sha(evals: &Evals, reading: &ReadingLine) -> String {
    evals.tidied(&reading.code_sha).map_or_else(|| reading.code_sha.to_string(), |id| id.to_string())
}

fn tidy_verdict(line: &Object, measure: &Measure) -> Option<Opaque> {
    let verdict = line.if_set("verdict")?;
    let Some((mut members, status)) = verdict.object().zip(measure.verdict) else { return Some(verdict.to_opaque()) };
    let word = if status == Verdict::Pass { "pass" } else { "fail" };
    // Nearly every verdict is tidy already. With no escape in it, writing it anew would give the same text.
    let mut statuses = members.0.iter().filter(|(key, _)| key == "status");
    if !verdict.source().contains('\\') && statuses.all(|(_, value)| value.text().is_some_and(|text| text == word)) {
        return Some(verdict.to_opaque());
    }
    let status = Opaque::of(&word);
    members.set("status", status.value());
    Some(members.to_opaque())
}

/// A line lists its files under `evidence`. An older one has a single file, under `blob`.
fn evidence_items(line: &Object, stored: &Evidence) -> Vec<EvidenceFile> {
    let file = |hash: &str, kind| {
        let state = if stored.contains_key(OsStr::new(hash)) { EvidenceState::Present } else { EvidenceState::Miss };
        EvidenceFile { hash: hash.into(), kind, state }
    };
    let listed = line.get("evidence").and_then(Value::list).unwrap_or_default().into_iter().filter_map(Value::object);
    let mut files: Vec<_> =
        listed.filter_map(|it| Some(file(&it.text("hash")?, it.get("kind").map(Verbatim::from)))).collect();
    if files.is_empty()
        && let Some(hash) = line.text("blob").filter(|hash| !hash.is_empty())
    {
        let kind = line.unless_null("blobKind").map_or_else(|| Verbatim::of(&"image"), Verbatim::from);
        files.push(file(&hash, Some(kind)));
    }
    files
}

/// A remark goes to the newest row of its scenario that measured its commit, or else to the newest row of all.
fn remarks_by_row(evals: &Evals, readings: &[ReadingLine]) -> Map<usize, Vec<Remark>> {
    let (mut newest, mut placed) = (Map::default(), Map::<_, Vec<_>>::default());
    for (index, reading) in readings.iter().enumerate().filter(|(_, it)| evals.threads.contains_key(&*it.scenario)) {
        newest.entry((&*reading.scenario, None)).or_insert(index);
        newest.entry((&*reading.scenario, Some(shown_code_sha(evals, reading)))).or_insert(index);
    }
    for (scenario, thread) in evals.threads.iter() {
        for remark in dangling_remarks(thread) {
            let exact = newest.get(&(scenario.as_str(), Some(remark.target_code_sha.clone()))).copied();
            let Some(index) = exact.or(newest.get(&(scenario.as_str(), None)).copied()) else { continue };
            placed.entry(index).or_default().push(Remark { dangling: exact.is_none(), ..remark });
        }
    }
    placed
}

/// The thread's remarks, before any has found its reading.
pub fn dangling_remarks(thread: &Issue) -> impl Iterator<Item = Remark> {
    thread.replies.iter().filter_map(|Reply { by, at, body, remark }| {
        let RemarkState { rid, target_code_sha, resolved, resolved_at, resolved_by } = remark.as_ref()?;
        Some(Remark {
            rid: rid.clone(),
            r#ref: format!("{}#{rid}", thread.id),
            by: by.clone(),
            at: at.clone(),
            body: body.clone(),
            target_code_sha: target_code_sha.clone(),
            resolved: *resolved,
            resolved_at: resolved_at.clone().unwrap_or_default(),
            resolved_by: resolved_by.clone().unwrap_or_default(),
            dangling: true,
        })
    })
}
