//! `evals.ndjson`: readings, retractions and sign-offs, one JSON object to a line.

use std::borrow::Cow;

use crate::base::diagnostic::Flaws;
use crate::base::json::{self, Object, Opaque, Value};
use crate::base::{DiagnosticCode, Map, Set, limits, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    Fail,
}

/// What freshness needs of a reading.
#[derive(Debug, PartialEq, Eq)]
pub struct Measure {
    pub scenario: String,
    pub code_sha: String,
    /// Only if it is text.
    pub time: Option<String>,
    /// In lower case. One that is not text is kept as its JSON, which matches no hash.
    pub scenario_hash: Option<String>,
    pub verdict: Option<Verdict>,
}

pub struct ReadingLine<'a> {
    pub scenario: Cow<'a, str>,
    pub code_sha: Cow<'a, str>,
    pub line: Object<'a>,
    /// The sign-off's `by` and `ts`.
    pub sign_off: Option<[Option<Value<'a>>; 2]>,
}

impl ReadingLine<'_> {
    pub fn measure(&self) -> Measure {
        let hash = self.line.unless_null("scenarioHash");
        let verdict = self.line.object("verdict").and_then(|verdict| verdict.text("status"));
        Measure {
            scenario: self.scenario.to_string(),
            code_sha: self.code_sha.to_string(),
            time: self.line.text("ts").map(String::from),
            scenario_hash: hash
                .map(|hash| hash.text().map_or_else(|| hash.source().into(), |hash| hash.to_lowercase())),
            verdict: match verdict.map(|status| status.to_ascii_lowercase()).as_deref() {
                Some("pass") => Some(Verdict::Pass),
                Some("fail") => Some(Verdict::Fail),
                _ => None,
            },
        }
    }
}

/// The text is kept whole, as the smallest form of the old readings, which only the review rows need.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Sidecar {
    text: Box<str>,
    /// Each scenario's newest reading.
    pub newest: Vec<Measure>,
    /// How many readings each scenario of `newest` has.
    pub reading_counts: Vec<usize>,
    /// Every distinct `codeSha`.
    pub code_shas: Vec<Box<str>>,
    /// Every distinct `by`.
    pub authors: Vec<Box<str>>,
    /// Whole, newest first.
    pub retractions: Vec<Opaque>,
    /// Whether some reading has no `scenarioHash`.
    pub lacks_hashes: bool,
}

impl Sidecar {
    pub fn parse(text: &str, flaws: &mut Flaws) -> Self {
        let text: Box<str> = json::mend_surrogates(text).into();
        let (readings, retractions) = read(&text, flaws);
        let retractions = retractions.iter().rev().map(Object::to_opaque).collect();
        let (mut places, mut newest, mut reading_counts) = (Map::default(), Vec::new(), Vec::new());
        for reading in &readings {
            let place = *places.entry(&*reading.scenario).or_insert_with(|| {
                newest.push(reading.measure());
                reading_counts.push(0);
                newest.len() - 1
            });
            reading_counts[place] += 1;
        }
        let code_shas =
            text::distinct(readings.iter().map(|reading| &*reading.code_sha)).into_iter().map(Box::from).collect();
        let lacks_hashes = readings.iter().any(|reading| reading.line.unless_null("scenarioHash").is_none());
        let authors = text::distinct(readings.iter().filter_map(|reading| reading.line.text("by")));
        let authors = authors.into_iter().map(Box::from).collect();
        Self { text, newest, reading_counts, code_shas, authors, retractions, lacks_hashes }
    }

    /// Newest first, without those that are retracted.
    pub fn readings(&self) -> Vec<ReadingLine<'_>> {
        read(&self.text, &mut Flaws::default()).0
    }
}

/// The readings, and the retractions in the file's order.
fn read<'a>(text: &'a str, flaws: &mut Flaws) -> (Vec<ReadingLine<'a>>, Vec<Object<'a>>) {
    let mut retractions = Vec::new();
    let (mut readings, mut retracted, mut sign_offs) = (Vec::new(), Set::default(), Map::default());
    for (number, line) in text::split_at(text, b'\n').map(text::trim).enumerate().filter(|(_, line)| !line.is_empty()) {
        // A lost final newline leaves several records on one line.
        let records = serde_json::Deserializer::from_str(line).into_iter::<Object>().collect::<Result<Vec<_>, _>>();
        let Some(records) = records.ok().filter(|_| !json::is_too_deep(line)) else {
            let is_marker = matches!(line.get(..7), Some("<<<<<<<" | "=======" | ">>>>>>>" | "|||||||"));
            let (code, cause) = if is_marker {
                (DiagnosticCode::MergeConflict, "a merge conflict marker is skipped".into())
            } else if json::is_too_deep(line) {
                (
                    DiagnosticCode::ReadingMalformed,
                    format!("a line nested deeper than {} levels is skipped", limits::JSON_DEPTH),
                )
            } else {
                (DiagnosticCode::ReadingMalformed, "this line is not a complete JSON object, so it is skipped".into())
            };
            flaws.add(code, number, cause, "fix or remove the line");
            continue;
        };
        for line in records {
            let is_sign_off = line.text("kind").is_some_and(|kind| kind == "human-ok");
            match (
                line.text("scenario"),
                line.text("retracts"),
                line.text("okTs").filter(|_| is_sign_off),
                line.text("codeSha"),
            ) {
                (Some(scenario), Some(time), ..) => {
                    retracted.insert((scenario, time));
                    retractions.push(line);
                }
                (Some(scenario), _, Some(time), _) => {
                    sign_offs.insert((scenario, time), [line.get("by"), line.get("ts")]);
                }
                (Some(scenario), _, _, Some(code_sha)) => {
                    readings.push(ReadingLine { scenario, code_sha, line, sign_off: None })
                }
                _ => flaws.add(
                    DiagnosticCode::ReadingMalformed,
                    number,
                    "this reading has no `scenario` or no `codeSha`, so it is skipped",
                    "fix or remove the line",
                ),
            }
        }
    }
    readings.retain_mut(|reading| {
        let Some(key) = reading.line.text("ts").map(|time| (reading.scenario.clone(), time)) else { return true };
        reading.sign_off = sign_offs.get(&key).copied();
        !retracted.contains(&key)
    });
    readings.reverse();
    (readings, retractions)
}
