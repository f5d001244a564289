//! `eval.md`. It resembles YAML, but a YAML parser gives wrong answers on real files. Nothing in it stops the reading.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::mistakes::Mistakes;
use super::values::{self, Lines, Pair, key_and_value};
use crate::base::diagnostic::{Flaws, quoted};
use crate::base::text::{self, indent, is_blank, trim};
use crate::base::{DiagnosticCode, Map};
use crate::history::parsed_files::Storable;
use crate::spec::front_matter;
use crate::spec::relations::{self, Relation};
use crate::types::{self, ScenarioTest};

const KEYS: [&str; 7] = ["name", "description", "expected", "tags", "code", "related", "test"];

/// A scenario as its file gives it.
#[derive(Default)]
pub struct Written {
    pub shown: types::Scenario,
    pub description: String,
    related: Vec<String>,
    line: usize,
    has_test_mapping: bool,
    /// The line of each of [`KEYS`] that it has.
    key_lines: [Option<usize>; KEYS.len()],
    /// That of its first field.
    column: Option<usize>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scenario {
    #[serde(with = "stored_scenario")]
    pub shown: types::Scenario,
    pub hash: String,
    pub entries: Arc<[Relation]>,
    /// The items of its `related` list, as written.
    pub related: Box<[String]>,
    /// Counted from 1.
    pub line: u32,
    key_lines: [u32; KEYS.len()],
}

impl Scenario {
    /// The line of this field, or else of the scenario.
    pub fn line_of(&self, key: &str) -> u32 {
        KEYS.iter().position(|known| *known == key).map_or(self.line, |place| self.key_lines[place])
    }
}

/// The JSON of a scenario leaves out empty members, which the index's encoding cannot.
mod stored_scenario {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::types::{Scenario, ScenarioTest};

    pub fn serialize<S: Serializer>(scenario: &Scenario, to: S) -> Result<S::Ok, S::Error> {
        let Scenario { name, expected, tags, test, code } = scenario;
        (name, expected, tags, test.as_ref().map(|ScenarioTest { path, name }| (path, name)), code).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Scenario, D::Error> {
        let (name, expected, tags, test, code): (_, _, _, Option<_>, _) = Deserialize::deserialize(from)?;
        Ok(Scenario { name, expected, tags, test: test.map(|(path, name)| ScenarioTest { path, name }), code })
    }
}

/// What is serialised is stored in the index. If its meaning or encoding changes, so must [`Storable::NAME`].
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scenarios {
    pub list: Vec<Scenario>,
    by_name: Map<String, usize>,
    pub mistakes: Mistakes,
}

impl Storable for Scenarios {
    const NAME: &str = "scenarios";
}

impl Scenarios {
    pub fn parse(text: &str, flaws: &mut Flaws) -> Self {
        let (written, mistakes) = read(text, flaws);
        let mut scenarios = Self { mistakes, ..Self::default() };
        for Written { shown, description, related, line, key_lines, .. } in written {
            if scenarios.by_name.insert(shown.name.clone(), scenarios.list.len()).is_some() {
                let cause =
                    format!("the scenario {} is declared again, and replaces the earlier one", quoted(&shown.name));
                scenarios.mistakes.add_flaw(
                    flaws,
                    DiagnosticCode::ScenarioDuplicate,
                    line,
                    &cause,
                    "rename one of them",
                );
            }
            let digest = Sha256::digest(format!("{}\n{}", text::squeeze(&description), text::squeeze(&shown.expected)));
            scenarios.list.push(Scenario {
                hash: faster_hex::hex_string(&digest),
                entries: relations::group("code", &shown.code).entries.into(),
                related: related.into(),
                shown,
                line: line as u32 + 1,
                key_lines: key_lines.map(|own| own.unwrap_or(line) as u32 + 1),
            });
        }
        scenarios
    }

    /// The last scenario of this name.
    pub fn named(&self, name: &str) -> Option<&Scenario> {
        self.by_name.get(name).map(|&index| &self.list[index])
    }
}

/// The name and the own code of each scenario. It is much quicker to parse than [`Scenarios`], since most of a file is
/// descriptions.
#[derive(Default, PartialEq)]
pub struct ScenarioCodes(pub Vec<(String, Vec<Relation>)>);

impl ScenarioCodes {
    pub fn parse(text: &str, flaws: &mut Flaws) -> Self {
        let (written, _) = read_fields(text, flaws, |key| matches!(key, "description" | "expected"));
        Self(written.into_iter().map(|it| (it.shown.name, relations::group("code", &it.shown.code).entries)).collect())
    }
}

/// The scenarios that have a name, in file order.
pub fn read(text: &str, flaws: &mut Flaws) -> (Vec<Written>, Mistakes) {
    let (written, mut mistakes) = read_fields(text, flaws, |_| false);
    written.iter().for_each(|scenario| scenario.require_fields(&mut mistakes));
    (written, mistakes)
}

fn read_fields(text: &str, flaws: &mut Flaws, is_skipped: fn(&str) -> bool) -> (Vec<Written>, Mistakes) {
    let mut all: Vec<_> = text::lines(text).collect();
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        all = all.into_iter().flat_map(|line| text::split_at(line, b'\r')).collect();
    }
    let mut lines = list_in_header(&all, flaws);
    let (mut written, mut dash_indent) = (Vec::<Written>::new(), usize::MAX);
    while let Some((number, line)) = lines.next() {
        let (mut column, mut field) = (indent(line), trim(line));
        let is_dash = field == "-" || field.starts_with("- ");
        if field.is_empty() || field.starts_with('#') {
            continue;
        } else if field.starts_with("<<<<<<<") {
            let cause = "the scenarios have a merge conflict";
            lines.mistakes.add_flaw(flaws, DiagnosticCode::MergeConflict, number, cause, "resolve it");
        }
        lines.mistakes.add_if_tabbed(number, line);
        if is_dash && column <= dash_indent {
            written.push(Written { line: number, ..Written::default() });
            dash_indent = column;
            column += 1 + indent(&field[1..]);
            field = trim(&field[1..]);
        } else if is_dash && trim(&field[1..]).starts_with("name:") {
            let cause = "this line is indented deeper than the scenario before it, so it does not start a new one";
            lines.mistakes.add_flaw(
                flaws,
                DiagnosticCode::ScenarioIndent,
                number,
                cause,
                "indent all scenarios alike, with spaces",
            );
        } else if column == 0 {
            if key_and_value(field).is_some_and(|(key, _)| KEYS.contains(&key)) {
                flaws.add(
                    DiagnosticCode::ScenarioIndent,
                    number,
                    "this key is not indented, so it ends the list of scenarios",
                    "indent it",
                );
            }
            break;
        }
        match written.last_mut().zip(key_and_value(field)) {
            Some((_, (key, value))) if is_skipped(key) => lines.skip_block(value, column),
            Some((scenario, (key, value))) => {
                front_matter::report_case(number, key, &KEYS, flaws);
                scenario.note_field(key, number, column, &mut lines.mistakes);
                scenario.set(key, value, &mut lines, number, column, dash_indent);
            }
            None if field.is_empty() || field.starts_with('#') => {}
            None => lines.mistakes.add(
                number,
                format!("{} is no field of a scenario, and is not read", quoted(field)),
                "write `key: value` below a `- name:`, and `key: >` for a text of several lines",
            ),
        }
    }
    let mut mistakes = lines.mistakes;
    if written.is_empty() && mistakes.0.is_empty() {
        mistakes.add(0, "it declares no scenario", "start it with a header that lists some under `scenarios:`");
    }
    for nameless in written.extract_if(.., |scenario| scenario.shown.name.is_empty()) {
        let cause = "a scenario has no name, and is left out";
        mistakes.add_flaw(flaws, DiagnosticCode::ScenarioUnnamed, nameless.line, cause, "give it a `name:`");
    }
    for Written { line, shown, .. } in &written {
        if let Some(value) =
            [&shown.name].into_iter().chain(&shown.code).find(|value| value.contains('#') && value.contains(" # "))
        {
            let cause = format!("the comment in {} is read as part of it", quoted(value));
            flaws.add(DiagnosticCode::CommentInValue, *line, cause, "put the comment on a line of its own");
        }
    }
    (written, mistakes)
}

fn list_in_header<'a>(all: &'a [&'a str], flaws: &mut Flaws) -> Lines<'a> {
    let is_fence = |line: &str| line.trim_end_matches([' ', '\t']) == "---";
    let opens_list = |line: &str| {
        let is_comment = |rest: &str| rest.starts_with(text::is_space) && trim(rest).starts_with('#');
        line.strip_prefix("scenarios:").is_some_and(|rest| is_blank(rest) || is_comment(rest))
    };
    let Some(opening) = all.iter().position(|line| !is_blank(line)) else { return Lines::new(&[], 0) };
    let closing = (opening + 2..all.len()).find(|&number| is_fence(all[number]));
    let header = &all[..closing.unwrap_or(all.len())];
    match header.iter().position(|line| opens_list(line)).filter(|_| is_fence(all[opening])) {
        Some(key) => {
            let mut lines = Lines::new(header, key + 1);
            if closing.is_none() {
                let cause = "the header is never closed, so it is read to the end of the file";
                lines.mistakes.add_flaw(
                    flaws,
                    DiagnosticCode::HeaderUnclosed,
                    opening,
                    cause,
                    "end it with a line `---`",
                );
            }
            if let Some(again) = (key + 1..header.len()).find(|&number| opens_list(header[number])) {
                lines.mistakes.add(again, "this second `scenarios:` is not read", "join the two lists");
            }
            lines
        }
        None => {
            let mut lines = Lines::new(&[], 0);
            if let Some(stray) = all
                .iter()
                .position(|line| trim(line).to_ascii_lowercase().starts_with("scenarios") && line.contains(':'))
                && !all[stray].ends_with("[]")
            {
                lines.mistakes.add_flaw(
                    flaws,
                    DiagnosticCode::ScenariosMisplaced,
                    stray,
                    "these scenarios are not read",
                    "start the file with `---`, and put `scenarios:` unindented on a line of its own",
                );
            }
            lines
        }
    }
}

/// Whether it has `path` and `name`, once each, and nothing else.
fn is_whole_test(pairs: &[Pair]) -> bool {
    let has = |wanted: &str| {
        pairs.iter().flatten().any(|(key, value)| *key == wanted && !values::test_name(value).is_empty())
    };
    pairs.len() == 2 && has("path") && has("name")
}

impl Written {
    fn note_field(&mut self, key: &str, line: usize, column: usize, mistakes: &mut Mistakes) {
        if *self.column.get_or_insert(column) != column {
            mistakes.add(line, format!("the field {} is not indented as the others are", quoted(key)), "line them up");
        }
        match KEYS.iter().position(|known| *known == key).map(|place| self.key_lines[place].replace(line)) {
            Some(None) => {}
            Some(Some(_)) => mistakes.add(line, format!("a scenario has the field `{key}` twice"), "keep one"),
            None => mistakes.add(
                line,
                format!("a scenario has the unknown field {}", quoted(key)),
                "use name, description, expected, tags, code, related or test",
            ),
        }
    }

    fn require_fields(&self, mistakes: &mut Mistakes) {
        let Self { shown, description, .. } = self;
        let fields = [
            ("description", is_blank(description)),
            ("expected", is_blank(&shown.expected)),
            ("tags", shown.tags.is_empty()),
        ];
        for (key, _) in fields.into_iter().filter(|(_, is_missing)| *is_missing) {
            mistakes.add(self.line, format!("the scenario {} has no `{key}`", quoted(&shown.name)), "add that field");
        }
    }

    fn set(&mut self, key: &str, value: &str, lines: &mut Lines, number: usize, column: usize, dash_indent: usize) {
        match key {
            "name" => self.shown.name = lines.scalar(value, column),
            "description" => self.description = lines.scalar(value, column),
            "expected" => self.shown.expected = lines.scalar(value, column),
            "tags" => self.shown.tags = lines.list(value, column, dash_indent),
            "code" => self.shown.code = lines.list(value, column, dash_indent),
            "related" => self.related = lines.list(value, column, dash_indent),
            "test" => {
                let mapping = lines.mapping(value, column);
                let test = match &mapping {
                    Some(pairs) => {
                        let last = |wanted: &str| {
                            pairs.iter().flatten().rfind(|(key, _)| *key == wanted).map_or("", |(_, value)| value)
                        };
                        ScenarioTest { path: values::test_path(last("path")), name: values::test_name(last("name")) }
                    }
                    None => ScenarioTest {
                        path: lines.block(value, column).unwrap_or_else(|| values::test_path(value)),
                        name: String::new(),
                    },
                };
                if mapping.as_deref().map_or(test.path.is_empty(), |pairs| !is_whole_test(pairs)) {
                    let remedy = "give it a path, or `{path: FILE, name: TEST}` with nothing else";
                    lines.mistakes.add(number, "this `test` does not name one test", remedy);
                }
                if mapping.is_some() || !self.has_test_mapping {
                    self.shown.test = Some(test).filter(|test| !test.path.is_empty());
                }
                self.has_test_mapping |= mapping.is_some();
            }
            _ => lines.skip_block(value, column),
        }
    }
}
