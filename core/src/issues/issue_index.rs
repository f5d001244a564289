//! All threads together: their order, their stamp, and each node's share.

use std::sync::Arc;

use super::thread::Thread;
use crate::base::{Map, text};
use crate::types::IssueCounts;

#[derive(PartialEq, Eq)]
pub struct IssueIndex {
    /// Newest first, without the eval threads.
    pub issues: Vec<Arc<Thread>>,
    pub stamp: String,
    pub by_node: Map<String, Arc<IssueCounts>>,
}

impl IssueIndex {
    pub fn of(threads: Vec<Arc<Thread>>) -> Self {
        let open = threads.iter().filter(|thread| thread.is_open()).count();
        let replies: usize = threads.iter().map(|thread| thread.replies.len()).sum();
        let latest =
            threads.iter().flat_map(|thread| thread.times()).max_by(|a, b| text::utf16_order(a, b)).unwrap_or_default();
        let stamp = format!("{open}:{}:{replies}:{latest}", threads.len());

        let mut issues: Vec<_> =
            threads.into_iter().filter(|thread| thread.eval_subject().is_none()).enumerate().collect();
        // Collation is slow, and nearly always agrees with byte order. A list that is in order takes one pass.
        issues.sort_by(|(_, a), (_, b)| b.created.cmp(&a.created));
        issues.sort_by(|(i, a), (j, b)| text::dictionary_order(&b.created, &a.created).then(i.cmp(j)));
        let threads: Vec<_> = issues.into_iter().map(|(_, thread)| thread).collect();
        let mut by_node: Map<&str, IssueCounts> = Map::default();
        for thread in &threads {
            for node in &thread.nodes {
                let counts = by_node.entry(node).or_default();
                if thread.is_open() {
                    counts.open += 1;
                    counts.open_ids.push(thread.id.clone());
                } else {
                    counts.closed += 1;
                }
            }
        }
        let by_node = by_node.into_iter().map(|(node, counts)| (node.into(), Arc::new(counts))).collect();
        Self { issues: threads, stamp, by_node }
    }
}
