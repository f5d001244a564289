//! Why a reading is stale, down to the commits and selectors.

use super::capture::{Evals, Standing};
use super::judge::Judge;
use super::lines::{Measure, Verdict};
use crate::anchors::FileVersions;
use crate::base::{Result, Run, text};
use crate::history::Ancestors;
use crate::history::touches::commits_of;
use crate::spec::drift::commit_info;
use crate::spec::relations::Relation;
use crate::types::{CommitHit, JudgedScenario, ReadingInfo, StaleAxis, StaleFile, UndeclaredScenario};

/// The newest reading of each declared scenario that has one, in the order of `eval.md`.
pub fn newest_of_declared(evals: &Evals) -> Vec<&Measure> {
    let newest: crate::base::Map<_, _> = evals.sidecar.newest.iter().map(|it| (it.scenario.as_str(), it)).collect();
    let names = text::distinct(evals.scenarios.list.iter().map(|scenario| scenario.shown.name.as_str()));
    names.iter().filter_map(|name| newest.get(name).copied()).collect()
}

pub fn undeclared(evals: &Evals) -> Vec<UndeclaredScenario> {
    let all = evals.sidecar.newest.iter().zip(&evals.sidecar.reading_counts);
    all.filter(|(measure, _)| evals.scenarios.named(&measure.scenario).is_none())
        .map(|(measure, &readings)| UndeclaredScenario {
            scenario: measure.scenario.clone(),
            reading: reading_info(evals, measure),
            readings,
        })
        .collect()
}

fn reading_info(evals: &Evals, measure: &Measure) -> ReadingInfo {
    ReadingInfo {
        code_sha: evals.tidied(&measure.code_sha).map_or_else(|| measure.code_sha.clone(), |id| id.to_string()),
        ts: measure.time.clone(),
        passed: measure.verdict.map(|verdict| verdict == Verdict::Pass),
    }
}

/// `versions` is shared between readings, so that each version of a file is parsed once.
pub fn state(run: &Run, versions: &mut FileVersions, evals: &Evals, measure: &Measure) -> Result<JudgedScenario> {
    let (mut judge, standing) = (Judge::new(evals, run), evals.standing(&measure.code_sha));
    let mut files = Vec::new();
    for entry in evals.entries(&measure.scenario) {
        match standing {
            Standing::Lost => {}
            Standing::On(commit) => {
                files.extend(changed_since(run, versions, evals, entry, &evals.history.ancestors(commit))?);
            }
            // No commit leads from there to here, so selectors play no part, and the files are only compared.
            Standing::Off(commit) if judge.differs(&commit, &entry.path)? => {
                let seen = evals.history.ancestors(evals.history.load(run, &commit)?);
                let commits = all_commits(run, evals, entry, &seen)?;
                files.push(StaleFile { file: entry.path.clone(), commits, problems: Vec::new() });
            }
            Standing::Off(_) => {}
        }
    }
    let axes = [
        (StaleAxis::Anchor, standing == Standing::Lost),
        (StaleAxis::Code, !files.is_empty()),
        (StaleAxis::Scenario, judge.scenario_applies(measure, standing)?),
        (StaleAxis::Remark, judge.remark_applies(measure)),
    ];
    let reasons: Vec<_> = axes.into_iter().filter(|(_, applies)| *applies).map(|(axis, _)| axis).collect();
    let cause = reasons.iter().map(|&axis| in_words(axis, standing, &files)).collect::<Vec<_>>().join(", and ");
    Ok(JudgedScenario {
        scenario: measure.scenario.clone(),
        reading: reading_info(evals, measure),
        reasons,
        cause,
        files,
    })
}

fn all_commits(run: &Run, evals: &Evals, entry: &Relation, seen: &Ancestors) -> Result<Vec<CommitHit>> {
    let commits = commits_of(&evals.history, run, evals.pasts[&entry.path].window(seen))?;
    let hit = |commit| Ok(CommitHit { commit: commit_info(run, &evals.history, commit)?, selectors: Vec::new() });
    commits.into_iter().map(hit).collect()
}

fn changed_since(
    run: &Run,
    versions: &mut FileVersions,
    evals: &Evals,
    entry: &Relation,
    seen: &Ancestors,
) -> Result<Option<StaleFile>> {
    let (mut commits, mut problems) = (all_commits(run, evals, entry, seen)?, Vec::new());
    if !commits.is_empty() && !entry.selectors.is_empty() {
        let faults = evals.sources[&entry.path].faults(versions, &entry.selectors)?;
        problems.extend(faults.into_iter().map(|fault| fault.cause));
        for touch in evals.pasts[&entry.path].window(seen) {
            if !touch.counts(&evals.history, run)? {
                continue;
            }
            let (hits, id) = (versions.hits_of(touch)?, evals.history.oid(touch.commit).to_string());
            if let Some(CommitHit { selectors, .. }) = commits.iter_mut().find(|hit| hit.commit.id == id) {
                selectors.extend(entry.selectors.iter().filter(|selector| hits.includes(selector)).cloned());
                *selectors = text::distinct(std::mem::take(selectors));
            }
        }
        commits.retain(|hit| !hit.selectors.is_empty() || !problems.is_empty());
    }
    Ok((!commits.is_empty()).then(|| StaleFile { file: entry.path.clone(), commits, problems }))
}

fn in_words(axis: StaleAxis, standing: Standing, files: &[StaleFile]) -> String {
    match axis {
        StaleAxis::Anchor => "the commit that was measured is not in the repository".into(),
        StaleAxis::Scenario => "the scenario's text has changed since the reading".into(),
        StaleAxis::Remark => "a remark on the scenario is unresolved, or was resolved after the reading".into(),
        StaleAxis::Code => {
            let names = files.iter().flat_map(changed_names).collect::<Vec<_>>().join(", ");
            match standing {
                Standing::Off(_) => {
                    format!("the commit that was measured is on another branch, and differs in {names}")
                }
                _ => format!("{names} changed after the reading"),
            }
        }
    }
}

/// Each `file#selector` that was hit, or else the file.
fn changed_names(file: &StaleFile) -> Vec<String> {
    let selectors = text::distinct(file.commits.iter().flat_map(|hit| &hit.selectors));
    if selectors.is_empty() {
        return vec![file.file.clone()];
    }
    selectors.iter().map(|selector| format!("{}#{selector}", file.file)).collect()
}
