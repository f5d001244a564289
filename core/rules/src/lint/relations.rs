//! The rules for what one spec lists in `code` and `related`, selectors aside.

use std::sync::Arc;

use super::found::listed;
use super::{ByNode, Findings, Found, Project, unless_empty};
use crate::base::Result;
use crate::base::diagnostic::quoted;
use crate::memo::Cx;
use crate::spec::fields;
use crate::spec::layout::Place;
use crate::types::LintRule;

pub fn findings(cx: &mut Cx, project: &Project) -> Result<ByNode<Findings>> {
    project.by_node(cx, project.clone(), |cx, project, place| {
        cx.memo((project.clone(), place.clone()), |cx, (project, place)| of_node(cx, project, place).map(unless_empty))
    })
}

fn of_node(cx: &mut Cx, project: &Project, place: &Arc<Place>) -> Result<Vec<Found>> {
    let (declared, mut found) = (fields::declared(cx, place)?, Vec::new());
    for (problem, &line) in declared.problems.iter().zip(&declared.lines.problems) {
        found.push(of_problem(LintRule::Integrity, &quoted(&place.id), problem).in_spec(place, Some(line)));
    }
    for listed in declared.entries() {
        let path = &listed.entry.path;
        if !project.has(cx, path)? {
            let cause = format!(
                "{} lists {path} in `{}`, and there is no such file or folder",
                quoted(&place.id),
                listed.key()
            );
            let finding = Found::error(LintRule::Integrity, cause, "correct the path, or remove the entry");
            found.push(finding.with_file(path).in_spec(place, Some(listed.line())));
        }
    }
    if let Some(second) = declared.entries().nth(1).filter(|second| second.is_code) {
        let paths = listed(declared.code.iter().map(|entry| &entry.path));
        let cause = format!(
            "{} has {} paths in `code`, and a node may have only one: {paths}",
            quoted(&place.id),
            declared.code.len()
        );
        let finding = Found::error(
            LintRule::OneGovern,
            cause,
            "keep the one that it describes, and move the others to `related`",
        );
        found.push(finding.in_spec(place, Some(second.line())));
    }
    Ok(found)
}

/// An error for one of the problems that the board shows of a list. `owner` says whose list it is.
pub fn of_problem(rule: LintRule, owner: &str, problem: &str) -> Found {
    let (cause, remedy) = problem.rsplit_once(" — ").unwrap_or((problem, "correct the entry"));
    Found::error(rule, format!("{owner} {cause}"), remedy.to_string()).about(problem)
}
