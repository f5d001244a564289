//! The findings that a change adds to those of its bases.

mod acknowledgements;
mod pairing;
pub mod readings;

use std::path::Path;
use std::sync::Arc;

use super::evals::{self, Sources};
use super::found::Subject;
use super::{ByNode, Findings, Found, Project, pending, specs};
use crate::base::diagnostic::quoted;
use crate::base::{Diagnostic, DiagnosticCode, Error, ErrorExt, Map, PathKey, Result, Run, Set, Shared};
use crate::git::Oid;
use crate::history::{Ancestors, History, Timeline};
use crate::inputs::Entry;
use crate::issues::local;
use crate::memo::Cx;
use crate::spec::drift::commit_info;
use crate::spec::fields::{self, Declared};
use crate::spec::layout::{Layout, Place};
use crate::spec::settings;
use crate::types::{CheckReport, Finding, Level, LintRule};

/// The project before the change, or after it.
pub struct Linted {
    commit: Option<Oid>,
    root: Entry,
    history: Shared<History>,
    layout: Shared<Layout>,
    specs: ByNode<(Arc<Place>, Arc<Declared>)>,
    findings: Vec<Findings>,
}

impl Linted {
    /// `issues` is the folder of local threads.
    pub fn derive(cx: &mut Cx, project: &Project, timeline: &Timeline, issues: &Option<Entry>) -> Result<Self> {
        // These two are read for their errors and diagnostics.
        settings::settings(cx, project.root(), project.version)?;
        local::threads(cx, issues, project.version)?;
        let mut findings = specs::findings(cx, project, timeline)?;
        if project.version.rules().has_evals {
            let sources = Sources {
                project: project.clone(),
                timeline: timeline.clone(),
                issues: issues.clone(),
                is_for_check: true,
            };
            findings.extend(evals::findings(cx, &sources)?);
        }
        Ok(Self {
            commit: timeline.head().map(|head| timeline.history.oid(head)),
            root: project.root().clone(),
            history: timeline.history.clone(),
            layout: project.layout(cx)?,
            specs: project.by_node(cx, (), |cx, (), place| Ok(Some((place.clone(), fields::declared(cx, place)?))))?,
            findings,
        })
    }

    /// Adds the files that have lost their spec since each of the trees `bases`. `tree` is its own.
    pub fn add_orphans(
        &mut self,
        cx: &mut Cx,
        project: &Project,
        timeline: &Timeline,
        bases: &[Oid],
        tree: Oid,
    ) -> Result<()> {
        let mut since_each = Vec::new();
        for &base in bases {
            since_each.push(pending::orphans(cx, project, timeline, base, tree)?);
        }
        let Some((first, others)) = since_each.split_first() else { return Ok(()) };
        let others: Vec<Set<_>> = others.iter().map(|found| found.iter().map(|it| &it.cause).collect()).collect();
        self.findings
            .push(first.iter().filter(|it| others.iter().all(|other| other.contains(&it.cause))).cloned().collect());
        Ok(())
    }

    /// Adds those that no finding says already.
    pub fn with_diagnostics(mut self, diagnostics: Vec<Diagnostic>) -> Self {
        if diagnostics.is_empty() {
            return self;
        }
        let of_schema = self.all().filter(|it| it.rule == Some(LintRule::EvalSchema));
        let said: Set<_> = of_schema.filter_map(|it| Some((&*it.path, it.line?))).collect();
        let mut found = Vec::new();
        for Diagnostic { path, line, code, cause, remedy, .. } in diagnostics {
            let path = path.strip_prefix(self.root.path()).unwrap_or(&path);
            let shown = path.to_string_lossy();
            // The first speaks of the clone, and no change causes or mends it. The rule `id-format` covers the second.
            if matches!(code, DiagnosticCode::BlobUnreadable | DiagnosticCode::NodeIdDuplicate)
                || line.is_some_and(|line| said.contains(&(&*shown, line)))
            {
                continue;
            }
            let place_at =
                |folder: &Path| self.layout.places.get(&PathKey::from(folder.as_os_str().as_encoded_bytes()));
            let node = path.ancestors().take(2).find_map(place_at).cloned();
            let name =
                if node.is_some() { path.file_name().unwrap_or_default().to_string_lossy() } else { shown.clone() };
            // The number of problems that are not listed may shift.
            let subject = if code == DiagnosticCode::MoreDiagnostics { name.into() } else { format!("{name} {cause}") };
            found.push(Found {
                node,
                line,
                ..Found::outside_lint(code.name(), cause, remedy).about(subject).at(shown)
            });
        }
        self.findings.push(found.into());
        self
    }

    fn all(&self) -> impl Iterator<Item = &Found> {
        self.findings.iter().flat_map(|some| some.iter())
    }

    fn all_but(&self, common: &Common) -> impl Iterator<Item = &Found> {
        self.findings.iter().filter(|some| !common.contains(&address(some))).flat_map(|some| some.iter())
    }
}

/// The lists of findings that the change shares with all its bases, as it does for each node that it does not reach. They
/// match themselves, and need not be compared.
type Common = Set<usize>;

fn address(findings: &Findings) -> usize {
    Arc::as_ptr(findings).addr()
}

/// One subject of a finding, with its kind, the folder of its node and its scenario.
type Key<'a> = (&'static str, Option<&'a [u8]>, Option<&'a str>, &'a Subject);

fn key<'a>(found: &'a Found, folder: Option<&'a [u8]>, subject: &'a Subject) -> Key<'a> {
    (found.kind, folder, found.scenario.as_deref(), subject)
}

fn folder_of(found: &Found) -> Option<&[u8]> {
    found.node.as_ref().map(|place| &*place.folder.path)
}

/// What one base has. Each of its findings makes one later finding old, so a second one that is just like it is new.
struct Old<'a> {
    unmatched: Map<Key<'a>, usize>,
    base: &'a Linted,
    /// The folder that each node had in the base, by the one that it has now, if those differ.
    folders: Map<&'a [u8], &'a [u8]>,
    commits: Ancestors,
}

impl<'a> Old<'a> {
    fn of(run: &Run, base: &'a Linted, after: &'a Linted, common: &Common) -> Result<Self> {
        let mut unmatched = Map::default();
        for found in base.all_but(common) {
            found
                .subjects
                .iter()
                .for_each(|subject| *unmatched.entry(key(found, folder_of(found), subject)).or_default() += 1);
        }
        let tip = base.commit.map(|id| after.history.load(run, &id)).transpose()?;
        let commits = tip.map(|tip| after.history.ancestors(tip)).unwrap_or_default();
        Ok(Self { unmatched, base, folders: pairing::old_folders(base, after), commits })
    }

    fn has(&mut self, history: &History, found: &'a Found, subject: &'a Subject) -> bool {
        let old_folder = |folder: &'a [u8]| {
            self.folders.get(folder).copied().or(self.base.specs.contains_key(&PathKey::from(folder)).then_some(folder))
        };
        let folder = match folder_of(found).map(old_folder) {
            None => None,
            Some(Some(old)) => Some(old),
            // The base has no such node, or one that cannot be recognised. Its commits are old all the same.
            Some(None) => {
                return matches!(subject, Subject::Commit(id) if history.find(id).is_some_and(|it| self.commits.contains(it)));
            }
        };
        let Some(unmatched @ 1..) = self.unmatched.get_mut(&key(found, folder, subject)) else { return false };
        *unmatched -= 1;
        true
    }
}

/// The findings that no base has. `tips` gives what the refs name, and is called only if that matters.
pub fn added(
    run: &Run,
    bases: &[Linted],
    after: &Linted,
    tips: impl FnOnce() -> Result<Vec<Oid>>,
) -> Result<Vec<Finding>> {
    let mut common: Common = after.findings.iter().map(address).collect();
    for base in bases {
        common = base.findings.iter().map(address).filter(|it| common.contains(it)).collect();
    }
    let mut olds = bases.iter().map(|base| Old::of(run, base, after, &common)).collect::<Result<Vec<_>>>()?;
    let mut added = Vec::new();
    for found in after.all_but(&common) {
        run.stats.findings_compared.bump();
        let mut new = Vec::new();
        for subject in &found.subjects {
            // Every base is asked, so that each uses up its own finding.
            if olds.iter_mut().map(|old| old.has(&after.history, found, subject)).filter(|has| *has).count() == 0 {
                new.push(subject.clone());
            }
        }
        if !new.is_empty() {
            added.push(Found { subjects: new, ..found.clone() });
        }
    }
    readings::drop_reachable(run, &after.history, &mut added, tips)?;
    added.extend(acknowledgements::findings(run, after, &added)?);
    run.map(&added, |found| for_report(run, &after.history, found)).into_iter().collect()
}

fn for_report(run: &Run, history: &History, found: &Found) -> Result<Finding> {
    let commits = found.commits().filter_map(|id| history.find(id)).map(|commit| commit_info(run, history, commit));
    let mut finding = Finding {
        node: found.node.as_ref().map(|place| place.id.to_string()),
        kind: found.kind.into(),
        rule: found.rule,
        level: found.level,
        fails: found.level == Level::Error,
        path: found.path.clone(),
        line: found.line,
        scenario: found.scenario.clone(),
        cause: found.cause.clone(),
        remedy: found.remedy.to_string(),
        commits: commits.collect::<Result<_>>()?,
    };
    match (found.kind, &found.file, &found.changed) {
        (readings::STALE, ..) => readings::explain_stale(run, found, &mut finding)?,
        // The place of drift is the file that the change has touched, so that a pull request can show it there.
        (_, Some(file), Some(changed)) => {
            finding.cause = format!(
                "{changed} changed, and the spec of {} has not changed since",
                quoted(finding.node.as_deref().unwrap_or_default())
            );
            finding.remedy = finding.remedy.replacen("the spec", &found.path, 1);
            (finding.path, finding.line) = (file.clone(), None);
        }
        _ => {}
    }
    Ok(finding)
}

/// The kinds and rules that fail a check besides its errors.
pub struct FailOn<'a>(&'a [String]);

impl<'a> FailOn<'a> {
    /// A misspelt word would otherwise make a check that never fails.
    pub fn new(words: &'a [String]) -> Result<Self> {
        let own = [readings::STALE, readings::FAILING, readings::UNREACHABLE, acknowledgements::KIND];
        let known = || {
            let of_lint = Level::ALL.iter().map(|it| it.name()).chain(LintRule::ALL.iter().map(|it| it.name()));
            of_lint.chain(own).chain(DiagnosticCode::ALL.iter().map(|it| it.name()))
        };
        let Some(word) = words.iter().find(|word| known().all(|name| name != *word)) else { return Ok(Self(words)) };
        let nearest = crate::base::text::nearest(word, known()).unwrap_or_default();
        Err(Error::invalid(format!(
            "cannot fail on {}, which is no level and no kind of finding; did you mean {nearest}?",
            quoted(word)
        )))
    }

    pub fn includes(&self, finding: &Finding) -> bool {
        let names = [finding.level.name(), &finding.kind, finding.rule.map_or("", LintRule::name)];
        self.0.iter().any(|word| names.contains(&word.as_str()))
    }
}

/// What one commit adds to its base.
pub struct Compared {
    pub base: Option<Oid>,
    /// `None` for the staged changes.
    pub commit: Option<Oid>,
    pub findings: Vec<Finding>,
    pub note: Option<String>,
}

/// One report for these commits, of which the oldest comes first.
pub fn report(commits: Vec<Compared>, fail_on: &FailOn) -> CheckReport {
    let base = commits.first().and_then(|first| first.base).map(|id| id.to_string());
    let rev = commits.last().and_then(|last| last.commit).map(|id| id.to_string());
    let note = commits.last().and_then(|last| last.note.clone());
    let mut findings: Vec<_> = commits.into_iter().flat_map(|commit| commit.findings).collect();
    findings.sort_by_key(|finding| finding.level);
    findings.iter_mut().for_each(|finding| finding.fails |= fail_on.includes(finding));
    CheckReport { base, rev, passed: findings.iter().all(|finding| !finding.fails), findings, note }
}
