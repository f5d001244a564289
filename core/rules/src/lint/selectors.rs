//! The rules for the selectors of a spec: each has to work, and what it names must not have changed since the spec did.

use std::slice;
use std::sync::Arc;

use boardcache_syntax::Language;

use super::{ByNode, Findings, Found, Project, drift, unless_empty};
use crate::anchors::{self, FileVersions, SourceFile};
use crate::base::diagnostic::quoted;
use crate::base::{Diagnostic, Result, Set, Shared, text};
use crate::git::tree::Item;
use crate::git::{attributes, index};
use crate::history::Timeline;
use crate::history::touches;
use crate::inputs::Entry;
use crate::memo::Cx;
use crate::spec::fields::{self, ListedEntry};
use crate::spec::layout::Place;
use crate::types::{Level, LintRule};
use crate::worktrees::local::{entry_at, find_tracked};

pub fn findings(cx: &mut Cx, project: &Project, timeline: &Timeline) -> Result<ByNode<Findings>> {
    project.by_node(cx, (project.clone(), timeline.clone()), |cx, context, place| {
        cx.memo((context.clone(), place.clone()), |cx, ((project, timeline), place)| {
            of_node(cx, project, timeline, place, &|_| true).map(unless_empty)
        })
    })
}

/// For the entries whose path `is_wanted`.
pub fn of_node(
    cx: &mut Cx,
    project: &Project,
    timeline: &Timeline,
    place: &Arc<Place>,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Vec<Found>> {
    let (declared, mut found) = (fields::declared(cx, place)?, Vec::new());
    for listed in declared.entries().filter(|it| !it.entry.selectors.is_empty() && is_wanted(&it.entry.path)) {
        found.extend(of_entry(cx, project, timeline, place, listed)?);
    }
    Ok(found)
}

/// An error for a selector that does not work. `owner` says who lists it.
pub fn of_fault(rule: LintRule, owner: &str, path: &str, fault: Diagnostic) -> Found {
    let (line, subject) =
        (fault.line.map(|line| format!(":{line}")).unwrap_or_default(), format!("{path} {}", fault.cause));
    let cause = format!("{owner} points into {path}{line}, and {}", fault.cause);
    Found::error(rule, cause, fault.remedy).with_code(Some(fault.code)).about(subject)
}

/// A file on disk is not read if git's index vouches that it is a certain blob, whose definitions are usually known.
pub fn source(cx: &mut Cx, project: &Project, timeline: &Timeline, path: &str) -> Result<Shared<SourceFile>> {
    cx.memo((project.clone(), timeline.clone(), path.to_string()), |cx, (project, timeline, path)| {
        if project.is_on_disk()
            && let Some(file) = entry_at(cx, project.root(), path.as_bytes())?
            && let Some(item) = vouched_item(cx, timeline, &file, path)?
        {
            return anchors::stored_source(cx, &timeline.history, project.root(), path, Some(item));
        }
        anchors::source(cx, project.root(), path)
    })
}

fn vouched_item(cx: &mut Cx, timeline: &Timeline, file: &Entry, path: &str) -> Result<Option<Item>> {
    let (tracked, stamp) = (index::tracked(cx, &timeline.store, "")?, file.stamp(cx));
    let Some(entry) = find_tracked(&tracked, path.as_bytes()) else { return Ok(None) };
    let is_blob = entry.item.mode.is_regular()
        && entry.vouches_for(&stamp)
        && !timeline.store.objects.replacements.contains_key(&entry.item.id);
    // A filter makes the blob differ from the file, as a replacement does.
    Ok((is_blob && !attributes::of(cx, &timeline.store.repository, path.as_bytes())?.is_filtered).then_some(entry.item))
}

fn of_entry(
    cx: &mut Cx,
    project: &Project,
    timeline: &Timeline,
    place: &Arc<Place>,
    listed: ListedEntry,
) -> Result<Vec<Found>> {
    let path = &listed.entry.path;
    // A missing file is an error already.
    if Language::of_path(path.as_bytes()).is_some() && !project.has(cx, path)? {
        return Ok(Vec::new());
    }
    let (source, mut versions) = (source(cx, project, timeline, path)?, FileVersions::new(cx.run, &timeline.history));
    let broken = |fault, line| {
        let finding = of_fault(LintRule::Integrity, &quoted(&place.id), path, fault).in_spec(place, Some(line));
        Found { file: Some(path.clone()), ..finding }
    };
    if let Some(fault) = source.faults(&mut versions, &[])?.pop() {
        return Ok(vec![broken(fault, listed.line())]);
    }
    let (mut found, mut working) = (Vec::new(), Vec::new());
    for (selector, line) in listed.selectors() {
        if let Some(fault) = source.faults(&mut versions, slice::from_ref(selector))?.pop() {
            found.push(broken(fault, line));
            continue;
        }
        if source.is_type_only(&mut versions, selector)? {
            let cause =
                format!("{} selects {path}#{selector}, which is a type and has no behaviour", quoted(&place.id));
            let finding = Found::warning(LintRule::Anchor, cause, "select the function or class that uses it");
            found.push(finding.with_file(path).about(format!("{path}#{selector}")).in_spec(place, Some(line)));
        }
        working.push(selector);
    }
    if !working.is_empty() && (listed.is_code || project.version.rules().has_related_drift) {
        found.extend(of_hits(cx, timeline, place, listed, &working, &mut versions)?);
    }
    Ok(found)
}

fn of_hits(
    cx: &mut Cx,
    timeline: &Timeline,
    place: &Arc<Place>,
    listed: ListedEntry,
    selectors: &[&String],
    versions: &mut FileVersions,
) -> Result<Option<Found>> {
    let path = &listed.entry.path;
    let drifting: Set<_> = drift::commits(cx, timeline, place, path)?.into_iter().collect();
    if drifting.is_empty() {
        return Ok(None);
    }
    let (past, mut commits, mut names) = (touches::past(cx, timeline, path.as_bytes())?, Vec::new(), Vec::new());
    for touch in past.touches.iter().rev().filter(|touch| drifting.contains(&touch.commit)) {
        if touch.counts(&timeline.history, cx.run)? {
            let hits = versions.hits_of(touch)?;
            for selector in selectors.iter().filter(|selector| hits.includes(selector)) {
                names.push(selector.as_str());
                commits.push(touch.commit);
            }
        }
    }
    commits.dedup();
    let (rule, level) =
        if listed.is_code { (LintRule::AnchorDrift, Level::Error) } else { (LintRule::RelatedDrift, Level::Warn) };
    let what = format!("{path}#{}", text::distinct(names).join(", #"));
    Ok((!commits.is_empty()).then(|| Found { level, ..drift::finding(rule, timeline, place, listed, &what, &commits) }))
}
