//! Why a session's work affects each node and scenario.

use std::sync::Arc;

use super::candidates;
use super::changes::Changes;
use super::findings::{self, Findings, sort_hits, sort_texts};
use super::own_readings::{self, Ownership};
use super::sides::SideNode;
use crate::base::{Result, Set, Shared};
use crate::history::Timeline;
use crate::memo::Cx;
use crate::spec::relations::Relation;
use crate::types::{
    Cause, CauseKind, ImpactKind, NodeImpact, ScenarioDelta, ScenarioDeltaKind, ScenarioImpact, ScenarioState,
    SessionImpact,
};

pub fn of(
    cx: &mut Cx,
    timeline: &Timeline,
    changes: &Shared<Changes>,
    ownership: &Shared<Ownership>,
) -> Result<Shared<SessionImpact>> {
    let impact =
        cx.memo((timeline.clone(), changes.clone(), ownership.clone()), |cx, (timeline, changes, ownership)| {
            let history = &timeline.history;
            let sides = candidates::sides_of(cx, timeline, changes)?;
            let measured = own_readings::scenarios(cx, timeline, ownership)?;
            let ids = candidates::ids(&sides, changes);
            let mut ids: Vec<String> = ids.iter().chain(measured.keys()).map(ToString::to_string).collect();
            sort_texts(&mut ids);
            let nodes = cx.map(&ids, |cx, id| {
                let (sides, measured) =
                    ([sides.base.node(id), sides.head.node(id)], measured.get(&**id).map(Arc::as_ref));
                Node { timeline, changes, sides, measured }.impact(cx, id)
            })?;
            Ok(Arc::new(SessionImpact {
                base: history.oid(changes.base).to_string(),
                head: history.oid(changes.head).to_string(),
                nodes: nodes.into_iter().flatten().collect(),
            }))
        })?;
    Ok(Shared(impact))
}

/// One id on both sides.
struct Node<'a> {
    timeline: &'a Timeline,
    changes: &'a Shared<Changes>,
    /// At the base, and now.
    sides: [Option<&'a SideNode>; 2],
    /// The scenarios that have an own reading.
    measured: Option<&'a Set<String>>,
}

/// One for each kind, in the order in which the kinds first arose.
#[derive(Default)]
struct Causes(Vec<Cause>);

impl Causes {
    fn add(&mut self, kind: CauseKind, findings: Findings, scenario: Option<&str>) {
        if findings.paths.is_empty() && scenario.is_none() {
            return;
        }
        let place = self.0.iter().position(|cause| cause.kind == kind).unwrap_or_else(|| {
            self.0.push(Cause { kind, paths: Vec::new(), scenarios: Vec::new(), selector_hits: Vec::new() });
            self.0.len() - 1
        });
        let cause = &mut self.0[place];
        cause.paths.extend(findings.paths);
        cause.selector_hits.extend(findings.hits);
        cause.scenarios.extend(scenario.map(String::from));
    }

    fn sorted(mut self) -> Vec<Cause> {
        for cause in &mut self.0 {
            sort_texts(&mut cause.paths);
            sort_texts(&mut cause.scenarios);
            sort_hits(&mut cause.selector_hits);
        }
        self.0
    }
}

impl Node<'_> {
    fn find(&self, cx: &mut Cx, versions: [Option<&[Relation]>; 2]) -> Result<Findings> {
        findings::of_list(cx, self.timeline, self.changes, versions)
    }

    /// The changed ones among the paths that its file of this name has on either side.
    fn own_file(&self, name: &str) -> Findings {
        let paths = self.sides.iter().flatten().map(|node| format!("{}/{name}", node.folder));
        Findings { paths: paths.filter(|path| self.changes.includes(path)).collect(), hits: Vec::new() }
    }

    /// `None` if nothing has changed for it.
    fn impact(&self, cx: &mut Cx, id: &str) -> Result<Option<NodeImpact>> {
        let mut causes = Causes::default();
        causes.add(CauseKind::Spec, self.own_file("spec.md"), None);
        causes.add(CauseKind::Eval, self.own_file("eval.md"), None);
        causes.add(CauseKind::Code, self.find(cx, self.sides.map(|node| Some(&*node?.declared.code)))?, None);
        let [base, head] = self.sides.map(|node| node.map(SideNode::related));
        causes.add(CauseKind::Related, self.find(cx, [base.as_deref(), head.as_deref()])?, None);

        let declared = self.sides.iter().flatten().flat_map(|node| &node.scenarios.list);
        let mut names: Vec<_> = declared.map(|scenario| scenario.shown.name.clone()).collect();
        sort_texts(&mut names);
        let scenarios =
            names.into_iter().map(|name| self.scenario(cx, name, &mut causes)).collect::<Result<Vec<_>>>()?;
        let is_unchanged = scenarios.iter().all(|scenario| scenario.delta.kind == ScenarioDeltaKind::Unchanged);
        if causes.0.is_empty() && is_unchanged {
            return Ok(None);
        }
        Ok(Some(NodeImpact { id: id.into(), causes: causes.sorted(), scenarios }))
    }

    fn scenario(&self, cx: &mut Cx, name: String, causes: &mut Causes) -> Result<ScenarioImpact> {
        let versions = self.sides.map(|node| node?.scenario(&name));
        let [base_hash, head_hash] = versions.map(|version| version.map(|(scenario, _)| scenario.hash.clone()));
        let [base_code, head_code] = versions.map(|version| version.map(|(_, code)| code));
        let semantic = base_hash != head_hash;
        let (state, kind, metadata) = match versions {
            [None, _] => (ScenarioState::Added, ScenarioDeltaKind::Added, false),
            [_, None] => (ScenarioState::Removed, ScenarioDeltaKind::Removed, false),
            [Some((old, _)), Some((new, _))] => {
                let metadata = (&old.shown.tags, &old.shown.test, &old.related, base_code)
                    != (&new.shown.tags, &new.shown.test, &new.related, head_code);
                let kind =
                    if semantic || metadata { ScenarioDeltaKind::Modified } else { ScenarioDeltaKind::Unchanged };
                (ScenarioState::Present, kind, metadata)
            }
        };

        let (code, mut impact) = (self.find(cx, [base_code, head_code])?, Vec::new());
        let selector_hits = code.hits.clone();
        if !code.paths.is_empty() {
            impact.push(ImpactKind::Code);
            causes.add(CauseKind::Code, code, Some(&name));
        }
        if semantic {
            impact.push(ImpactKind::Contract);
            causes.add(CauseKind::Contract, self.own_file("eval.md"), Some(&name));
        }
        if self.measured.is_some_and(|names| names.contains(&name)) {
            impact.push(ImpactKind::Measurement);
            causes.add(CauseKind::Measurement, Findings::default(), Some(&name));
        }
        Ok(ScenarioImpact {
            name,
            state,
            impact,
            selector_hits,
            base_effective_code: base_code.unwrap_or_default().to_vec(),
            head_effective_code: head_code.unwrap_or_default().to_vec(),
            base_scenario_hash: base_hash,
            head_scenario_hash: head_hash,
            delta: ScenarioDelta { kind, semantic, metadata, metadata_only: metadata && !semantic },
        })
    }
}
