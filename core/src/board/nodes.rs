//! The JSON of nodes and ghosts.

use std::sync::Arc;

use serde::Serialize;

use super::overlays::{Ghost, Overlay};
use super::units::Unit;
use crate::base::json::{self, Number};
use crate::base::{Result, Shared};
use crate::evals::counts::Counts;
use crate::issues::issue_index::IssueCounts;
use crate::memo::Cx;
use crate::spec::fields::{Behind, Fields};
use crate::spec::relations::Relation;

/// What sessions and issues add to a node.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Additions {
    pub overlays: Option<Arc<[Overlay]>>,
    pub issues: Option<Arc<IssueCounts>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tail<'a> {
    overlays: &'a [Overlay],
    #[serde(skip_serializing_if = "Option::is_none")]
    review_summary: Option<ReviewSummary<'a>>,
}

#[derive(Serialize)]
struct ReviewSummary<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    issues: Option<&'a IssueCounts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    evals: Option<Counts>,
}

impl Additions {
    fn tail(&self, evals: Option<Counts>) -> Tail<'_> {
        let issues = self.issues.as_deref();
        let review_summary = (issues.is_some() || evals.is_some()).then_some(ReviewSummary { issues, evals });
        Tail { overlays: self.overlays.as_deref().unwrap_or_default(), review_summary }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NodeJson<'a> {
    id: &'a str,
    parent: Option<&'a str>,
    path: String,
    title: &'a str,
    status: &'a str,
    fm_status: Option<&'a str>,
    session: Option<&'a str>,
    hue: Option<Number>,
    desc: &'a str,
    code: Vec<&'a str>,
    code_entries: &'a [Relation],
    code_scoped: Vec<&'a Relation>,
    related: Vec<&'a str>,
    related_entries: &'a [Relation],
    related_scoped: Vec<&'a Relation>,
    relation_problems: &'a [String],
    version: usize,
    reason: &'a str,
    last_edited: Option<&'a str>,
    drift: usize,
    drift_files: &'a [Behind],
    related_drift_files: &'a [Behind],
    #[serde(flatten)]
    tail: Tail<'a>,
}

fn paths(entries: &[Relation]) -> Vec<&str> {
    entries.iter().map(|entry| entry.path.as_str()).collect()
}

fn scoped(entries: &[Relation]) -> Vec<&Relation> {
    entries.iter().filter(|entry| !entry.selectors.is_empty()).collect()
}

pub fn node(
    cx: &mut Cx,
    fields: &Shared<Fields>,
    counts: Option<Counts>,
    additions: &Additions,
) -> Result<Shared<Unit>> {
    cx.memo((fields.clone(), counts, additions.clone()), |cx, (fields, counts, additions)| {
        let (place, declared) = (&fields.place, &fields.declared);
        let latest = fields.versions.as_ref().map(|versions| &versions.summary);
        let node = NodeJson {
            id: &place.id,
            parent: place.parent.as_deref(),
            path: place.path(),
            title: declared.title.as_deref().unwrap_or(&place.id),
            status: fields.status(additions.overlays.is_some()),
            fm_status: declared.status.as_deref(),
            session: latest.and_then(|summary| summary.session.as_deref()).or(declared.session.as_deref()),
            hue: declared.hue,
            desc: &declared.desc,
            code: paths(&declared.code),
            code_entries: &declared.code,
            code_scoped: scoped(&declared.code),
            related: paths(&declared.related),
            related_entries: &declared.related,
            related_scoped: scoped(&declared.related),
            relation_problems: &declared.problems,
            version: fields.versions.as_ref().map_or(0, |versions| versions.count),
            reason: latest.map_or("", |summary| &summary.subject),
            last_edited: latest.map(|summary| summary.date.as_str()),
            drift: fields.drift(),
            drift_files: &fields.drift_files,
            related_drift_files: &fields.related_drift_files,
            tail: additions.tail(*counts),
        };
        Ok(Unit::new(cx.run, place.id.clone(), json::to_string(&node)))
    })
}

pub fn ghost(cx: &mut Cx, ghost: &Ghost, counts: Option<Counts>, additions: Additions) -> Result<Shared<Unit>> {
    const FIXED: &str = r#""status":"active","version":0,"session":null,"fmStatus":null,"desc":"","code":[],"related":[],"body":"","drift":0,"driftFiles":[],"ghost":true"#;
    cx.memo((ghost.clone(), counts, additions), |cx, (ghost, counts, additions)| {
        let (id, parent, path) =
            (json::to_string(&ghost.id), json::to_string(&ghost.parent), json::to_string(&ghost.path));
        let tail = json::to_string(&additions.tail(*counts));
        let json = format!(r#"{{"id":{id},"parent":{parent},"path":{path},"title":{id},{FIXED},{}"#, &tail[1..]);
        Ok(Unit::new(cx.run, ghost.id.clone(), json))
    })
}
