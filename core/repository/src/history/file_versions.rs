//! The past versions of one file as a flat list, much as `git log --follow` gives them. Merges are left out.

use std::sync::Arc;

use super::graph::Change;
use super::moves::Among;
use super::timeline::Topic;
use super::{CommitId, HeadHistory, PathId, touches};
use crate::base::{Result, Set, Shared};
use crate::git::RepoPath;
use crate::memo::Cx;

/// Each version's commit and its path there, in the order of `git rev-list`.
pub fn of(
    cx: &mut Cx,
    timeline: &Shared<HeadHistory>,
    path: &RepoPath,
    among: Among,
) -> Result<Arc<[(CommitId, PathId)]>> {
    cx.memo((timeline.clone(), Box::<RepoPath>::from(path), among), |cx, (timeline, path, among)| {
        let lineage = touches::lineage(cx, timeline, path, *among, |_, _, _| true)?;
        let position = timeline.position(cx, Topic::Order);
        let (Some(&(target, _)), Some(order)) = (lineage.first(), &position.order) else { return Ok(Arc::default()) };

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

        // Going back in time, `owned` holds the paths at which our file stands. A move hands that to the old path, and
        // takes it from the new one, except that today's path always counts.
        let mut owned = Set::from_iter([target]);
        let mut versions = Vec::new();
        for (commit, path, moved_from) in steps {
            let is_ours = owned.contains(&path);
            if is_ours {
                versions.push((commit, path));
            }
            if let Some(old) = moved_from {
                if is_ours {
                    owned.insert(old);
                } else {
                    owned.remove(&old);
                }
                if path == target {
                    owned.insert(path);
                } else {
                    owned.remove(&path);
                }
            }
        }
        Ok(versions.into())
    })
}
