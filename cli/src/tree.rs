//! The board as a person reads it.

use std::collections::HashMap;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use boardcache::types::{BoardNode, NodeStatus};
use boardcache::{Board, Diagnostic};

use crate::Outcome;
use crate::terminal::harmless;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

fn paint(style: impl Into<Style>, text: &str) -> String {
    let style = style.into();
    format!("{style}{}{style:#}", harmless(text))
}

fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

fn describe(node: &BoardNode) -> String {
    let colour = match node.status() {
        NodeStatus::Merged => AnsiColor::Green,
        NodeStatus::Drift => AnsiColor::Yellow,
        NodeStatus::Active => AnsiColor::Cyan,
        NodeStatus::Pending => AnsiColor::BrightBlack,
    };
    let mut parts = vec![paint(BOLD, if node.id().is_empty() { ".spec" } else { node.id() })];
    let mut add = |is_shown: bool, style: Style, text: String| {
        if is_shown {
            parts.push(paint(style, &text));
        }
    };
    add(node.title() != node.id(), DIM, format!("“{}”", node.title()));
    add(true, colour.on_default(), node.status().to_string());
    if let BoardNode::Spec(spec) = node {
        add(spec.version > 0, DIM, format!("v{}", spec.version));
        add(spec.drift > 0, AnsiColor::Yellow.on_default(), format!("{} behind", count(spec.drift, "commit")));
    }
    let summary = node.review_summary();
    if let Some(evals) = summary.and_then(|summary| summary.evals).filter(|evals| evals.total > 0) {
        let stale = evals.stale_pass + evals.stale_fail;
        let style = if evals.pass == evals.total { AnsiColor::Green.on_default() } else { Style::new() };
        add(true, style, format!("evals {}/{}", evals.pass, evals.total));
        add(evals.fail > 0, AnsiColor::Red.on_default(), format!("{} failing", evals.fail));
        add(stale > 0, AnsiColor::Yellow.on_default(), format!("{stale} stale"));
    }
    if let Some(issues) = summary.and_then(|summary| summary.issues.as_ref()) {
        add(issues.open > 0, AnsiColor::Magenta.on_default(), count(issues.open, "open issue"));
    }
    for overlay in node.overlays() {
        add(true, AnsiColor::Cyan.on_default(), format!("[{} by {}]", overlay.op, overlay.label));
    }
    parts.join("  ")
}

/// Each node's index with the lines that lead to it. Ids can repeat and ghosts can form loops; every node is drawn once.
fn arrange(nodes: &[BoardNode]) -> Vec<(String, usize)> {
    let last_with_id: HashMap<&str, usize> = nodes.iter().enumerate().map(|(index, node)| (node.id(), index)).collect();
    let (mut so_far, mut children, mut roots) = (HashMap::new(), vec![Vec::new(); nodes.len()], Vec::new());
    for (index, node) in nodes.iter().enumerate() {
        match node.parent().and_then(|id| so_far.get(id).or(last_with_id.get(id))) {
            Some(&parent) => children[parent].push(index),
            None => roots.push(index),
        }
        so_far.insert(node.id(), index);
    }
    let (mut rows, mut is_drawn) = (Vec::new(), vec![false; nodes.len()]);
    for root in roots.into_iter().chain(0..nodes.len()) {
        let mut pending = vec![(String::new(), String::new(), root)];
        while let Some((lead, below, index)) = pending.pop() {
            if !std::mem::replace(&mut is_drawn[index], true) {
                rows.push((lead, index));
                for (from_end, &child) in children[index].iter().rev().enumerate() {
                    let (branch, trunk) = if from_end == 0 { ("└─ ", "   ") } else { ("├─ ", "│  ") };
                    pending.push((format!("{below}{branch}"), format!("{below}{trunk}"), child));
                }
            }
        }
    }
    rows
}

pub fn print(board: &Board, diagnostics: &[Diagnostic]) -> Outcome<()> {
    let data = board.data()?;
    let mut text = Vec::new();
    let sizes = format!("{}, {}", count(data.nodes.len(), "node"), count(data.sessions.len(), "session"));
    writeln!(text, "{}  {}", paint(BOLD, &data.meta.identity.title), paint(DIM, &sizes))?;
    if data.nodes.is_empty() {
        writeln!(text, "A node is a folder under .spec that holds a spec.md, and there is none yet.")?;
    }
    for (lead, index) in arrange(&data.nodes) {
        writeln!(text, "{}{}", paint(DIM, &lead), describe(&data.nodes[index]))?;
    }
    if !diagnostics.is_empty() {
        writeln!(text, "\n{}", paint(AnsiColor::Yellow.on_default().bold(), &count(diagnostics.len(), "diagnostic")))?;
        diagnostics.iter().try_for_each(|diagnostic| writeln!(text, "{}", harmless(&diagnostic.to_string())))?;
    }
    Ok(anstream::AutoStream::auto(io::stdout()).write_all(&text)?)
}
