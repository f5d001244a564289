//! History under one HEAD.

use std::sync::Arc;

use bstr::ByteSlice;
use xxhash_rust::xxh3::xxh3_64;

use super::order::Order;
use super::{Ancestors, CommitId, Grafts, History};
use crate::base::sync::RwLock;
use crate::base::{Diagnostic, DiagnosticCode, Result, Run, Set, Shared};
use crate::git::presence::Store;
use crate::git::repository::{Repository, read_file};
use crate::git::tree::{self, Item};
use crate::git::{Oid, RepoPath, parse_oid};
use crate::memo::{Cx, Signals};

pub struct Timeline {
    pub history: Shared<History>,
    pub store: Store,
    view: RwLock<Arc<View>>,
    signals: Signals<Topic>,
}

#[derive(Default)]
pub(super) struct View {
    pub head: Option<CommitId>,
    pub reached: Ancestors,
    pub order: Option<Arc<Order>>,
}

/// What a move of HEAD can change. Paths, names and commits go by their hashes: a collision costs only a needless check.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Topic {
    /// The commits that changed it, or what HEAD holds there.
    Path(u64),
    /// The commits that acknowledge it.
    Name(u64),
    /// It came onto the history.
    Arrival(u64),
    /// Some commit left the history.
    Departure,
    /// Commits that were on the history may have changed places.
    Order,
}

impl Topic {
    pub fn path(path: &RepoPath) -> Self {
        Self::Path(xxh3_64(path))
    }

    fn arrival(commit: &Oid) -> Self {
        Self::Arrival(xxh3_64(commit.as_bytes()))
    }

    pub fn name(name: &str) -> Self {
        Self::Name(xxh3_64(name.as_bytes()))
    }
}

impl Timeline {
    pub fn new(history: Shared<History>, store: Store) -> Self {
        Self { history, store, view: RwLock::default(), signals: Signals::default() }
    }

    /// The view, for a memo whose use of it can change only with `topic`.
    pub(super) fn view(&self, cx: &mut Cx, topic: Topic) -> Arc<View> {
        self.signals.listen(cx, topic);
        self.view.read().clone()
    }

    /// Moves HEAD, and raises exactly what the commits that came or went have reached. Call it before any memo of the
    /// run reads this timeline.
    pub fn advance(&self, run: &Run, head: Option<Oid>) -> Result<()> {
        let history = &self.history;
        let old = self.view.read().clone();
        let head = head.map(|id| history.load(run, &id)).transpose()?;
        if head == old.head {
            return Ok(());
        }
        let reached = head.map(|head| history.ancestors(head)).unwrap_or_default();
        let (came, went) = (reached.without(&old.reached), old.reached.without(&reached));
        history.compare_all(run, came.commits().rev())?;
        let is_straight = old.head.is_some() && went.highest().is_none() && {
            let graph = history.graph.read();
            came.commits().all(|commit| graph.parents(commit).len() == 1)
        };

        let mut topics = Set::default();
        if !self.signals.is_empty() {
            if !is_straight {
                topics.insert(Topic::Order);
                topics.extend(went.highest().map(|_| Topic::Departure));
                // A merge can drop or restore a file without any of the new commits having a change to show for it.
                let [before, after] = [old.head, head].map(|commit| commit.map(|commit| history.tree(commit)));
                topics.extend(
                    tree::compare(&history.objects, run, b"", before, after)?.iter().map(|it| Topic::path(&it.path)),
                );
            }
            let graph = history.graph.read();
            topics.extend(came.commits().map(|commit| Topic::arrival(&graph[commit].id)));
            for commit in came.commits().chain(went.commits()) {
                topics.extend(
                    graph.changes(commit).unwrap_or_default().iter().map(|(path, _)| Topic::path(graph.path(*path))),
                );
                topics.extend(graph.acknowledged_by(commit).iter().map(|name| Topic::name(name)));
            }
        }
        let order = if is_straight { old.order.clone() } else { head.map(|head| Arc::new(Order::under(head))) };
        *self.view.write() = Arc::new(View { head, reached, order });
        topics.iter().for_each(|topic| self.signals.raise(topic));
        Ok(())
    }

    /// The file, link or submodule that HEAD holds at `path`.
    pub fn file_in_head(&self, cx: &mut Cx, path: &RepoPath) -> Result<Option<Item>> {
        let head = self.view(cx, Topic::path(path)).head;
        head.map_or(Ok(None), |head| self.history.file_at(cx.run, head, path))
    }

    /// Which of these commits are not on the history.
    pub fn not_reached(&self, cx: &mut Cx, commits: impl Iterator<Item = Oid>) -> Set<Oid> {
        let view = self.view(cx, Topic::Departure);
        let graph = self.history.graph.read();
        let absent = commits.filter(|id| !graph.find(id).is_some_and(|commit| view.reached.contains(commit)));
        absent.inspect(|id| self.signals.listen(cx, Topic::arrival(id))).collect()
    }

    /// Whether it has been advanced to a commit.
    pub fn has_head(&self) -> bool {
        self.view.read().head.is_some()
    }

    pub fn is_unborn(&self, cx: &mut Cx) -> bool {
        self.view(cx, Topic::Order).head.is_none()
    }
}

pub fn grafts(cx: &mut Cx, repository: &Repository) -> Result<Arc<Grafts>> {
    cx.memo((repository.common.clone(), repository.format), |cx, (common, format)| {
        let [grafted, shallow] =
            [read_file(cx, common, "info/grafts")?, read_file(cx, common, "shallow")?].map(Option::unwrap_or_default);
        if !shallow.is_empty() {
            let cause = "the history is shallow, so versions and drift count only the commits that were fetched";
            cx.report([Diagnostic::new(
                DiagnosticCode::HistoryShallow,
                &common.path().join("shallow"),
                cause,
                "run `git fetch --unshallow`",
            )]);
        }
        let parse = |line: &[u8]| {
            let ids = line
                .fields_with(|c| c.is_ascii_whitespace())
                .map(|hex| parse_oid(hex, *format))
                .collect::<Option<Vec<_>>>()?;
            Some((*ids.first()?, ids[1..].to_vec()))
        };
        // The first graft of a commit holds, and a shallow boundary overrides it.
        let grafted: Vec<_> = grafted.lines().filter_map(parse).collect();
        Ok(Arc::new(grafted.into_iter().rev().chain(shallow.lines().filter_map(parse)).collect()))
    })
}
