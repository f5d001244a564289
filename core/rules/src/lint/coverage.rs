//! The rules on how many specs list a file: none, or too many.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use bstr::ByteSlice;

use super::found::{count, listed};
use super::settings::LintSettings;
use super::{ByNode, Findings, Found, Project, sources};
use crate::base::{Result, Set};
use crate::history::Timeline;
use crate::memo::Cx;
use crate::spec::fields;
use crate::spec::relations::Relation;
use crate::types::LintRule;

/// What one spec lists.
#[derive(PartialEq)]
pub struct Lists {
    pub code: Arc<[Relation]>,
    pub related: Arc<[Relation]>,
}

/// It stays as it is when anything else in a spec changes.
pub fn lists(cx: &mut Cx, project: &Project) -> Result<ByNode<Arc<Lists>>> {
    project.by_node(cx, (), |cx, (), place| {
        let declared = fields::declared(cx, place)?;
        Ok(Some(Arc::new(Lists { code: declared.code.clone(), related: declared.related.clone() })))
    })
}

/// The paths that are in some node's `code`.
pub fn governed(lists: &ByNode<Arc<Lists>>) -> Set<&str> {
    lists.values().flat_map(|lists| lists.code.iter()).map(|entry| entry.path.as_str()).collect()
}

pub fn findings(cx: &mut Cx, project: &Project, timeline: &Timeline) -> Result<Findings> {
    cx.memo((project.clone(), timeline.clone()), |cx, (project, timeline)| {
        let (settings, sources, lists) =
            (project.settings(cx)?, sources::all(cx, project, timeline)?, lists(cx, project)?);
        let mut covered = governed(&lists);
        covered.extend(lists.values().flat_map(|lists| lists.related.iter()).map(|entry| entry.path.as_str()));
        let paths = sources.keys().map(|path| path.to_str_lossy());
        let mut found: Vec<_> = paths.filter(|path| !covered.contains(&**path)).map(|path| uncovered(&path)).collect();
        if sources.is_empty() {
            found.push(without_sources(&settings));
        }
        found.extend(too_many_owners(
            LintRule::Owners,
            "node",
            &settings,
            lists.values().flat_map(|it| it.code.iter()),
        ));
        Ok(found.into())
    })
}

pub fn uncovered(path: &str) -> Found {
    let remedy = "add it to the `code` or `related` of a spec";
    Found::warning(LintRule::Coverage, format!("no spec lists {path}"), remedy).with_file(path).at(path)
}

fn without_sources(settings: &LintSettings) -> Found {
    let finding = if settings.governed_roots.is_empty() {
        let cause = "lint.governedRoots names no folder, so no file is expected to have a spec";
        Found::warning(LintRule::Coverage, cause, r#"name the folders of your code there, or "." for all"#)
    } else {
        let cause = format!(
            "there is no source file in {}, so no file is expected to have a spec",
            listed(&settings.governed_roots)
        );
        Found::warning(
            LintRule::Coverage,
            cause,
            "name the folders of your code in lint.governedRoots, and check the globs beside it",
        )
    };
    finding.at(&settings.path)
}

/// One warning for all the files that too many of these entries list whole. `owner` says what each entry belongs to.
pub fn too_many_owners<'a>(
    rule: LintRule,
    owner: &str,
    settings: &LintSettings,
    entries: impl Iterator<Item = &'a Relation>,
) -> Option<Found> {
    let mut owners: BTreeMap<&str, usize> = BTreeMap::new();
    for entry in entries.filter(|entry| entry.selectors.is_empty()) {
        *owners.entry(&entry.path).or_default() += 1;
    }
    let mut over: Vec<_> = owners.into_iter().filter(|(_, number)| *number > settings.max_owners).collect();
    over.sort_by_key(|(_, number)| Reverse(*number));
    let (worst, _) = over.first()?;
    let cause = format!(
        "more than {} have the same whole file in their `code`: {}",
        count(settings.max_owners, owner),
        listed(over.iter().map(|(path, number)| format!("{path} ({number})")))
    );
    let finding = Found::warning(rule, cause, "split the file, or narrow each entry with a `#name`");
    Some(finding.about_each(over.iter().map(|(path, _)| *path)).at(*worst))
}
