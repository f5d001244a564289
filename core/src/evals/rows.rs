//! The review rows: every reading of a node, with all its axes.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::sync::Arc;

use serde::Serialize;

use super::capture::{Evals, Standing};
use super::evidence::Evidence;
use super::judge::{Code, Judge};
use super::sidecar::{Measure, Reading, Verdict};
use crate::anchors::{self, Question, Staleness};
use crate::base::diagnostic::quoted;
use crate::base::json::{self, Object, Opaque, Value};
use crate::base::{Error, Map, Result, Run, Set, limits};
use crate::history::History;
use crate::issues::thread::{Remark, Reply, Thread};
use crate::spec::fields::Behind;

const DRIFT_ENTRY_BYTES: usize = r#"{"file":"","behind":1},"#.len();

/// The members `scenarios`, `evals` and `readings` as JSON, without braces.
#[derive(Clone)]
pub struct RowsCache {
    evidence: Evidence,
    members: Arc<str>,
}

/// The members for each node. Those of a node that nothing has reached are not derived again.
pub fn members_of_all(run: &Run, history: &History, evidence: &Evidence, nodes: &[&Evals]) -> Result<Vec<Arc<str>>> {
    let cached =
        |evals: &Evals| evals.rows.lock().clone().filter(|rows| rows.evidence == *evidence).map(|rows| rows.members);
    let known: Vec<_> = nodes.iter().map(|evals| cached(evals)).collect();
    let wanted: Vec<_> =
        nodes.iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(evals, _)| *evals).collect();
    refuse_too_large(known.iter().flatten().map(|members| members.len() as u64).sum(), &wanted)?;

    let code_axes = run.map(&wanted, |evals| {
        let judge = Judge::new(evals, run);
        let code = |reading: &Reading| judge.code(&reading.measure(), evals.standing(&reading.code_sha));
        Ok((*evals, evals.sidecar.readings().iter().map(code).collect::<Result<Vec<_>>>()?))
    });
    let code_axes = code_axes.into_iter().collect::<Result<Vec<_>>>()?;
    let questions = code_axes.iter().flat_map(|(_, axes)| axes).flat_map(Code::questions).cloned().collect();
    let answers = anchors::answer(run, history, questions)?;
    let mut derived = run
        .map(&code_axes, |(evals, axes)| {
            let members = members(run, evals, evidence, axes, &answers)?;
            run.stats.review_nodes.bump();
            *evals.rows.lock() = Some(RowsCache { evidence: evidence.clone(), members: members.clone() });
            Ok(members)
        })
        .into_iter();
    known.into_iter().filter_map(|known| known.map(Ok).or_else(|| derived.next())).collect()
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

/// The members are in SpexCode's order, since its routes hash the text of a row.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    scenario: &'a str,
    expected: &'a str,
    code_sha: Cow<'a, str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<EvidenceItem<'a>>,
    blob: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blob_kind: Option<Opaque>,
    #[serde(flatten)]
    copied: Copied,
    fresh: bool,
    stale_axes: Vec<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    code_drift: Vec<Behind>,
    blob_state: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread: Option<&'a Thread>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remarks: Vec<HungRemark<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    human_ok: Option<Copied>,
}

/// Members that are passed on where they are present.
struct Copied(Vec<(&'static str, Option<Opaque>)>);

impl Serialize for Copied {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().filter_map(|(key, value)| Some((key, value.as_ref()?))))
    }
}

#[derive(Serialize)]
struct EvidenceItem<'a> {
    hash: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<Opaque>,
    state: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HungRemark<'a> {
    rid: &'a str,
    r#ref: String,
    by: &'a str,
    at: &'a str,
    body: &'a str,
    target_code_sha: &'a str,
    resolved: bool,
    #[serde(skip_serializing_if = "str::is_empty")]
    resolved_at: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    resolved_by: &'a str,
    dangling: bool,
}

fn members<'a>(
    run: &Run,
    evals: &Evals,
    evidence: &Evidence,
    axes: &[Code<'a>],
    answers: &Map<Question<'a>, Staleness>,
) -> Result<Arc<str>> {
    let readings = evals.sidecar.readings();
    let mut judge = Judge::new(evals, run);
    let rows = readings
        .iter()
        .zip(axes)
        .map(|(reading, code)| row(&mut judge, evals, evidence, reading, code.is_stale(answers)));
    let mut rows = rows.collect::<Result<Vec<_>>>()?;
    hang_remarks(evals, &mut rows);

    let texts: Vec<_> = rows.iter().map(json::to_string).collect();
    let mut named = Set::default();
    let newest: Vec<_> =
        rows.iter().zip(&texts).filter(|(row, _)| named.insert(row.scenario)).map(|(_, text)| text.as_str()).collect();
    let scenarios = json::to_string(&evals.scenarios.list.iter().map(|scenario| &scenario.shown).collect::<Vec<_>>());
    Ok(format!(r#""scenarios":{scenarios},"evals":[{}],"readings":[{}]"#, newest.join(","), texts.join(",")).into())
}

fn row<'a>(
    judge: &mut Judge,
    evals: &'a Evals,
    stored: &Evidence,
    reading: &'a Reading,
    code_is_stale: bool,
) -> Result<Row<'a>> {
    let (measure, line) = (reading.measure(), &reading.line);
    let standing = evals.standing(&measure.code_sha);
    let axes = [
        ("anchor", standing == Standing::Lost),
        ("code", code_is_stale),
        ("scenario", judge.scenario_applies(&measure, standing)?),
        ("remark", judge.remark_applies(&measure)),
    ];
    let stale_axes: Vec<_> = axes.into_iter().filter(|(_, applies)| *applies).map(|(axis, _)| axis).collect();
    let evidence = evidence_items(line, stored);
    let is_video = |item: &&EvidenceItem| {
        item.kind.as_ref().and_then(|kind| kind.value().text()).is_some_and(|kind| kind == "video")
    };
    let primary = evidence.iter().find(is_video).or(evidence.first());
    let if_set = |key| (key, line.if_set(key).map(Value::to_opaque));
    let (verdict, time) = (("verdict", tidy_verdict(line, &measure)), ("ts", line.get("ts").map(Value::to_opaque)));
    Ok(Row {
        scenario: &reading.scenario,
        expected: evals.scenarios.named(&reading.scenario).map_or("", |scenario| &scenario.shown.expected),
        code_sha: evals.tidied(&reading.code_sha).map_or(Cow::Borrowed(&reading.code_sha), |id| id.to_string().into()),
        blob: primary.map(|item| item.hash.clone()),
        blob_kind: primary.and_then(|item| item.kind.clone()),
        blob_state: primary.map_or("none", |item| item.state),
        evidence,
        copied: Copied(vec![if_set("timelineBlob"), if_set("evaluator"), if_set("by"), verdict, time]),
        fresh: stale_axes.is_empty(),
        stale_axes,
        code_drift: if code_is_stale { judge.code_drift(&measure, standing)? } else { Vec::new() },
        thread: evals.threads.get(&*reading.scenario).map(Arc::as_ref),
        remarks: Vec::new(),
        human_ok: reading
            .sign_off
            .map(|[by, time]| Copied(vec![("by", by.map(Value::to_opaque)), ("ts", time.map(Value::to_opaque))])),
    })
}

fn tidy_verdict(line: &Object, measure: &Measure) -> Option<Opaque> {
    let verdict = line.if_set("verdict")?;
    let Some((mut members, status)) = verdict.object().zip(measure.verdict) else { return Some(verdict.to_opaque()) };
    let status = Opaque::of(&if status == Verdict::Pass { "pass" } else { "fail" });
    members.set("status", status.value());
    Some(members.to_opaque())
}

fn evidence_items<'a>(line: &Object<'a>, stored: &Evidence) -> Vec<EvidenceItem<'a>> {
    let item = |hash: Cow<'a, str>, kind| {
        let state = if stored.contains(OsStr::new(&*hash)) { "present" } else { "miss" };
        EvidenceItem { hash, kind, state }
    };
    let members = line.get("evidence").and_then(Value::list).unwrap_or_default().into_iter().filter_map(Value::object);
    let items: Vec<_> =
        members.filter_map(|it| Some(item(it.text("hash")?, it.get("kind").map(Value::to_opaque)))).collect();
    let blob = line.text("blob").filter(|hash| !hash.is_empty() && items.is_empty());
    let kind = || line.unless_null("blobKind").map_or_else(|| Opaque::of(&"image"), Value::to_opaque);
    blob.map_or(items, |hash| vec![item(hash, Some(kind()))])
}

fn hang_remarks<'a>(evals: &'a Evals, rows: &mut [Row<'a>]) {
    if evals.threads.is_empty() {
        return;
    }
    // The newest row of each scenario, and of each scenario and commit.
    let mut newest: Map<(&str, Option<String>), usize> = Map::default();
    for (index, row) in rows.iter().enumerate().rev() {
        newest.extend([((row.scenario, None), index), ((row.scenario, Some(row.code_sha.to_string())), index)]);
    }
    for (scenario, thread) in evals.threads.iter() {
        for Reply { by, at, body, remark } in &thread.replies {
            let Some(Remark { rid, target_code_sha, resolved, resolved_at, resolved_by }) = remark else { continue };
            let exact = newest.get(&(scenario.as_str(), Some(target_code_sha.clone())));
            if let Some(&index) = exact.or(newest.get(&(scenario.as_str(), None))) {
                rows[index].remarks.push(HungRemark {
                    rid,
                    r#ref: format!("{}#{rid}", thread.id),
                    by,
                    at,
                    body,
                    target_code_sha,
                    resolved: *resolved,
                    resolved_at: resolved_at.as_deref().unwrap_or_default(),
                    resolved_by: resolved_by.as_deref().unwrap_or_default(),
                    dangling: exact.is_none(),
                });
            }
        }
    }
}
