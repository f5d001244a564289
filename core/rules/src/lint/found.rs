//! A finding, with all that the lint's report and the check each need of it.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::Arc;

use super::Findings;
use crate::base::{DiagnosticCode, Shared};
use crate::evals::capture::Evals;
use crate::git::Oid;
use crate::spec::layout::Place;
use crate::types::{Level, LintFinding, LintReport, LintRule};

/// How many names a message lists.
const MOST_LISTED: usize = 5;

/// What tells a finding from the others of its kind, node and scenario. It holds no line and no node's id, since neither a
/// shifted line nor a moved node makes a problem new.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Text(String),
    Commit(Oid),
}

#[derive(Clone, PartialEq)]
pub struct Found {
    pub level: Level,
    /// `None` for what only the check reports.
    pub rule: Option<LintRule>,
    /// What the check calls it.
    pub kind: &'static str,
    pub node: Option<Arc<Place>>,
    pub file: Option<String>,
    pub scenario: Option<String>,
    pub path: String,
    pub line: Option<u32>,
    pub cause: String,
    pub remedy: Cow<'static, str>,
    /// A change adds the finding if it adds any of these.
    pub subjects: Vec<Subject>,
    /// For drift: the file that has changed, with the selectors that were hit.
    pub changed: Option<String>,
    /// For a finding about a reading, so that the check can say more.
    pub evals: Option<Shared<Evals>>,
}

impl Found {
    pub fn error(rule: LintRule, cause: impl Into<String>, remedy: impl Into<Cow<'static, str>>) -> Self {
        Self { level: Level::Error, ..Self::warning(rule, cause, remedy) }
    }

    pub fn warning(rule: LintRule, cause: impl Into<String>, remedy: impl Into<Cow<'static, str>>) -> Self {
        Self { rule: Some(rule), ..Self::outside_lint(rule.name(), cause, remedy) }
    }

    /// A warning that only the check gives.
    pub fn outside_lint(kind: &'static str, cause: impl Into<String>, remedy: impl Into<Cow<'static, str>>) -> Self {
        Self {
            level: Level::Warn,
            rule: None,
            kind,
            node: None,
            file: None,
            scenario: None,
            path: String::new(),
            line: None,
            cause: cause.into(),
            remedy: remedy.into(),
            subjects: vec![Subject::Text(String::new())],
            changed: None,
            evals: None,
        }
    }

    pub fn in_spec(self, place: &Arc<Place>, line: Option<u32>) -> Self {
        self.in_node_file(place, "spec.md", line)
    }

    pub fn in_node_file(self, place: &Arc<Place>, name: &str, line: Option<u32>) -> Self {
        let path = String::from_utf8_lossy(&place.folder.path_of(name)).into();
        Self { node: Some(place.clone()), path, line, ..self }
    }

    pub fn at(self, path: impl Into<String>) -> Self {
        Self { path: path.into(), ..self }
    }

    pub fn with_file(self, file: &str) -> Self {
        Self { file: Some(file.into()), ..self.about(file) }
    }

    pub fn with_scenario(self, name: &str) -> Self {
        Self { scenario: Some(name.into()), ..self }
    }

    pub fn with_code(self, code: Option<DiagnosticCode>) -> Self {
        Self { kind: code.map_or(self.kind, DiagnosticCode::name), ..self }
    }

    pub fn about(self, subject: impl Into<String>) -> Self {
        self.about_each([subject])
    }

    pub fn about_each(self, subjects: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { subjects: subjects.into_iter().map(|it| Subject::Text(it.into())).collect(), ..self }
    }

    pub fn commits(&self) -> impl Iterator<Item = &Oid> {
        self.subjects.iter().filter_map(|subject| if let Subject::Commit(id) = subject { Some(id) } else { None })
    }

    fn for_report(&self) -> Option<LintFinding> {
        let mut msg = format!("{}; {} ({}", self.cause, self.remedy, self.path);
        if let Some(line) = self.line {
            let _ = write!(msg, ":{line}");
        }
        msg.push(')');
        // Hooks read the findings line by line, so no name may start a line of its own.
        if msg.contains(char::is_control) {
            msg = msg.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect();
        }
        let is_summary = matches!(self.rule?, LintRule::Owners | LintRule::EvalOwners | LintRule::EvalDangling);
        Some(LintFinding {
            level: self.level,
            rule: self.rule?,
            spec: self.node.as_ref().map(|place| place.id.to_string()),
            file: self.file.clone(),
            scenario: self.scenario.clone(),
            path: self.path.clone(),
            line: self.line,
            count: is_summary.then_some(self.subjects.len()),
            msg,
        })
    }
}

/// Errors come first.
pub fn report(findings: &[Findings], source_files: Vec<String>) -> LintReport {
    let mut findings: Vec<_> = findings.iter().flat_map(|some| some.iter()).filter_map(Found::for_report).collect();
    findings.sort_by_key(|finding| finding.level);
    let projection = "spex.spec-lint.report".into();
    LintReport {
        projection,
        schema_version: 1,
        source_files,
        findings,
        skipped: None,
        changes: None,
        note: None,
        diagnostics: Vec::new(),
        tag: String::new(),
    }
}

/// The first few, for a message.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let first: Vec<String> = names.by_ref().take(MOST_LISTED).map(|name| name.as_ref().into()).collect();
    match names.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}
