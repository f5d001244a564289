//! The rules for the body of a spec: its mentions of other nodes, and its headings.

use std::borrow::Cow;
use std::sync::Arc;

use super::names::is_letter_or_digit;
use super::{ByNode, Findings, Found, Project, unless_empty};
use crate::base::diagnostic::quoted;
use crate::base::{Result, Set, text};
use crate::memo::Cx;
use crate::spec::layout::Place;
use crate::spec::{body, fields};
use crate::types::LintRule;

/// What the rules need of one body. Each text has its line.
#[derive(PartialEq)]
struct Prose {
    place: Arc<Place>,
    mentions: Vec<(String, u32)>,
    version_headings: Vec<(String, u32)>,
}

pub fn findings(cx: &mut Cx, project: &Project) -> Result<ByNode<Findings>> {
    cx.memo(project.clone(), |cx, project| {
        let all = project.by_node(cx, (), |cx, (), place| cx.memo(place.clone(), read))?;
        let ids = project.layout(cx)?.by_id.by_address();
        cx.map_values(&ids, &all, |_, ids, _, prose| {
            let Prose { place, mentions, version_headings } = &**prose;
            let mut found = Vec::new();
            for (id, line) in mentions.iter().filter(|(id, _)| ids.group(id.as_str()).next().is_none()) {
                let cause = format!("{} mentions [[{id}]], and there is no such node", quoted(&place.id));
                let finding = Found::error(LintRule::Mention, cause, "name a node, or put an example in backticks");
                found.push(finding.about(id).in_spec(place, Some(*line)));
            }
            for (heading, line) in version_headings {
                let cause = format!("{} has a heading for a past version, {}", quoted(&place.id), quoted(heading));
                let finding =
                    Found::error(LintRule::Living, cause, "describe only the present, since git keeps the past");
                found.push(finding.about(heading).in_spec(place, Some(*line)));
            }
            Ok(unless_empty(found))
        })
    })
}

fn read(cx: &mut Cx, place: &Arc<Place>) -> Result<Option<Arc<Prose>>> {
    let (declared, rules) = (fields::declared(cx, place)?, place.version.rules());
    let (mut mentions, mut version_headings) = (Vec::new(), Vec::new());
    for (number, line) in body::prose_lines(&declared.body) {
        let number = declared.lines.body + number as u32;
        if is_version_heading(line) {
            version_headings.push((text::trim(line).into(), number));
        }
        if memchr::memchr(b'[', line.as_bytes()).is_some() {
            let line = without_code(line);
            mentions.extend(mentioned(&line, rules.allows_marks_in_ids).map(|id| (id.to_string(), number)));
        }
    }
    if rules.reports_mentions_once {
        let mut seen = Set::default();
        mentions.retain(|(id, _)| seen.insert(id.clone()));
    }
    let has_any = !mentions.is_empty() || !version_headings.is_empty();
    Ok(has_any.then(|| Arc::new(Prose { place: place.clone(), mentions, version_headings })))
}

/// As in `## v2: the new cart`.
fn is_version_heading(line: &str) -> bool {
    let title = line.trim_start_matches('#');
    if !(1..=6).contains(&(line.len() - title.len())) || !title.starts_with(text::is_space) {
        return false;
    }
    let Some(number) = text::trim_start(title).strip_prefix('v') else { return false };
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < number.len() && !rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

/// A backtick that has no partner opens nothing.
fn without_code(line: &str) -> Cow<'_, str> {
    let (mut kept, mut rest) = (String::new(), line);
    while let Some((before, inside)) = rest.split_once('`')
        && let Some((_, after)) = inside.split_once('`')
    {
        kept.push_str(before);
        rest = after;
    }
    if kept.is_empty() { rest.into() } else { (kept + rest).into() }
}

fn mentioned(line: &str, allows_marks: bool) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'[', line.as_bytes()).filter_map(move |at| {
        let inside = line[at..].strip_prefix("[[")?;
        let name = inside.strip_prefix('.').unwrap_or(inside);
        let rest = name.trim_start_matches(|c| matches!(c, '_' | '-') || is_letter_or_digit(c, allows_marks));
        (rest.len() < name.len() && rest.starts_with("]]")).then(|| &inside[..inside.len() - rest.len()])
    })
}
