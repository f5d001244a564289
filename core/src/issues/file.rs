//! One local thread's file. No content is an error.

use super::thread::{Thread, split_between};
use crate::base::diagnostic::{Flaws, quoted};
use crate::base::text::{self, is_line_end, trim};
use crate::base::{DiagnosticCode, Map};
use crate::spec::front_matter;
use crate::types::{RemarkState, Reply};

const KEYS: [&str; 6] = ["concern", "by", "status", "nodes", "evidence", "created"];

pub fn parse(id: &str, text: &str, flaws: &mut Flaws) -> Thread {
    let mut lines: Vec<_> = text::lines(text).collect();
    for (number, _) in
        lines.iter().enumerate().filter(|(_, line)| reply_line(line).is_none() && reply_line(trim(line)).is_some())
    {
        flaws.add(
            DiagnosticCode::ReplyMarkerIndented,
            number,
            "blanks stand around this reply marker, so it is read as text",
            "remove them",
        );
    }
    let header = take_header(&mut lines, flaws);
    let value = |key: &str| header.get(key).map(|(_, value)| *value).filter(|value| !value.is_empty());
    let list = |key: &str| text::comma_list(value(key).unwrap_or_default()).map(String::from);
    if let Some(word) = value("status").filter(|word| !matches!(*word, "open" | "landed")) {
        flaws.add(
            DiagnosticCode::ValueUnknown,
            header["status"].0,
            format!("the status {} is read as open", quoted(word)),
            "use open or landed",
        );
    }
    for (key, (line, value)) in &header {
        if *key == "nodes" && value.contains(['"', '\'', '[']) {
            flaws.add(
                DiagnosticCode::NodeIdsQuoted,
                *line,
                "quotes and brackets are read as part of the node ids",
                "list the ids bare, with commas between",
            );
        }
        front_matter::report_case(*line, key, &KEYS, flaws);
    }

    let mut bodies = lines.split(|line| reply_line(line).is_some()).map(|lines| trim(&lines.join("\n")).to_string());
    Thread {
        id: id.into(),
        store: "local".into(),
        concern: value("concern").unwrap_or(id).into(),
        by: value("by").unwrap_or("unknown").into(),
        status: if value("status") == Some("landed") { "landed" } else { "open" }.into(),
        nodes: text::distinct(list("nodes")),
        created: value("created").unwrap_or_default().into(),
        body: bodies.next().unwrap_or_default(),
        replies: lines
            .iter()
            .filter_map(|line| reply_line(line))
            .zip(bodies)
            .map(|(reply, body)| Reply { body, ..reply })
            .collect(),
        evidence: list("evidence").collect(),
        labels: Vec::new(),
        url: None,
    }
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
                "blanks stand around the opening `---`, so the header is read as text",
                "make `---` alone the first line",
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
