//! Explains one node of a snapshot, from the same values that its counts were made of.

use std::collections::BTreeMap;

use super::Board;
use super::structure::Node;
use crate::anchors::FileVersions;
use crate::base::diagnostic::quoted;
use crate::base::{Error, Result, Run};
use crate::evals::capture::Evals;
use crate::evals::explain;
use crate::history::{CommitId, History};
use crate::spec::drift::{Behind, commit_info};
use crate::types::{Acknowledgement, FileDrift, NodeStatus, Why};

/// Names are compared by this many characters at most, since that costs the product of their lengths.
const LONGEST_COMPARED: usize = 100;

impl Board {
    /// The top folder of the project. The paths of diagnostics start with it.
    pub fn root(&self) -> &std::path::Path {
        &self.snapshot.parts.structure.root
    }

    /// Fails with [`ErrorKind::InvalidArgument`](crate::ErrorKind::InvalidArgument) unless a node has this id. The message
    /// suggests the nearest one.
    pub fn require_node(&self, id: &str) -> Result<()> {
        let (layout, overlays) = (&self.snapshot.parts.structure.layout, &self.snapshot.overlays);
        if layout.has_id(id) || overlays.ghost(id).is_some() {
            return Ok(());
        }
        let comparable = |name: &str| name.chars().take(LONGEST_COMPARED).collect::<String>().to_lowercase();
        // People often give the path of the node's folder or file.
        let wanted = comparable(id.trim_end_matches("spec.md").trim_end_matches('/').rsplit('/').next().unwrap_or(id));
        let remedy =
            match self.outline().nodes.ids().min_by_key(|other| strsim::osa_distance(&wanted, &comparable(other))) {
                Some(nearest) => format!("did you mean {}?", quoted(nearest)),
                None => "the project has no nodes".into(),
            };
        Err(Error::invalid(format!("there is no node {}; {remedy}", quoted(id))))
    }

    /// The commits that make the node drift, and the reasons why its readings are stale. The work is done on the calling
    /// thread. It fails as [`Board::require_node`] does.
    pub fn why(&self, id: &str) -> Result<Why> {
        self.require_node(id)?;
        let (structure, overlays) = (&self.snapshot.parts.structure, &self.snapshot.overlays);
        let mut why = Why {
            node: id.into(),
            path: overlays.ghost(id).map(|it| it.path.clone()).unwrap_or_default(),
            status: NodeStatus::Active,
            version: 0,
            version_commit: None,
            drift: Vec::new(),
            related_drift: Vec::new(),
            acknowledgements: Vec::new(),
            evals: Vec::new(),
            failing: Vec::new(),
            undeclared: Vec::new(),
        };
        self.derive(|run| {
            let mut evals = structure.strays.get(id);
            if let Some(node) = structure.nodes_with_id(id).next() {
                why.status = node.fields.status(overlays.by_node.contains_key(id));
                add_drift(run, &structure.history, node, &mut why)?;
                evals = node.evals.as_ref();
            }
            evals.map_or(Ok(()), |evals| add_evals(run, evals, &mut why))
        })?;
        Ok(why)
    }
}

fn file_drift(run: &Run, history: &History, file: &str, commits: &[CommitId]) -> Result<FileDrift> {
    let commits = commits.iter().map(|&commit| commit_info(run, history, commit)).collect::<Result<_>>()?;
    Ok(FileDrift { file: file.into(), commits })
}

fn add_drift(run: &Run, history: &History, Node { fields, .. }: &Node, why: &mut Why) -> Result<()> {
    why.path = fields.place.path();
    let Some(versions) = &fields.versions else { return Ok(()) };
    (why.version, why.version_commit) = (versions.count, Some(commit_info(run, history, versions.latest)?));
    let drifting = |files: &[Behind]| -> Result<Vec<FileDrift>> {
        let changed = files.iter().filter(|behind| !behind.commits.is_empty());
        changed.map(|behind| file_drift(run, history, &behind.file, &behind.commits)).collect()
    };
    (why.drift, why.related_drift) = (drifting(&fields.code_behind)?, drifting(&fields.related_behind)?);

    let mut by_acknowledgement: BTreeMap<CommitId, Vec<FileDrift>> = BTreeMap::new();
    for behind in fields.code_behind.iter().chain(&fields.related_behind) {
        for (by, commits) in behind.excused_commits(run, history)? {
            by_acknowledgement.entry(by).or_default().push(file_drift(run, history, &behind.file, &commits)?);
        }
    }
    for (by, excused) in by_acknowledgement.into_iter().rev() {
        let (commit, checkpoint) = (commit_info(run, history, by)?, history.is_empty_commit(by));
        why.acknowledgements.push(Acknowledgement { commit, checkpoint, excused });
    }
    Ok(())
}

fn add_evals(run: &Run, evals: &Evals, why: &mut Why) -> Result<()> {
    let mut versions = FileVersions::new(run, &evals.history);
    for measure in explain::newest_of_declared(evals) {
        let state = explain::state(run, &mut versions, evals, measure)?;
        if !state.reasons.is_empty() {
            why.evals.push(state);
        } else if state.reading.passed == Some(false) {
            why.failing.push(state);
        }
    }
    why.undeclared = explain::undeclared(evals);
    Ok(())
}
