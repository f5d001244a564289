//! Finds the commits of a change and their bases, and has each pair compared.

use super::revisions::{Located, RevisionView, Tip, Wanted};
use super::visit::{Question, Visit};
use super::{OnDemand, Views};
use crate::base::run::Cancel;
use crate::base::{ErrorKind, Result, Run, Set};
use crate::git::{Oid, message, ref_updates, refs};
use crate::history::CommitId;
use crate::lint::bases;
use crate::lint::check::{self, FailOn, Linted};
use crate::memo::{Cx, Outcome};
use crate::spec::view::View;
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
        self.call(cancel, |Views { revision, .. }, run| {
            let located = revision.locate(run)?;
            let tip = revision.look_up(run, &located, wanted)?;
            let against = match base {
                Some(name) => Against::Named(revision.commit_named(run, &located, name)?, name),
                None if tip.unwritten.is_some() => Against::Parents,
                None => Against::MainBranch,
            };
            Ok(judged(compare(revision, run, &located, &tip, &against)?, fail_on))
        })
    }

    /// `input` is that of git's `reference-transaction` hook.
    pub fn check_transaction(&self, input: &str, fail_on: &FailOn, cancel: &Cancel) -> Result<CheckReport> {
        self.call(cancel, |Views { revision, .. }, run| {
            let located = revision.locate(run)?;
            let mut all = CheckReport { base: None, rev: None, passed: true, findings: Vec::new(), note: None };
            for commit in new_commits(revision, run, &located, input)? {
                let tip = revision.tip_at(run, &located, Some(commit))?;
                let CheckReport { base, rev, findings, note, .. } =
                    compare(revision, run, &located, &tip, &Against::Parents)?;
                (all.base, all.rev, all.note) = (if all.rev.is_none() { base } else { all.base }, rev, note);
                all.findings.extend(findings);
            }
            Ok(judged(all, fail_on))
        })
    }

    pub fn commit_message(&self, draft: &str) -> Result<String> {
        self.call(&Cancel::default(), |Views { revision, .. }, run| {
            let located = revision.locate(run)?;
            revision.ask(run, |cx| message::from_draft(cx, &located.store.repository, draft))
        })
    }
}

fn judged(mut report: CheckReport, fail_on: &FailOn) -> CheckReport {
    report.findings.sort_by_key(|finding| finding.level);
    report.findings.iter_mut().for_each(|finding| finding.fails |= fail_on.includes(finding));
    CheckReport { passed: report.findings.iter().all(|finding| !finding.fails), ..report }
}

/// The commits that the transaction would put on HEAD or a branch, and that nothing reaches yet. The oldest comes first.
fn new_commits(revision: &RevisionView, run: &Run, located: &Located, input: &str) -> Result<Vec<Oid>> {
    let updates = revision.ask(run, |cx| ref_updates::read(cx, &located.store.repository, input))?;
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

fn compare(
    revision: &mut RevisionView,
    run: &Run,
    located: &Located,
    tip: &Tip,
    against: &Against,
) -> Result<CheckReport> {
    let (mut base_commits, mut note) = (Vec::new(), None);
    let after = revision.visit(run, located, tip, Question::Check, |cx, visit| {
        let view = visit.view(cx, &|cx| Linted::parse_files(cx, &visit.project))?;
        let (history, bases) = (&view.history, bases_of(cx, visit, &view, against)?);
        base_commits.extend(bases.iter().map(|&base| history.oid(base)));
        note = visit.project.why_empty(cx, &visit.start)?;
        let mut after = lint(cx, visit, &view)?;
        let trees: Vec<_> = bases.iter().map(|&base| history.tree(base)).collect();
        after.add_orphans(cx, &visit.project, &view, &trees, tip.tree)?;
        Ok(after)
    })?;
    let after = with_diagnostics(after);

    let mut bases = Vec::new();
    let commits = if base_commits.is_empty() { vec![None] } else { base_commits.iter().copied().map(Some).collect() };
    for commit in commits {
        let base =
            revision.visit(run, located, &revision.tip_at(run, located, commit)?, Question::Check, |cx, visit| {
                let view = visit.view(cx, &|_| Ok(()))?;
                lint(cx, visit, &view)
            });
        match base {
            // Nothing is known of a base with a bad config, and the change that mends that has to get through.
            Err(error) if error.kind() == ErrorKind::Config => {}
            base => bases.push(with_diagnostics(base?)),
        }
    }
    let tips = || revision.ask(run, |cx| refs::tips(cx, &located.store.repository));
    Ok(CheckReport {
        findings: if bases.is_empty() { Vec::new() } else { check::added(run, &bases, &after, tips)? },
        base: base_commits.first().map(Oid::to_string),
        rev: tip.commit.filter(|_| tip.unwritten.is_none()).map(|id| id.to_string()),
        passed: true,
        note,
    })
}

fn lint(cx: &mut Cx, visit: &Visit, view: &View) -> Result<Linted> {
    let issues = visit.issues(cx)?;
    Linted::derive(cx, &visit.project, view, &issues)
}

fn with_diagnostics(Outcome { value: mut linted, diagnostics, .. }: Outcome<Linted>) -> Linted {
    let mut all = Vec::new();
    diagnostics.collect_into(&mut all);
    linted.add_diagnostics(all);
    linted
}

fn bases_of(cx: &mut Cx, visit: &Visit, view: &View, against: &Against) -> Result<Vec<CommitId>> {
    let (history, run) = (&view.history, cx.run);
    let Some(tip) = view.head() else { return Ok(Vec::new()) };
    let parents = history.parents(tip);
    let mut main_branch = || bases::main_branch(cx, &visit.project, &view.store);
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
