//! The four axes on which a reading can go stale.

use std::cmp::Ordering;
use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64;

use super::capture::{Evals, OwnPast, Standing};
use super::lines::Measure;
use super::scenarios;
use crate::anchors::{Question, Staleness};
use crate::base::diagnostic::Flaws;
use crate::base::{Map, Result, Run, text};
use crate::git::tree::Item;
use crate::git::{Oid, RepoPath};
use crate::history::FactKey;
use crate::history::touches::commits_of;
use crate::types::DriftFile;

pub enum Code<'a> {
    Stale,
    /// Stale if any of these is answered so. With none, it is fresh.
    UnlessCleared(Vec<Question<'a>>),
}

impl<'a> Code<'a> {
    pub fn questions(&self) -> &[Question<'a>] {
        match self {
            Self::Stale => &[],
            Self::UnlessCleared(questions) => questions,
        }
    }

    pub fn is_stale(&self, answers: &Map<Question<'a>, Staleness>) -> bool {
        matches!(self, Self::Stale) || self.questions().iter().any(|question| answers[question].stale)
    }
}

/// For each scenario of one version of `eval.md`, the hashes of its name and of its text, in ascending order.
type Texts = Rc<Vec<(u64, u64)>>;

pub struct Judge<'a> {
    evals: &'a Evals,
    run: &'a Run,
    /// By their place in the list of versions.
    texts: Map<usize, Texts>,
}

impl<'a> Judge<'a> {
    pub fn new(evals: &'a Evals, run: &'a Run) -> Self {
        Self { evals, run, texts: Map::default() }
    }

    pub fn remark_applies(&self, measure: &Measure) -> bool {
        let replies = self.evals.threads.get(&measure.scenario).into_iter().flat_map(|thread| &thread.replies);
        replies.filter_map(|reply| reply.remark.as_ref()).any(|remark| {
            let resolved_at = remark.resolved_at.as_deref().filter(|time| !time.is_empty());
            measure
                .time
                .as_deref()
                .zip(resolved_at)
                .is_none_or(|(time, resolved)| text::utf16_order(time, resolved) != Ordering::Greater)
        })
    }

    pub fn code(&self, measure: &Measure, standing: Standing) -> Result<Code<'a>> {
        let (evals, mut questions) = (self.evals, Vec::new());
        let entries = evals.entries(&measure.scenario);
        match standing {
            Standing::Lost => {}
            Standing::Off(commit) => {
                for entry in entries {
                    if self.differs(&commit, &entry.path)? {
                        return Ok(Code::Stale);
                    }
                }
            }
            Standing::On(since) => {
                let seen = evals.history.ancestors(since);
                for entry in entries {
                    let past = &evals.pasts[&entry.path];
                    let ordinary_first = past.window(&seen).filter(|touch| !touch.is_merge()).chain(past.window(&seen));
                    let mut counting = ordinary_first.map(|touch| touch.counts(&evals.history, self.run));
                    if counting.find(|counts| *counts != Ok(false)).transpose()?.is_none() {
                        continue;
                    }
                    if entry.selectors.is_empty() {
                        return Ok(Code::Stale);
                    }
                    questions.push(Question {
                        source: &evals.sources[&entry.path],
                        past: past.clone(),
                        selectors: &entry.selectors,
                        since,
                    });
                }
            }
        }
        Ok(Code::UnlessCleared(questions))
    }

    pub fn differs(&self, commit: &Oid, path: &str) -> Result<bool> {
        Ok(path.is_empty()
            || self.evals.history.file_in(self.run, commit, path.as_bytes())? != self.evals.pasts[path].in_head)
    }

    /// How far each entry has gone on, selectors aside.
    pub fn code_drift(&self, measure: &Measure, standing: Standing) -> Result<Vec<DriftFile>> {
        let history = &self.evals.history;
        let seen = match standing {
            Standing::On(commit) => history.ancestors(commit),
            Standing::Off(commit) => history.ancestors(history.load(self.run, &commit)?),
            Standing::Lost => return Ok(Vec::new()),
        };
        let mut drift = Vec::new();
        for entry in self.evals.entries(&measure.scenario) {
            let in_window = || Ok(commits_of(history, self.run, self.evals.pasts[&entry.path].window(&seen))?.len());
            let behind = match standing {
                Standing::Off(commit) if entry.path.is_empty() || !self.differs(&commit, &entry.path)? => Ok(0),
                Standing::Off(_) => in_window().map(|count: usize| count.max(1)),
                _ => in_window(),
            };
            drift.extend(Some(DriftFile { file: entry.path.clone(), behind: behind? }).filter(|file| file.behind > 0));
        }
        Ok(drift)
    }

    pub fn scenario_applies(&mut self, measure: &Measure, standing: Standing) -> Result<bool> {
        let evals = self.evals;
        if let Some(hash) = &measure.scenario_hash {
            return Ok(evals.scenarios.named(&measure.scenario).is_none_or(|scenario| scenario.hash != *hash));
        }
        let Some(own) = &evals.own_past else { return Ok(false) };
        let name = xxh3_64(measure.scenario.as_bytes());
        let text_in =
            |texts: Texts| texts.binary_search_by_key(&name, |(name, _)| *name).ok().map(|index| texts[index].1);
        match standing {
            Standing::Lost => Ok(false),
            Standing::Off(commit) => {
                let then = evals.history.file_in(self.run, &commit, &own.path)?;
                Ok(then != own.in_head
                    && (then.is_none()
                        || text_in(self.texts_of(then, &own.path)?) != text_in(self.texts_of(own.in_head, &own.path)?)))
            }
            Standing::On(commit) => {
                let seen = evals.history.ancestors(commit);
                for place in (0..own.versions.len()).filter(|&place| !seen.contains(own.versions[place].0)) {
                    if text_in(self.version(own, place)?) != text_in(self.version(own, place + 1)?) {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    /// Past the last version comes an empty file.
    fn version(&mut self, own: &OwnPast, place: usize) -> Result<Texts> {
        let Some(&(commit, path)) = own.versions.get(place) else { return Ok(Texts::default()) };
        if !self.texts.contains_key(&place) {
            let history = &self.evals.history;
            let path = history.path(path);
            let texts = self.texts_of(history.file_in(self.run, &history.oid(commit), &path)?, &path)?;
            self.texts.insert(place, texts);
        }
        Ok(self.texts[&place].clone())
    }

    fn texts_of(&self, file: Option<Item>, path: &RepoPath) -> Result<Texts> {
        let texts = self.evals.history.fact(self.run, FactKey::of(&("scenario texts", file)), |blobs| {
            let bytes = blobs.text(file, path)?.unwrap_or_default();
            self.run.stats.parses.bump();
            let hashes = scenarios::read(&text::decode(&bytes), &mut Flaws::default()).0.into_iter().map(|it| {
                let text = format!("{}:{}{}", it.description.len(), it.description, it.shown.expected);
                (xxh3_64(it.shown.name.as_bytes()), xxh3_64(text.as_bytes()))
            });
            Ok(Vec::from_iter(hashes.collect::<std::collections::BTreeMap<_, _>>()))
        })?;
        Ok(Rc::new(texts))
    }
}
