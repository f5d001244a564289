//! The orders of commits that the board depends on.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::OnceLock;

use super::CommitId;
use super::graph::CommitGraph;
use crate::base::Map;

const UNSEEN: u32 = u32::MAX;

/// The orders under one commit. They also serve any straight line of commits on top of it, which come first in both.
pub struct Order {
    base: CommitId,
    ranks: OnceLock<Vec<u32>>,
    positions: OnceLock<Vec<u32>>,
}

/// Commits waiting to be visited: newest committer time first, then first come.
#[derive(Default)]
struct ByDate {
    heap: BinaryHeap<(i64, Reverse<usize>, CommitId)>,
    arrivals: usize,
}

impl ByDate {
    fn push(&mut self, graph: &CommitGraph, commit: CommitId) {
        self.arrivals += 1;
        self.heap.push((graph[commit].time, Reverse(self.arrivals), commit));
    }

    fn pop(&mut self) -> Option<CommitId> {
        self.heap.pop().map(|(.., commit)| commit)
    }
}

impl Order {
    pub fn under(base: CommitId) -> Self {
        Self { base, ranks: OnceLock::new(), positions: OnceLock::new() }
    }

    /// Commits above the base are a straight line on top of it, so the higher one comes first.
    fn key(&self, commit: CommitId, table: impl FnOnce(usize) -> u32) -> i64 {
        if commit > self.base { -i64::from(commit) } else { i64::from(table(commit as usize)) }
    }

    /// The plain order of `git rev-list`: lower comes first.
    pub fn rank(&self, graph: &CommitGraph, commit: CommitId) -> i64 {
        self.key(commit, |index| self.ranks(graph)[index])
    }

    /// The board order: by rank, but never a parent ahead of its child.
    pub fn position(&self, graph: &CommitGraph, commit: CommitId) -> i64 {
        self.key(commit, |index| self.positions(graph)[index])
    }

    fn ranks(&self, graph: &CommitGraph) -> &[u32] {
        self.ranks.get_or_init(|| {
            let mut ranks = vec![UNSEEN; self.base as usize + 1];
            let (mut waiting, mut next) = (ByDate::default(), 0);
            waiting.push(graph, self.base);
            while let Some(commit) = waiting.pop() {
                ranks[commit as usize] = next;
                next += 1;
                for &parent in graph.parents(commit) {
                    if ranks[parent as usize] == UNSEEN {
                        ranks[parent as usize] = UNSEEN - 1;
                        waiting.push(graph, parent);
                    }
                }
            }
            ranks
        })
    }

    fn positions(&self, graph: &CommitGraph) -> &[u32] {
        self.positions.get_or_init(|| {
            let ranks = self.ranks(graph);
            let mut children = vec![0u32; ranks.len()];
            for commit in (0..=self.base).filter(|&commit| ranks[commit as usize] != UNSEEN) {
                graph.parents(commit).iter().for_each(|&parent| children[parent as usize] += 1);
            }
            let mut positions = vec![UNSEEN; ranks.len()];
            let (mut ready, mut next) = (BinaryHeap::from([Reverse((0, self.base))]), 0);
            while let Some(Reverse((_, commit))) = ready.pop() {
                positions[commit as usize] = next;
                next += 1;
                for &parent in graph.parents(commit) {
                    children[parent as usize] -= 1;
                    if children[parent as usize] == 0 {
                        ready.push(Reverse((ranks[parent as usize], parent)));
                    }
                }
            }
            positions
        })
    }
}

/// Of several best common ancestors git prints the newest, and of equally new ones the first that its walk meets.
pub fn merge_base(graph: &CommitGraph, a: CommitId, b: CommitId) -> Option<CommitId> {
    let mut common = graph.ancestry.of(a).shared_with(&graph.ancestry.of(b));
    let mut bases = Vec::new();
    while let Some(base) = common.highest() {
        bases.push(base);
        common = common.without(&graph.ancestry.of(base));
    }
    let newest = bases.iter().map(|&base| graph[base].time).max()?;
    bases.retain(|&base| graph[base].time == newest);
    if let [only] = bases[..] {
        return Some(only);
    }
    let mut sides = Map::from_iter([(a, 1u8), (b, 2)]);
    let mut waiting = ByDate::default();
    [a, b].into_iter().for_each(|tip| waiting.push(graph, tip));
    loop {
        let commit = waiting.pop()?;
        let reached = sides[&commit];
        if reached == 3 && bases.contains(&commit) {
            return Some(commit);
        }
        for &parent in graph.parents(commit) {
            let known = sides.entry(parent).or_default();
            if *known & reached != reached {
                *known |= reached;
                waiting.push(graph, parent);
            }
        }
    }
}
