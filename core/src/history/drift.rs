//! A spec's versions, and how far a file has gone on since the latest.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::timeline::Topic;
use super::touches::{self, Purpose};
use super::{Ancestors, CommitId, FactKey, Timeline};
use crate::base::{Result, Shared};
use crate::git::commit::Commit;
use crate::git::objects::ObjectKind;
use crate::git::{RepoPath, message};
use crate::memo::Cx;

#[derive(Debug, PartialEq, Eq)]
pub struct Versions {
    pub count: usize,
    pub latest: CommitId,
    pub summary: CommitSummary,
}

/// What the board shows of a commit.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitSummary {
    pub subject: String,
    pub date: String,
    pub session: Option<String>,
}

pub fn versions(cx: &mut Cx, timeline: &Shared<Timeline>, path: &RepoPath) -> Result<Option<Arc<Versions>>> {
    cx.memo((timeline.clone(), Box::<RepoPath>::from(path)), |cx, (timeline, path)| {
        let history = &timeline.history;
        let in_head = timeline.file_in_head(cx, path)?.is_some();
        let touches = touches::credited(cx, timeline, path, Purpose::Versions)?;
        let commits = touches::commits_of(history, cx.run, touches.iter().filter(|touch| in_head || touch.is_merge()))?;
        let Some(&highest) = commits.last() else { return Ok(None) };

        let below = history.ancestors(highest);
        let mut latest = highest;
        if !commits.iter().all(|&commit| below.contains(commit))
            && let Some(order) = &timeline.view(cx, Topic::Order).order
        {
            let graph = history.graph.read();
            latest = commits.iter().copied().min_by_key(|&commit| order.position(&graph, commit)).unwrap_or(highest);
        }
        let id = history.oid(latest);
        let summary = history.fact(cx.run, FactKey::of(&("words", id)), |_| {
            let data = history.objects.require(cx.run, &id, ObjectKind::Commit)?;
            let commit = Commit::parse(&id, &data)?;
            let text = commit.message();
            Ok(CommitSummary {
                subject: message::subject(&text),
                date: commit.author_date(),
                session: message::session(&text),
            })
        })?;
        Ok(Some(Arc::new(Versions { count: commits.len(), latest, summary })))
    })
}

/// The commits that are no drift for one node.
pub struct Excused {
    up_to_latest: Ancestors,
    up_to_checkpoints: Vec<Ancestors>,
    /// In ascending order.
    acknowledging: Vec<CommitId>,
}

impl Excused {
    pub fn for_node(cx: &mut Cx, timeline: &Timeline, id: &str, latest: CommitId) -> Self {
        let view = timeline.view(cx, Topic::name(id));
        let graph = timeline.history.graph.read();
        let up_to_latest = graph.ancestry.of(latest);
        let mut acknowledging = graph.acknowledgers(id).to_vec();
        acknowledging.retain(|&commit| view.reached.contains(commit) && !up_to_latest.contains(commit));
        let mut up_to_checkpoints: Vec<Ancestors> = Vec::new();
        for &commit in acknowledging.iter().rev() {
            let is_checkpoint = graph.parents(commit).len() == 1 && graph.changes(commit).is_some_and(<[_]>::is_empty);
            if is_checkpoint && !up_to_checkpoints.iter().any(|covered| covered.contains(commit)) {
                up_to_checkpoints.push(graph.ancestry.of(commit));
            }
        }
        Self { up_to_latest, up_to_checkpoints, acknowledging }
    }

    pub fn behind(&self, cx: &mut Cx, timeline: &Shared<Timeline>, path: &RepoPath) -> Result<usize> {
        let past = touches::past(cx, timeline, path)?;
        let drifting = past.window(&self.up_to_latest).filter(|touch| {
            self.acknowledging.binary_search(&touch.commit).is_err()
                && !self.up_to_checkpoints.iter().any(|covered| covered.contains(touch.commit))
        });
        Ok(touches::commits_of(&timeline.history, cx.run, drifting)?.len())
    }
}
