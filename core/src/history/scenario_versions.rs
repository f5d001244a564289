//! The flat list of past versions of one `eval.md`, by which a reading with no hash is judged.

use std::sync::Arc;

use super::graph::Change;
use super::moves::Among;
use super::timeline::Topic;
use super::{CommitId, PathId, Timeline, touches};
use crate::base::{Result, Set, Shared};
use crate::git::RepoPath;
use crate::memo::Cx;

/// Each version's commit and its path there, in the order of `git rev-list`.
pub fn of(cx: &mut Cx, timeline: &Shared<Timeline>, path: &RepoPath) -> Result<Arc<[(CommitId, PathId)]>> {
    cx.memo((timeline.clone(), Box::<RepoPath>::from(path)), |cx, (timeline, path)| {
        let lineage = touches::lineage(cx, timeline, path, Among::EvalFiles, |_, _, _| true)?;
        let view = timeline.view(cx, Topic::Order);
        let (Some(&(target, _)), Some(order)) = (lineage.first(), &view.order) else { return Ok(Arc::default()) };

        // A commit, a path that it left a version at, and where that version was moved from.
        let mut steps = Vec::new();
        for (path, events) in &lineage {
            for event in events {
                match event.change {
                    Change::Deleted => {
                        steps.extend(event.moves_from(*path).iter().map(|it| (event.commit, it.to, Some(*path))))
                    }
                    _ => steps.push((event.commit, *path, event.moves_to(*path).first().map(|it| it.from))),
                }
            }
        }
        let graph = timeline.history.graph.read();
        steps.sort_by_cached_key(|&(commit, path, _)| (order.rank(&graph, commit), graph.path(path).clone()));
        steps.dedup();

        let mut owned = Set::from_iter([target]);
        let mut versions = Vec::new();
        for (commit, path, moved_from) in steps {
            let is_ours = owned.contains(&path);
            if is_ours {
                versions.push((commit, path));
            }
            if let Some(old) = moved_from {
                for (path, ours) in [(old, is_ours), (path, path == target)] {
                    if ours {
                        owned.insert(path)
                    } else {
                        owned.remove(&path)
                    };
                }
            }
        }
        Ok(versions.into())
    })
}
