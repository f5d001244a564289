//! A spec's versions, and how far a file has gone on since the latest.

use std::sync::Arc;

use super::messages::CommitSummary;
use crate::base::{Result, Run, Shared};
use crate::git::RepoPath;
use crate::git::commit::Commit;
use crate::git::objects::ObjectKind;
use crate::history::touches::{self, Purpose, Touch};
use crate::history::{Ancestors, CommitId, FactKey, History, Timeline};
use crate::memo::Cx;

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

pub fn versions(cx: &mut Cx, timeline: &Shared<Timeline>, path: &RepoPath) -> Result<Option<Arc<Versions>>> {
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

/// The commits that are no drift for one node.
///
/// A commit that acknowledges the node excuses itself. If it changes no file, it is a *checkpoint*, and excuses all its
/// ancestors too.
pub struct Excused {
    up_to_latest: Ancestors,
    up_to_checkpoints: Vec<Ancestors>,
    /// In ascending order.
    acknowledging: Vec<CommitId>,
}

impl Excused {
    pub fn for_node(cx: &mut Cx, timeline: &Timeline, id: &str, latest: CommitId) -> Self {
        let history = &timeline.history;
        let up_to_latest = history.ancestors(latest);
        let mut acknowledging = timeline.labelled(cx, id);
        acknowledging.retain(|&commit| !up_to_latest.contains(commit));
        let mut up_to_checkpoints: Vec<Ancestors> = Vec::new();
        // Newest first, so that a checkpoint which another covers is not kept.
        for &commit in acknowledging.iter().rev() {
            if history.is_empty_commit(commit) && !up_to_checkpoints.iter().any(|covered| covered.contains(commit)) {
                up_to_checkpoints.push(history.ancestors(commit));
            }
        }
        Self { up_to_latest, up_to_checkpoints, acknowledging }
    }

    /// How many commits that are not excused have touched the file.
    pub fn behind(&self, cx: &mut Cx, timeline: &Shared<Timeline>, path: &RepoPath) -> Result<usize> {
        let (history, past) = (&timeline.history, touches::past(cx, timeline, path)?);
        let drifting = past.window(&self.up_to_latest).filter(|touch| {
            self.acknowledging.binary_search(&touch.commit).is_err()
                && !self.up_to_checkpoints.iter().any(|covered| covered.contains(touch.commit))
                // Its parents were not fetched, so it only seems to add every file.
                && !history.is_shallow_boundary(touch.commit)
        });
        Ok(touches::commits_of(history, cx.run, drifting)?.len())
    }
}
