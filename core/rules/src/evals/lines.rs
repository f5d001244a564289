//! The lines of `evals.ndjson`: readings, retractions and sign-offs, one JSON object to a line.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Flaws;
use crate::base::json::{self, Object, Value};
use crate::base::{DiagnosticCode, limits, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Pass,
    Fail,
}

/// What freshness needs of a reading.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

/// A reading's scenario and its `ts`.
pub type ReadingKey<'a> = (Cow<'a, str>, Cow<'a, str>);

impl<'a> ReadingLine<'a> {
    pub fn key(&self) -> Option<ReadingKey<'a>> {
        Some((self.scenario.clone(), self.line.text("ts")?))
    }
}

pub enum Record<'a> {
    /// It has no sign-off yet.
    Reading(ReadingLine<'a>),
    Retraction(ReadingKey<'a>, Object<'a>),
    SignOff(ReadingKey<'a>, Object<'a>),
}

/// Goes through the records in the file's order. `first_line` is the number of the text's first line in its file.
pub fn visit<'a>(text: &'a str, first_line: usize, flaws: &mut Flaws, mut visit: impl FnMut(Record<'a>)) {
    let lines = (first_line..).zip(text::split_at(text, b'\n').map(text::trim));
    for (number, line) in lines.filter(|(_, line)| !line.is_empty()) {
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
                (Some(scenario), Some(time), ..) => visit(Record::Retraction((scenario, time), line)),
                (Some(scenario), _, Some(time), _) => visit(Record::SignOff((scenario, time), line)),
                (Some(scenario), _, _, Some(code_sha)) => {
                    visit(Record::Reading(ReadingLine { scenario, code_sha, line, sign_off: None }));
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
}
