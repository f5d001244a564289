//! The nodes that govern and reference a file, and the scenarios that depend on it. It needs no history.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::Project;
use super::evals::{code_of, scenario_codes};
use crate::anchors;
use crate::base::diagnostic::quoted;
use crate::base::{Error, ErrorExt, Result, text};
use crate::evals::capture::Owner;

use crate::inputs::Entry;
use crate::memo::Cx;
use crate::spec::fields;
use crate::spec::layout::Place;
use crate::spec::relations::{Relation, claims};
use crate::types::{DependentScenario, OwnersReport, OwnersRequest, OwningNode, PathOwners};

/// `start` is the folder that the host named.
pub fn report(cx: &mut Cx, project: &Project, start: &Entry, request: &OwnersRequest) -> Result<OwnersReport> {
    let max_owners = project.settings(cx)?.max_owners;
    let nodes = project.by_node(
        cx,
        (project.clone(), request.scenarios != Some(false)),
        |cx, (project, wants_scenarios), place| {
            let scenarios =
                place.evals.as_ref().filter(|_| *wants_scenarios).map(|folder| scenario_codes(cx, project, folder));
            Ok(Some((place.clone(), fields::declared(cx, place)?, scenarios.transpose()?)))
        },
    )?;
    let mut paths = Vec::new();
    for given in &request.paths {
        let (path, line) = locate(cx, project, start, given)?;
        let mut owners =
            PathOwners { path, line, governors: Vec::new(), references: Vec::new(), scenarios: Vec::new() };
        for (place, declared, scenarios) in nodes.values() {
            let node = |selectors| owning_node(place, &declared.desc, selectors);
            let governing = claiming(cx, project, &declared.code, &owners)?;
            owners.governors.extend(governing.map(node));
            let referencing = claiming(cx, project, &declared.related, &owners)?;
            owners.references.extend(referencing.map(node));
            let Some((scenarios, owner)) = scenarios.as_ref().zip(Owner::of_node(place, &declared.code)) else {
                continue;
            };
            for (name, own) in &scenarios.0 {
                if let Some(selectors) = claiming(cx, project, code_of(own, &owner.code), &owners)? {
                    let (node, scenario) = (place.id.to_string(), name.clone());
                    owners.scenarios.push(DependentScenario { node, scenario, selectors, inherited: own.is_empty() });
                }
            }
        }
        paths.push(owners);
    }
    Ok(OwnersReport { max_owners, paths })
}

fn owning_node(place: &Arc<Place>, desc: &str, selectors: Vec<String>) -> OwningNode {
    OwningNode { node: place.id.to_string(), spec: place.path(), desc: desc.into(), selectors }
}

/// The selectors with which these entries claim the file or its line, of which there are none if one claims all of it.
fn claiming(cx: &mut Cx, project: &Project, entries: &[Relation], asked: &PathOwners) -> Result<Option<Vec<String>>> {
    let mut selectors = Vec::new();
    for entry in entries.iter().filter(|entry| claims(&entry.path, &asked.path)) {
        if entry.selectors.is_empty() {
            return Ok(Some(Vec::new()));
        }
        selectors.extend_from_slice(&entry.selectors);
    }
    if let Some(line) = asked.line.filter(|_| !selectors.is_empty()) {
        selectors = anchors::holding_line(cx, project.root(), &asked.path, line, &selectors)?;
    }
    Ok((!selectors.is_empty()).then(|| text::distinct(selectors)))
}

/// The path from the project's top folder, and the line. A path outside the project stays absolute.
fn locate(cx: &mut Cx, project: &Project, start: &Entry, given: &str) -> Result<(String, Option<u32>)> {
    let root = project.root();
    let is_number = |(_, digits): &(&str, &str)| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let (path, line) = match given.rsplit_once(':').filter(is_number) {
        Some((path, digits)) if !start.resolve(cx, given)?.exists(cx) => {
            let no_line = || Error::invalid(format!("{} names no line; lines are counted from 1", quoted(given)));
            (path, Some(digits.parse().ok().filter(|line| *line > 0).ok_or_else(no_line)?))
        }
        _ => (given, None),
    };
    if path.is_empty() {
        return Err(Error::invalid("a path is empty; name a file of the project"));
    }
    let from = if start.resolve(cx, path)?.exists(cx) { start } else { root };
    let mut absolute = without_dots(&from.path().join(path));
    if !absolute.starts_with(root.path()) {
        // It may reach the project through a link.
        for folder in absolute.clone().ancestors() {
            if root.resolve(cx, folder)? == *root {
                absolute = root.path().join(absolute.strip_prefix(folder).expect("it is an ancestor"));
                break;
            }
        }
    }
    Ok((absolute.strip_prefix(root.path()).unwrap_or(&absolute).to_string_lossy().into(), line))
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}
