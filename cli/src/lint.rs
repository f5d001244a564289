//! `boardcache lint`.

use std::io::{self, Write};

use boardcache::types::{Level, LintReport, LintRequest};
use boardcache::{Cache, Cancel, ErrorKind};
use clap::Args;

use crate::style::{self, RED, YELLOW, count, paint, short_id};
use crate::terminal::{harmless, without_commands};
use crate::view::View;
use crate::{Outcome, progress, terminal, verdict};

/// The exit status of `--changed` if there is no merge base, or the repository is damaged. It is SpexCode's for both.
const CHANGES_UNKNOWN: u8 = 2;

#[derive(Args)]
pub struct Lint {
    /// Lint the scenarios and their readings, and not the specs
    #[arg(long)]
    evals: bool,
    /// With --evals, only the nodes that this branch and its uncommitted edits reach
    #[arg(long, requires = "evals", conflicts_with_all = ["rev", "staged"])]
    changed: bool,
    /// With --evals, only what SpexCode refuses to commit: a staged eval.md with a mistake, and staged evidence
    #[arg(long, requires = "evals", conflicts_with_all = ["changed", "rev", "staged"])]
    pre_commit: bool,
    /// Judge a commit that is about to be put on this branch, as SpexCode's git hook does
    #[arg(long, value_name = "COMMIT", conflicts_with_all = ["evals", "rev", "staged"])]
    pending: Option<String>,
    /// With --pending, pass over a commit that changes no spec, no config and no file that a spec lists
    #[arg(long, requires = "pending")]
    only_if_claimed: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    view: View,
}

impl Lint {
    pub fn run(self, cache: &Cache) -> Outcome {
        let Self { evals, changed, pre_commit, pending, only_if_claimed, json, view } = self;
        let message = view.message(cache)?;
        let request = LintRequest {
            evals,
            changed,
            pre_commit,
            pending,
            only_if_claimed,
            rev: view.rev,
            staged: view.staged,
            message,
        };
        let report = match progress::during(cache, || cache.lint(&request, &Cancel::default())) {
            Err(error) if changed && error.kind() == ErrorKind::Repository => {
                terminal::warn(error.message());
                return Ok(CHANGES_UNKNOWN);
            }
            report => report?,
        };
        report.diagnostics.iter().for_each(|diagnostic| terminal::warn(&diagnostic.to_string()));
        let printed = if json { terminal::print_json(&[&serde_json::to_string(&report)?]) } else { print(&report) };
        verdict(printed, report.findings.iter().all(|finding| finding.level != Level::Error))
    }
}

fn print(report: &LintReport) -> io::Result<()> {
    let (mut text, mut errors) = (Vec::new(), 0);
    for finding in &report.findings {
        errors += usize::from(finding.level == Level::Error);
        let (colour, sign) = if finding.level == Level::Error { (RED, '✗') } else { (YELLOW, '•') };
        let start = paint(colour, &format!("{sign} {}:", finding.rule));
        writeln!(text, "  {start} {}", harmless(&without_commands(&finding.msg)))?;
    }
    if let Some(note) = &report.note {
        writeln!(text, "No spec to lint: {}.", harmless(&without_commands(note)))?;
    }
    if report.skipped.is_some() {
        writeln!(text, "The commit changes nothing that a spec lists, so it was not linted.")?;
    }
    let changes = report
        .changes
        .as_ref()
        .map(|it| format!(" for {} since {}", count(it.paths, "changed path"), short_id(&it.base)));
    let warnings = report.findings.len() - errors;
    writeln!(text, "{} and {}{}.", count(errors, "error"), count(warnings, "warning"), changes.unwrap_or_default())?;
    style::print(&text)
}
