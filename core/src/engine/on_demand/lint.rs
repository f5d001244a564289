//! Runs the lint, and finds the owners of files, in the view that a request names.

use super::revisions::Wanted;
use super::visited::Purpose;
use super::{OnDemand, Views};
use crate::base::run::Cancel;
use crate::base::{DiagnosticCode, Error, ErrorExt, Result, Run, json};
use crate::engine::view::{Prefetch, Refreshed, Visit};
use crate::git::presence::Store;
use crate::git::repository;
use crate::lint::changes::Changes;
use crate::lint::evals::{self, Sources};
use crate::lint::{self, Findings, bases, owners, pending, pre_commit, specs, untracked};
use crate::memo::Cx;
use crate::types::{LintReport, LintRequest, OwnersReport, OwnersRequest};
use crate::version::require_evals;

impl OnDemand {
    /// `wanted` is the request's revision, if it names one.
    pub fn lint(&self, request: &LintRequest, wanted: Option<&Wanted>, cancel: &Cancel) -> Result<LintReport> {
        let outcome = self.call(cancel, |views, run| match request {
            LintRequest { pending: Some(name), .. } => self.lint_pending(views, run, name, request.only_if_claimed),
            LintRequest { pre_commit: true, .. } => {
                self.visit(views, run, None, Purpose::PreCommit, lint_before_commit)
            }
            LintRequest { changed: true, .. } => {
                self.visit(views, run, None, Purpose::ChangedEvals, lint_changed_evals)
            }
            LintRequest { evals: true, .. } => self.visit(views, run, wanted, Purpose::Evals, lint_evals),
            _ => self.visit(views, run, wanted, Purpose::Specs, |cx, visit| lint_specs(cx, visit, wanted.is_none())),
        })?;
        let mut report = outcome.value;
        report.diagnostics = outcome.diagnostics.list();
        report.diagnostics.retain(|diagnostic| hides_findings(diagnostic.code));
        report.tag = json::tag_of(&report);
        Ok(report)
    }

    pub fn owners(&self, request: &OwnersRequest, wanted: Option<&Wanted>, cancel: &Cancel) -> Result<OwnersReport> {
        self.call(cancel, |views, run| {
            let report = |cx: &mut Cx, visit: &Visit| owners::report(cx, &visit.project, &visit.start, request);
            Ok(self.visit(views, run, wanted, Purpose::Owners, report)?.value)
        })
    }

    fn lint_pending(
        &self,
        views: &mut Views,
        run: &Run,
        name: &str,
        only_if_claimed: bool,
    ) -> Result<Refreshed<LintReport>> {
        let (located, commit) = views.revisions.ask(run, |cx, located| located.commit_named(cx, name))?;
        let tree_of = |commit| Ok(located.tip_at(run, Some(commit))?.tree);
        let parents =
            located.kept.current().parents_of(run, &commit)?.into_iter().map(tree_of).collect::<Result<Vec<_>>>()?;
        let (head, tip) = (located.head.map(tree_of).transpose()?, located.tip_at(run, Some(commit))?);
        let changes = Changes::between(run, &located.store.objects, &parents, tip.tree)?;

        let mut outcome = views.revisions.visit(run, &located, &tip, Purpose::Specs, |cx, visit| {
            let project = &visit.project;
            let may_skip = only_if_claimed && parents.len() == 1 && changes.paths().len() > 0;
            if may_skip && !pending::is_claimed(cx, project, &changes)? {
                let mut report = lint::report(&[pending::of_unclaimed(cx, project, &changes)?], Vec::new());
                report.skipped = Some(true);
                return Ok(report);
            }
            let timeline = visit.timeline(cx, &[&|cx, _| specs::without_history(cx, project).map(drop)])?;
            let mut found = pending::findings(cx, project, &timeline, &changes)?;
            found.extend(head.map(|head| pending::orphans(cx, project, &timeline, head, tip.tree)).transpose()?);
            let sources = specs::source_files(cx, project, &timeline)?;
            report(cx, visit, &found, sources)
        })?;
        if outcome.value.skipped.is_some() || located.store.repository.is_bare() {
            return Ok(outcome);
        }
        if let Some(report) = self.visit(views, run, None, Purpose::Untracked, of_untracked)?.value {
            outcome.value = report;
        }
        Ok(outcome)
    }
}

/// Whether the problem keeps the rules from seeing a part of the project. SpexCode has no finding for any of these.
fn hides_findings(code: DiagnosticCode) -> bool {
    use DiagnosticCode::*;
    let of_files = [FileUnreadable, FolderTooDeep, FolderUnreadable, LinkBroken, LinkOutsideProject, ReadingMalformed];
    let of_headers = [HeaderMisplaced, HeaderUnclosed, KeyCase, LineEndsCr, MergeConflict];
    of_files.contains(&code) || of_headers.contains(&code) || matches!(code, HistoryShallow | BlobUnreadable)
}

fn report(cx: &mut Cx, visit: &Visit, found: &[Findings], source_files: Vec<String>) -> Result<LintReport> {
    let mut report = lint::report(found, source_files);
    report.note = visit.project.why_empty(cx, &visit.start)?;
    Ok(report)
}

/// The object store, for a question that needs no history.
fn store(cx: &mut Cx, visit: &Visit) -> Result<Store> {
    let repository = visit.project.repository.clone();
    Ok(Store { objects: repository::objects(cx, &repository)?, repository })
}

/// The report that takes the place of any other, if some spec is untracked.
fn of_untracked(cx: &mut Cx, visit: &Visit) -> Result<Option<LintReport>> {
    let store = store(cx, visit)?;
    let found = untracked::findings(cx, &visit.project, &store)?;
    Ok((!found.is_empty()).then(|| lint::report(&[found], Vec::new())))
}

fn lint_specs(cx: &mut Cx, visit: &Visit, is_on_disk: bool) -> Result<LintReport> {
    let project = &visit.project;
    let untracked = |cx: &mut Cx| if is_on_disk { of_untracked(cx, visit) } else { Ok(None) };
    let timeline = visit
        .timeline(cx, &[&|cx, _| specs::without_history(cx, project).map(drop), &|cx, _| untracked(cx).map(drop)])?;
    let found = specs::findings(cx, project, &timeline)?;
    if let Some(report) = untracked(cx)? {
        return Ok(report);
    }
    let sources = specs::source_files(cx, project, &timeline)?;
    report(cx, visit, &found, sources)
}

fn eval_sources(cx: &mut Cx, visit: &Visit, prefetch: Prefetch) -> Result<Sources> {
    require_evals(visit.project.version)?;
    Ok(Sources {
        project: visit.project.clone(),
        issues: visit.issues(cx)?,
        timeline: visit.timeline(cx, prefetch)?,
        is_for_check: false,
    })
}

fn lint_evals(cx: &mut Cx, visit: &Visit) -> Result<LintReport> {
    let sources = eval_sources(cx, visit, &[&|cx, history| evals::parse_files(cx, &visit.project, true, history)])?;
    let found = evals::findings(cx, &sources)?;
    report(cx, visit, &found, Vec::new())
}

fn lint_changed_evals(cx: &mut Cx, visit: &Visit) -> Result<LintReport> {
    let sources = eval_sources(cx, visit, &[&|cx, history| evals::parse_files(cx, &visit.project, false, history)])?;
    let (timeline, history) = (&sources.timeline, &sources.timeline.history);
    let (name, main) = bases::main_branch(cx, &visit.project, &timeline.store)?;
    let head =
        timeline.head().ok_or_else(|| Error::repository("this branch has no commit yet, so it has no changes"))?;
    let base = bases::merge_base(cx.run, history, head, main, &name)?;
    let changes = Changes::on_disk(cx, &timeline.store, history.tree(base))?;
    let found = evals::of_changed(cx, &sources, &changes)?;
    let mut report = report(cx, visit, &found, Vec::new())?;
    report.changes = Some(changes.for_report(history.oid(base)));
    Ok(report)
}

fn lint_before_commit(cx: &mut Cx, visit: &Visit) -> Result<LintReport> {
    require_evals(visit.project.version)?;
    let store = store(cx, visit)?;
    Ok(lint::report(&[pre_commit::findings(cx, &visit.project, &store)?], Vec::new()))
}
