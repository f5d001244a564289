//! The touches that are credited to a path of today, found by following moves backwards from it.

use std::sync::Arc;

use super::graph::{Change, CommitGraph};
use super::moves::{self, Among, Moves};
use super::timeline::Topic;
use super::{Ancestors, CommitId, FactKey, HeadHistory, History, PathId};
use crate::base::{Map, Result, Run, Set, Shared, text};
use crate::git::diff::{authorship, looks_binary};
use crate::git::tree::Item;
use crate::git::{RepoPath, attributes};
use crate::memo::Cx;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Touch {
    pub commit: CommitId,
    pub path: PathId,
    /// The path's name in each parent that had it under another.
    renamed: Option<Box<[(u32, PathId)]>>,
    /// For a merge, which is a touch only if it wrote a line: what the `diff` attribute says of the path.
    merge: Option<Option<bool>>,
}

/// One side of a touch.
pub struct TouchEnd {
    pub path: Arc<RepoPath>,
    pub item: Option<Item>,
}

impl Touch {
    /// All that the touch's sides depend on, for the key of a fact about them.
    pub fn identity(&self, history: &History) -> impl serde::Serialize + use<> {
        let graph = history.graph.read();
        let renamed: Vec<_> =
            self.renamed.iter().flatten().map(|&(parent, path)| (parent, graph.path(path).clone())).collect();
        (graph[self.commit].id, graph.path(self.path).clone(), renamed)
    }

    /// The file in each parent, and in the commit.
    pub fn sides(&self, history: &History, run: &Run) -> Result<(Vec<TouchEnd>, TouchEnd)> {
        let path = history.path(self.path);
        let known = history.compared.lock().merged(self.commit, &path).filter(|_| self.renamed.is_none());
        if let Some([before @ .., after]) = known.as_deref() {
            let side = |item: &Option<Item>| TouchEnd { path: path.clone(), item: *item };
            return Ok((before.iter().map(side).collect(), side(after)));
        }
        let side = |commit, path| {
            let path = history.path(path);
            Ok(TouchEnd { item: history.file_at(run, commit, &path)?, path })
        };
        let name_in =
            |index| self.renamed.iter().flatten().find(|(parent, _)| *parent == index).map_or(self.path, |it| it.1);
        let before =
            history.parents(self.commit).into_iter().zip(0..).map(|(parent, index)| side(parent, name_in(index)));
        Ok((before.collect::<Result<_>>()?, side(self.commit, self.path)?))
    }

    pub fn is_merge(&self) -> bool {
        self.merge.is_some()
    }

    /// Whether it really is a touch. For a merge this may diff blobs, so ask only where the answer matters.
    pub fn counts(&self, history: &History, run: &Run) -> Result<bool> {
        let Some(is_text) = self.merge else { return Ok(true) };
        if is_text == Some(false) {
            return Ok(false);
        }
        history.fact(run, FactKey::of(&("authored", self.identity(history), is_text)), |blobs| {
            let (before, after) = self.sides(history, run)?;
            let texts = [&after].into_iter().chain(&before).map(|side| blobs.text(side.item, &side.path));
            let Some(texts) = texts.collect::<Result<Option<Vec<_>>>>()? else { return Ok(false) };
            let texts: Vec<&[u8]> = texts.iter().map(|text| &text[..]).collect();
            if is_text.is_none() && texts.iter().any(|text| looks_binary(text)) {
                return Ok(false);
            }
            authorship::has_authored(run, &texts[1..], texts[0])
        })
    }
}

/// What history says of one path.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Past {
    pub in_head: Option<Item>,
    /// In ascending order of commit. There are none unless HEAD holds the path.
    pub touches: Box<[Touch]>,
}

impl Past {
    /// The touches by commits that are not in `seen`, newest first.
    pub fn window<'a>(&'a self, seen: &'a Ancestors) -> impl Iterator<Item = &'a Touch> {
        let floor = seen.floor();
        self.touches
            .iter()
            .rev()
            .take_while(move |touch| touch.commit >= floor)
            .filter(|touch| !seen.contains(touch.commit))
    }
}

/// The distinct commits of those of the touches that count. The touches are in order of commit.
pub fn commits_of<'a>(history: &History, run: &Run, touches: impl Iterator<Item = &'a Touch>) -> Result<Vec<CommitId>> {
    let mut commits = Vec::new();
    for touch in touches {
        if commits.last() != Some(&touch.commit) && touch.counts(history, run)? {
            commits.push(touch.commit);
        }
    }
    Ok(commits)
}

pub fn past(cx: &mut Cx, timeline: &Shared<HeadHistory>, path: &RepoPath) -> Result<Arc<Past>> {
    cx.memo((timeline.clone(), Box::<RepoPath>::from(path)), |cx, (timeline, path)| {
        let in_head = timeline.file_in_head(cx, path)?;
        let touches =
            if in_head.is_some() { credited(cx, timeline, path, Purpose::AnyChange)?.into() } else { Box::default() };
        Ok(Arc::new(Past { in_head, touches }))
    })
}

/// Which changes are touches.
#[derive(Clone, Copy)]
pub enum Purpose {
    AnyChange,
    /// Those that alter the content, at a path that `counts` before or after. A move between two paths that do not count
    /// is not followed. In a merge, every move is followed, and `counts_in_merge` is asked instead.
    Content {
        counts: fn(&RepoPath) -> bool,
        counts_in_merge: fn(&RepoPath) -> bool,
    },
}

impl Purpose {
    fn follows(self, graph: &CommitGraph, event: &Event, moved: &moves::Move) -> bool {
        let Self::Content { counts, .. } = self else { return true };
        let by_merge = matches!(event.change, Change::Merged | Change::MergedAway);
        by_merge || counts(graph.path(moved.from)) || counts(graph.path(moved.to))
    }

    fn is_touch(self, graph: &CommitGraph, event: &Event, path: PathId) -> bool {
        // A move is a touch at its new path only.
        let is_moved_away = event.change == Change::Deleted && !event.moves_from(path).is_empty();
        if is_moved_away || event.change == Change::MergedAway {
            return false;
        }
        let Self::Content { counts, counts_in_merge } = self else { return true };
        let sources = event.moves_to(path);
        match event.change {
            Change::Merged => counts_in_merge(graph.path(path)),
            Change::Retyped => false,
            _ => {
                sources.iter().all(|it| it.alters)
                    && (counts(graph.path(path)) || sources.iter().any(|it| counts(graph.path(it.from))))
            }
        }
    }
}

/// A commit's change to a path, with the commit's moves if the change may be an end of one.
pub(super) struct Event {
    pub commit: CommitId,
    pub change: Change,
    pub moves: Option<Arc<Moves>>,
}

impl Event {
    pub fn moves_to(&self, path: PathId) -> &[moves::Move] {
        self.moves.as_ref().map_or(&[], |moves| moves.to(path))
    }

    pub fn moves_from(&self, path: PathId) -> &[moves::Move] {
        self.moves.as_ref().map_or(&[], |moves| moves.from(path))
    }
}

/// The events of `target`, and of every path from which a chain of moves leads to it. The target comes first.
pub(super) fn lineage(
    cx: &mut Cx,
    timeline: &Shared<HeadHistory>,
    target: &RepoPath,
    among: Among,
    follows: impl Fn(&CommitGraph, &Event, &moves::Move) -> bool,
) -> Result<Vec<(PathId, Vec<Event>)>> {
    let history = &timeline.history;
    timeline.position(cx, Topic::path(target));
    let mut pending = Vec::from_iter(history.graph.read().path_id(target));
    let mut met: Set<PathId> = pending.iter().copied().collect();
    let mut found = Vec::new();
    while let Some(path) = pending.pop() {
        let position = timeline.position(cx, Topic::path(&history.path(path)));
        let changes: Vec<_> = {
            let graph = history.graph.read();
            let reached = graph.changes_to(path).iter().filter(|(commit, _)| position.reached.contains(*commit));
            let wanted = reached.filter(|(commit, _)| among == Among::ALL || graph.parents(*commit).len() < 2);
            wanted.map(|&(commit, change)| (commit, change, graph[commit].may_move)).collect()
        };
        let mut events = Vec::with_capacity(changes.len());
        for (commit, change, may_move) in changes {
            let is_end = may_move && !matches!(change, Change::Edited | Change::Retyped);
            let event =
                Event { commit, change, moves: is_end.then(|| moves::of(cx, timeline, commit, among)).transpose()? };
            let followed = event.moves_to(path).iter().filter(|it| follows(&history.graph.read(), &event, it));
            pending.extend(followed.map(|it| it.from).filter(|&from| met.insert(from)));
            events.push(event);
        }
        found.push((path, events));
    }
    Ok(found)
}

/// The touches, on the history of HEAD, whose file has come to stand at `target`. They are in ascending order of commit.
pub fn credited(
    cx: &mut Cx,
    timeline: &Shared<HeadHistory>,
    target: &RepoPath,
    purpose: Purpose,
) -> Result<Vec<Touch>> {
    let history = &timeline.history;
    let follows = |graph: &CommitGraph, event: &Event, it: &moves::Move| purpose.follows(graph, event, it);
    let lineage = lineage(cx, timeline, target, Among::ALL, follows)?;
    let Some(&(target, _)) = lineage.first() else { return Ok(Vec::new()) };

    // The lineage holds every path that may lead to the target. Whether a touch's file really did depends on which
    // moves came after it, so first collect the moves, and then follow each touch forwards through them.
    let graph = history.graph.read();
    let mut routes = Routes { graph: &graph, exits: Map::default() };
    for (path, event) in lineage.iter().flat_map(|(path, events)| events.iter().map(move |event| (*path, event))) {
        for it in event.moves_from(path).iter().filter(|it| follows(&graph, event, it)) {
            let exits = routes.exits.entry(path).or_default();
            if !exits.contains(&(event.commit, it.to)) {
                exits.push((event.commit, it.to));
            }
        }
    }
    let mut touches = Vec::new();
    for (path, event) in lineage.iter().flat_map(|(path, events)| events.iter().map(move |event| (*path, event))) {
        let sources = event.moves_to(path);
        if purpose.is_touch(&graph, event, path) && routes.leads_to(event.commit, path, target) {
            let renamed = (!sources.is_empty()).then(|| sources.iter().map(|it| (it.parent, it.from)).collect());
            touches.push(Touch {
                commit: event.commit,
                path,
                renamed,
                merge: (event.change == Change::Merged).then_some(None),
            });
        }
    }
    drop(graph);

    // They come path by path, so each path's attribute is asked for once.
    for of_path in touches.chunk_by_mut(|a, b| a.path == b.path).filter(|touches| touches.iter().any(Touch::is_merge)) {
        let diff = attributes::of(cx, &timeline.store.repository, &history.path(of_path[0].path))?.diff;
        of_path.iter_mut().for_each(|touch| touch.merge = touch.merge.map(|_| diff));
    }
    touches.sort_unstable_by_key(|touch| (touch.commit, touch.path));
    Ok(touches)
}

/// The paths at which the file that `commit` had at `path` has come to stand under HEAD. HEAD need not hold them.
pub fn heirs(
    cx: &mut Cx,
    timeline: &Shared<HeadHistory>,
    commit: CommitId,
    path: &RepoPath,
) -> Result<Vec<Arc<RepoPath>>> {
    let history = &timeline.history;
    timeline.position(cx, Topic::path(path));
    let Some(start) = history.graph.read().path_id(path) else { return Ok(vec![path.into()]) };
    let (mut reached, mut exits) = (vec![start], Map::<PathId, Vec<_>>::default());
    let mut next = 0;
    while let Some(&from) = reached.get(next) {
        next += 1;
        let position = timeline.position(cx, Topic::path(&history.path(from)));
        let movers: Vec<_> = {
            let graph = history.graph.read();
            let may_end = |change| !matches!(change, Change::Edited | Change::Retyped);
            let changes =
                graph.changes_to(from).iter().filter(|&&(mover, change)| may_end(change) && graph[mover].may_move);
            let is_open =
                |&mover: &CommitId| position.reached.contains(mover) && !graph.ancestry.precedes(mover, commit);
            changes.map(|&(mover, _)| mover).filter(is_open).collect()
        };
        for mover in movers {
            for moved in moves::of(cx, timeline, mover, Among::ALL)?.from(from) {
                exits.entry(from).or_default().push((mover, moved.to));
                if !reached.contains(&moved.to) {
                    reached.push(moved.to);
                }
            }
        }
    }
    let graph = history.graph.read();
    let routes =
        Routes { graph: &graph, exits: exits.into_iter().map(|(from, list)| (from, text::distinct(list))).collect() };
    let heirs = reached.into_iter().filter(|&end| routes.leads_to(commit, start, end));
    Ok(heirs.map(|heir| graph.path(heir).clone()).collect())
}

/// The moves out of each path of a lineage. A route that leaves the lineage never comes back to it.
struct Routes<'a> {
    graph: &'a CommitGraph,
    exits: Map<PathId, Vec<(CommitId, PathId)>>,
}

impl Routes<'_> {
    /// Whether the file that `commit` touched at `start` has come to stand at `target`.
    ///
    /// A move that precedes the touch took an earlier file away, and not this one. Of the other moves out of a path, only
    /// the first on each branch takes it. A move on a parallel branch takes it along and also leaves it where it is,
    /// since the merge may have kept either. A path that is reached twice is an end, which stops a loop of moves.
    fn leads_to(&self, commit: CommitId, start: PathId, target: PathId) -> bool {
        if !self.exits.contains_key(&start) {
            return start == target;
        }
        let precedes = |a, b| self.graph.ancestry.precedes(a, b);
        let (mut pending, mut visited) = (vec![start], Set::default());
        while let Some(path) = pending.pop() {
            let mut stays = !visited.insert(path);
            if !stays {
                let open: Vec<_> = self
                    .exits
                    .get(&path)
                    .into_iter()
                    .flatten()
                    .filter(|(mover, _)| !precedes(*mover, commit))
                    .collect();
                stays = open.is_empty();
                for &&(mover, to) in &open {
                    if !open.iter().any(|(other, _)| *other != mover && precedes(*other, mover)) {
                        stays |= !precedes(commit, mover);
                        pending.push(to);
                    }
                }
            }
            if stays && path == target {
                return true;
            }
        }
        false
    }
}
