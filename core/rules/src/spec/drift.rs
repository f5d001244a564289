//! A spec's versions, and how far a file has gone on since the latest.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::messages::CommitSummary;
use crate::base::{Result, Run};
use crate::git::RepoPath;
use crate::git::commit::Commit;
use crate::git::objects::ObjectKind;
use crate::history::touches::{self, Purpose, Touch};
use crate::history::{Ancestors, CommitId, FactKey, History, Timeline};
use crate::memo::Cx;
use crate::types::{CommitInfo, DriftFile};

/// A version alters a file that is under `.spec` before or after. In a merge, it has to be called `spec.md`.
const VERSIONS: Purpose = Purpose::Content {
    counts: |path| path.starts_with(b".spec/"),
    counts_in_merge: |path| path.ends_with(b"/spec.md"),
};

#[derive(Debug, PartialEq, Eq)]
pub struct Versions {
    pub count: usize,
    pub latest: CommitId,
    pub summary: CommitSummary,
    /// One for each version, in ascending order of commit.
    pub touches: Box<[Touch]>,
}

pub fn versions(cx: &mut Cx, timeline: &Timeline, path: &RepoPath) -> Result<Option<Arc<Versions>>> {
    cx.memo((timeline.clone(), Box::<RepoPath>::from(path)), |cx, (timeline, path)| {
        let history = &timeline.history;
        let in_head = timeline.file_in_head(cx, path)?.is_some();
        let mut touches: Vec<Touch> = Vec::new();
        for touch in touches::credited(cx, timeline, path, VERSIONS)? {
            let is_new = touches.last().is_none_or(|last| last.commit != touch.commit);
            if is_new && (in_head || touch.is_merge()) && touch.counts(history, cx.run)? {
                touches.push(touch);
            }
        }
        let commits: Vec<_> = touches.iter().map(|touch| touch.commit).collect();
        let Some(latest) = timeline.newest(cx, &commits) else { return Ok(None) };
        let summary = summary(cx.run, history, latest)?;
        Ok(Some(Arc::new(Versions { count: commits.len(), latest, summary, touches: touches.into() })))
    })
}

pub fn summary(run: &Run, history: &History, commit: CommitId) -> Result<CommitSummary> {
    let id = history.oid(commit);
    history.fact(run, FactKey::of(&("words", id)), |_| {
        let data = history.objects.require(run, &id, ObjectKind::Commit)?;
        Ok(CommitSummary::of(&Commit::parse(&id, &data)?))
    })
}

pub fn commit_info(run: &Run, history: &History, commit: CommitId) -> Result<CommitInfo> {
    let (id, CommitSummary { subject, date, session }) = (history.oid(commit), summary(run, history, commit)?);
    Ok(CommitInfo { id: id.to_string(), subject, date, session, staged: history.objects.unwritten(&id).is_some() })
}

/// How one file has gone on since a node's latest version.
#[derive(PartialEq, Eq)]
pub struct Behind {
    pub file: String,
    /// Those that count, newest first.
    pub commits: Vec<CommitId>,
    /// Each with the commit that acknowledges it. Whether a merge among them is a touch is not known yet.
    excused: Vec<(Touch, CommitId)>,
}

impl Behind {
    /// By the commit that acknowledges them.
    pub fn excused_commits(&self, run: &Run, history: &History) -> Result<BTreeMap<CommitId, Vec<CommitId>>> {
        let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (touch, by) in &self.excused {
            if touch.counts(history, run)? {
                found.entry(*by).or_default().push(touch.commit);
            }
        }
        found.values_mut().for_each(Vec::dedup);
        Ok(found)
    }
}

pub fn drift_files(files: &[Behind]) -> Vec<DriftFile> {
    let drifting = files.iter().filter(|it| !it.commits.is_empty());
    drifting.map(|it| DriftFile { file: it.file.clone(), behind: it.commits.len() }).collect()
}

/// The commits that are no drift for one node.
///
/// A commit that acknowledges the node excuses itself. If it changes no file, it is a *checkpoint*, and excuses all its
/// ancestors too.
pub struct Excused {
    up_to_latest: Ancestors,
    up_to_checkpoints: Vec<(CommitId, Ancestors)>,
    /// In ascending order.
    acknowledging: Vec<CommitId>,
}

impl Excused {
    pub fn for_node(cx: &mut Cx, timeline: &Timeline, id: &str, latest: CommitId) -> Self {
        let history = &timeline.history;
        let up_to_latest = history.ancestors(latest);
        let mut acknowledging = timeline.labelled(cx, id);
        acknowledging.retain(|&commit| !up_to_latest.contains(commit));
        let mut up_to_checkpoints: Vec<(CommitId, Ancestors)> = Vec::new();
        // Newest first, so that a checkpoint which another covers is not kept.
        for &commit in acknowledging.iter().rev() {
            if history.is_empty_commit(commit) && !up_to_checkpoints.iter().any(|(_, covered)| covered.contains(commit))
            {
                up_to_checkpoints.push((commit, history.ancestors(commit)));
            }
        }
        Self { up_to_latest, up_to_checkpoints, acknowledging }
    }

    /// The commit that acknowledges this one.
    fn by(&self, commit: CommitId) -> Option<CommitId> {
        if self.acknowledging.binary_search(&commit).is_ok() {
            return Some(commit);
        }
        self.up_to_checkpoints.iter().find(|(_, covered)| covered.contains(commit)).map(|(checkpoint, _)| *checkpoint)
    }

    /// `None` if no commit has touched the file since the latest version.
    pub fn behind(&self, cx: &mut Cx, timeline: &Timeline, file: &str) -> Result<Option<Behind>> {
        let (history, past) = (&timeline.history, touches::past(cx, timeline, file.as_bytes())?);
        let (mut drifting, mut excused) = (Vec::new(), Vec::new());
        // A shallow boundary's parents were not fetched, so it only seems to add every file.
        for touch in past.window(&self.up_to_latest).filter(|touch| !history.is_shallow_boundary(touch.commit)) {
            match self.by(touch.commit) {
                Some(by) => excused.push((touch.clone(), by)),
                None => drifting.push(touch),
            }
        }
        let commits = touches::commits_of(history, cx.run, drifting.into_iter())?;
        Ok((!commits.is_empty() || !excused.is_empty()).then(|| Behind { file: file.into(), commits, excused }))
    }
}
