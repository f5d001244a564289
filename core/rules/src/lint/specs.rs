//! The lint of specs: all its rules together.

use bstr::ByteSlice;

use super::{Findings, Project, coverage, diagrams, drift, names, prose, relations, selectors, sources};
use crate::base::{Result, text};
use crate::history::Timeline;
use crate::memo::Cx;

/// The findings of the rules that need no history, so that they can be derived while it is read.
pub fn without_history(cx: &mut Cx, project: &Project) -> Result<Vec<Findings>> {
    project.settings(cx)?;
    let mut found: Vec<_> = relations::findings(cx, project)?.values().cloned().collect();
    found.extend(prose::findings(cx, project)?.values().cloned());
    found.extend([names::findings(cx, project)?, diagrams::findings(cx, project)?]);
    Ok(found)
}

pub(super) fn without_selectors(cx: &mut Cx, project: &Project, timeline: &Timeline) -> Result<Vec<Findings>> {
    let mut found = without_history(cx, project)?;
    found.push(coverage::findings(cx, project, timeline)?);
    found.extend(drift::findings(cx, project, timeline)?.values().cloned());
    found.push(drift::of_related(cx, project, timeline)?);
    Ok(found)
}

pub fn findings(cx: &mut Cx, project: &Project, timeline: &Timeline) -> Result<Vec<Findings>> {
    let mut found = without_selectors(cx, project, timeline)?;
    found.extend(selectors::findings(cx, project, timeline)?.values().cloned());
    Ok(found)
}

/// In the order of JavaScript's strings, as SpexCode has them.
pub fn source_files(cx: &mut Cx, project: &Project, timeline: &Timeline) -> Result<Vec<String>> {
    cx.memo((project.clone(), timeline.clone()), |cx, (project, timeline)| {
        let mut paths: Vec<String> =
            sources::all(cx, project, timeline)?.keys().map(|path| path.to_str_lossy().into()).collect();
        paths.sort_by(|a, b| text::utf16_order(a, b));
        Ok(paths)
    })
}
