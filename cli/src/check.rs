//! The findings of `boardcache check`, in each format.

use std::io::{self, Write};

use boardcache::types::{CheckReport, Finding};

use crate::style::{self, BOLD, YELLOW, commit_line, count, paint, short_id};
use crate::terminal::{self, harmless};
use crate::view::View;

/// The exit status when there are findings.
pub const FOUND: u8 = 3;

// In a hook, the remedies need these to be of any use.
const HOW_TO_ACKNOWLEDGE: &str =
    "`Spec-OK` has to be in a last paragraph of its own. `git commit --trailer 'Spec-OK: NODE'` puts it there.";
const NO_MESSAGE: &str = "This check was given no commit message, so it cannot see `Spec-OK`. \
    To use that, run it from a commit-msg hook, with `--message-file \"$1\"`.";
const HOW_TO_MEASURE: &str = "A reading is the result of running a scenario, and names the commit that it was run on. \
    So commit with `--no-verify` first, then run the scenario, and commit its reading.";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// For people
    Text,
    Json,
    /// GitHub Actions annotations
    Github,
}

pub fn print(report: &CheckReport, view: &View, format: Format) -> io::Result<()> {
    match format {
        Format::Text => print_text(report, view),
        Format::Json => terminal::print_json(&[&serde_json::to_string(report)?]),
        Format::Github => report.findings.iter().try_for_each(|it| writeln!(io::stdout(), "{}", annotation(it))),
    }
}

fn print_text(report: &CheckReport, view: &View) -> io::Result<()> {
    let mut text = Vec::new();
    for finding in &report.findings {
        let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = without_commands(&format!("{}{line}", finding.path));
        writeln!(text, "{}  {}", paint(YELLOW, &finding.kind), paint(BOLD, &place))?;
        writeln!(text, "  cause:  {}", harmless(&without_commands(&finding.cause)))?;
        for commit in finding.commits.iter().filter(|commit| !commit.staged) {
            writeln!(text, "  commit: {}", without_commands(&commit_line(commit)))?;
        }
        writeln!(text, "  remedy: {}\n", harmless(&without_commands(&finding.remedy)))?;
    }
    let has = |kind: &str| view.staged && report.findings.iter().any(|finding| finding.kind == kind);
    if has("drift") {
        writeln!(text, "{}\n", if view.message_file.is_some() { HOW_TO_ACKNOWLEDGE } else { NO_MESSAGE })?;
    }
    if has("stale") {
        writeln!(text, "{HOW_TO_MEASURE}\n")?;
    }
    let base = report.base.as_deref().map_or("an empty project".into(), short_id);
    match report.findings.len() {
        0 => writeln!(text, "No findings: nothing is worse than in {base}.")?,
        number => writeln!(text, "{}, compared with {base}.", count(number, "finding"))?,
    }
    style::print(&text)
}

/// CI runners take `##[` anywhere in a line for a command.
fn without_commands(text: &str) -> String {
    text.replace("##[", "##\\[")
}

/// One workflow command. The project's text can neither end it, nor add a property to it.
fn annotation(finding: &Finding) -> String {
    let data = |text: &str| harmless(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"));
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let line = finding.line.map(|line| format!(",line={line}")).unwrap_or_default();
    let title = finding.node.as_ref().map_or(finding.kind.clone(), |node| format!("{} in {node}", finding.kind));
    let message = format!("{}; {}", finding.cause, finding.remedy);
    format!("::error file={}{line},title={}::{}", property(&finding.path), property(&title), data(&message))
}
