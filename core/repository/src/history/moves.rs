//! The files that one commit moved.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::graph::Change;
use super::{Blobs, CommitId, FactKey, HeadHistory, PathId};
use crate::base::{Result, Set, Shared};
use crate::git::diff::renames::{self, Contents, File, Fingerprints, GIT_PAIR_LIMIT};
use crate::git::repository::Repository;
use crate::git::tree::Difference;
use crate::git::{RepoPath, attributes};
use crate::memo::Cx;

/// Which paths take part in the pairing: those with any of these endings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Among {
    /// Stands for the endings in the keys of stored facts.
    pub key: u8,
    pub endings: &'static [&'static [u8]],
}

impl Among {
    pub const ALL: Self = Self { key: 0, endings: &[b""] };

    pub fn includes(self, path: &RepoPath) -> bool {
        self.endings.iter().any(|ending| path.ends_with(ending))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move<P = PathId> {
    pub from: P,
    pub to: P,
    /// Which parent had the old name.
    pub parent: u32,
    pub alters: bool,
}

#[derive(PartialEq, Eq)]
pub struct Moves {
    by_target: Vec<Move>,
    by_source: Vec<Move>,
}

fn with_key(moves: &[Move], wanted: PathId, key: fn(&Move) -> PathId) -> &[Move] {
    let rest = &moves[moves.partition_point(|it| key(it) < wanted)..];
    &rest[..rest.partition_point(|it| key(it) == wanted)]
}

impl Moves {
    pub fn to(&self, path: PathId) -> &[Move] {
        with_key(&self.by_target, path, |it| it.to)
    }

    pub fn from(&self, path: PathId) -> &[Move] {
        with_key(&self.by_source, path, |it| it.from)
    }
}

/// It holds wherever the `diff` attributes are still those that it assumed.
#[derive(Serialize, Deserialize)]
struct Pairing {
    moves: Vec<Move<Box<RepoPath>>>,
    assumed: Vec<(Box<RepoPath>, Option<bool>)>,
}

impl Pairing {
    fn still_holds(&self, cx: &mut Cx, repository: &Repository) -> Result<bool> {
        for (path, diff) in &self.assumed {
            if attributes::of(cx, repository, path)?.diff != *diff {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

pub fn of(cx: &mut Cx, timeline: &Shared<HeadHistory>, commit: CommitId, among: Among) -> Result<Arc<Moves>> {
    cx.memo((timeline.clone(), commit, among), |cx, (timeline, commit, among)| {
        let history = &timeline.history;
        let key = FactKey::of(&("moves", history.oid(*commit), among.key));
        let _working = history.deriving.hold(cx.run, key)?;
        let pairing = match history.known_fact::<Pairing>(key) {
            Some(known) if known.still_holds(cx, &timeline.store.repository)? => known,
            _ => pair(cx, timeline, *commit, *among, key)?,
        };
        let mut graph = history.graph.write();
        let intern = |it: &Move<Box<RepoPath>>| Move {
            from: graph.intern(&it.from),
            to: graph.intern(&it.to),
            parent: it.parent,
            alters: it.alters,
        };
        let mut by_target: Vec<_> = pairing.moves.iter().map(intern).collect();
        by_target.sort_by_key(|it| it.to);
        let mut by_source = by_target.clone();
        by_source.sort_by_key(|it| it.from);
        Ok(Arc::new(Moves { by_target, by_source }))
    })
}

fn pair(cx: &mut Cx, timeline: &HeadHistory, commit: CommitId, among: Among, key: FactKey) -> Result<Pairing> {
    let (history, run) = (&timeline.history, cx.run);
    let graph = history.graph.read();
    let (known, is_merge) = (history.compared.lock().ends(&graph, commit), graph.parents(commit).len() > 1);
    let merged = graph.changes(commit).unwrap_or_default().iter().filter(|(_, change)| *change == Change::Merged);
    let merged: Set<_> = merged.map(|(path, _)| graph.path(*path).clone()).collect();
    drop(graph);
    let ends = known.map_or_else(|| Ok(history.compare(run, commit)?.ends), Ok)?;
    let is_wanted = |path: &RepoPath| !is_merge || merged.contains(path);
    let limit = if is_merge { GIT_PAIR_LIMIT } else { usize::MAX };
    let mut contents =
        Committed { cx, repository: &timeline.store.repository, blobs: Blobs::of(history, run), assumed: Vec::new() };
    let mut moves = Vec::new();
    for (parent, mut differences) in ends {
        differences.retain(|it| among.includes(&it.path));
        for (source, target) in renames_to(&differences, &is_wanted, limit, &mut contents)? {
            let alters = source.item.id != target.item.id;
            moves.push(Move { from: source.path.into(), to: target.path.into(), parent: parent as u32, alters });
        }
    }
    let pairing = Pairing { moves, assumed: contents.assumed };
    history.keep_fact(key, &pairing, contents.blobs.all_were_read());
    Ok(pairing)
}

/// The (old, new) pairs among the deletions and additions.
pub fn renames_in<'a>(
    differences: &'a [Difference],
    limit: usize,
    contents: &mut dyn Contents,
) -> Result<Vec<(File<'a>, File<'a>)>> {
    renames_to(differences, &|_| true, limit, contents)
}

/// Those whose new path is wanted.
fn renames_to<'a>(
    differences: &'a [Difference],
    is_wanted: &dyn Fn(&RepoPath) -> bool,
    limit: usize,
    contents: &mut dyn Contents,
) -> Result<Vec<(File<'a>, File<'a>)>> {
    let only =
        |path, this: Option<_>, other: Option<_>| this.filter(|_| other.is_none()).map(|item| File { path, item });
    let sources: Vec<_> = differences.iter().filter_map(|it| only(&it.path, it.before, it.after)).collect();
    let targets: Vec<_> = differences.iter().filter_map(|it| only(&it.path, it.after, it.before)).collect();
    let pairs = renames::pair(&sources, &targets, is_wanted, limit, contents)?.into_iter();
    Ok(pairs.map(|(source, target)| (sources[source], targets[target])).filter(|(_, to)| is_wanted(to.path)).collect())
}

/// The contents of files that are in the object store.
pub struct Committed<'a, 'cx> {
    pub cx: &'a mut Cx<'cx>,
    pub repository: &'a Repository,
    pub blobs: Blobs<'a>,
    pub assumed: Vec<(Box<RepoPath>, Option<bool>)>,
}

impl Contents for Committed<'_, '_> {
    fn size(&mut self, file: File) -> Result<Option<u64>> {
        self.blobs.size(&file.item.id, file.path)
    }

    fn read(&mut self, file: File) -> Result<Option<Vec<u8>>> {
        self.cx.run.proceed()?;
        self.blobs.text(Some(file.item), file.path)
    }

    fn fingerprints(&self) -> &Fingerprints {
        &self.blobs.history.fingerprints
    }

    fn is_text(&mut self, path: &RepoPath) -> Result<Option<bool>> {
        let diff = attributes::of(self.cx, self.repository, path)?.diff;
        self.assumed.push((path.into(), diff));
        Ok(diff)
    }
}
