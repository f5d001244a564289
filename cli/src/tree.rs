//! The board as a person reads it.

use std::collections::HashMap;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use boardcache::{Board, Diagnostic};
use serde::Deserialize;

use crate::Outcome;
use crate::terminal::harmless;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

#[derive(Deserialize)]
struct Data {
    nodes: Vec<Node>,
    sessions: Vec<serde::de::IgnoredAny>,
    identity: Identity,
}

#[derive(Deserialize)]
struct Identity {
    title: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: String,
    parent: Option<String>,
    title: String,
    status: String,
    version: usize,
    drift: usize,
    overlays: Vec<Overlay>,
    #[serde(default)]
    review_summary: Summary,
}

#[derive(Deserialize)]
struct Overlay {
    op: String,
    label: String,
}

#[derive(Default, Deserialize)]
struct Summary {
    evals: Option<Evals>,
    issues: Option<Issues>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Evals {
    total: usize,
    pass: usize,
    fail: usize,
    stale_pass: usize,
    stale_fail: usize,
}

#[derive(Deserialize)]
struct Issues {
    open: usize,
}

fn paint(style: impl Into<Style>, text: &str) -> String {
    let style = style.into();
    format!("{style}{}{style:#}", harmless(text))
}

fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

impl Node {
    fn describe(&self) -> String {
        let colour = match self.status.as_str() {
            "merged" => AnsiColor::Green,
            "drift" => AnsiColor::Yellow,
            "active" => AnsiColor::Cyan,
            _ => AnsiColor::BrightBlack,
        };
        let mut parts = vec![paint(BOLD, if self.id.is_empty() { ".spec" } else { &self.id })];
        let mut add = |shown: bool, style: Style, text: String| parts.extend(shown.then(|| paint(style, &text)));
        add(self.title != self.id, DIM, format!("“{}”", self.title));
        add(true, colour.on_default(), self.status.clone());
        add(self.version > 0, DIM, format!("v{}", self.version));
        add(self.drift > 0, AnsiColor::Yellow.on_default(), format!("{} behind", count(self.drift, "commit")));
        if let Some(evals) = self.review_summary.evals.as_ref().filter(|evals| evals.total > 0) {
            let stale = evals.stale_pass + evals.stale_fail;
            let style = if evals.pass == evals.total { AnsiColor::Green.on_default() } else { Style::new() };
            add(true, style, format!("evals {}/{}", evals.pass, evals.total));
            add(evals.fail > 0, AnsiColor::Red.on_default(), format!("{} failing", evals.fail));
            add(stale > 0, AnsiColor::Yellow.on_default(), format!("{stale} stale"));
        }
        let open = self.review_summary.issues.as_ref().map_or(0, |issues| issues.open);
        add(open > 0, AnsiColor::Magenta.on_default(), count(open, "open issue"));
        self.overlays.iter().for_each(|overlay| {
            add(true, AnsiColor::Cyan.on_default(), format!("[{} by {}]", overlay.op, overlay.label))
        });
        parts.join("  ")
    }
}

/// Each node's index with the lines that lead to it. Ids can repeat and ghosts can form loops; every node is drawn once.
fn arrange(nodes: &[Node]) -> Vec<(String, usize)> {
    let last_with_id: HashMap<&str, usize> =
        nodes.iter().enumerate().map(|(index, node)| (node.id.as_str(), index)).collect();
    let (mut so_far, mut children, mut roots) = (HashMap::new(), vec![Vec::new(); nodes.len()], Vec::new());
    for (index, node) in nodes.iter().enumerate() {
        match node.parent.as_deref().and_then(|id| so_far.get(id).or(last_with_id.get(id))) {
            Some(&parent) => children[parent].push(index),
            None => roots.push(index),
        }
        so_far.insert(node.id.as_str(), index);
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
    let data: Data = serde_json::from_str(board.json())?;
    let mut text = Vec::new();
    let sizes = format!("{}, {}", count(data.nodes.len(), "node"), count(data.sessions.len(), "session"));
    writeln!(text, "{}  {}", paint(BOLD, &data.identity.title), paint(DIM, &sizes))?;
    if data.nodes.is_empty() {
        writeln!(text, "A node is a folder under .spec that holds a spec.md, and there is none yet.")?;
    }
    for (lead, index) in arrange(&data.nodes) {
        writeln!(text, "{}{}", paint(DIM, &lead), data.nodes[index].describe())?;
    }
    if !diagnostics.is_empty() {
        writeln!(text, "\n{}", paint(AnsiColor::Yellow.on_default().bold(), &count(diagnostics.len(), "diagnostic")))?;
        diagnostics.iter().try_for_each(|diagnostic| writeln!(text, "{}", harmless(&diagnostic.to_string())))?;
    }
    Ok(anstream::AutoStream::auto(io::stdout()).write_all(&text)?)
}
