//! Runs the lint, and finds the owners of files, in the view that a request names.

use super::revisions::Wanted;
use super::visit::{Question, Visit};
use super::{OnDemand, Views};
use crate::base::run::Cancel;
use crate::base::{DiagnosticCode, Error, Result, Run};
use crate::git::presence::Store;
use crate::git::repository;
use crate::lint::changes::Changes;
use crate::lint::evals::{self, Sources};
use crate::lint::{self, Findings, bases, owners, pending, pre_commit, specs, untracked};
use crate::memo::{Cx, Outcome};
use crate::types::{LintChanges, LintReport, LintRequest, OwnersReport, OwnersRequest};

impl OnDemand {
    /// `wanted` is the request's revision, if it names one.
    pub fn lint(&self, request: &LintRequest, wanted: Option<&Wanted>, cancel: &Cancel) -> Result<LintReport> {
        let outcome = self.call(cancel, |views, run| match request {
            LintRequest { pending: Some(name), only_if_claimed, .. } => views.lint_pending(run, name, *only_if_claimed),
            LintRequest { pre_commit: true, .. } => views.disk.visit(run, Question::PreCommit, lint_before_commit),
            LintRequest { changed: true, .. } => views.disk.visit(run, Question::ChangedEvals, lint_changed_evals),
            LintRequest { evals: true, .. } => views.visit(run, wanted, Question::Evals, lint_evals),
            _ => views.visit(run, wanted, Question::Specs, |cx, visit| lint_specs(cx, visit, wanted.is_none())),
        })?;
        let mut report = outcome.value;
        outcome.diagnostics.collect_into(&mut report.diagnostics);
        report.diagnostics.retain(|diagnostic| hides_findings(diagnostic.code));
        report.diagnostics.sort_unstable();
        report.diagnostics.dedup();
        Ok(report)
    }

    pub fn owners(&self, request: &OwnersRequest, wanted: Option<&Wanted>, cancel: &Cancel) -> Result<OwnersReport> {
        self.call(cancel, |views, run| {
            let report = |cx: &mut Cx, visit: &Visit| owners::report(cx, &visit.project, &visit.start, request);
            Ok(views.visit(run, wanted, Question::Owners, report)?.value)
        })
    }
}

/// Whether the problem keeps the rules from seeing a part of the project. SpexCode has no finding for any of these.
fn hides_findings(code: DiagnosticCode) -> bool {
    use DiagnosticCode::*;
    let of_files = [FileUnreadable, FolderTooDeep, FolderUnreadable, LinkBroken, LinkOutsideProject, ReadingMalformed];
    let of_headers = [HeaderMisplaced, HeaderUnclosed, KeyCase, LineEndsCr, MergeConflict];
    of_files.contains(&code) || of_headers.contains(&code) || matches!(code, HistoryShallow | BlobUnreadable)
}

impl Views {
    /// With no revision, it is the disk.
    fn visit<T>(
        &mut self,
        run: &Run,
        wanted: Option<&Wanted>,
        question: Question,
        root: impl Fn(&mut Cx, &Visit) -> Result<T>,
    ) -> Result<Outcome<T>> {
        let Some(wanted) = wanted else { return self.disk.visit(run, question, root) };
        let located = self.revision.locate(run)?;
        let tip = self.revision.look_up(run, &located, wanted)?;
        self.revision.visit(run, &located, &tip, question, root)
    }

    fn lint_pending(&mut self, run: &Run, name: &str, only_if_claimed: bool) -> Result<Outcome<LintReport>> {
        let Self { revision, disk } = self;
        let located = revision.locate(run)?;
        let commit = revision.commit_named(run, &located, name)?;
        let tree_of = |commit| Ok(revision.tip_at(run, &located, Some(commit))?.tree);
        let parents =
            located.kept.current().parents_of(run, &commit)?.into_iter().map(tree_of).collect::<Result<Vec<_>>>()?;
        let (head, tip) = (located.head.map(tree_of).transpose()?, revision.tip_at(run, &located, Some(commit))?);
        let changes = Changes::between(run, &located.store.objects, &parents, tip.tree)?;

        let mut outcome = revision.visit(run, &located, &tip, Question::Specs, |cx, visit| {
            let project = &visit.project;
            let may_skip = only_if_claimed && parents.len() == 1 && changes.paths().len() > 0;
            if may_skip && !pending::is_claimed(cx, project, &changes)? {
                let report = lint::report(&[pending::of_unclaimed(cx, project, &changes)?], Vec::new());
                return Ok(LintReport { skipped: Some(true), ..report });
            }
            let view = visit.view(cx, &|cx| specs::without_history(cx, project).map(drop))?;
            let mut found = pending::findings(cx, project, &view, &changes)?;
            found.extend(head.map(|head| pending::orphans(cx, project, &view, head, tip.tree)).transpose()?);
            let sources = specs::source_files(cx, project, &view)?;
            report(cx, visit, &found, sources)
        })?;
        if outcome.value.skipped.is_some() || located.store.repository.is_bare() {
            return Ok(outcome);
        }
        if let Some(report) = disk.visit(run, Question::Untracked, of_untracked)?.value {
            outcome.value = report;
        }
        Ok(outcome)
    }
}

fn report(cx: &mut Cx, visit: &Visit, found: &[Findings], source_files: Vec<String>) -> Result<LintReport> {
    Ok(LintReport { note: visit.project.why_empty(cx, &visit.start)?, ..lint::report(found, source_files) })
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
    let view = visit.view(cx, &|cx| untracked(cx).and_then(|_| specs::without_history(cx, project)).map(drop))?;
    let found = specs::findings(cx, project, &view)?;
    if let Some(report) = untracked(cx)? {
        return Ok(report);
    }
    let sources = specs::source_files(cx, project, &view)?;
    report(cx, visit, &found, sources)
}

fn require_evals(visit: &Visit) -> Result<()> {
    let version = visit.project.version;
    let refusal = || Error::invalid(format!("this is a project of SpexCode {version}, which has no evals"));
    version.rules().has_evals.then_some(()).ok_or_else(refusal)
}

fn eval_sources(cx: &mut Cx, visit: &Visit, prefetch: &(dyn Fn(&mut Cx) -> Result<()> + Sync)) -> Result<Sources> {
    require_evals(visit)?;
    Ok(Sources {
        project: visit.project.clone(),
        issues: visit.issues(cx)?,
        view: visit.view(cx, prefetch)?,
        is_for_check: false,
    })
}

fn lint_evals(cx: &mut Cx, visit: &Visit) -> Result<LintReport> {
    let sources = eval_sources(cx, visit, &|cx| evals::parse_files(cx, &visit.project, true))?;
    let found = evals::findings(cx, &sources)?;
    report(cx, visit, &found, Vec::new())
}

fn lint_changed_evals(cx: &mut Cx, visit: &Visit) -> Result<LintReport> {
    let sources = eval_sources(cx, visit, &|cx| evals::parse_files(cx, &visit.project, false))?;
    let (view, history) = (&sources.view, &sources.view.history);
    let (name, main) = bases::main_branch(cx, &visit.project, &view.store)?;
    let head = view.head().ok_or_else(|| Error::repository("this branch has no commit yet, so it has no changes"))?;
    let base = bases::merge_base(cx.run, history, head, main, &name)?;
    let changes = Changes::on_disk(cx, &view.store, history.tree(base))?;
    let found = evals::of_changed(cx, &sources, &changes)?;
    let changes = LintChanges { base: history.oid(base).to_string(), paths: changes.paths().len() };
    Ok(LintReport { changes: Some(changes), ..report(cx, visit, &found, Vec::new())? })
}

fn lint_before_commit(cx: &mut Cx, visit: &Visit) -> Result<LintReport> {
    require_evals(visit)?;
    let store = store(cx, visit)?;
    Ok(lint::report(&[pre_commit::findings(cx, &visit.project, &store)?], Vec::new()))
}
