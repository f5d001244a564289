//! `boardcache check`.

mod github;
mod markdown;
mod text;

use std::collections::HashSet;
use std::io::{self, Read};

use boardcache::types::{CheckReport, CheckRequest, Finding, Level};
use boardcache::{Cache, Cancel};
use clap::{Args, ValueEnum};

use crate::style::count;
use crate::view::View;
use crate::{Outcome, SUCCESS, progress, terminal, verdict};

#[derive(Args)]
pub struct Check {
    /// Compare with the commit where the change branched off REV [default: HEAD with --staged, or else the main branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Also fail on every warning (`warn`), or on these kinds of finding
    #[arg(long, value_name = "warn|KIND,...", value_delimiter = ',')]
    fail_on: Vec<String>,
    /// Be git's reference-transaction hook: read its input, and check each new commit against its parents
    #[arg(long, value_name = "STATE", conflicts_with_all = ["base", "rev", "staged"])]
    ref_transaction: Option<String>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// How to print the findings
    #[arg(long, default_value = "text")]
    format: Format,
    /// In the text, list every finding, and not only the first ten of each kind
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    view: View,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// For people
    Text,
    Json,
    /// GitHub Actions annotations
    Github,
    /// A comment for a pull request
    Markdown,
}

impl Check {
    /// The request, or `None` if this run of a hook has nothing to judge. Git starts that hook several times for each
    /// ref that moves, so this opens nothing.
    pub fn request(&self) -> Outcome<Option<CheckRequest>> {
        let mut request =
            CheckRequest { base: self.base.clone(), fail_on: self.fail_on.clone(), ..CheckRequest::default() };
        (request.rev, request.staged) = (self.view.rev.clone(), self.view.staged);
        if let Some(state) = &self.ref_transaction {
            let mut input = Vec::new();
            io::stdin().read_to_end(&mut input)?;
            // `--no-verify` does not reach this hook. The variable is the one that SpexCode's own hooks heed.
            if state != "prepared" || std::env::var_os("SPEXCODE_SKIP_LINT").is_some_and(|value| !value.is_empty()) {
                return Ok(None);
            }
            request.ref_transaction = Some(String::from_utf8_lossy(&input).into());
        }
        Ok(Some(request))
    }

    pub fn run(&self, cache: &Cache, request: CheckRequest) -> Outcome {
        let request = CheckRequest { message: self.view.message(cache)?, ..request };
        let report = progress::during(cache, || cache.check_with(&request, &Cancel::default()))?;
        let is_with_itself = report.rev.is_some() && report.base == report.rev;
        if is_with_itself && self.base.is_none() && report.note.is_none() {
            terminal::warn(
                "this commit is on the main branch, so it was compared with itself; name a base, as in --base HEAD~1",
            );
        }
        let printed = match if self.json { Format::Json } else { self.format } {
            Format::Json => terminal::print_json(&[&serde_json::to_string(&report)?]),
            // A hook that has nothing to say stays silent.
            _ if self.ref_transaction.is_some() && report.findings.is_empty() && report.note.is_none() => {
                return Ok(SUCCESS);
            }
            Format::Text => text::print(&report, self),
            Format::Github => github::print(&report),
            Format::Markdown => markdown::print(&report),
        };
        verdict(printed, report.passed)
    }
}

/// A hit of a selector is drift too. People need to read only the first.
fn without_repeats(report: &CheckReport) -> Vec<&Finding> {
    let subject = |it: &Finding| (it.node.clone(), it.path.clone(), it.commits.clone());
    let hits: HashSet<_> = report.findings.iter().filter(|it| it.kind == "anchor-drift").map(subject).collect();
    report.findings.iter().filter(|it| it.kind != "drift" || !hits.contains(&subject(it))).collect()
}

fn place(finding: &Finding) -> String {
    finding.line.map_or(finding.path.clone(), |line| format!("{}:{line}", finding.path))
}

/// As in `1 error and 2 warnings`.
fn totals(findings: &[&Finding]) -> String {
    let errors = findings.iter().filter(|it| it.level == Level::Error).count();
    format!("{} and {}", count(errors, "error"), count(findings.len() - errors, "warning"))
}
