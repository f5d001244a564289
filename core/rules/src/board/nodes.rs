//! The JSON of nodes and ghosts.

use std::sync::Arc;

use super::overlays::Ghost;
use super::units::Unit;
use crate::base::{Result, Shared};
use crate::memo::Cx;
use crate::spec::drift::drift_files;
use crate::spec::fields::Fields;
use crate::types::{GhostNode, IssueCounts, NodeStatus, Overlay, Relation, ReviewSummary, ScenarioCounts, SpecNode};
use crate::version::Version;

/// What sessions and issues add to a node.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Additions {
    pub overlays: Option<Arc<[Overlay]>>,
    pub issues: Option<Arc<IssueCounts>>,
}

impl Additions {
    fn overlays(&self) -> Vec<Overlay> {
        self.overlays.as_deref().unwrap_or_default().to_vec()
    }

    fn review_summary(&self, evals: Option<ScenarioCounts>) -> Option<ReviewSummary> {
        if self.issues.is_none() && evals.is_none() {
            return None;
        }
        Some(ReviewSummary { issues: self.issues.as_deref().cloned(), evals })
    }
}

fn paths(entries: &[Relation]) -> Vec<String> {
    entries.iter().map(|entry| entry.path.clone()).collect()
}

fn scoped(entries: &[Relation]) -> Vec<Relation> {
    entries.iter().filter(|entry| !entry.selectors.is_empty()).cloned().collect()
}

pub fn node(
    cx: &mut Cx,
    fields: &Shared<Fields>,
    counts: Option<ScenarioCounts>,
    additions: Additions,
) -> Result<Shared<Unit>> {
    cx.memo((fields.clone(), counts, additions), |cx, (fields, counts, additions)| {
        Ok(Unit::new(cx.run, fields.place.id.clone(), &spec_node(fields, *counts, additions), fields.place.version))
    })
}

pub fn spec_node(fields: &Fields, counts: Option<ScenarioCounts>, additions: &Additions) -> SpecNode {
    let (place, declared) = (&fields.place, &fields.declared);
    let latest = fields.versions.as_ref().map(|versions| &versions.summary);
    SpecNode {
        id: place.id.to_string(),
        parent: place.parent.as_deref().map(String::from),
        path: place.path(),
        title: declared.title.as_deref().unwrap_or(&place.id).into(),
        status: fields.status(additions.overlays.is_some()),
        fm_status: declared.status.clone(),
        session: latest.and_then(|it| it.session.as_deref()).or(declared.session.as_deref()).map(String::from),
        hue: declared.hue,
        desc: declared.desc.clone(),
        code: paths(&declared.code),
        code_entries: declared.code.to_vec(),
        code_scoped: scoped(&declared.code),
        related: paths(&declared.related),
        related_entries: declared.related.to_vec(),
        related_scoped: scoped(&declared.related),
        relation_problems: declared.problems.clone(),
        version: fields.versions.as_ref().map_or(0, |versions| versions.count),
        reason: latest.map_or("", |summary| &summary.subject).into(),
        last_edited: latest.map(|summary| summary.date.clone()),
        drift: fields.drift(),
        drift_files: drift_files(&fields.code_behind),
        related_drift_files: place.version.rules().has_related_drift.then(|| drift_files(&fields.related_behind)),
        overlays: additions.overlays(),
        review_summary: additions.review_summary(counts),
    }
}

pub fn ghost(
    cx: &mut Cx,
    ghost: &Ghost,
    counts: Option<ScenarioCounts>,
    additions: Additions,
    version: Version,
) -> Result<Shared<Unit>> {
    cx.memo((ghost.clone(), counts, additions, version), |cx, (ghost, counts, additions, version)| {
        let node = GhostNode {
            id: ghost.id.to_string(),
            parent: ghost.parent.clone(),
            path: ghost.path.clone(),
            title: ghost.id.to_string(),
            status: NodeStatus::Active,
            version: 0,
            session: None,
            fm_status: None,
            desc: String::new(),
            code: Vec::new(),
            related: Vec::new(),
            body: String::new(),
            drift: 0,
            drift_files: Vec::new(),
            ghost: true,
            overlays: additions.overlays(),
            review_summary: additions.review_summary(*counts),
        };
        Ok(Unit::new(cx.run, ghost.id.clone(), &node, *version))
    })
}
