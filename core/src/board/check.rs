//! What one view has made worse than an earlier one.

use std::path::Path;
use std::sync::Arc;

use super::structure::{Node, Structure};
use crate::anchors::{self, FileVersions};
use crate::base::diagnostic::quoted;
use crate::base::{Diagnostic, DiagnosticCode, Error, Map, Result, Run, Set, text};
use crate::evals::capture::{Evals, Standing};
use crate::evals::explain;
use crate::evals::lines::{Measure, Verdict};
use crate::git::Oid;
use crate::history::Ancestors;
use crate::memo::Diagnostics;
use crate::spec::drift::commit_info;
use crate::types::{CommitInfo, Finding};

pub const DEEPEN: &str = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`";

/// The project before the change, or after it.
pub struct Side {
    pub commit: Option<Oid>,
    pub structure: Arc<Structure>,
    pub diagnostics: Diagnostics,
}

fn too_shallow(lack: &str) -> Error {
    Error::repository(format!("the history is too shallow to check this change, because {lack}; {DEEPEN}"))
}

/// Where the change left `other`, which the user knows as `name`.
pub fn merge_base(run: &Run, after: &Side, other: Oid, name: &str) -> Result<Oid> {
    let history = &after.structure.history;
    let (tip, other) = (history.load(run, &after.commit.unwrap_or(other))?, history.load(run, &other)?);
    let Some(base) = history.merge_base(tip, other) else {
        return Err(if history.is_shallow() {
            too_shallow(&format!("its merge base with {name} was not fetched"))
        } else {
            Error::invalid(format!(
                "the change shares no commit with {name}; use the branch that it was started from as the base"
            ))
        });
    };
    if history.ancestors(tip).without(&history.ancestors(base)).commits().any(|it| history.is_shallow_boundary(it)) {
        return Err(too_shallow("some of its own commits were not fetched"));
    }
    Ok(history.oid(base))
}

/// A node after the change, and what it was before.
type Pair<'a> = (Option<&'a Node>, &'a Node);

pub fn findings(run: &Run, before: &Side, after: &Side) -> Result<Vec<Finding>> {
    let history = &after.structure.history;
    let old_commits = before.commit.map(|id| history.load(run, &id)).transpose()?;
    let old_commits = old_commits.map(|commit| history.ancestors(commit)).unwrap_or_default();
    let pairs = pair(&before.structure, &after.structure);
    // Both sides come from one graph of memos, so a node that the change has not reached is the same value in both.
    let reached: Vec<Pair> = pairs.iter().copied().filter(|(old, new)| *old != Some(*new)).collect();
    let of_nodes = run.map(&reached, |&(old, new)| {
        let mut found = drift(run, (&before.structure, old), (&after.structure, new), &old_commits)?;
        if let Some((old, evals)) = old.and_then(|old| old.evals.as_ref()).zip(new.evals.as_ref()) {
            found.extend(worse_evals(run, old, evals)?);
        }
        Ok(found)
    });
    let mut found = of_nodes.into_iter().collect::<Result<Vec<_>>>()?.concat();
    found.extend(new_diagnostics(run, before, after, &pairs, &reached)?);
    Ok(found)
}

/// A node is known by its folder or else its id. One whose folder was renamed is known by what its spec declares.
fn pair<'a>(before: &'a Structure, after: &'a Structure) -> Vec<Pair<'a>> {
    let folder = |node: &'a Node| &*node.fields.place.folder.path;
    let mut unpaired: Map<_, _> = before.nodes().map(|node| (folder(node), node)).collect();
    let mut pairs: Vec<Pair> = after.nodes().map(|node| (unpaired.remove(folder(node)), node)).collect();
    let mut gone: Vec<_> = before.nodes().filter(|node| unpaired.contains_key(folder(node))).collect();
    let likenesses: [fn(&Node, &Node) -> bool; 2] =
        [|a, b| a.fields.place.id == b.fields.place.id, |a, b| a.fields.declared == b.fields.declared];
    for is_like in likenesses {
        for (old, new) in pairs.iter_mut().filter(|(old, _)| old.is_none()) {
            *old = gone.iter().position(|other| is_like(other, new)).map(|place| gone.remove(place));
        }
    }
    pairs
}

fn drift(
    run: &Run,
    (before, old): (&Structure, Option<&Node>),
    (after, new): (&Structure, &Node),
    old_commits: &Ancestors,
) -> Result<Vec<Finding>> {
    let old_drift = old.iter().flat_map(|node| &node.fields.code_behind).flat_map(|behind| &behind.commits);
    let old_drift: Set<Oid> = old_drift.map(|&commit| before.history.oid(commit)).collect();
    let is_new = |commit| match old {
        Some(_) => !old_drift.contains(&after.history.oid(commit)),
        None => !old_commits.contains(commit),
    };
    let (id, spec, mut found) = (&new.fields.place.id, new.fields.place.path(), Vec::new());
    for behind in &new.fields.code_behind {
        let commits = behind.commits.iter().filter(|&&commit| is_new(commit));
        let commits = commits.map(|&commit| commit_info(run, &after.history, commit)).collect::<Result<Vec<_>>>()?;
        if !commits.is_empty() {
            found.push(Finding {
                node: Some(id.to_string()),
                kind: "drift".into(),
                path: behind.file.clone(),
                line: None,
                scenario: None,
                cause: format!("{} changed, and the spec of {} has not changed since", behind.file, quoted(id)),
                remedy: format!("update {spec} or, if it is still right, end the commit message with `Spec-OK: {id}`"),
                commits,
            });
        }
    }
    Ok(found)
}

fn worse_evals(run: &Run, old: &Evals, new: &Evals) -> Result<Vec<Finding>> {
    let passed = explain::newest_of_declared(old).into_iter().filter(|it| it.verdict == Some(Verdict::Pass));
    let passed: Map<_, _> = passed.map(|measure| (&measure.scenario, measure)).collect();
    let in_folder = |name| String::from_utf8_lossy(&new.owner.folder.path_of(name)).into_owned();
    let (mut versions, mut found) = (FileVersions::new(run, &new.history), Vec::new());
    for measure in explain::newest_of_declared(new) {
        let name = &measure.scenario;
        let Some(&earlier) = passed.get(name) else { continue };
        let scenario = format!("the scenario {} of {}", quoted(name), quoted(&new.owner.id));
        let finding = |kind: &str, file, cause, remedy, commits| Finding {
            node: Some(new.owner.id.to_string()),
            kind: kind.into(),
            path: in_folder(file),
            line: None,
            scenario: Some(name.clone()),
            cause,
            remedy,
            commits,
        };
        if measure.verdict == Some(Verdict::Fail) {
            let cause = format!("{scenario} used to pass, and its newest result is a failure");
            found.push(finding(
                "failing",
                "evals.ndjson",
                cause,
                "fix the code, and run the scenario again".into(),
                vec![],
            ));
            continue;
        }
        if is_past_shallow_boundary(old, earlier) && (earlier != measure || differs_in_subject(old, new, name)) {
            return Err(too_shallow(&format!("the commits since {scenario} was measured were not all fetched")));
        }
        if is_fresh(old, name) && !is_fresh(new, name) {
            let state = explain::state(run, &mut versions, new, measure)?;
            if state.reasons.is_empty() {
                // Its newest reading is fresh, and has no verdict.
                continue;
            }
            let hits = state.files.iter().flat_map(|file| &file.commits);
            let commits: Vec<CommitInfo> = text::distinct(hits.map(|hit| hit.commit.clone()));
            let cause = format!("{scenario} passed, and is now stale: {}", state.cause);
            let remedy = format!("run the scenario again, and add its result to {}", in_folder("evals.ndjson"));
            found.push(finding("stale", "eval.md", cause, remedy, commits));
        }
    }
    Ok(found)
}

/// Whether the board counts the scenario as a fresh pass.
fn is_fresh(evals: &Evals, scenario: &str) -> bool {
    let mut passing = evals.counted.get().into_iter().flat_map(|counted| &counted.passing);
    passing.any(|&place| evals.scenarios.list[place].shown.name == scenario)
}

/// Whether the reading may seem stale only because commits were not fetched, which would hide what the change does to it.
fn is_past_shallow_boundary(evals: &Evals, measure: &Measure) -> bool {
    let history = &evals.history;
    if !history.is_shallow() || is_fresh(evals, &measure.scenario) {
        return false;
    }
    let Standing::On(commit) = evals.standing(&measure.code_sha) else { return true };
    let seen = history.ancestors(commit);
    let mut touches = evals.entries(&measure.scenario).iter().flat_map(|entry| evals.pasts[&entry.path].window(&seen));
    touches.any(|touch| history.is_shallow_boundary(touch.commit))
}

/// Whether the change has reached the scenario's text or one of its files.
fn differs_in_subject(old: &Evals, new: &Evals, name: &str) -> bool {
    old.scenarios.named(name) != new.scenarios.named(name)
        || old.entries(name) != new.entries(name)
        || old.entries(name).iter().any(|entry| *old.pasts[&entry.path] != *new.pasts[&entry.path])
}

/// The side's diagnostics, with the broken selectors of these nodes.
fn diagnostics_of<'a>(run: &Run, side: &Side, nodes: impl Iterator<Item = &'a Node>) -> Result<Vec<Diagnostic>> {
    let mut found = anchors::check(run, &side.structure.history, nodes.flat_map(Node::selector_entries).collect())?;
    side.diagnostics.collect_into(&mut found);
    // These speak of the clone, and no change to the project causes or mends them.
    found.retain(|it| !matches!(it.code, DiagnosticCode::BlobUnreadable | DiagnosticCode::MainBranchMissing));
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

fn new_diagnostics(run: &Run, before: &Side, after: &Side, pairs: &[Pair], reached: &[Pair]) -> Result<Vec<Finding>> {
    let folder = |node: &Node| node.fields.place.folder.entry.path().to_owned();
    let old_folders: Map<_, _> = pairs.iter().filter_map(|(old, new)| Some((folder(new), folder((*old)?)))).collect();
    // Lines shift, and so does the number of flaws that are not listed. Neither makes a problem new.
    let identity = |path: &Path, it: &Diagnostic| {
        (
            path.to_owned(),
            it.code,
            if it.code == DiagnosticCode::MoreDiagnostics { "".into() } else { it.cause.clone() },
        )
    };
    let mut known: Map<_, usize> = Map::default();
    for diagnostic in diagnostics_of(run, before, reached.iter().filter_map(|(old, _)| *old))? {
        *known.entry(identity(&diagnostic.path, &diagnostic)).or_default() += 1;
    }
    let mut found = Vec::new();
    for diagnostic in diagnostics_of(run, after, reached.iter().map(|(_, new)| *new))? {
        let path = &diagnostic.path;
        let old_folder = path.parent().and_then(|folder| old_folders.get(folder));
        let old_path =
            old_folder.zip(path.file_name()).map_or_else(|| path.clone(), |(folder, name)| folder.join(name));
        if let Some(count @ 1..) = known.get_mut(&identity(&old_path, &diagnostic)) {
            *count -= 1;
            continue;
        }
        found.push(Finding {
            node: owner(&diagnostic, pairs, reached).map(|node| node.fields.place.id.to_string()),
            kind: diagnostic.code.name().into(),
            path: path.strip_prefix(&after.structure.root).unwrap_or(path).to_string_lossy().into(),
            line: diagnostic.line,
            scenario: None,
            cause: diagnostic.cause,
            remedy: diagnostic.remedy,
            commits: Vec::new(),
        });
    }
    Ok(found)
}

/// The node whose folder the diagnostic is about, or else one whose selectors point into its file.
fn owner<'a>(diagnostic: &Diagnostic, pairs: &[Pair<'a>], reached: &[Pair<'a>]) -> Option<&'a Node> {
    let path = diagnostic.path.as_path();
    let in_folder = |folder: &Path| pairs.iter().find(|(_, node)| node.fields.place.folder.entry.path() == folder);
    let with_selector = |is_meant: &dyn Fn(&String) -> bool| {
        reached.iter().find(|(_, node)| {
            node.selector_entries().any(|(source, selectors)| source.path() == path && selectors.iter().any(is_meant))
        })
    };
    let pair = path.ancestors().take(2).find_map(in_folder);
    let pair = pair.or_else(|| with_selector(&|selector| diagnostic.cause.contains(&quoted(selector))));
    pair.or_else(|| with_selector(&|_| true)).map(|(_, node)| *node)
}
