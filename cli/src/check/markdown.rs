//! The findings as a comment for a pull request: by node, what drifts and which scenarios to run again.

use std::collections::BTreeMap;
use std::io::{self, Write};

use boardcache::types::{CheckReport, Finding};

use super::{place, totals, without_repeats};
use crate::style::{count, short_id, start_of};
use crate::terminal::{harmless, without_commands};

const MOST_NODES: usize = 30;
/// In one list.
const MOST_ITEMS: usize = 10;
/// The characters of one of the project's texts.
const LONGEST_TEXT: usize = 300;
/// GitHub refuses a comment of more than 65,536 characters. No section is added after this many bytes.
const LONGEST_COMMENT: usize = 60_000;

pub fn print(report: &CheckReport) -> io::Result<()> {
    let findings = without_repeats(report);
    let base = report.base.as_deref().map_or("an empty project".into(), short_id);
    let mut comment = match &report.note {
        Some(note) if findings.is_empty() => format!("## Specs: nothing to check\n\n{}.\n", plain(note)),
        _ if findings.is_empty() => format!("## Specs: no findings\n\nNothing is worse than in {base}.\n"),
        _ => {
            let outcome = if report.passed { "passes" } else { "fails" };
            format!("## Specs: the check {outcome}\n\n{}, compared with {base}.\n", totals(&findings))
        }
    };

    let mut by_node: BTreeMap<Option<&str>, Vec<&Finding>> = BTreeMap::new();
    findings.iter().for_each(|finding| by_node.entry(finding.node.as_deref()).or_default().push(finding));
    let mut nodes = Vec::from_iter(by_node);
    nodes.sort_by_key(|(node, findings)| (findings.iter().all(|it| !it.fails), node.is_none()));
    for (shown, (node, findings)) in nodes.iter().enumerate() {
        let section = section(*node, findings);
        if shown == MOST_NODES || comment.len() + section.len() > LONGEST_COMMENT {
            let left = count(nodes.len() - shown, "more node");
            comment += &format!("\n… and the findings of {left}. `boardcache check --all` lists them.\n");
            break;
        }
        comment += &section;
    }
    io::stdout().write_all(comment.as_bytes())
}

fn section(node: Option<&str>, findings: &[&Finding]) -> String {
    let (mut drift, mut scenarios, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for finding in findings {
        let mark = if finding.fails { "**Fails:** " } else { "" };
        let (cause, remedy) = (plain(&finding.cause), plain(&finding.remedy));
        match (finding.kind.as_str(), &finding.scenario) {
            ("stale" | "failing" | "eval-missing" | "reading-unreachable", Some(name)) => {
                scenarios.push(format!("{mark}{}: {cause}", code(name)));
            }
            ("drift" | "anchor-drift" | "related-drift", _) if !finding.commits.is_empty() => {
                drift.push(format!("{mark}{cause} ({}); {remedy}", count(finding.commits.len(), "commit")));
            }
            _ => others.push(format!("{mark}{}: {cause}; {remedy}", code(&place(finding)))),
        }
    }
    let mut section = format!("\n### {}\n", node.map_or("The project".into(), code));
    for (heading, items) in [("Drift", drift), ("Scenarios to run", scenarios), ("Other findings", others)] {
        if !items.is_empty() {
            section += &format!("\n{heading}:\n\n");
            section.extend(items.iter().take(MOST_ITEMS).map(|item| format!("- {item}\n")));
        }
        if items.len() > MOST_ITEMS {
            section += &format!("- … and {} more\n", items.len() - MOST_ITEMS);
        }
    }
    section
}

fn shortened(text: &str) -> String {
    let start = start_of(text, LONGEST_TEXT);
    without_commands(&harmless(&if start.len() < text.len() { start + "…" } else { start }))
}

/// Text that makes no markup or link, and notifies nobody.
fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for c in shortened(text).replace("www.", "www\u{200b}.").chars() {
        if c.is_ascii_punctuation() && !matches!(c, ',' | ';' | '"' | '\'' | '/' | '.' | '-' | '(' | ')') {
            escaped.push('\\');
        }
        escaped.push(c);
        // GitHub finds mentions and references after it has removed the escapes.
        if matches!(c, '@' | '#') {
            escaped.push('\u{200b}');
        }
    }
    escaped
}

/// A span of code, between more backticks than any run in it has.
fn code(text: &str) -> String {
    let text = shortened(text);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, space) = ("`".repeat(longest_run + 1), if longest_run > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}
