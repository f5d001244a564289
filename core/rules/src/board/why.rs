//! Explains one node of a snapshot, from the same values that its counts were made of.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::Board;
use super::structure::Node;
use crate::anchors::FileVersions;
use crate::base::diagnostic::quoted;
use crate::base::{Error, ErrorExt, Result, Run, text};
use crate::evals::capture::Evals;
use crate::evals::explain;
use crate::history::{CommitId, History};
use crate::spec::drift::{Behind, commit_info};
use crate::spec::fields::Declared;
use crate::spec::relations::{Relation, claims};
use crate::types::{Acknowledgement, FileDrift, NodeStatus, Why};

impl Board {
    /// The top folder of the project. The paths of diagnostics start with it.
    pub fn root(&self) -> &Path {
        &self.snapshot.parts.structure.root
    }

    /// Fails with [`ErrorKind::InvalidArgument`](crate::base::ErrorKind::InvalidArgument) unless a node has this id. The message
    /// suggests the nearest one.
    pub fn require_node(&self, id: &str) -> Result<()> {
        let (layout, overlays) = (&self.snapshot.parts.structure.layout, &self.snapshot.overlays);
        if layout.has_id(id) || overlays.ghost(id).is_some() {
            return Ok(());
        }
        // People often give the path of the node's folder or file.
        let wanted = id.trim_end_matches("spec.md").trim_end_matches('/').rsplit('/').next().unwrap_or(id);
        let remedy = match text::nearest(wanted, self.outline().nodes.ids()) {
            Some(nearest) => format!("did you mean {}?", quoted(nearest)),
            None => "the project has no nodes".into(),
        };
        Err(Error::invalid(format!("there is no node {}; {remedy}", quoted(id))))
    }

    /// The ids of the nodes that a name stands for. It is an id, or else a path: that of a node's folder, of a file in it,
    /// or of a file that nodes govern. A relative path starts at the project's top folder. If it stands for no node, this
    /// fails with [`ErrorKind::InvalidArgument`](crate::base::ErrorKind::InvalidArgument).
    pub fn nodes_named(&self, name: &str) -> Result<Vec<String>> {
        let Err(unknown) = self.require_node(name) else { return Ok(vec![name.into()]) };
        let structure = &self.snapshot.parts.structure;
        let path = Path::new(name).strip_prefix(self.root()).unwrap_or(Path::new(name));
        let path = PathBuf::from_iter(path.components().filter(|it| *it != Component::CurDir));
        let listing = |list: fn(&Declared) -> &[Relation]| -> Vec<String> {
            let lists =
                |node: &&Node| list(&node.fields.declared).iter().any(|it| claims(&it.path, &path.to_string_lossy()));
            structure.nodes().filter(lists).map(|node| node.fields.place.id.to_string()).collect()
        };
        if let Some(id) = path.ancestors().take(2).find_map(|it| structure.layout.id_in_folder(&it.to_string_lossy())) {
            return Ok(vec![id.to_string()]);
        }
        let governors = listing(|declared| &declared.code);
        if !governors.is_empty() {
            return Ok(governors);
        }
        let cause = match &listing(|declared| &declared.related)[..] {
            [] if !name.contains(['/', '.']) || name.starts_with(".spec/") => return Err(unknown),
            [] => "no spec lists it".into(),
            ids => format!("it is only `related` to {}", ids.join(", ")),
        };
        Err(Error::invalid(format!("{} is no node's id, and no node governs such a file: {cause}", quoted(name))))
    }

    /// The commits that make the node drift, and the reasons why its readings are stale. The work is done on the calling
    /// thread. `name` is as for [`Board::nodes_named`], and must not stand for several nodes. If it stands for none, this
    /// gives `None`.
    pub fn why(&self, name: &str) -> Result<Option<Why>> {
        let Ok(ids) = self.nodes_named(name) else { return Ok(None) };
        let [id] = &ids[..] else {
            return Err(Error::invalid(format!(
                "several nodes govern {}; name one of {}",
                quoted(name),
                ids.join(", ")
            )));
        };
        let id = id.as_str();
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
        Ok(Some(why))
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
