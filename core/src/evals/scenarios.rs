//! `eval.md`. It resembles YAML, but a YAML parser gives wrong answers on real files. Nothing in it is an error.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::values::{self, Lines, key_and_value};
use crate::base::diagnostic::{Flaws, quoted};
use crate::base::text::{self, indent, is_blank, trim};
use crate::base::{DiagnosticCode, Map};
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
}

#[derive(Debug, PartialEq, Eq)]
pub struct Scenario {
    pub shown: types::Scenario,
    pub hash: String,
    pub entries: Arc<[Relation]>,
    /// The items of its `related` list, as written.
    pub related: Box<[String]>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Scenarios {
    pub list: Vec<Scenario>,
    by_name: Map<String, usize>,
}

impl Scenarios {
    pub fn parse(text: &str, flaws: &mut Flaws) -> Self {
        let mut scenarios = Self::default();
        for Written { shown, description, related, line, .. } in read(text, flaws) {
            if scenarios.by_name.insert(shown.name.clone(), scenarios.list.len()).is_some() {
                flaws.add(
                    DiagnosticCode::ScenarioDuplicate,
                    line,
                    format!("the scenario {} is declared again, and replaces the earlier one", quoted(&shown.name)),
                    "rename one of them",
                );
            }
            let digest = Sha256::digest(format!("{}\n{}", text::squeeze(&description), text::squeeze(&shown.expected)));
            let hash = faster_hex::hex_string(&digest);
            let entries = relations::group("code", &shown.code).0.into();
            scenarios.list.push(Scenario { hash, entries, related: related.into(), shown });
        }
        scenarios
    }

    /// The last scenario of this name.
    pub fn named(&self, name: &str) -> Option<&Scenario> {
        self.by_name.get(name).map(|&index| &self.list[index])
    }
}

/// The scenarios that have a name, in file order.
pub fn read(text: &str, flaws: &mut Flaws) -> Vec<Written> {
    let all: Vec<_> = text::lines(text).flat_map(|line| text::split_at(line, b'\r')).collect();
    let mut lines = list_in_header(&all, flaws);
    let (mut written, mut dash_indent) = (Vec::<Written>::new(), usize::MAX);
    while let Some((number, line)) = lines.next() {
        let (mut column, mut field) = (indent(line), trim(line));
        let is_dash = field == "-" || field.starts_with("- ");
        if field.is_empty() || field.starts_with('#') {
            continue;
        } else if field.starts_with("<<<<<<<") {
            flaws.add(DiagnosticCode::MergeConflict, number, "the scenarios have a merge conflict", "resolve it");
        }
        if is_dash && column <= dash_indent {
            written.push(Written { line: number, ..Written::default() });
            dash_indent = column;
            column += 1 + indent(&field[1..]);
            field = trim(&field[1..]);
        } else if is_dash && trim(&field[1..]).starts_with("name:") {
            let cause = "this line is indented deeper than the scenario before it, so it does not start a new one";
            flaws.add(DiagnosticCode::ScenarioIndent, number, cause, "indent all scenarios alike, with spaces");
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
        if let Some((scenario, (key, value))) = written.last_mut().zip(key_and_value(field)) {
            front_matter::report_case(number, key, &KEYS, flaws);
            scenario.set(key, value, &mut lines, column, dash_indent);
        }
    }
    for nameless in written.extract_if(.., |scenario| scenario.shown.name.is_empty()) {
        flaws.add(
            DiagnosticCode::ScenarioUnnamed,
            nameless.line,
            "a scenario has no name, and is left out",
            "give it a `name:`",
        );
    }
    for Written { line, shown, .. } in &written {
        if let Some(value) = [&shown.name].into_iter().chain(&shown.code).find(|value| value.contains(" # ")) {
            let cause = format!("the comment in {} is read as part of it", quoted(value));
            flaws.add(DiagnosticCode::CommentInValue, *line, cause, "put the comment on a line of its own");
        }
    }
    written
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
            if closing.is_none() {
                flaws.add(
                    DiagnosticCode::HeaderUnclosed,
                    opening,
                    "the header is never closed, so it is read to the end of the file",
                    "end it with a line `---`",
                );
            }
            Lines::new(header, key + 1)
        }
        None => {
            if let Some(stray) = all
                .iter()
                .position(|line| trim(line).to_ascii_lowercase().starts_with("scenarios") && line.contains(':'))
                && !all[stray].ends_with("[]")
            {
                flaws.add(
                    DiagnosticCode::ScenariosMisplaced,
                    stray,
                    "these scenarios are not read",
                    "start the file with `---`, and put `scenarios:` unindented on a line of its own",
                );
            }
            Lines::new(&[], 0)
        }
    }
}

impl Written {
    fn set(&mut self, key: &str, value: &str, lines: &mut Lines, column: usize, dash_indent: usize) {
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
                        let last =
                            |wanted: &str| pairs.iter().rfind(|(key, _)| *key == wanted).map_or("", |(_, value)| value);
                        ScenarioTest { path: values::test_path(last("path")), name: values::test_name(last("name")) }
                    }
                    None => ScenarioTest {
                        path: lines.block(value, column).unwrap_or_else(|| values::test_path(value)),
                        name: String::new(),
                    },
                };
                if mapping.is_some() || !self.has_test_mapping {
                    self.shown.test = Some(test).filter(|test| !test.path.is_empty());
                }
                self.has_test_mapping |= mapping.is_some();
            }
            _ => drop(lines.block(value, column)),
        }
    }
}
