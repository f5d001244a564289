//! `evals.ndjson`: readings, retractions and sign-offs, one JSON object to a line.

use std::borrow::Cow;
use std::sync::Arc;

use crate::base::diagnostic::Flaws;
use crate::base::json::{self, Object, Opaque, Value};
use crate::base::{DiagnosticCode, Map, Set, limits, text};
use crate::inputs::Fingerprint;

/// A smaller file is parsed whole even if it has only grown. Short additions are gathered into pieces of this size.
const PIECE: usize = 32 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    Fail,
}

/// What freshness needs of a reading.
#[derive(Clone, Debug, PartialEq, Eq)]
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
#[derive(Debug, Default)]
pub struct Sidecar {
    /// Each piece but the last ends with a line end.
    text: Vec<Arc<str>>,
    fingerprint: Fingerprint,
    line_ends: usize,
    flaws: Flaws,
    /// The `ts` of each reading that is retracted.
    retracted_times: Arc<Set<Box<str>>>,
    /// Each scenario's newest reading.
    pub newest: Vec<Measure>,
    /// How many readings each scenario of `newest` has.
    pub reading_counts: Vec<usize>,
    /// Every distinct `codeSha`.
    pub code_shas: Vec<Arc<str>>,
    /// Every distinct `by`.
    pub authors: Vec<Arc<str>>,
    /// Whole, newest first.
    pub retractions: Vec<Opaque>,
    /// Whether some reading has no `scenarioHash`.
    pub lacks_hashes: bool,
}

impl PartialEq for Sidecar {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl Eq for Sidecar {}

impl Sidecar {
    pub fn parse(text: &str, flaws: &mut Flaws) -> Self {
        let (sidecar, _) = Self::of_lines(text, 0, flaws);
        Self { fingerprint: Fingerprint::of(text.as_bytes()), ..sidecar }
    }

    /// Also gives the `ts` of each reading.
    fn of_lines(text: &str, first_line: usize, flaws: &mut Flaws) -> (Self, Vec<Box<str>>) {
        let text = vec![Arc::from(json::mend_surrogates(text))];
        let (readings, retractions) = read(&text, first_line, flaws);
        let (mut places, mut newest, mut reading_counts) = (Map::default(), Vec::new(), Vec::new());
        for reading in &readings {
            let place = *places.entry(&*reading.scenario).or_insert_with(|| {
                newest.push(reading.measure());
                reading_counts.push(0);
                newest.len() - 1
            });
            reading_counts[place] += 1;
        }
        let code_shas = text::distinct(readings.iter().map(|reading| &*reading.code_sha));
        let authors = text::distinct(readings.iter().filter_map(|reading| reading.line.text("by")));
        let times = readings.iter().filter(|_| first_line > 0).filter_map(|reading| reading.line.text("ts"));
        let sidecar = Self {
            fingerprint: Fingerprint::default(),
            line_ends: first_line + memchr::memchr_iter(b'\n', text[0].as_bytes()).count(),
            flaws: flaws.clone(),
            retracted_times: Arc::new(retractions.iter().filter_map(|it| Some(it.text("retracts")?.into())).collect()),
            newest,
            reading_counts,
            code_shas: code_shas.into_iter().map(Arc::from).collect(),
            authors: authors.into_iter().map(Arc::from).collect(),
            retractions: retractions.iter().rev().map(Object::to_opaque).collect(),
            lacks_hashes: readings.iter().any(|reading| reading.line.unless_null("scenarioHash").is_none()),
            text: text.clone(),
        };
        (sidecar, times.map(Box::from).collect())
    }

    pub fn line_ends(&self) -> usize {
        self.line_ends
    }

    pub fn flaws(&self) -> Flaws {
        self.flaws.clone()
    }

    /// That of its text, if [`Sidecar::extended`] can add to it and that is worth doing.
    pub fn extensible_text(&self) -> Option<Fingerprint> {
        let ends_with_line = self.text.last().is_some_and(|piece| piece.ends_with('\n'));
        (ends_with_line && self.fingerprint.len >= PIECE as u64).then_some(self.fingerprint)
    }

    /// What parsing its text and then `addition` gives. `None` if a retraction reaches from one of the two into the other.
    pub fn extended(&self, addition: &str, whole: Fingerprint) -> Option<Self> {
        let (mut added, times) = Self::of_lines(addition, self.line_ends, &mut self.flaws());
        if !added.retractions.is_empty() || times.iter().any(|time| self.retracted_times.contains(time)) {
            return None;
        }
        let places: Map<_, _> = added.newest.iter().enumerate().map(|(at, it)| (it.scenario.clone(), at)).collect();
        for (measure, &count) in self.newest.iter().zip(&self.reading_counts) {
            if let Some(&place) = places.get(&measure.scenario) {
                added.reading_counts[place] += count;
            } else {
                added.newest.push(measure.clone());
                added.reading_counts.push(count);
            }
        }
        let (mut text, new_piece) = (self.text.clone(), added.text.pop()?);
        let short_piece = text.pop_if(|piece| piece.len() < PIECE);
        text.push(short_piece.map_or_else(|| new_piece.clone(), |piece| [piece, new_piece.clone()].concat().into()));
        Some(Self {
            text,
            fingerprint: whole,
            retracted_times: self.retracted_times.clone(),
            code_shas: followed_by(added.code_shas, &self.code_shas),
            authors: followed_by(added.authors, &self.authors),
            retractions: self.retractions.clone(),
            lacks_hashes: self.lacks_hashes || added.lacks_hashes,
            ..added
        })
    }

    /// Newest first, without those that are retracted.
    pub fn readings(&self) -> Vec<ReadingLine<'_>> {
        read(&self.text, 0, &mut Flaws::default()).0
    }
}

/// Both are distinct, and so is the result.
fn followed_by(mut first: Vec<Arc<str>>, second: &[Arc<str>]) -> Vec<Arc<str>> {
    let known: Set<_> = first.iter().cloned().collect();
    first.extend(second.iter().filter(|item| !known.contains(*item)).cloned());
    first
}

/// The readings, and the retractions in the file's order. The lines of flaws are right only for a text of one piece.
fn read<'a>(pieces: &'a [Arc<str>], first_line: usize, flaws: &mut Flaws) -> (Vec<ReadingLine<'a>>, Vec<Object<'a>>) {
    let lines = pieces.iter().flat_map(|piece| text::split_at(piece, b'\n')).map(text::trim);
    let mut retractions = Vec::new();
    let (mut readings, mut retracted, mut sign_offs) = (Vec::new(), Set::default(), Map::default());
    for (number, line) in (first_line..).zip(lines).filter(|(_, line)| !line.is_empty()) {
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
