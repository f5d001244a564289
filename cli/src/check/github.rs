//! The findings as workflow commands of GitHub Actions.

use std::io::{self, Write};

use boardcache::types::{CheckReport, Finding};

use super::{place, without_repeats};
use crate::terminal::harmless;

pub fn print(report: &CheckReport) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if let Some(note) = report.note.as_ref().filter(|_| report.findings.is_empty()) {
        writeln!(out, "::warning::Nothing to check: {}", data(note))?;
    }
    without_repeats(report).into_iter().try_for_each(|finding| writeln!(out, "{}", annotation(finding)))
}

/// The project's text can neither end a command, nor add a property to it.
fn data(text: &str) -> String {
    harmless(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// GitHub marks only ten of each level in the files. The log shows the others without their properties, so the message has
/// the place too.
fn annotation(finding: &Finding) -> String {
    let command = if finding.fails { "error" } else { "warning" };
    let line = finding.line.map(|line| format!(",line={line}")).unwrap_or_default();
    let title = finding.node.as_ref().map_or(finding.kind.clone(), |node| format!("{} in {node}", finding.kind));
    let message = format!("{}: {}; {}", place(finding), finding.cause, finding.remedy);
    format!("::{command} file={}{line},title={}::{}", property(&finding.path), property(&title), data(&message))
}
