//! The affected nodes with their readings, as the worktree's disk has them, and their counts.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_128;

use super::outline;
use super::own_readings::Ownership;
use super::sides::Side;
use crate::base::{Error, ErrorExt, Map, Result, Set, Shared, json, limits, text};
use crate::evals::capture::{self, Evals, Owner};
use crate::evals::evidence::Evidence;
use crate::evals::lines::Verdict;
use crate::evals::rows;
use crate::history::Timeline;
use crate::issues::remarks::{Remarked, Remarks};
use crate::memo::Cx;
use crate::sessions::listed::Subject;
use crate::spec::fields;
use crate::spec::layout::{self, Place};
use crate::spec::work_tree::repository;
use crate::types::{
    AffectedScenario, CauseKind, EvalCounts, Hue, NodeImpact, ScenarioState, SessionImpact, SessionModel, SessionNode,
    SessionReading,
};
use crate::version::Version;

const FRONTEND_ENDINGS: [&str; 5] = [".jsx", ".tsx", ".vue", ".svelte", ".css"];
/// All of SpexCode's own dashboard counts as user interface.
const FRONTEND_FOLDER: &str = "spec-dashboard/";

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Context {
    pub timeline: Timeline,
    pub ownership: Shared<Ownership>,
    pub evidence: Evidence,
}

/// A model can take megabytes, so it is held in the pieces that its memos hold anyway, and joined only on demand.
pub struct Evaluated {
    pub summary: EvalCounts,
    /// A digest of the model. The summary follows from the model.
    pub revision: String,
    pub impact_revision: String,
    model: SessionModel<Vec<Arc<ModelNode>>, Arc<SessionImpact>>,
    head_side: Arc<Side>,
}

impl Evaluated {
    pub fn model_json(&self) -> Box<RawValue> {
        json::to_raw(&self.model)
    }

    pub fn outline_json(&self) -> String {
        outline::json(&self.head_side)
    }
}

impl PartialEq for Evaluated {
    fn eq(&self, other: &Self) -> bool {
        self.revision == other.revision && self.head_side == other.head_side
    }
}

/// One item of the model's `nodes`.
struct ModelNode {
    json: Box<RawValue>,
    digest: String,
    counts: EvalCounts,
    own_rows: usize,
}

impl PartialEq for ModelNode {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Serialize for ModelNode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}

fn digest(json: &str) -> String {
    format!("{:032x}", xxh3_128(json.as_bytes()))
}

pub fn of(
    cx: &mut Cx,
    context: Context,
    subject: &Subject,
    remarks: &Remarks,
    impact: &Shared<SessionImpact>,
    head_side: Shared<Side>,
) -> Result<Arc<Evaluated>> {
    let key = (context, subject.clone(), remarks.clone(), impact.clone(), head_side);
    cx.memo(key, |cx, (context, subject, remarks, impact, head_side)| {
        let layout = layout::of_work_tree(cx, repository(&context.timeline), Version::WITH_EVALS)?;
        let nodes = cx.map(&impact.nodes, |cx, node| match layout.place_with_id(&node.id) {
            Some(place) => listed(cx, context, place, remarks.get(&*node.id).cloned().unwrap_or_default(), node),
            None => Ok(None),
        })?;
        let mut nodes: Vec<_> = nodes.into_iter().flatten().collect();
        nodes.sort_by_key(|node| Reverse((node.own_rows, node.counts.total, node.counts.unknown)));
        if nodes.iter().map(|node| node.json.get().len() as u64).sum::<u64>() > limits::REVIEW {
            let limit = limits::describe(limits::REVIEW);
            return Err(Error::repository(format!(
                "a session's evals are larger than the limit of {limit}; remove old readings"
            )));
        }

        let mut title = None;
        if let Some(place) = subject.node.as_deref().and_then(|id| layout.place_with_id(id)) {
            title = fields::declared(cx, place)?.title.clone();
        }
        let title = [&title, &subject.node, &subject.branch].into_iter().flatten().find(|title| !title.is_empty());
        let title: String = title.map_or(text::utf16_prefix(&subject.id, 8), String::as_str).into();
        let (id, node, branch) = (subject.id.to_string(), subject.node.clone(), subject.branch.clone());
        let impact_revision = digest(&json::to_string(&**impact));
        let digests: Vec<_> = nodes.iter().map(|node| &node.digest).collect();
        let revision = digest(&json::to_string(&(&id, &node, &branch, &title, digests, &impact_revision)));
        let sum = |count: fn(&EvalCounts) -> u64| nodes.iter().map(|node| count(&node.counts)).sum();
        let summary = EvalCounts {
            measured: sum(|counts| counts.measured),
            total: sum(|counts| counts.total),
            pass: sum(|counts| counts.pass),
            fail: sum(|counts| counts.fail),
            review: sum(|counts| counts.review),
            blind: sum(|counts| counts.blind),
            unknown: sum(|counts| counts.unknown),
        };
        let model = SessionModel { id, node, branch, title, nodes, impact: impact.0.clone() };
        Ok(Arc::new(Evaluated { summary, revision, impact_revision, model, head_side: head_side.0.clone() }))
    })
}

/// A node is listed if it has evals and a cause, or has none and needs some.
fn listed(
    cx: &mut Cx,
    context: &Context,
    place: &Arc<Place>,
    threads: Arc<Remarked>,
    impact: &NodeImpact,
) -> Result<Option<Arc<ModelNode>>> {
    cx.memo((context.clone(), place.clone(), threads, impact.clone()), |cx, (context, place, threads, impact)| {
        let declared = fields::declared(cx, place)?;
        let mut node = SessionNode {
            id: impact.id.clone(),
            title: declared.title.as_deref().unwrap_or(&place.id).into(),
            hue: Hue(declared.hue),
            desc: declared.desc.clone(),
            has_eval_file: place.evals.is_some(),
            uncovered_frontend: place.evals.is_none(),
            unknown_coverage: if place.evals.is_none() { frontend_paths(impact) } else { Vec::new() },
            causes: impact.causes.clone(),
            scenarios: Vec::new(),
            evals: Vec::new(),
        };
        let mut counts = EvalCounts { unknown: node.unknown_coverage.len() as u64, ..EvalCounts::default() };
        match Owner::of_node(place, &declared.code) {
            Some(owner) if !node.causes.is_empty() => {
                let evals = capture::of(cx, &context.timeline, threads.clone(), owner)?;
                node.scenarios = in_scope(&evals, impact);
                node.evals = readings(cx, context, &evals, &node.scenarios)?;
                counts = count(&node, &evals);
            }
            None if counts.unknown > 0 => {}
            _ => return Ok(None),
        }
        let own_rows = node.evals.iter().filter(|row| row.in_session).count();
        let json = json::to_raw(&node);
        Ok(Some(Arc::new(ModelNode { digest: digest(json.get()), json, counts, own_rows })))
    })
}

fn frontend_paths(impact: &NodeImpact) -> Vec<String> {
    let is_frontend =
        |path: &&String| FRONTEND_ENDINGS.iter().any(|ending| path.ends_with(ending)) || path.contains(FRONTEND_FOLDER);
    let code = impact.causes.iter().filter(|cause| cause.kind == CauseKind::Code);
    code.flat_map(|cause| &cause.paths).filter(is_frontend).cloned().collect()
}

/// A name that is declared twice is listed twice, each time as it was declared last.
fn in_scope(evals: &Evals, impact: &NodeImpact) -> Vec<AffectedScenario> {
    let affected = impact.scenarios.iter().filter(|it| it.state != ScenarioState::Removed && !it.impact.is_empty());
    let affected: Map<&str, _> = affected.map(|scenario| (&*scenario.name, &scenario.impact)).collect();
    let listed = |name: &str| {
        let impact = affected.get(name)?.to_vec();
        Some(AffectedScenario { scenario: evals.scenarios.named(name)?.shown.clone(), impact })
    };
    evals.scenarios.list.iter().filter_map(|scenario| listed(&scenario.shown.name)).collect()
}

fn readings(
    cx: &mut Cx,
    context: &Context,
    evals: &Evals,
    scenarios: &[AffectedScenario],
) -> Result<Vec<SessionReading>> {
    if scenarios.is_empty() {
        return Ok(Vec::new());
    }
    let names: Set<&str> = scenarios.iter().map(|it| &*it.scenario.name).collect();
    let mut marked = Vec::new();
    for reading in rows::of_scenarios(cx.run, evals, &context.evidence, |name| names.contains(name))? {
        let by = reading.by.as_ref().and_then(|by| by.value().text());
        let in_session = by.is_some_and(|by| *by == *context.ownership.session)
            || context.ownership.has_commit(cx, &context.timeline, &reading.code_sha)?;
        marked.push(SessionReading { reading, in_session });
    }
    Ok(marked)
}

/// Each scenario is counted by its newest row, whoever filed that.
fn count(node: &SessionNode, evals: &Evals) -> EvalCounts {
    let is_fresh: Map<&str, bool> =
        node.evals.iter().rev().map(|row| (&*row.reading.scenario, row.reading.fresh)).collect();
    let verdicts: Map<&str, _> =
        evals.sidecar.newest.iter().map(|newest| (&*newest.scenario, newest.verdict)).collect();
    let mut counts = EvalCounts { total: node.scenarios.len() as u64, ..EvalCounts::default() };
    for name in node.scenarios.iter().map(|it| &*it.scenario.name) {
        match (is_fresh.get(name), verdicts.get(name).copied().flatten()) {
            (None, _) => counts.blind += 1,
            (Some(true), Some(Verdict::Pass)) => counts.pass += 1,
            (Some(true), Some(Verdict::Fail)) => counts.fail += 1,
            (Some(_), _) => counts.review += 1,
        }
    }
    counts.measured = counts.total - counts.blind;
    counts
}
