//! The findings as a person reads them in a terminal or a log.

use std::io::{self, Write};

use boardcache::types::{CheckReport, Finding, Level};

use super::{Check, place, totals, without_repeats};
use crate::style::{self, BOLD, RED, YELLOW, commit_line, paint, short_id};
use crate::terminal::{harmless, without_commands};

/// How many findings of one kind, and how many commits of one finding, are listed.
const MOST_OF_A_KIND: usize = 10;
const MOST_COMMITS: usize = 5;

const NO_MESSAGE: &str = "This check was given no commit message, so it cannot see `Spec-OK`. \
    To use that, run it from a commit-msg hook, with `--message-file \"$1\"`.";
const HOW_TO_ACKNOWLEDGE: &str = "To add the trailer, commit again with `--trailer 'Spec-OK: NODE'`.";
const NOT_COMMITTED: &str = "The commit was not made, and your changes are still there.";

pub fn print(report: &CheckReport, check: &Check) -> io::Result<()> {
    let (findings, mut text) = (without_repeats(report), Vec::new());
    let mut kinds: Vec<(&str, Level, Vec<&Finding>)> = Vec::new();
    for &finding in &findings {
        match kinds.iter_mut().find(|(kind, level, _)| (*kind, *level) == (&finding.kind, finding.level)) {
            Some((.., same)) => same.push(finding),
            None => kinds.push((&finding.kind, finding.level, vec![finding])),
        }
    }
    for (kind, _, same) in kinds {
        let shown = if check.all { same.len() } else { same.len().min(MOST_OF_A_KIND) };
        same[..shown].iter().try_for_each(|finding| write_finding(&mut text, finding))?;
        if shown < same.len() {
            writeln!(text, "… and {} more of the kind {kind}. `--all` lists them.\n", same.len() - shown)?;
        }
    }
    let is_new_commit = check.view.staged || check.ref_transaction.is_some();
    if is_new_commit && report.findings.iter().any(|it| it.fails && it.kind.ends_with("drift")) {
        let has_no_message = check.view.staged && check.view.message_file.is_none();
        writeln!(text, "{}\n", if has_no_message { NO_MESSAGE } else { HOW_TO_ACKNOWLEDGE })?;
    }
    let base = report.base.as_deref().map_or("an empty project".into(), short_id);
    match &report.note {
        Some(note) if findings.is_empty() => {
            writeln!(text, "Nothing to check: {}.", harmless(&without_commands(note)))?
        }
        _ if findings.is_empty() => writeln!(text, "No findings: nothing is worse than in {base}.")?,
        _ => {
            let outcome = if report.passed { "passes" } else { "fails" };
            writeln!(text, "{}, compared with {base}. The check {outcome}.", totals(&findings))?
        }
    }
    if check.ref_transaction.is_some() && !report.passed {
        writeln!(text, "{NOT_COMMITTED}")?;
    }
    style::print(&text)
}

fn write_finding(text: &mut Vec<u8>, finding: &Finding) -> io::Result<()> {
    let (colour, level) = if finding.level == Level::Error { (RED, "error") } else { (YELLOW, "warning") };
    let heading = paint(colour, &format!("{level}: {}", finding.kind));
    writeln!(text, "{heading}  {}", paint(BOLD, &without_commands(&place(finding))))?;
    writeln!(text, "  cause:  {}", harmless(&without_commands(&finding.cause)))?;
    let commits: Vec<_> = finding.commits.iter().filter(|commit| !commit.staged).collect();
    for commit in commits.iter().take(MOST_COMMITS) {
        writeln!(text, "  commit: {}", without_commands(&commit_line(commit)))?;
    }
    if commits.len() > MOST_COMMITS {
        writeln!(text, "          and {} more", commits.len() - MOST_COMMITS)?;
    }
    writeln!(text, "  remedy: {}\n", harmless(&without_commands(&finding.remedy)))
}
