//! Lets go of the commits that nothing reaches any longer, such as those that were rebased or amended.
//!
//! Memos and boards hold commits by number, so none can be taken out of a history. Instead a new history is made from
//! those that are still in use, and each view moves to it at its next build.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::graph::CommitGraph;
use super::{CommitId, SharedHistory};
use crate::base::maps::WeakList;

/// Besides each view's HEAD, this many lines of history are kept, so that switching back to a branch stays cheap.
const RECENT_TIPS: usize = 16;
/// A history is looked at each time that it has grown by half, and by at least this many commits.
const LEAST_GROWTH: usize = 1500;

/// A view's HEAD, for as long as the view lives.
pub(super) struct Head(AtomicU32);

#[derive(Default)]
pub(super) struct Tips {
    heads: WeakList<Head>,
    /// Newest last. None is an ancestor of a later one.
    recent: VecDeque<CommitId>,
    /// The size of the graph when it was last found to be mostly in use.
    accepted_size: usize,
}

impl Head {
    pub fn set(&self, commit: CommitId) {
        self.0.store(commit, Relaxed);
    }
}

impl Tips {
    pub fn add_head(&mut self) -> Arc<Head> {
        let head = Arc::new(Head(AtomicU32::new(CommitId::MAX)));
        self.heads.push(&head);
        head
    }

    pub fn note(&mut self, graph: &CommitGraph, tip: CommitId) {
        if self.recent.iter().any(|&other| graph.ancestry.precedes(tip, other)) {
            return;
        }
        self.recent.retain(|&other| !graph.ancestry.precedes(other, tip));
        self.recent.push_back(tip);
        if self.recent.len() > RECENT_TIPS {
            self.recent.pop_front();
        }
    }

    /// In ascending order.
    pub fn reachable(&self, graph: &CommitGraph) -> Vec<CommitId> {
        let mut is_reached = vec![false; graph.len()];
        let heads = self.heads.iter().map(|head| head.0.load(Relaxed));
        for tip in heads.chain(self.recent.iter().copied()).filter(|&tip| tip != CommitId::MAX) {
            is_reached[tip as usize] = true;
        }
        // A parent's number is lower than its child's, so one pass from the top is enough.
        for commit in (0..graph.len()).rev() {
            if is_reached[commit] {
                for &parent in graph.parents(commit as CommitId) {
                    is_reached[parent as usize] = true;
                }
            }
        }
        (0..graph.len() as CommitId).filter(|&commit| is_reached[commit as usize]).collect()
    }
}

impl SharedHistory {
    /// Says that a build has loaded all that it needs. The first such size is the one that growth is measured from.
    pub fn note_built(&self) {
        let mut tips = self.tips.lock();
        if tips.accepted_size == 0 {
            tips.accepted_size = self.graph.read().len().max(1);
        }
    }

    pub(super) fn has_built(&self) -> bool {
        self.tips.lock().accepted_size > 0
    }

    /// A history without the commits that are out of use, if those have come to be a third of this one.
    pub fn compacted(&self) -> Option<Self> {
        let mut tips = self.tips.lock();
        let graph = self.graph.read();
        if tips.accepted_size == 0 || graph.len() < tips.accepted_size + LEAST_GROWTH.max(tips.accepted_size / 2) {
            return None;
        }
        tips.accepted_size = graph.len();
        let mut kept = tips.reachable(&graph);
        if kept.len() * 3 > graph.len() * 2 {
            return None;
        }
        // Only comparing is worth saving. The others are read again if they are wanted.
        kept.retain(|&commit| graph.changes(commit).is_some());
        drop((graph, tips));
        let next = Self::new(self.objects.clone(), self.grafts.clone(), self.labels_of)
            .with_trailer_rules(self.trailer_rules.clone());
        next.take_over(self, &kept);
        Some(next)
    }
}
