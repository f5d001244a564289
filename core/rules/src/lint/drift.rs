//! The rules for files that have changed since their spec did.

use std::sync::Arc;

use super::found::{Subject, count, listed};
use super::{ByNode, Findings, Found, Project, unless_empty};
use crate::base::Result;
use crate::base::diagnostic::quoted;
use crate::git::Oid;
use crate::history::{CommitId, Timeline};
use crate::memo::Cx;
use crate::spec::drift::{self, Excused};
use crate::spec::fields::{self, ListedEntry};
use crate::spec::layout::Place;
use crate::types::LintRule;

/// The commits that count as drift for one path of a node, newest first.
pub fn commits(cx: &mut Cx, timeline: &Timeline, place: &Arc<Place>, path: &str) -> Result<Vec<CommitId>> {
    let Some(versions) = drift::versions(cx, timeline, &place.folder.path_of("spec.md"))? else {
        return Ok(Vec::new());
    };
    let behind = Excused::for_node(cx, timeline, &place.id, versions.latest).behind(cx, timeline, path)?;
    Ok(behind.map(|behind| behind.commits).unwrap_or_default())
}

/// A warning that these commits have changed `what`, which is the entry or a part of it.
pub fn finding(
    rule: LintRule,
    timeline: &Timeline,
    place: &Arc<Place>,
    entry: ListedEntry,
    what: &str,
    commits: &[CommitId],
) -> Found {
    let (id, commits) = (&place.id, timeline.history.newest_first(commits));
    // The staged changes are a commit that git does not have, whose id would change with the clock.
    let name = |commit: &Oid| match timeline.store.objects.unwritten(commit) {
        Some(_) => "the staged changes".into(),
        None => commit.to_hex_with_len(8).to_string(),
    };
    let cause = format!(
        "{what} has changed in {} since the spec of {} did: {}",
        count(commits.len(), "commit"),
        quoted(id),
        listed(commits.iter().map(name))
    );
    let remedy = format!("update the spec or, if it is still right, give the commit the trailer `Spec-OK: {id}`");
    let finding = Found::warning(rule, cause, remedy).with_file(&entry.entry.path).in_spec(place, Some(entry.line()));
    Found { subjects: commits.into_iter().map(Subject::Commit).collect(), changed: Some(what.into()), ..finding }
}

pub fn findings(cx: &mut Cx, project: &Project, timeline: &Timeline) -> Result<ByNode<Findings>> {
    let warns_of_scoped = project.settings(cx)?.warns_of_scoped_drift;
    project.by_node(cx, (timeline.clone(), warns_of_scoped), |cx, context, place| {
        cx.memo((context.clone(), place.clone()), |cx, ((timeline, warns_of_scoped), place)| {
            let (declared, mut found) = (fields::declared(cx, place)?, Vec::new());
            for listed in
                declared.entries().filter(|it| it.is_code && (*warns_of_scoped || it.entry.selectors.is_empty()))
            {
                let commits = commits(cx, timeline, place, &listed.entry.path)?;
                if !commits.is_empty() {
                    found.push(finding(LintRule::Drift, timeline, place, listed, &listed.entry.path, &commits));
                }
            }
            Ok(unless_empty(found))
        })
    })
}

/// The one warning for all `related` files without selectors. The first that has changed settles it, so the history of the
/// others is never looked at.
pub fn of_related(cx: &mut Cx, project: &Project, timeline: &Timeline) -> Result<Findings> {
    cx.memo((project.clone(), timeline.clone()), |cx, (project, timeline)| {
        if !project.version.rules().has_related_drift {
            return Ok(Findings::default());
        }
        for place in project.layout(cx)?.places() {
            if let Some(found) =
                cx.memo((timeline.clone(), place.clone()), |cx, (timeline, place)| first_related(cx, timeline, place))?
            {
                return Ok(found);
            }
        }
        Ok(Findings::default())
    })
}

fn first_related(cx: &mut Cx, timeline: &Timeline, place: &Arc<Place>) -> Result<Option<Findings>> {
    for listed in fields::declared(cx, place)?.entries().filter(|it| !it.is_code && it.entry.selectors.is_empty()) {
        let path = &listed.entry.path;
        if !commits(cx, timeline, place, path)?.is_empty() {
            let cause = format!(
                "some `related` files have changed since their specs did, such as {path} of {}",
                quoted(&place.id)
            );
            let finding = Found::warning(LintRule::RelatedDrift, cause, "`boardcache why NODE` lists those of a node");
            return Ok(Some([Found { line: Some(listed.line()), ..finding.at(place.path()) }].into()));
        }
    }
    Ok(None)
}
