//! The lint of a commit that is about to be put on a branch.

use std::sync::Arc;

use bstr::ByteSlice;

use super::changes::Changes;
use super::{Findings, Found, Project, coverage, selectors, specs};
use crate::base::diagnostic::Flaws;
use crate::base::{Result, Set, text};
use crate::git::diff::renames::GIT_PAIR_LIMIT;
use crate::git::{Oid, tree};
use crate::history::moves::{Committed, renames_in};
use crate::history::{Blobs, Timeline};
use crate::memo::Cx;
use crate::spec::fields::Declared;
use crate::spec::settings;
use crate::types::LintRule;
use crate::worktrees::local::{SPEC, is_spec};

/// `changes` are the commit's, against any of its parents.
pub fn findings(cx: &mut Cx, project: &Project, timeline: &Timeline, changes: &Changes) -> Result<Vec<Findings>> {
    let mut found = specs::without_selectors(cx, project, timeline)?;
    let places: Vec<_> = project.layout(cx)?.places().cloned().collect();
    let of_node =
        |cx: &mut Cx, place: &_| selectors::of_node(cx, project, timeline, place, &|path| changes.any_claimed_by(path));
    found.push(cx.map(&places, of_node)?.concat().into());
    Ok(found)
}

/// Whether the changes reach a spec, the config, or anything that a spec lists.
pub fn is_claimed(cx: &mut Cx, project: &Project, changes: &Changes) -> Result<bool> {
    let is_own = |path: &str| {
        [".spec", settings::SHARED, settings::LOCAL].contains(&path)
            || (path.starts_with(SPEC) && !path.starts_with(".spec/.issues/"))
    };
    if changes.paths().any(is_own) {
        return Ok(true);
    }
    let lists = coverage::lists(cx, project)?;
    let mut entries = lists.values().flat_map(|lists| lists.code.iter().chain(lists.related.iter()));
    Ok(entries.any(|entry| changes.any_claimed_by(&entry.path)))
}

/// The warnings for a commit that is not claimed.
pub fn of_unclaimed(cx: &mut Cx, project: &Project, changes: &Changes) -> Result<Findings> {
    if !project.version.rules().reports_sources_of_skipped {
        return Ok(Findings::default());
    }
    let (settings, mut found) = (project.settings(cx)?, Vec::new());
    for path in changes.paths().filter(|path| settings.is_source_path(path)) {
        if project.has(cx, path)? {
            found.push(coverage::uncovered(path));
        }
    }
    Ok(found.into())
}

/// An error for each file that has lost its spec on the way from the tree `before` to the tree `after`, which is the project's.
pub fn orphans(cx: &mut Cx, project: &Project, timeline: &Timeline, before: Oid, after: Oid) -> Result<Findings> {
    let (history, run) = (&timeline.history, cx.run);
    let [before, after] = [before, after].map(|tree| history.finder.folder(&history.objects, run, tree, b".spec"));
    let differences = tree::compare(&history.objects, run, SPEC.as_bytes(), before?, after?)?;
    let deleted: Vec<_> = differences.iter().filter(|it| it.after.is_none() && is_spec(&it.path)).collect();
    if deleted.is_empty() {
        return Ok(Findings::default());
    }
    let lists = coverage::lists(cx, project)?;
    let (governed, mut found) = (coverage::governed(&lists), Vec::new());
    for spec in deleted {
        let bytes = Blobs::of(history, run).text(spec.before, &spec.path)?.unwrap_or_default();
        let declared = Declared::parse(&text::decode(&bytes), project.version, &mut Flaws::default());
        for entry in declared.code.iter().filter(|entry| !governed.contains(entry.path.as_str())) {
            if !project.has(cx, &entry.path)? {
                continue;
            }
            let mut items: Vec<_> =
                entry.selectors.iter().map(|selector| format!("{}#{selector}", entry.path)).collect();
            if items.is_empty() {
                items.push(entry.path.clone());
            }
            for item in items {
                let cause = format!("{} is deleted, and leaves {item} in no node's `code`", spec.path.to_str_lossy());
                let finding = Found::error(
                    LintRule::Integrity,
                    cause,
                    "delete that code too, or put it in another node's `code`",
                );
                found.push((&*spec.path, finding.with_file(&entry.path).at(&entry.path)));
            }
        }
    }
    if found.is_empty() {
        return Ok(Findings::default());
    }
    // A spec that has moved is not deleted. Pairing reads blobs, so it waits until it matters.
    let mut contents =
        Committed { cx, repository: &project.repository, blobs: Blobs::of(history, run), assumed: Vec::new() };
    let moved: Set<_> =
        renames_in(&differences, GIT_PAIR_LIMIT, &mut contents)?.iter().map(|(from, _)| from.path).collect();
    Ok(Arc::from_iter(found.into_iter().filter(|(spec, _)| !moved.contains(spec)).map(|(_, finding)| finding)))
}
