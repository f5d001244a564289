//! All threads together: their order, their stamp, and each node's share.

use std::sync::{Arc, OnceLock};

use super::hierarchy;
use super::thread::Thread;
use crate::base::{Map, text};
use crate::types::IssueCounts;
use crate::version::Version;

pub struct IssueIndex {
    /// Newest first, without the eval threads.
    threads: Vec<Arc<Thread>>,
    version: Version,
    /// The same, with their hierarchy. The board needs none of that, so it waits for the review.
    linked: OnceLock<Vec<Arc<Thread>>>,
    pub stamp: String,
    pub by_node: Map<String, Arc<IssueCounts>>,
}

impl PartialEq for IssueIndex {
    fn eq(&self, other: &Self) -> bool {
        (self.version, &self.stamp, &self.threads) == (other.version, &other.stamp, &other.threads)
    }
}

impl IssueIndex {
    /// The issues as the review shows them.
    pub fn issues(&self) -> &[Arc<Thread>] {
        if self.version.rules().has_issue_hierarchy {
            self.linked.get_or_init(|| hierarchy::link(&self.threads))
        } else {
            &self.threads
        }
    }

    pub fn of(threads: Vec<Arc<Thread>>, version: Version) -> Self {
        let open = threads.iter().filter(|thread| thread.is_open()).count();
        let replies: usize = threads.iter().map(|thread| thread.replies.len()).sum();
        let latest =
            threads.iter().flat_map(|thread| thread.times()).max_by(|a, b| text::utf16_order(a, b)).unwrap_or_default();
        let stamp = format!("{open}:{}:{replies}:{latest}", threads.len());

        let is_issue = |thread: &Arc<Thread>| !version.rules().has_evals || thread.eval_subject().is_none();
        let mut issues: Vec<_> = threads.into_iter().filter(is_issue).enumerate().collect();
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
        Self { threads, version, linked: OnceLock::new(), stamp, by_node }
    }
}
