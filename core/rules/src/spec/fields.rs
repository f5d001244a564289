//! The fields of a node that follow from its own file and from history.

use std::sync::Arc;

use super::drift::{self, Behind, Excused, Versions};
use super::front_matter;
use super::layout::Place;
use super::relations::{self, Relation};
use crate::base::diagnostic::{Flaws, quoted};
use crate::base::json::Number;
use crate::base::{DiagnosticCode, Result, limits, text};
use crate::history::Timeline;
use crate::memo::Cx;
use crate::types::NodeStatus;
use crate::version::Version;

const DEFAULT_HUE: f64 = 210.0;

/// What a `spec.md` says.
#[derive(Debug, PartialEq, Eq)]
pub struct Declared {
    pub title: Option<String>,
    pub desc: String,
    pub status: Option<String>,
    pub hue: Option<Number>,
    pub session: Option<String>,
    pub code: Arc<[Relation]>,
    pub related: Arc<[Relation]>,
    pub problems: Vec<String>,
    /// Not trimmed.
    pub body: Box<str>,
    pub lines: Lines,
}

/// Where things are in a `spec.md`. Lines are counted from 1.
#[derive(Debug, PartialEq, Eq)]
pub struct Lines {
    pub body: u32,
    /// One for each of the problems.
    pub problems: Box<[u32]>,
    /// For each entry of `code` and then of `related`: the line of its first item, and then that of each selector.
    pub entries: Box<[Box<[u32]>]>,
}

impl Declared {
    pub fn parse(text: &str, version: Version, flaws: &mut Flaws) -> Self {
        let keys = front_matter::parse(text, version, flaws);
        let text_of = |key: &str| keys.get(key).map(front_matter::Value::text);
        let (mut problems, mut problem_lines, mut entry_lines) = (Vec::new(), Vec::new(), Vec::new());
        let [code, related] = ["code", "related"].map(|key| {
            let Some(value) = keys.get(key) else { return Vec::new() };
            let (grouped, line_of) =
                (relations::group(key, &value.items), |item: usize| value.item_lines[item] as u32 + 1);
            entry_lines.extend(grouped.items.into_iter().map(|items| items.into_iter().map(line_of).collect()));
            for (item, problem) in grouped.problems {
                problem_lines.push(line_of(item));
                problems.push(problem);
            }
            grouped.entries
        });
        let status = text_of("status").filter(|status| !status.is_empty());
        if let Some(word) = status.as_ref().filter(|word| NodeStatus::named(word).is_none()) {
            flaws.add(
                DiagnosticCode::ValueUnknown,
                keys["status"].line,
                format!("the status {} has no effect", quoted(word)),
                "use pending, active, merged or drift",
            );
        }
        let hue = text_of("hue").map_or(Some(DEFAULT_HUE), |hue| text::number(&hue)).map(Number);
        if hue.is_none() {
            flaws.add(
                DiagnosticCode::ValueUnknown,
                keys["hue"].line,
                "the hue is not a number",
                "write an angle such as 210",
            );
        }
        for (key, value) in &keys {
            front_matter::report_case(value.line, key, &front_matter::KEYS, flaws);
        }
        Self {
            title: text_of("title"),
            desc: text_of("desc").unwrap_or_default(),
            status,
            hue,
            session: text_of("session").filter(|session| !session.is_empty() && session != "null"),
            code: code.into(),
            related: related.into(),
            problems,
            body: super::body::of(text),
            lines: Lines {
                body: super::body::first_line(text) as u32 + 1,
                problems: problem_lines.into(),
                entries: entry_lines.into(),
            },
        }
    }

    /// Those of `code`, and then those of `related`.
    pub fn entries(&self) -> impl Iterator<Item = ListedEntry<'_>> {
        let all = self.code.iter().chain(self.related.iter()).zip(&self.lines.entries).enumerate();
        all.map(|(place, (entry, lines))| ListedEntry { entry, is_code: place < self.code.len(), lines })
    }
}

/// An entry, with where its spec has it.
#[derive(Clone, Copy)]
pub struct ListedEntry<'a> {
    pub entry: &'a Relation,
    pub is_code: bool,
    lines: &'a [u32],
}

impl<'a> ListedEntry<'a> {
    pub fn key(self) -> &'static str {
        if self.is_code { "code" } else { "related" }
    }

    pub fn line(self) -> u32 {
        self.lines[0]
    }

    /// Each with its line.
    pub fn selectors(self) -> impl Iterator<Item = (&'a String, u32)> {
        self.entry.selectors.iter().zip(self.lines[1..].iter().copied())
    }
}

/// A spec that cannot be read declares nothing.
pub fn declared(cx: &mut Cx, place: &Place) -> Result<Arc<Declared>> {
    cx.memo((place.spec.clone(), place.version), |cx, (file, version)| {
        let parse = |text: &str, flaws: &mut Flaws| Declared::parse(text, *version, flaws);
        let parsed = file.parse_shared(cx, limits::TEXT_FILE, version.name(), parse)?;
        Ok(parsed.unwrap_or_else(|| Arc::new(parse("", &mut Flaws::default()))))
    })
}

#[derive(PartialEq, Eq)]
pub struct Fields {
    pub place: Arc<Place>,
    pub declared: Arc<Declared>,
    pub versions: Option<Arc<Versions>>,
    /// The files that have changed since the latest version, whether that is excused or not.
    pub code_behind: Vec<Behind>,
    pub related_behind: Vec<Behind>,
}

impl Fields {
    pub fn drift(&self) -> usize {
        self.code_behind.iter().map(|file| file.commits.len()).sum()
    }

    pub fn status(&self, has_overlay: bool) -> NodeStatus {
        match self.declared.status.as_deref().and_then(NodeStatus::named) {
            Some(NodeStatus::Pending) if self.declared.code.is_empty() => NodeStatus::Pending,
            _ if has_overlay => NodeStatus::Active,
            _ if self.drift() > 0 => NodeStatus::Drift,
            _ if self.versions.is_some() => NodeStatus::Merged,
            stated => stated.unwrap_or(NodeStatus::Pending),
        }
    }
}

pub fn of(cx: &mut Cx, timeline: &Timeline, place: &Arc<Place>) -> Result<Arc<Fields>> {
    cx.memo((timeline.clone(), place.clone()), |cx, (timeline, place)| {
        let declared = declared(cx, place)?;
        let versions = drift::versions(cx, timeline, &place.folder.path_of("spec.md"))?;
        let (mut code_behind, mut related_behind) = (Vec::new(), Vec::new());
        let has_related = place.version.rules().has_related_drift;
        if let Some(versions) = &versions {
            let excused = Excused::for_node(cx, timeline, &place.id, versions.latest);
            let code = declared.code.iter().map(|entry| (entry, true));
            let related = declared
                .related
                .iter()
                .filter(|entry| has_related && entry.selectors.is_empty())
                .map(|entry| (entry, false));
            for (entry, is_code) in code.chain(related) {
                let behind = excused.behind(cx, timeline, &entry.path)?;
                let list = if is_code { &mut code_behind } else { &mut related_behind };
                list.extend(behind);
            }
        }
        Ok(Arc::new(Fields { place: place.clone(), declared, versions, code_behind, related_behind }))
    })
}
