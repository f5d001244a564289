//! The spec changes of one worktree against the main tip.

use std::sync::Arc;

use super::local::{self, Reach, SPEC, is_spec};
use super::main_line::{Fork, MainLine, spec_tree};
use super::{examine, files, pairing};
use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, Map, Result, Set, Shared};
use crate::git::diff::renames::{File, GIT_PAIR_LIMIT};
use crate::git::index::{self, Staging, Tracked};
use crate::git::presence::Store;
use crate::git::tree::{self, Difference};
use crate::git::{Oid, RepoPath, config, refs};
use crate::history::{HeadHistory, History, SharedHistory, Timeline, grafts};
use crate::memo::Cx;
use crate::spec::messages::acknowledged;
use crate::spec::settings::MainBranch;
use crate::types::OpKind;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Op {
    pub kind: OpKind,
    pub path: String,
    pub from: Option<String>,
    pub committed: bool,
    pub dirty: bool,
}

/// What a session's worktree proposes.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Proposal {
    pub ops: Shared<[Op]>,
    /// `None` unless it is a work tree of the served repository, and there is a main branch.
    pub fork: Option<Fork>,
}

/// What all sessions are compared with.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Served {
    pub timeline: Timeline,
    pub main_line: Shared<MainLine>,
    pub main_branch: MainBranch,
}

pub fn of(cx: &mut Cx, served: &Served, path: &Arc<str>) -> Result<Proposal> {
    cx.memo_with_previous((served.clone(), path.clone()), |cx, (served, path), previous: Option<&Proposal>| {
        let (ops, fork) = examine(cx, &served.timeline.store, path, |cx, store| {
            let Some(head) = refs::head(cx, &store.repository)? else { return Ok(Default::default()) };
            if store.objects == served.timeline.store.objects {
                return against(cx, &served.main_line, store, head);
            }
            // A session may work in a clone of its own, which has its own main branch and history.
            let own = timeline_of_clone(cx, store)?;
            let main_line = MainLine::new(own.history.clone());
            main_line.advance(cx.run, super::main_tip(cx, &own.store, &served.main_branch))?;
            Ok((against(cx, &main_line, store, head)?.0, None))
        })?;
        let unchanged = previous.map(|previous| previous.ops.clone()).filter(|old| **old == *ops);
        Ok(Proposal { ops: unchanged.unwrap_or_else(|| Shared(ops.into())), fork })
    })
}

fn against(cx: &mut Cx, main_line: &MainLine, store: &Store, head: Oid) -> Result<(Vec<Op>, Option<Fork>)> {
    let history = &main_line.history;
    let head = history.load(cx.run, &head)?;
    let (tip, fork) = main_line.fork(cx, head)?.unzip();
    let mut trees = SpecTrees { head: spec_tree(cx.run, history, head)?, bases: None };
    if let Some((tip, fork)) = tip.zip(fork.as_ref()) {
        let Some(base) = fork.base.and_then(|base| history.find(&base)) else {
            let cause = "this session's worktree shares no commit with the main branch, so its work is not shown";
            cx.report([Diagnostic::new(
                DiagnosticCode::WorktreeUnrelated,
                store.repository.root.path(),
                cause,
                "rebase it onto the main branch",
            )]);
            return Ok(Default::default());
        };
        trees.bases = Some([tip.spec_tree, spec_tree(cx.run, history, base)?]);
    }
    Ok((derive(cx, main_line, store, &trees)?, fork))
}

fn timeline_of_clone(cx: &mut Cx, store: &Store) -> Result<Timeline> {
    let grafts = grafts(cx, &store.repository)?;
    cx.memo((store.clone(), grafts), |_, (store, grafts)| {
        let history =
            History::new(Shared::new(SharedHistory::new(store.objects.clone(), grafts.clone(), acknowledged)));
        Ok(Shared::new(HeadHistory::new(Shared::new(history), store.clone())))
    })
}

/// The `.spec` trees that the ops depend on.
struct SpecTrees {
    head: Option<Oid>,
    /// Of the main tip, and of the fork.
    bases: Option<[Option<Oid>; 2]>,
}

fn between(cx: &mut Cx, store: &Store, before: Option<Oid>, after: Option<Oid>) -> Result<Arc<[Difference]>> {
    cx.memo((store.objects.clone(), before, after), |cx, (objects, before, after)| {
        Ok(tree::compare(objects, cx.run, SPEC.as_bytes(), *before, *after)?.into())
    })
}

fn derive(cx: &mut Cx, main_line: &MainLine, store: &Store, trees: &SpecTrees) -> Result<Vec<Op>> {
    let text = |path: &RepoPath| String::from_utf8_lossy(path).into_owned();
    let unstaged = local::unstaged_with(cx, store, Reach::Specs, Some(&main_line.history))?;
    let (mut ops, mut untracked) = (Vec::new(), Vec::from_iter(unstaged.untracked.keys().map(|path| &**path)));
    untracked.sort_unstable();
    if let Some([tip, fork]) = trees.bases {
        let staged = local::staged(cx, store, Reach::Specs, trees.head)?;
        let uncommitted = local::chain(&staged, &unstaged.changes);
        let on_branch = between(cx, store, fork, trees.head)?;
        let since_fork = local::chain(&on_branch, &uncommitted);
        let touched: Set<&RepoPath> = since_fork.iter().map(|change| &*change.path).collect();
        let proposal = local::chain(&between(cx, store, tip, trees.head)?, &uncommitted);
        // The rest of the proposal undoes the main branch's own work. It counts only as the other end of a rename.
        touched.iter().for_each(|path| main_line.listen_for_path(cx, path));
        let ends = || proposal.iter().filter(|change| change.is_addition_or_deletion());
        let has_candidate = ends().any(|change| touched.contains(&*change.path));
        if has_candidate {
            main_line.listen_for_names(cx);
            ends().for_each(|change| main_line.listen_for_path(cx, &change.path));
        }

        let mut pairer = Pairer { cx, history: &main_line.history, store };
        let committed = pairer.listed(&on_branch, Stage::Stored)?;
        let mut dirty = &pairer.listed(&staged, Stage::Stored)? | &pairer.listed(&unstaged.changes, Stage::OnDisk)?;
        dirty.extend(unstaged.conflicted.iter().map(|path| &**path).chain(untracked.iter().copied()));
        let sources = if has_candidate { pairer.sources(&proposal, Stage::OnDisk)? } else { Map::default() };
        let moved_away: Set<_> = sources.values().copied().collect();
        for change in proposal.iter().filter(|change| is_spec(&change.path) && !moved_away.contains(&*change.path)) {
            let from = sources.get(&*change.path).copied();
            let is_in =
                |set: &Set<&RepoPath>| set.contains(&*change.path) || from.is_some_and(|from| set.contains(from));
            let kind = match (change.before, change.after) {
                _ if from.is_some() => OpKind::Moved,
                (None, _) => OpKind::Added,
                (_, None) => OpKind::Deleted,
                _ => OpKind::Edited,
            };
            let op = Op {
                kind,
                path: text(&change.path),
                from: from.map(text),
                committed: is_in(&committed),
                dirty: is_in(&dirty),
            };
            ops.extend(is_in(&touched).then_some(op));
        }
    }
    let yielded: Set<_> = ops.iter().map(|op| op.path.clone()).collect();
    let untracked = untracked.into_iter().map(text).filter(|path| !yielded.contains(path));
    ops.extend(untracked.map(|path| Op { kind: OpKind::Added, path, from: None, committed: false, dirty: true }));
    Ok(ops)
}

/// Where the new side of a comparison lies.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Stored,
    OnDisk,
}

struct Pairer<'a, 'cx> {
    cx: &'a mut Cx<'cx>,
    history: &'a History,
    store: &'a Store,
}

impl Pairer<'_, '_> {
    /// The changed paths, but for a rename only the new one.
    fn listed<'c>(&mut self, changes: &'c [Difference], side: Stage) -> Result<Set<&'c RepoPath>> {
        let moved_away: Set<_> = self.sources(changes, side)?.into_values().collect();
        Ok(changes.iter().map(|change| &*change.path).filter(|path| !moved_away.contains(path)).collect())
    }

    /// The old path of each new path that is a rename.
    fn sources<'c>(&mut self, changes: &'c [Difference], side: Stage) -> Result<Map<&'c RepoPath, &'c RepoPath>> {
        if !(changes.iter().any(|change| change.before.is_none())
            && changes.iter().any(|change| change.after.is_none()))
        {
            return Ok(Map::default());
        }
        let (cx, store) = (&mut *self.cx, self.store);
        let (mut resolved, mut on_disk) = (changes.to_vec(), Map::default());
        if side == Stage::OnDisk {
            let (tracked, config) = (index::tracked(cx, store, SPEC)?, config::of(cx, &store.repository)?);
            for change in resolved.iter_mut().filter(|change| change.before.is_none()) {
                let is_examined = |file: &&Tracked| file.path == change.path && file.staging != Staging::Unexamined;
                let Some(file) = index::below(&tracked, &change.path).first().filter(is_examined) else { continue };
                let Some(entry) = local::entry_at(cx, &store.repository.root, &change.path)? else { continue };
                change.after = files::item_on_disk(cx, store, &config, &entry, file)?;
                if change.after != Some(file.item) {
                    on_disk.insert(change.path.clone(), (entry, Some(file.item.id)));
                }
            }
        }
        let pairs = pairing::renames(cx, self.history, store, &resolved, on_disk, GIT_PAIR_LIMIT)?;
        let own = |file: File| &*changes[changes.partition_point(|change| *change.path < *file.path)].path;
        Ok(pairs.into_iter().map(|(old, new)| (own(new), own(old))).collect())
    }
}
