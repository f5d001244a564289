//! All threads together: their order, their stamp, and each node's share.

use std::cmp::Ordering;
use std::ffi::OsStr;
use std::sync::{Arc, OnceLock};

use super::hierarchy;
use super::local::Threads;
use super::thread::eval_subject;
use crate::base::sorted_map::Change;
use crate::base::{Map, Result, SortedMap, json, text};
use crate::memo::{Cx, Join};
use crate::types::{Issue, IssueCounts};
use crate::version::Version;

/// With more new issues than this on one node, its list is sorted anew.
const MOST_INSERTED: usize = 8;

/// By their place in the host's list.
pub type ForgeThreads = SortedMap<usize, Arc<Issue>>;

/// Of issues that were created at the same time, the one with the lower origin comes first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Origin {
    File(Arc<OsStr>),
    Forge(usize),
}

type Located = (Origin, Arc<Issue>);

/// One node's issues.
#[derive(Clone, PartialEq)]
pub struct NodeIssues {
    pub counts: Arc<IssueCounts>,
    /// Newest first.
    open: Arc<[Located]>,
}

pub struct IssueCatalogue {
    local: Threads,
    forge: ForgeThreads,
    pub version: Version,
    pub by_node: SortedMap<Arc<str>, NodeIssues>,
    /// The board needs no list of all issues, so that waits for the review.
    listed: OnceLock<Vec<Arc<Issue>>>,
    tag: OnceLock<String>,
}

/// What a change does to one node's issues.
#[derive(Default)]
struct NodeEdit {
    no_longer_open: Vec<Origin>,
    now_open: Vec<Located>,
    closed: isize,
}

impl IssueCatalogue {
    pub fn empty(version: Version) -> Self {
        Self {
            local: Threads::default(),
            forge: ForgeThreads::default(),
            version,
            by_node: SortedMap::default(),
            listed: OnceLock::new(),
            tag: OnceLock::new(),
        }
    }

    pub fn has_threads(&self, local: &Threads, forge: &ForgeThreads) -> bool {
        self.local == *local && self.forge == *forge
    }

    pub fn has_same_issues(&self, other: &Self) -> bool {
        (self.version == other.version && self.has_threads(&other.local, &other.forge))
            || self.issues() == other.issues()
    }

    /// The threads that hold remarks are not issues.
    fn is_issue(&self, thread: &Issue) -> bool {
        !self.version.rules().has_evals || eval_subject(thread).is_none()
    }

    /// The issues as the review shows them, newest first.
    pub fn issues(&self) -> &[Arc<Issue>] {
        self.listed.get_or_init(|| {
            let threads = self.local.values().chain(self.forge.values());
            let mut issues: Vec<_> = threads.filter(|it| self.is_issue(it)).cloned().enumerate().collect();
            sort_newest_first(&mut issues);
            let issues: Vec<_> = issues.into_iter().map(|(_, issue)| issue).collect();
            if self.version.rules().has_issue_hierarchy { hierarchy::link(&issues) } else { issues }
        })
    }

    /// A hash of [`IssueCatalogue::issues`].
    pub fn tag(&self) -> &str {
        self.tag.get_or_init(|| json::tag_of(self.issues()))
    }

    pub fn updated(&self, local: Threads, forge: ForgeThreads) -> Self {
        let mut edits = Map::default();
        for Change { key, old, new } in self.local.changes_to(&local) {
            self.note_change(&mut edits, &Origin::File(Arc::from(&**key)), old, new);
        }
        for Change { key, old, new } in self.forge.changes_to(&forge) {
            self.note_change(&mut edits, &Origin::Forge(*key), old, new);
        }
        let edits = edits.into_iter().map(|(node, edit)| (node.into(), edit.applied_to(self.by_node.get(node))));
        Self { by_node: self.by_node.edited(edits), local, forge, ..Self::empty(self.version) }
    }

    fn note_change<'a>(
        &self,
        edits: &mut Map<&'a str, NodeEdit>,
        origin: &Origin,
        old: Option<&'a Arc<Issue>>,
        new: Option<&'a Arc<Issue>>,
    ) {
        for (issue, is_new) in [(old, false), (new, true)] {
            let Some(issue) = issue.filter(|issue| self.is_issue(issue)) else { continue };
            for node in &issue.nodes {
                let edit = edits.entry(node).or_default();
                match (issue.is_open(), is_new) {
                    (true, true) => edit.now_open.push((origin.clone(), issue.clone())),
                    (true, false) => edit.no_longer_open.push(origin.clone()),
                    (false, true) => edit.closed += 1,
                    (false, false) => edit.closed -= 1,
                }
            }
        }
    }
}

impl NodeEdit {
    /// `None` if the node is left with no issues.
    fn applied_to(self, old: Option<&NodeIssues>) -> Option<NodeIssues> {
        // Changes come in the order of their origins.
        let kept =
            old.iter().flat_map(|old| &*old.open).filter(|(it, _)| self.no_longer_open.binary_search(it).is_err());
        let mut open: Vec<_> = kept.cloned().collect();
        if self.now_open.len() > MOST_INSERTED {
            open.extend(self.now_open);
            sort_newest_first(&mut open);
        } else {
            for issue in self.now_open {
                open.insert(open.partition_point(|other| newest_first(other, &issue).is_lt()), issue);
            }
        }
        let closed = old.map_or(0, |old| old.counts.closed).saturating_add_signed(self.closed);
        let open_ids = open.iter().map(|(_, issue)| issue.id.clone()).collect();
        let counts = Arc::new(IssueCounts { open: open.len(), closed, open_ids });
        (open.len() + closed > 0).then(|| NodeIssues { counts, open: open.into() })
    }
}

fn newest_first<T: Ord>((i, a): &(T, Arc<Issue>), (j, b): &(T, Arc<Issue>)) -> Ordering {
    text::dictionary_order(&b.created, &a.created).then_with(|| i.cmp(j))
}

fn sort_newest_first<T: Ord>(issues: &mut [(T, Arc<Issue>)]) {
    // Collation is slow, and nearly always agrees with byte order. A list that is in order takes one pass.
    issues.sort_by(|(_, a), (_, b)| b.created.cmp(&a.created));
    issues.sort_by(newest_first);
}

#[derive(Clone, Default, PartialEq)]
struct Totals {
    open: usize,
    replies: usize,
    latest: String,
}

impl Join for Totals {
    fn join(parts: Vec<Self>) -> Self {
        Self {
            open: parts.iter().map(|part| part.open).sum(),
            replies: parts.iter().map(|part| part.replies).sum(),
            latest: latest_of(parts.iter().map(|part| part.latest.as_str())),
        }
    }
}

fn latest_of<'a>(times: impl Iterator<Item = &'a str>) -> String {
    times.max_by(|a, b| text::utf16_order(a, b)).unwrap_or_default().into()
}

fn totals<K: Send + Sync + 'static>(cx: &mut Cx, threads: &SortedMap<K, Arc<Issue>>) -> Result<Totals> {
    cx.memo(threads.by_address(), |cx, threads| {
        cx.by_parts(&(), threads, |_, (), threads| {
            let threads = || threads.iter().map(|(_, thread)| thread);
            Ok(Totals {
                open: threads().filter(|thread| thread.is_open()).count(),
                replies: threads().map(|thread| thread.replies.len()).sum(),
                latest: latest_of(threads().flat_map(|thread| thread.times())),
            })
        })
    })
}

/// The board's `issuesStamp`.
pub fn stamp(cx: &mut Cx, local: &Threads, forge: &ForgeThreads) -> Result<String> {
    let Totals { open, replies, latest } = Totals::join(vec![totals(cx, local)?, totals(cx, forge)?]);
    Ok(format!("{open}:{}:{replies}:{latest}", local.len() + forge.len()))
}
