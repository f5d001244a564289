//! `evals.ndjson`, which is called a node's *sidecar*, and what the board needs of it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::Arc;

use once_cell::sync::OnceCell;
use serde::{Deserialize, Serialize};

use super::lines::{self, Measure, ReadingKey, ReadingLine, Record};
use crate::base::diagnostic::Flaws;
use crate::base::json::{self, Opaque};
use crate::base::{Map, Result, Run, Set};
use crate::history::parsed_files::{DeferredText, Storable, Text};
use crate::inputs::Fingerprint;

/// A smaller file is parsed whole even if it has only grown. Short additions are gathered into pieces of this size.
const PIECE: usize = 32 << 10;

/// The text is kept whole, as the smallest form of the old readings, which only the review rows need.
///
/// What is serialised is stored in the index. If its meaning or encoding changes, so must [`Storable::NAME`].
#[derive(Default, Serialize, Deserialize)]
pub struct Sidecar {
    /// The start of the text, if that has not been read. `text` follows it.
    #[serde(skip)]
    start: Option<Arc<UnreadStart>>,
    /// Each piece but the last ends with a line end.
    #[serde(skip)]
    text: Vec<Arc<str>>,
    #[serde(skip)]
    fingerprint: Fingerprint,
    line_ends: usize,
    ends_with_line: bool,
    #[serde(skip)]
    flaws: Flaws,
    retracted: Arc<Set<ReadingKey<'static>>>,
    /// Each scenario's newest reading.
    pub newest: Vec<Measure>,
    /// How many readings each scenario of `newest` has.
    pub reading_counts: Vec<usize>,
    /// Every distinct `codeSha`, in no order.
    pub code_shas: Vec<Arc<str>>,
    /// Every distinct `by`, in no order.
    pub authors: Vec<Arc<str>>,
    /// Whole, newest first.
    #[serde(with = "json::as_texts")]
    pub retractions: Vec<Opaque>,
    /// Whether some reading has no `scenarioHash`.
    pub lacks_hashes: bool,
}

struct UnreadStart {
    source: DeferredText,
    text: OnceCell<Box<str>>,
}

impl UnreadStart {
    fn text(&self, run: &Run) -> Result<&str> {
        let read = || Ok(json::mend_surrogates(&self.source.read(run)?).into());
        self.text.get_or_try_init(read).map(|text| &**text)
    }
}

impl PartialEq for Sidecar {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl Eq for Sidecar {}

/// What one pass over a text finds.
#[derive(Default)]
struct Tally<'a> {
    /// By scenario: the number of its newest reading among all, that reading, and how many it has.
    scenarios: Map<Cow<'a, str>, (usize, ReadingLine<'a>, usize)>,
    code_shas: Set<Cow<'a, str>>,
    authors: Set<Cow<'a, str>>,
    lacks_hashes: bool,
    retracted: Set<ReadingKey<'static>>,
    retractions: Vec<Opaque>,
}

impl<'a> Tally<'a> {
    /// It leaves out the readings that are known to be `retracted`.
    fn of(text: &'a str, first_line: usize, retracted: &Set<ReadingKey>, flaws: &mut Flaws) -> Self {
        let (mut tally, mut number) = (Self::default(), 0);
        lines::visit(text, first_line, flaws, |record| match record {
            Record::Reading(it) if !retracted.is_empty() && it.key().is_some_and(|key| retracted.contains(&key)) => {}
            Record::Reading(reading) => {
                number += 1;
                tally.code_shas.insert(reading.code_sha.clone());
                tally.authors.extend(reading.line.text("by"));
                tally.lacks_hashes |= reading.line.unless_null("scenarioHash").is_none();
                let count = tally.scenarios.get(&reading.scenario).map_or(0, |(.., count)| *count);
                tally.scenarios.insert(reading.scenario.clone(), (number, reading, count + 1));
            }
            Record::Retraction((scenario, time), line) => {
                tally.retracted.insert((scenario.into_owned().into(), time.into_owned().into()));
                tally.retractions.push(line.to_opaque());
            }
            Record::SignOff(..) => {}
        });
        tally
    }

    fn into_sidecar(self, text: &Arc<str>, first_line: usize, fingerprint: Fingerprint, flaws: &Flaws) -> Sidecar {
        let mut scenarios: Vec<_> = self.scenarios.into_values().collect();
        scenarios.sort_unstable_by_key(|(number, ..)| Reverse(*number));
        Sidecar {
            start: None,
            text: vec![text.clone()],
            ends_with_line: text.ends_with('\n'),
            fingerprint,
            line_ends: first_line + memchr::memchr_iter(b'\n', text.as_bytes()).count(),
            flaws: flaws.clone(),
            retracted: Arc::new(self.retracted),
            newest: scenarios.iter().map(|(_, reading, _)| reading.measure()).collect(),
            reading_counts: scenarios.iter().map(|(.., count)| *count).collect(),
            code_shas: self.code_shas.into_iter().map(Arc::from).collect(),
            authors: self.authors.into_iter().map(Arc::from).collect(),
            retractions: self.retractions.into_iter().rev().collect(),
            lacks_hashes: self.lacks_hashes,
        }
    }
}

impl Storable for Sidecar {
    const NAME: &str = "sidecar";
    const NEEDS_TEXT: bool = true;

    fn with_text(self, text: Text) -> Self {
        match text {
            Text::Read(text, fingerprint) => {
                Self { text: vec![json::mend_surrogates(text).into()], fingerprint, ..self }
            }
            Text::Deferred(source) => {
                let fingerprint = source.fingerprint;
                Self { start: Some(Arc::new(UnreadStart { source, text: OnceCell::new() })), fingerprint, ..self }
            }
        }
    }
}

impl Sidecar {
    /// `fingerprint` is that of `text`.
    pub fn parse(text: &str, fingerprint: Fingerprint, flaws: &mut Flaws) -> Self {
        let text = Arc::from(json::mend_surrogates(text));
        let mut tally = Tally::of(&text, 0, &Set::default(), flaws);
        // Holding every reading until the end would take more memory than the text, and few files have a retraction.
        if !tally.retracted.is_empty() {
            tally = Tally::of(&text, 0, &tally.retracted, &mut Flaws::default());
        }
        tally.into_sidecar(&text, 0, fingerprint, flaws)
    }

    pub fn line_ends(&self) -> usize {
        self.line_ends
    }

    pub fn flaws(&self) -> Flaws {
        self.flaws.clone()
    }

    /// That of its text, if [`Sidecar::extended`] can add to it and that is worth doing.
    pub fn extensible_text(&self) -> Option<Fingerprint> {
        (self.ends_with_line && self.fingerprint.len >= PIECE as u64).then_some(self.fingerprint)
    }

    /// What parsing its text and then `addition` gives. `None` if that has a retraction, which may reach back.
    pub fn extended(&self, addition: &str, whole: Fingerprint) -> Option<Self> {
        let (addition, mut flaws) = (Arc::from(json::mend_surrogates(addition)), self.flaws());
        let tally = Tally::of(&addition, self.line_ends, &self.retracted, &mut flaws);
        if !tally.retracted.is_empty() {
            return None;
        }
        let mut added = tally.into_sidecar(&addition, self.line_ends, whole, &flaws);
        let places: Map<_, _> = added.newest.iter().enumerate().map(|(at, it)| (it.scenario.clone(), at)).collect();
        for (measure, &count) in self.newest.iter().zip(&self.reading_counts) {
            if let Some(&place) = places.get(&measure.scenario) {
                added.reading_counts[place] += count;
            } else {
                added.newest.push(measure.clone());
                added.reading_counts.push(count);
            }
        }
        let mut text = self.text.clone();
        let short_piece = text.pop_if(|piece| piece.len() < PIECE);
        text.push(short_piece.map_or_else(|| addition.clone(), |piece| [&*piece, &addition].concat().into()));
        Some(Self {
            start: self.start.clone(),
            text,
            ends_with_line: added.ends_with_line || addition.is_empty(),
            retracted: self.retracted.clone(),
            code_shas: followed_by(added.code_shas, &self.code_shas),
            authors: followed_by(added.authors, &self.authors),
            retractions: self.retractions.clone(),
            lacks_hashes: self.lacks_hashes || added.lacks_hashes,
            ..added
        })
    }

    /// Newest first, without those that are retracted.
    pub fn readings(&self, run: &Run) -> Result<Vec<ReadingLine<'_>>> {
        let (mut readings, mut sign_offs) = (Vec::new(), Map::default());
        let start = self.start.as_ref().map(|start| start.text(run)).transpose()?;
        for piece in start.into_iter().chain(self.text.iter().map(|piece| &**piece)) {
            lines::visit(piece, 0, &mut Flaws::default(), |record| match record {
                Record::Reading(reading) => readings.push(reading),
                Record::SignOff(key, line) => _ = sign_offs.insert(key, [line.get("by"), line.get("ts")]),
                Record::Retraction(..) => {}
            });
        }
        let retracted: &Set<ReadingKey> = &self.retracted;
        readings.retain_mut(|reading| {
            let Some(key) = reading.key() else { return true };
            reading.sign_off = sign_offs.get(&key).copied();
            !retracted.contains(&key)
        });
        readings.reverse();
        Ok(readings)
    }
}

/// Both are distinct, and so is the result.
fn followed_by(mut first: Vec<Arc<str>>, second: &[Arc<str>]) -> Vec<Arc<str>> {
    let known: Set<_> = first.iter().cloned().collect();
    first.extend(second.iter().filter(|item| !known.contains(*item)).cloned());
    first
}
