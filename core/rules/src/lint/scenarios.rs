//! The rule that an `eval.md` is well formed, and that what it lists exists.

use super::found::listed;
use super::{Found, Project, relations, selectors};
use crate::anchors::FileVersions;
use crate::base::Result;
use crate::base::diagnostic::quoted;
use crate::evals::scenarios::{Scenario, Scenarios};
use crate::history::Timeline;
use crate::memo::Cx;
use crate::spec::relations::{Relation, group};
use crate::types::LintRule;

const RULE: LintRule = LintRule::EvalSchema;

/// The errors in the file itself. Each has a line, and neither a node nor a path yet.
pub fn of_form(cx: &mut Cx, project: &Project, scenarios: &Scenarios) -> Result<Vec<Found>> {
    let (settings, mut found) = (project.settings(cx)?, Vec::new());
    for mistake in &scenarios.mistakes.0 {
        let finding =
            Found::error(RULE, &mistake.cause, mistake.remedy.clone()).with_code(mistake.code).about(&mistake.cause);
        found.push(Found { line: Some(mistake.line as u32 + 1), ..finding });
    }
    let allowed = &settings.scenario_tags;
    for scenario in &scenarios.list {
        for tag in scenario.shown.tags.iter().filter(|tag| !allowed.is_empty() && !allowed.contains(tag)) {
            let cause = format!("{} has the unknown tag {}", named(scenario), quoted(tag));
            let remedy = format!("use one of {}, or add it to lint.scenarioTags in {}", listed(allowed), settings.path);
            found.push(in_field(Found::error(RULE, cause, remedy).about(tag), scenario, "tags"));
        }
        if let Some(test) = &scenario.shown.test {
            found.extend(if_missing(cx, project, scenario, "test", &test.path)?);
        }
    }
    Ok(found)
}

/// The errors in what one scenario lists. `code` is its own, or its node's.
pub fn of_lists(
    cx: &mut Cx,
    project: &Project,
    timeline: &Timeline,
    scenario: &Scenario,
    code: &[Relation],
) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for entry in group("related", &scenario.related).entries {
        found.extend(if_missing(cx, project, scenario, "related", &entry.path)?);
    }
    for (_, problem) in group("code", &scenario.shown.code).problems {
        found.push(in_field(relations::of_problem(RULE, &named(scenario), &problem), scenario, "code"));
    }
    for entry in code {
        if let Some(finding) = if_missing(cx, project, scenario, "code", &entry.path)? {
            found.push(finding);
        } else if !entry.selectors.is_empty() {
            let source = selectors::source(cx, project, timeline, &entry.path)?;
            for fault in source.faults(&mut FileVersions::new(cx.run, &timeline.history), &entry.selectors)? {
                found.push(in_field(selectors::of_fault(RULE, &named(scenario), &entry.path, fault), scenario, "code"));
            }
        }
    }
    Ok(found)
}

fn if_missing(cx: &mut Cx, project: &Project, scenario: &Scenario, key: &str, path: &str) -> Result<Option<Found>> {
    if project.has(cx, path)? {
        return Ok(None);
    }
    let cause = format!("{} has {path} in its `{key}`, and there is no such file or folder", named(scenario));
    Ok(Some(in_field(Found::error(RULE, cause, "correct the path, or remove it").about(path), scenario, key)))
}

fn named(scenario: &Scenario) -> String {
    format!("the scenario {}", quoted(&scenario.shown.name))
}

fn in_field(finding: Found, scenario: &Scenario, key: &str) -> Found {
    Found { line: Some(scenario.line_of(key)), ..finding.with_scenario(&scenario.shown.name) }
}
