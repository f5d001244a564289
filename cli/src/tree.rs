//! The board as a person reads it.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use boardcache::types::{BoardNode, NodeStatus, ScenarioCounts};
use boardcache::{Board, Diagnostic};

use crate::Outcome;
use crate::style::{self, BOLD, DIM, YELLOW, count, paint};
use crate::terminal::harmless;

/// How many places are listed for one repeated diagnostic.
const MOST_PLACES: usize = 5;

/// Which nodes to draw.
#[derive(clap::Args, Default)]
pub struct Selection {
    /// Only this node and those below it
    #[arg(value_name = "NODE")]
    node: Option<String>,
    /// Only the nodes that drift, or have a failing or stale scenario
    #[arg(long)]
    attention: bool,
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
        // Drift is a sum over files, so a commit to two of them counts twice.
        let behind = match spec.drift_files.len() {
            0 | 1 => format!("{} behind", count(spec.drift, "commit")),
            files => format!("{} behind in {files} files", count(spec.drift, "change")),
        };
        add(spec.drift > 0, YELLOW, behind);
    }
    let summary = node.review_summary();
    if let Some(evals) = summary.and_then(|summary| summary.evals).filter(|evals| evals.total > 0) {
        let stale = evals.stale_pass + evals.stale_fail;
        let style = if evals.pass == evals.total { AnsiColor::Green.on_default() } else { Style::new() };
        add(true, style, format!("evals {}/{}", evals.pass, evals.total));
        add(evals.fail > 0, AnsiColor::Red.on_default(), format!("{} failing", evals.fail));
        add(stale > 0, YELLOW, format!("{stale} stale"));
    }
    if let Some(issues) = summary.and_then(|summary| summary.issues.as_ref()) {
        add(issues.open > 0, AnsiColor::Magenta.on_default(), count(issues.open, "open issue"));
    }
    for overlay in node.overlays() {
        add(true, AnsiColor::Cyan.on_default(), format!("[{} by {}]", overlay.op, overlay.label));
    }
    parts.join("  ")
}

fn needs_attention(node: &BoardNode) -> bool {
    let evals = node.review_summary().and_then(|summary| summary.evals).unwrap_or_default();
    drifts(node) || evals.fail + evals.stale_pass + evals.stale_fail > 0
}

fn drifts(node: &BoardNode) -> bool {
    matches!(node, BoardNode::Spec(spec) if spec.drift > 0)
}

/// Each node of the subtree at `top`, or of the whole board, with the lines that lead to it. Ids can repeat and ghosts
/// can form loops; every node is drawn once.
fn arrange<'a>(nodes: &'a [BoardNode], top: Option<&str>) -> Vec<(String, &'a BoardNode)> {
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
    let is_start = |index: &usize| top.is_none_or(|id| nodes[*index].id() == id);
    for root in roots.into_iter().chain(0..nodes.len()).filter(is_start) {
        let mut pending = vec![(String::new(), String::new(), root)];
        while let Some((lead, below, index)) = pending.pop() {
            if !std::mem::replace(&mut is_drawn[index], true) {
                rows.push((lead, &nodes[index]));
                for (from_end, &child) in children[index].iter().rev().enumerate() {
                    let (branch, trunk) = if from_end == 0 { ("└─ ", "   ") } else { ("├─ ", "│  ") };
                    pending.push((format!("{below}{branch}"), format!("{below}{trunk}"), child));
                }
            }
        }
    }
    rows
}

fn write_diagnostics(text: &mut Vec<u8>, root: &Path, diagnostics: &[&Diagnostic]) -> io::Result<()> {
    let place = |it: &Diagnostic| {
        let line = it.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}", it.path.strip_prefix(root).unwrap_or(&it.path).display())
    };
    let mut groups: BTreeMap<_, Vec<&Diagnostic>> = BTreeMap::new();
    for diagnostic in diagnostics {
        groups.entry((diagnostic.code, &diagnostic.remedy)).or_default().push(diagnostic);
    }
    writeln!(text, "\n{}", paint(YELLOW.bold(), &count(diagnostics.len(), "diagnostic")))?;
    for ((code, remedy), group) in groups {
        if let [only] = group[..] {
            writeln!(text, "{}", harmless(&format!("{}: {}; {remedy} [{code}]", place(only), only.cause)))?;
            continue;
        }
        let shared = Some(&group[0].cause).filter(|cause| group.iter().all(|it| it.cause == **cause));
        let heading = shared.map_or(remedy.clone(), |cause| format!("{cause}; {remedy}"));
        writeln!(text, "{}", harmless(&format!("{} times: {heading} [{code}]", group.len())))?;
        for it in group.iter().take(MOST_PLACES) {
            let line = if shared.is_some() { place(it) } else { format!("{}: {}", place(it), it.cause) };
            writeln!(text, "  {}", harmless(&line))?;
        }
        if group.len() > MOST_PLACES {
            writeln!(text, "  {}", paint(DIM, &format!("and {} more", group.len() - MOST_PLACES)))?;
        }
    }
    Ok(())
}

fn write_totals(text: &mut Vec<u8>, nodes: &[&BoardNode]) -> io::Result<()> {
    let with_status = |status| format!("{} {status}", nodes.iter().filter(|node| node.status() == status).count());
    let statuses = [NodeStatus::Merged, NodeStatus::Drift, NodeStatus::Active, NodeStatus::Pending].map(with_status);
    writeln!(text, "\n{}: {}", paint(BOLD, &count(nodes.len(), "node")), statuses.join(", "))?;
    let evals: Vec<_> = nodes.iter().filter_map(|node| node.review_summary()?.evals).collect();
    let sum = |part: fn(&ScenarioCounts) -> usize| evals.iter().map(part).sum::<usize>();
    if !evals.is_empty() {
        let (total, stale) = (count(sum(|it| it.total), "scenario"), sum(|it| it.stale_pass + it.stale_fail));
        let (pass, fail, empty) = (sum(|it| it.pass), sum(|it| it.fail), sum(|it| it.empty));
        writeln!(text, "{}: {pass} passing, {fail} failing, {stale} stale, {empty} not measured", paint(BOLD, &total))?;
    }
    Ok(())
}

/// Whether the diagnostic is about a file in a node's folder, or about one that a node lists as its code.
fn concerns(diagnostic: &Diagnostic, root: &Path, node: &BoardNode) -> bool {
    let Ok(path) = diagnostic.path.strip_prefix(root) else { return false };
    Path::new(node.path()).parent().is_some_and(|folder| path.starts_with(folder))
        || matches!(node, BoardNode::Spec(spec) if spec.code.iter().any(|file| path == Path::new(file)))
}

pub fn print(board: &Board, diagnostics: &[Diagnostic], selection: &Selection) -> Outcome<()> {
    let (data, top) = (board.data()?, selection.node.as_deref());
    top.map(|id| board.require_node(id)).transpose()?;
    let mut text = Vec::new();
    let sizes = format!("{}, {}", count(data.nodes.len(), "node"), count(data.sessions.len(), "session"));
    writeln!(text, "{}  {}", paint(BOLD, &data.meta.identity.title), paint(DIM, &sizes))?;
    let rows = arrange(&data.nodes, top);
    let nodes: Vec<_> = rows.iter().map(|(_, node)| *node).collect();
    if nodes.is_empty() {
        writeln!(text, "A node is a folder under .spec that holds a spec.md, and there is none yet.")?;
    } else if !selection.attention {
        rows.iter().try_for_each(|(lead, node)| writeln!(text, "{}{}", paint(DIM, lead), describe(node)))?;
    } else if nodes.iter().any(|node| needs_attention(node)) {
        let mut listed: Vec<_> = nodes.iter().filter(|node| needs_attention(node)).collect();
        // Those that drift come last, where a terminal leaves them in view.
        listed.sort_by_key(|node| drifts(node));
        listed.iter().try_for_each(|node| writeln!(text, "{}", describe(node)))?;
    } else {
        writeln!(text, "No node drifts, and no scenario is failing or stale.")?;
    }
    let is_shown = |it: &&Diagnostic| top.is_none() || nodes.iter().any(|node| concerns(it, board.root(), node));
    let diagnostics: Vec<_> = diagnostics.iter().filter(is_shown).collect();
    if !diagnostics.is_empty() {
        write_diagnostics(&mut text, board.root(), &diagnostics)?;
    }
    if !nodes.is_empty() {
        write_totals(&mut text, &nodes)?;
    }
    Ok(style::print(&text)?)
}
