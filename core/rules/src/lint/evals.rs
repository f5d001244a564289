//! The lint of evals. All its findings are warnings.
//!
//! SpexCode's hooks read the start of each message: the node's id in single quotes and, for a reading, the scenario's name,
//! its tags, and `is stale` or `has no eval`.

use std::sync::Arc;

use bstr::ByteSlice;

use super::changes::Changes;
use super::check::readings;
use super::found::listed;
use super::{ByNode, Findings, Found, Project, coverage, scenarios, sources, unless_empty};
use crate::anchors::FileVersions;
use crate::base::diagnostic::quoted;
use crate::base::{Map, PathKey, Result, Set, Shared, limits};
use crate::evals::capture::{self, Evals, LoadDiskFacts, Owner};
use crate::evals::lines::Measure;
use crate::evals::scenarios::ScenarioCodes;
use crate::evals::{counts, explain};
use crate::history::Timeline;
use crate::inputs::Entry;
use crate::issues::remarks;
use crate::memo::Cx;
use crate::spec::fields;
use crate::spec::layout::{Layout, Place};
use crate::spec::relations::Relation;
use crate::spec::scan::{Folder, file_in};
use crate::types::{Level, LintRule, StaleAxis};

/// What every node's findings are derived from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Sources {
    pub project: Project,
    pub timeline: Timeline,
    /// The folder of local threads.
    pub issues: Option<Entry>,
    /// Adds what only the check reports, and leaves out what the lint of specs says too.
    pub is_for_check: bool,
}

/// A node with its evals, if it has an `eval.md` of its own.
type Captured = (Arc<Place>, Option<Shared<Evals>>);

/// Derives the memos that need no commits, so that this can go on while those are read. Unless it `is_for_all`
/// nodes, those are only the memos that choose among them.
pub fn parse_files(cx: &mut Cx, project: &Project, is_for_all: bool, history: LoadDiskFacts) -> Result<()> {
    let history = is_for_all.then(history);
    let places: Vec<_> = project.layout(cx)?.places().cloned().collect();
    cx.map(&places, |cx, place| {
        fields::declared(cx, place)?;
        if let Some(history) = history.as_ref().filter(|_| place.has_own_evals()) {
            capture::parsed_files(cx, history, project.root(), &place.folder)?;
        } else if place.has_own_evals() {
            scenario_codes(cx, project, &place.folder)?;
        }
        Ok(())
    })?;
    Ok(())
}

pub fn findings(cx: &mut Cx, sources: &Sources) -> Result<Vec<Findings>> {
    let project = &sources.project;
    project.settings(cx)?;
    let by_node = cx.memo(sources.clone(), |cx, sources| {
        let all = cx.memo_with_previous(sources.clone(), |cx, sources, previous: Option<&ByNode<Captured>>| {
            let all = sources
                .project
                .by_node(cx, sources.clone(), |cx, sources, place| capture(cx, sources, place).map(Some))?;
            let previous = previous.cloned().unwrap_or_default();
            judge(cx, sources, previous.changes_to(&all).iter().filter_map(|change| change.new))?;
            Ok(all)
        })?;
        cx.map_values(sources, &all, |cx, sources, _, captured| of_node(cx, sources, captured))
    })?;
    let of_owners = cx.memo((project.clone(), sources.timeline.history.clone()), |cx, (project, history)| {
        let (settings, layout, mut all) = (project.settings(cx)?, project.layout(cx)?, Vec::new());
        for folder in layout.folders_with_evals() {
            all.push(capture::scenarios_in(cx, history, project.root(), folder)?);
        }
        let entries = all.iter().flat_map(|scenarios| &scenarios.list).flat_map(|scenario| scenario.entries.iter());
        Ok(Findings::from_iter(coverage::too_many_owners(LintRule::EvalOwners, "scenario", &settings, entries)))
    })?;
    Ok(by_node.values().cloned().chain([of_owners]).collect())
}

/// The findings of the nodes and scenarios that the changes reach. No other node's readings are read.
pub fn of_changed(cx: &mut Cx, sources: &Sources, changes: &Changes) -> Result<Vec<Findings>> {
    let project = &sources.project;
    project.settings(cx)?;
    let layout = project.layout(cx)?;
    let changed_nodes: Set<_> = changes.paths().filter_map(|path| folder_holding(&layout, path)).collect();
    let is_reached = |entries: &[Relation]| entries.iter().any(|entry| changes.any_claimed_by(&entry.path));

    // Each with whether the whole node is selected, and with the scenarios whose staleness counts.
    let mut selected = Vec::new();
    for (folder, place) in layout.places.iter() {
        let (code, is_changed) = (fields::declared(cx, place)?.code.clone(), changed_nodes.contains(folder));
        let mut reached = Set::default();
        if place.has_own_evals() {
            for (name, own) in &scenario_codes(cx, project, &place.folder)?.0 {
                if is_changed || is_reached(code_of(own, &code)) {
                    reached.insert(name.clone());
                }
            }
        }
        let is_whole = is_changed || is_reached(&code);
        if is_whole || !reached.is_empty() {
            selected.push((place, is_whole, reached));
        }
    }

    let captured = cx.map(&selected, |cx, (place, ..)| capture(cx, sources, place))?;
    judge(cx, sources, captured.iter())?;
    let mut found = Vec::new();
    for ((_, is_whole, reached), captured) in selected.iter().zip(&captured) {
        let counts = |finding: &&Found| match finding.rule {
            Some(LintRule::EvalDrift) => finding.scenario.as_ref().is_some_and(|name| reached.contains(name)),
            _ => *is_whole,
        };
        found.extend(of_node(cx, sources, captured)?.map(|all| all.iter().filter(counts).cloned().collect()));
    }
    Ok(found)
}

/// The folder of the innermost node that holds the path.
fn folder_holding<'a>(layout: &'a Layout, path: &str) -> Option<&'a PathKey> {
    let path = path.as_bytes();
    let mut ends = [path.len()].into_iter().chain(path.rfind_iter("/"));
    ends.find_map(|end| layout.places.get_key_value(&PathKey::from(&path[..end]))).map(|(folder, _)| folder)
}

pub(super) fn scenario_codes(cx: &mut Cx, project: &Project, folder: &Folder) -> Result<Arc<ScenarioCodes>> {
    let Some(file) = file_in(cx, project.root(), folder, "eval.md")? else { return Ok(Arc::default()) };
    cx.memo(file, |cx, file| {
        Ok(file.parse_shared(cx, limits::TEXT_FILE, "", ScenarioCodes::parse)?.unwrap_or_default())
    })
}

/// A scenario with no code of its own has its node's.
pub(super) fn code_of<'a>(own: &'a [Relation], of_node: &'a [Relation]) -> &'a [Relation] {
    if own.is_empty() { of_node } else { own }
}

fn capture(cx: &mut Cx, sources: &Sources, place: &Arc<Place>) -> Result<Captured> {
    if !place.has_own_evals() {
        return Ok((place.clone(), None));
    }
    let threads = remarks::of(cx, &sources.issues)?.get(&place.id).cloned().unwrap_or_default();
    let owner = Owner::of_node(place, &fields::declared(cx, place)?.code);
    Ok((place.clone(), owner.map(|owner| capture::of(cx, &sources.timeline, threads, owner)).transpose()?))
}

/// Judges the readings of all these nodes together, so that each version of a source file is parsed once.
fn judge<'a>(cx: &mut Cx, sources: &Sources, nodes: impl Iterator<Item = &'a Captured>) -> Result<()> {
    let unjudged = nodes.filter_map(|(_, evals)| evals.as_deref()).filter(|evals| evals.counted.get().is_none());
    counts::count_all(cx.run, &sources.timeline.history, &Vec::from_iter(unjudged))
}

/// Its readings have to have been judged.
fn of_node(cx: &mut Cx, sources: &Sources, captured: &Captured) -> Result<Option<Findings>> {
    cx.memo((sources.clone(), captured.clone()), |cx, (sources, (place, evals))| {
        let Some(evals) = evals else { return of_unmeasured(cx, sources, place) };
        let mut found = of_schema(cx, sources, evals)?;
        found.iter_mut().for_each(|it| it.cause = format!("'{}' has a mistake in its eval.md: {}", place.id, it.cause));
        found.extend(of_readings(cx, sources, evals)?);
        found.extend(of_remarks(evals));
        let placed = |it: Found| {
            let line = it.line;
            Found { level: Level::Warn, ..it.in_node_file(place, "eval.md", line) }
        };
        Ok(unless_empty(found.into_iter().map(placed).collect()))
    })
}

fn of_unmeasured(
    cx: &mut Cx,
    Sources { project, timeline, .. }: &Sources,
    place: &Arc<Place>,
) -> Result<Option<Findings>> {
    for listed in fields::declared(cx, place)?.entries().filter(|listed| listed.is_code) {
        if sources::includes(cx, project, timeline, &listed.entry.path)? {
            let cause =
                format!("'{}' has the source file {} in its `code`, and no eval.md", place.id, listed.entry.path);
            let finding =
                Found::warning(LintRule::EvalCoverage, cause, "add one, with a scenario that checks that code");
            return Ok(Some([finding.in_spec(place, Some(listed.line()))].into()));
        }
    }
    Ok(None)
}

fn of_schema(cx: &mut Cx, sources: &Sources, evals: &Evals) -> Result<Vec<Found>> {
    let mut found = scenarios::of_form(cx, &sources.project, &evals.scenarios)?;
    let of_node = if sources.is_for_check { &[] } else { &*evals.owner.code };
    for scenario in &evals.scenarios.list {
        found.extend(scenarios::of_lists(
            cx,
            &sources.project,
            &sources.timeline,
            scenario,
            code_of(&scenario.entries, of_node),
        )?);
    }
    Ok(found)
}

fn of_readings(cx: &mut Cx, sources: &Sources, evals: &Shared<Evals>) -> Result<Vec<Found>> {
    let newest: Map<&str, &Measure> = evals.sidecar.newest.iter().map(|it| (it.scenario.as_str(), it)).collect();
    let stale: Map<_, _> = evals.counted.get().expect("the node has been judged").stale.iter().copied().collect();
    let (id, mut found) = (&evals.owner.id, Vec::new());
    for (place, scenario) in evals.scenarios.list.iter().enumerate() {
        let (name, tags) = (&scenario.shown.name, scenario.shown.tags.join(","));
        let start = format!("'{id}' scenario '{name}'{}", if tags.is_empty() { tags } else { format!(" [{tags}]") });
        let remedy = || format!("run it, and add its result with `spex eval add {id}`");
        let mut add = |it: Found| {
            found.push(Found { line: Some(scenario.line), evals: Some(evals.clone()), ..it.with_scenario(name) })
        };
        let Some(measure) = newest.get(name.as_str()) else {
            add(Found::warning(LintRule::EvalMissing, format!("{start} has no eval yet"), remedy()));
            continue;
        };
        // The board's counts leave out a reading with no verdict.
        let axis = match measure.verdict {
            Some(_) => stale.get(&place).copied(),
            None => explain::state(cx.run, &mut FileVersions::new(cx.run, &evals.history), evals, measure)?
                .reasons
                .first()
                .copied(),
        };
        if let Some(axis) = axis {
            let finding = Found::warning(
                LintRule::EvalDrift,
                format!("{start} is stale ({})", in_words(axis, measure)),
                remedy(),
            );
            add(Found { kind: readings::STALE, ..finding.about(readings::subject_of_stale(evals, measure)) });
        }
        if sources.is_for_check {
            readings::findings(evals, measure).into_iter().for_each(add);
        }
    }
    Ok(found)
}

fn in_words(axis: StaleAxis, measure: &Measure) -> String {
    let commit: String = measure.code_sha.chars().take(8).collect();
    match axis {
        StaleAxis::Anchor => format!("the measured commit {commit} is not in the repository"),
        StaleAxis::Code => format!("its code has changed since {commit}"),
        StaleAxis::Scenario => format!("its text has changed since {commit}"),
        StaleAxis::Remark => "a remark on it is unresolved, or was resolved after the reading".into(),
    }
}

fn of_remarks(evals: &Evals) -> Option<Found> {
    let is_known =
        |name: &str| evals.scenarios.named(name).is_some() || evals.sidecar.newest.iter().any(|it| it.scenario == name);
    let remarked = evals.threads.iter().filter(|(_, thread)| thread.replies.iter().any(|reply| reply.remark.is_some()));
    let lost: Vec<_> = remarked.map(|(name, _)| name).filter(|name| !is_known(name)).collect();
    let cause = format!(
        "'{}' has remarks on {}, which it no longer declares",
        evals.owner.id,
        listed(lost.iter().map(|name| quoted(name)))
    );
    let finding =
        Found::warning(LintRule::EvalDangling, cause, "retract the remarks, or give the scenario its old name");
    (!lost.is_empty()).then(|| finding.about_each(lost))
}
