//! History under one HEAD.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::compaction::Head;
use super::order::Order;
use super::{Ancestors, CommitId, History};
use crate::base::sync::RwLock;
use crate::base::{ErrorExt, Result, Run, Set, Shared};
use crate::git::presence::Store;
use crate::git::tree::{self, Item};
use crate::git::{Oid, RepoPath};
use crate::memo::{Cx, Signals};

/// A HEAD over the shared history, and the work tree whose files go with it.
pub type Timeline = Shared<HeadHistory>;

pub struct HeadHistory {
    pub history: Shared<History>,
    pub store: Store,
    position: RwLock<Arc<Position>>,
    /// Keeps HEAD's commits through a compaction.
    head: Arc<Head>,
    signals: Signals<Topic>,
}

/// Where HEAD is.
#[derive(Default)]
pub(super) struct Position {
    pub head: Option<CommitId>,
    pub reached: Ancestors,
    pub order: Option<Arc<Order>>,
}

/// What a move of HEAD can change. Paths, labels and commits go by their hashes: a collision costs only a needless check.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Topic {
    /// The commits that changed it, or what HEAD holds there.
    Path(u64),
    /// The commits that have it.
    Label(u64),
    /// It came onto the history.
    Arrival(u64),
    /// It left the history.
    Departure(u64),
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

    fn departure(commit: &Oid) -> Self {
        Self::Departure(xxh3_64(commit.as_bytes()))
    }

    fn label(label: &str) -> Self {
        Self::Label(xxh3_64(label.as_bytes()))
    }
}

impl HeadHistory {
    pub fn new(history: Shared<History>, store: Store) -> Self {
        let head = history.tips.lock().add_head();
        Self { history, store, position: RwLock::default(), head, signals: Signals::default() }
    }

    /// The position, for a memo whose use of it can change only with `topic`.
    pub(super) fn position(&self, cx: &mut Cx, topic: Topic) -> Arc<Position> {
        self.signals.listen(cx, topic);
        self.position.read().clone()
    }

    /// Moves HEAD, and raises exactly what the commits that came or went have reached. Call it before any memo of the
    /// run reads this timeline. Returns whether any commit went.
    pub fn advance(&self, run: &Run, head: Option<Oid>) -> Result<bool> {
        let history = &self.history;
        let old = self.position.read().clone();
        if head == old.head.map(|commit| history.oid(commit)) {
            return Ok(false);
        }
        let head = head.map(|id| history.load(run, &id)).transpose()?;
        let reached = head.map(|head| history.ancestors(head)).unwrap_or_default();
        let (came, went) = (reached.without(&old.reached), old.reached.without(&reached));
        history.compare_all(run, came.commits().rev())?;
        // Commits on top of the old HEAD, with no merge among them, leave the order of all others as it was.
        let is_straight = old.head.is_some() && went.highest().is_none() && {
            let graph = history.graph.read();
            came.commits().all(|commit| graph.parents(commit).len() == 1)
        };

        let mut topics = Some(Set::default());
        if !self.signals.is_empty() {
            if !is_straight {
                topics = self.topics_of_trees(run, old.head, head)?;
            }
            if let Some(topics) = &mut topics {
                self.add_topics_of_commits(topics, &came, &went);
            }
        }
        // Nothing fails from here on, so the position and the signals move together.
        let order = if is_straight { old.order.clone() } else { head.map(|head| Arc::new(Order::under(head))) };
        *self.position.write() = Arc::new(Position { head, reached, order });
        self.head.set(head.unwrap_or(CommitId::MAX));
        match topics {
            Some(topics) => topics.iter().for_each(|topic| self.signals.raise(topic)),
            None => self.signals.raise_all(),
        }
        Ok(went.highest().is_some())
    }

    /// A merge can drop or restore a file without any of the new commits having a change to show for it, so the two
    /// trees are compared. `None` if the old one has been pruned, so that anything may have changed.
    fn topics_of_trees(&self, run: &Run, old: Option<CommitId>, new: Option<CommitId>) -> Result<Option<Set<Topic>>> {
        let [before, after] = [old, new].map(|commit| commit.map(|commit| self.history.tree(commit)));
        match tree::compare(&self.history.objects, run, b"", before, after) {
            Ok(differences) => {
                Ok(Some(differences.iter().map(|it| Topic::path(&it.path)).chain([Topic::Order]).collect()))
            }
            Err(error) => error.unless_damage(None),
        }
    }

    fn add_topics_of_commits(&self, topics: &mut Set<Topic>, came: &Ancestors, went: &Ancestors) {
        let graph = self.history.graph.read();
        for commit in came.commits().chain(went.commits()) {
            let id = &graph[commit].id;
            topics.insert(if came.contains(commit) { Topic::arrival(id) } else { Topic::departure(id) });
            let changes = graph.changes(commit).unwrap_or_default();
            topics.extend(changes.iter().map(|(path, _)| Topic::path(graph.path(*path))));
            topics.extend(graph.labels_of(commit).iter().map(|label| Topic::label(label)));
        }
    }

    /// The commits on the history that have this label, in ascending order.
    pub fn labelled(&self, cx: &mut Cx, label: &str) -> Vec<CommitId> {
        let position = self.position(cx, Topic::label(label));
        let graph = self.history.graph.read();
        graph.labelled(label).iter().copied().filter(|&commit| position.reached.contains(commit)).collect()
    }

    /// Of these commits on the history, which are in ascending order, the one that `git log` shows first.
    pub fn newest(&self, cx: &mut Cx, commits: &[CommitId]) -> Option<CommitId> {
        let highest = *commits.last()?;
        let below = self.history.ancestors(highest);
        // Usually it descends from all others. The answer then depends on no order, and survives a merge.
        if commits.iter().all(|&commit| below.contains(commit)) {
            return Some(highest);
        }
        let order = self.position(cx, Topic::Order).order.clone()?;
        let graph = self.history.graph.read();
        commits.iter().copied().min_by_key(|&commit| order.position(&graph, commit))
    }

    /// The file, link or submodule that HEAD holds at `path`.
    pub fn file_in_head(&self, cx: &mut Cx, path: &RepoPath) -> Result<Option<Item>> {
        let head = self.position(cx, Topic::path(path)).head;
        let Some(head) = head else { return Ok(None) };
        let read = |id: &Oid| self.history.tree_of_head(cx.run, id);
        self.history.finder.file_through(&read, self.history.tree(head), path)
    }

    /// Which of these commits are not on the history.
    pub fn not_reached(&self, cx: &mut Cx, commits: impl Iterator<Item = Oid>) -> Set<Oid> {
        let position = self.position.read().clone();
        let graph = self.history.graph.read();
        let (mut reached, mut absent) = (Vec::new(), Set::default());
        for id in commits {
            match graph.find(&id).filter(|&commit| position.reached.contains(commit)) {
                Some(commit) => reached.push(commit),
                None => {
                    self.signals.listen(cx, Topic::arrival(&id));
                    absent.insert(id);
                }
            }
        }
        // A commit leaves the history only with all its descendants, so the highest one stands for its ancestors.
        if let Some(&highest) = reached.iter().max() {
            let below = graph.ancestry.of(highest);
            for &commit in reached.iter().filter(|&&commit| commit == highest || !below.contains(commit)) {
                self.signals.listen(cx, Topic::departure(&graph[commit].id));
            }
        }
        absent
    }

    /// No memo may call this, since nothing would tell it of a move.
    pub fn head(&self) -> Option<CommitId> {
        self.position.read().head
    }

    /// Whether it has been advanced to a commit.
    pub fn has_head(&self) -> bool {
        self.position.read().head.is_some()
    }

    pub fn is_unborn(&self, cx: &mut Cx) -> bool {
        self.position(cx, Topic::Order).head.is_none()
    }
}
