//! Finds the commits of a change and their bases, and has each pair compared.

use super::revisions::{Located, Revisions, Tip, Wanted};
use super::visited::Purpose;
use super::{OnDemand, Views};
use crate::base::run::Cancel;
use crate::base::{ErrorExt, ErrorKind, Result, Run, Set};
use crate::engine::view::Visit;
use crate::git::{Oid, message, ref_updates, refs};
use crate::history::{CommitId, Timeline};
use crate::lint::check::{self, Compared, FailOn, Linted};
use crate::lint::{bases, evals, specs};
use crate::memo::Cx;
use crate::types::CheckReport;

/// What a commit is compared with.
enum Against<'a> {
    Parents,
    /// Its merge base with this commit, which the user knows by this name.
    Named(Oid, &'a str),
    MainBranch,
}

impl OnDemand {
    pub fn check(&self, base: Option<&str>, wanted: &Wanted, fail_on: &FailOn, cancel: &Cancel) -> Result<CheckReport> {
        self.call(cancel, |Views { revisions, .. }, run| {
            let (located, (tip, against)) = revisions.ask(run, |cx, located| {
                let tip = located.look_up(cx, wanted)?;
                let against = match base {
                    Some(name) => Against::Named(located.commit_named(cx, name)?, name),
                    None if tip.unwritten.is_some() => Against::Parents,
                    None => Against::MainBranch,
                };
                Ok((tip, against))
            })?;
            Ok(check::report(vec![compare(revisions, run, &located, &tip, &against)?], fail_on))
        })
    }

    /// `input` is that of git's `reference-transaction` hook.
    pub fn check_transaction(&self, input: &str, fail_on: &FailOn, cancel: &Cancel) -> Result<CheckReport> {
        self.call(cancel, |Views { revisions, .. }, run| {
            let (located, commits) = revisions.ask(run, |cx, located| new_commits(cx, located, input))?;
            let mut all = Vec::new();
            for commit in commits {
                all.push(compare(revisions, run, &located, &located.tip_at(run, Some(commit))?, &Against::Parents)?);
            }
            Ok(check::report(all, fail_on))
        })
    }

    pub fn commit_message(&self, draft: &str) -> Result<String> {
        self.call(&Cancel::default(), |Views { revisions, .. }, run| {
            Ok(revisions.ask(run, |cx, located| message::from_draft(cx, &located.store.repository, draft))?.1)
        })
    }
}

/// The commits that the transaction would put on HEAD or a branch, and that nothing reaches yet. The oldest comes first.
fn new_commits(cx: &mut Cx, located: &Located, input: &str) -> Result<Vec<Oid>> {
    let (updates, run) = (ref_updates::read(cx, &located.store.repository, input)?, cx.run);
    let history = located.kept.current();
    let (mut pending, mut found) = (updates.targets, Vec::new());
    let mut seen: Set<Oid> = updates.tips.iter().copied().chain(updates.logged.iter().map(|(id, _)| *id)).collect();
    while let Some(id) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        let earliest = history.earliest_date_above(run, &[id])?;
        let logged = updates.logged.iter().filter(|(_, time)| *time >= earliest).map(|(id, _)| *id);
        if !history.not_reached_from(run, logged.chain(updates.tips.iter().copied()).collect(), vec![id])?.is_empty() {
            found.push(id);
            pending.extend(history.parents_of(run, &id)?);
        }
    }
    found.reverse();
    Ok(found)
}

fn compare(revisions: &mut Revisions, run: &Run, located: &Located, tip: &Tip, against: &Against) -> Result<Compared> {
    let after = revisions.visit(run, located, tip, Purpose::Check, |cx, visit| {
        let timeline = visit.timeline(
            cx,
            &[&|cx, _| specs::without_history(cx, &visit.project).map(drop), &|cx, history| {
                evals::parse_files(cx, &visit.project, true, history)
            }],
        )?;
        let (history, bases) = (&timeline.history, bases_of(cx, visit, &timeline, against)?);
        let note = visit.project.why_empty(cx, &visit.start)?;
        let mut after = lint(cx, visit, &timeline)?;
        let trees: Vec<_> = bases.iter().map(|&base| history.tree(base)).collect();
        after.add_orphans(cx, &visit.project, &timeline, &trees, tip.tree)?;
        Ok((after, Vec::from_iter(bases.iter().map(|&base| history.oid(base))), note))
    })?;
    let (linted, base_commits, note) = after.value;
    let after = linted.with_diagnostics(after.diagnostics.list());

    let mut bases = Vec::new();
    let commits = if base_commits.is_empty() { vec![None] } else { base_commits.iter().copied().map(Some).collect() };
    for commit in commits {
        let base = revisions.visit(run, located, &located.tip_at(run, commit)?, Purpose::Check, |cx, visit| {
            let timeline = visit.timeline(cx, &[])?;
            lint(cx, visit, &timeline)
        });
        match base {
            // Nothing is known of a base with a bad config, and the change that mends that has to get through.
            Err(error) if error.kind() == ErrorKind::Config => {}
            Err(error) => return Err(error),
            Ok(base) => bases.push(base.value.with_diagnostics(base.diagnostics.list())),
        }
    }
    let tips = || Ok(revisions.ask(run, |cx, located| refs::tips(cx, &located.store.repository))?.1);
    Ok(Compared {
        findings: if bases.is_empty() { Vec::new() } else { check::added(run, &bases, &after, tips)? },
        base: base_commits.first().copied(),
        commit: tip.commit.filter(|_| tip.unwritten.is_none()),
        note,
    })
}

fn lint(cx: &mut Cx, visit: &Visit, timeline: &Timeline) -> Result<Linted> {
    let issues = visit.issues(cx)?;
    Linted::derive(cx, &visit.project, timeline, &issues)
}

fn bases_of(cx: &mut Cx, visit: &Visit, timeline: &Timeline, against: &Against) -> Result<Vec<CommitId>> {
    let (history, run) = (&timeline.history, cx.run);
    let Some(tip) = timeline.head() else { return Ok(Vec::new()) };
    let parents = history.parents(tip);
    let mut main_branch = || bases::main_branch(cx, &visit.project, &timeline.store);
    match *against {
        Against::Parents => Ok(parents),
        Against::MainBranch => {
            let (name, main) = main_branch()?;
            Ok(vec![bases::merge_base(run, history, tip, main, &name)?])
        }
        Against::Named(other, name) => {
            let mut bases = vec![bases::merge_base(run, history, tip, other, name)?];
            // What a merge takes from the main branch is old. Its other parents cannot count as bases here, since CI checks
            // a pull request as a merge whose second parent is the very change.
            let main = if parents.len() > 1 {
                main_branch().map(Some).or_else(|error| error.unless_damage(None))?
            } else {
                None
            };
            if let Some((_, main)) = main {
                let on_main = history.ancestors(history.load(run, &main)?);
                let taken = parents.into_iter().filter(|&parent| on_main.contains(parent) && !on_main.contains(tip));
                bases.extend(Vec::from_iter(taken.filter(|parent| !bases.contains(parent))));
            }
            Ok(bases)
        }
    }
}
