//! One local thread's file. No content is an error.

use super::thread::split_between;
use crate::base::diagnostic::{Flaws, quoted};
use crate::base::text::{self, is_line_end, trim};
use crate::base::{DiagnosticCode, Map};
use crate::spec::front_matter;
use crate::types::{Issue, IssueHierarchy, IssueRelation, IssueRelationKind, RemarkState, Reply};
use crate::version::Version;

const KEYS: [&str; 6] = ["concern", "by", "status", "nodes", "evidence", "created"];
const HIERARCHY_KEYS: [&str; 2] = ["parent", "relations"];

pub fn parse(id: &str, text: &str, version: Version, flaws: &mut Flaws) -> Issue {
    let rules = version.rules();
    let mut lines: Vec<_> = text::lines(text).collect();
    for (number, _) in
        lines.iter().enumerate().filter(|(_, line)| reply_line(line).is_none() && reply_line(trim(line)).is_some())
    {
        flaws.add(
            DiagnosticCode::ReplyMarkerIndented,
            number,
            "there are spaces around this reply marker, so it is read as text",
            "remove them",
        );
    }
    let header = take_header(&mut lines, flaws);
    let value = |key: &str| header.get(key).map(|(_, value)| *value).filter(|value| !value.is_empty());
    let list = |key: &str| text::comma_list(value(key).unwrap_or_default()).map(String::from);
    let status = value("status").filter(|word| rules.issue_statuses.contains(word));
    if let Some(word) = value("status").filter(|_| status.is_none()) {
        flaws.add(
            DiagnosticCode::ValueUnknown,
            header["status"].0,
            format!("the status {} is read as open", quoted(word)),
            rules.issue_status_remedy,
        );
    }
    for (key, (line, value)) in &header {
        if *key == "nodes" && value.contains(['"', '\'', '[']) {
            flaws.add(
                DiagnosticCode::NodeIdsQuoted,
                *line,
                "quotes and brackets are read as part of the node ids",
                "list only the ids, as in `nodes: cart, login`",
            );
        }
        front_matter::report_case(*line, key, &KEYS, flaws);
        if rules.has_issue_hierarchy {
            front_matter::report_case(*line, key, &HIERARCHY_KEYS, flaws);
        }
    }

    let mut bodies = lines.split(|line| reply_line(line).is_some()).map(|lines| trim(&lines.join("\n")).to_string());
    Issue {
        id: id.into(),
        store: "local".into(),
        concern: value("concern").unwrap_or(id).into(),
        by: value("by").unwrap_or("unknown").into(),
        status: status.unwrap_or("open").into(),
        nodes: text::distinct(list("nodes")),
        created: value("created").unwrap_or_default().into(),
        body: bodies.next().unwrap_or_default(),
        replies: lines
            .iter()
            .filter_map(|line| reply_line(line))
            .zip(bodies)
            .map(|(reply, body)| Reply { body, remark: reply.remark.filter(|_| rules.has_evals), ..reply })
            .collect(),
        evidence: list("evidence").collect(),
        labels: Vec::new(),
        url: None,
        closed_at: rules.has_issue_hierarchy.then(|| value("closedAt").map(String::from)),
        hierarchy: rules.has_issue_hierarchy.then(|| stated_hierarchy(&header, flaws)),
    }
}

/// It has only the parent and the relations, as they are written.
fn stated_hierarchy(header: &Map<&str, (usize, &str)>, flaws: &mut Flaws) -> IssueHierarchy {
    let entry = |key: &str| header.get(key).copied().filter(|(_, value)| !value.is_empty());
    if let Some((line, _)) = entry("parent").filter(|(_, id)| id.starts_with(['"', '\''])) {
        flaws.add(DiagnosticCode::ValueUnknown, line, "quotes are read as part of the parent's id", "remove them");
    }
    let (line, list) = entry("relations").unwrap_or_default();
    let mut relations = Vec::new();
    for item in text::comma_list(list) {
        match item.split_once(':').and_then(|(kind, id)| Some((IssueRelationKind::named(kind)?, id))) {
            Some((kind, id)) if !id.is_empty() => relations.push(IssueRelation { r#type: kind, id: trim(id).into() }),
            _ => flaws.add(
                DiagnosticCode::ValueUnknown,
                line,
                format!("the relation {} is not read", quoted(item)),
                "write blocks:ID, related:ID or duplicate:ID, with no quotes or brackets",
            ),
        }
    }
    IssueHierarchy { parent: entry("parent").map(|(_, id)| id.into()), relations, ..IssueHierarchy::default() }
}

/// Each key's line number and value. The lines that remain are the text.
fn take_header<'a>(lines: &mut Vec<&'a str>, flaws: &mut Flaws) -> Map<&'a str, (usize, &'a str)> {
    let Some(opening) = lines.iter().position(|line| !text::is_blank(line)) else { return Map::default() };
    let is_opened = lines[0] == "---";
    let Some(closing) = (2..lines.len()).find(|&number| is_opened && lines[number].starts_with("---")) else {
        if is_opened {
            flaws.add(
                DiagnosticCode::HeaderUnclosed,
                0,
                "the header is never closed, so it is read as text",
                "end it with a line `---`",
            );
        } else if lines[opening].starts_with("---\r") {
            flaws.add(
                DiagnosticCode::LineEndsCr,
                opening,
                "its lines end in a lone CR, so the header is read as text",
                "save it with LF or CRLF line ends",
            );
        } else if trim(lines[opening]) == "---" {
            // SpexCode's own commands see no header here either, and would rewrite the file without one.
            flaws.add(
                DiagnosticCode::HeaderMisplaced,
                opening,
                "there are spaces around the opening `---`, so the header is read as text",
                "remove them",
            );
        } else {
            front_matter::report_displaced(lines.iter().copied(), &KEYS, flaws);
        }
        return Map::default();
    };
    lines[closing] = &lines[closing][3..];
    let pair = |(number, line): (usize, &'a str)| {
        let (key, value) = line.split_once(':')?;
        let is_key = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphabetic());
        (is_key && !text::trim_start(value).contains(is_line_end)).then(|| (key, (number, trim(value))))
    };
    lines.drain(..closing).enumerate().filter_map(pair).collect()
}

fn reply_line(line: &str) -> Option<Reply> {
    let inner = line.strip_prefix("<!-- reply: ")?.strip_suffix(" -->");
    let (by, rest) = split_between(inner.filter(|inner| !inner.contains(is_line_end))?, " @ ")?;
    let (at, attributes) = split_between(rest, " :: ").unwrap_or((rest, ""));
    let attributes: Map<_, _> = text::words(attributes).filter_map(|word| word.split_once('=')).collect();
    let remark = attributes.get("rid").map(|rid| {
        let resolved = attributes.get("resolved").filter(|value| !value.is_empty());
        let resolved = resolved.map(|value| value.rsplit_once('@').unwrap_or((value, "")));
        RemarkState {
            rid: rid.to_string(),
            target_code_sha: attributes.get("sha").copied().unwrap_or_default().into(),
            resolved: resolved.is_some(),
            resolved_by: resolved.map(|(by, _)| by.into()),
            resolved_at: resolved.map(|(_, at)| at.into()),
        }
    });
    Some(Reply { by: by.into(), at: at.into(), body: String::new(), remark })
}
