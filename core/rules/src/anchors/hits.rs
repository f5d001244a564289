//! The names that a touch hits. That is permanent, and the same for every reading and selector.

use std::sync::Arc;

use boardcache_syntax::{Language, Parser, RELEASES};
use serde::{Deserialize, Serialize};

use super::definitions::{self, Definition, Definitions};
use crate::base::{Map, Result, Run, Set, limits};
use crate::git::diff::authorship;
use crate::git::diff::lines::Algorithm;
use crate::git::tree::Item;
use crate::git::{Oid, RepoPath};
use crate::history::touches::{Touch, TouchEnd};
use crate::history::{Blobs, FactKey, History};
use crate::inputs::Fingerprint;

/// The names in ascending order, or `None` for every name.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hits(Option<Vec<u64>>);

impl Hits {
    /// Where a side cannot be read or parsed.
    pub const ALL: Self = Self(None);

    fn has(&self, name: u64) -> bool {
        self.0.as_ref().is_none_or(|names| names.binary_search(&name).is_ok())
    }

    pub fn includes(&self, selector: &str) -> bool {
        self.has(definitions::name_key(selector))
    }
}

type Parsed = (Vec<u8>, Arc<[Definition]>);

/// The work on one file's versions.
pub struct FileVersions<'a> {
    run: &'a Run,
    history: &'a History,
    parser: Parser,
    definitions: Map<(Language, Oid), Definitions>,
    /// Decoded once, however many questions meet the touch.
    hits: Map<FactKey, Hits>,
}

fn definitions_key(language: Language, id: Oid) -> FactKey {
    FactKey::of_syntax(&("units", RELEASES, language.name(), id))
}

fn hits_key(history: &History, touch: &Touch) -> FactKey {
    FactKey::of_syntax(&("hits", RELEASES, touch.identity(history)))
}

impl<'a> FileVersions<'a> {
    pub fn new(run: &'a Run, history: &'a History) -> Self {
        Self { run, history, parser: Parser::default(), definitions: Map::default(), hits: Map::default() }
    }

    pub fn definitions_on_disk(&mut self, language: Language, bytes: &[u8]) -> Result<Definitions> {
        let Some(id) = self.blob_id(bytes)? else {
            return definitions::parse(self.run, &mut self.parser, language, bytes);
        };
        // The version on disk is the next commit's old or new side, so its definitions are kept for good.
        let (history, run) = (self.history, self.run);
        history.fact(run, definitions_key(language, id), |_| self.definitions(language, id, bytes))
    }

    /// `None` if the text is crafted to have the id of another, so that nothing may be kept under that id.
    fn blob_id(&self, bytes: &[u8]) -> Result<Option<Oid>> {
        // Git's hash is slow, so it is kept under a fast one.
        self.history.fact(self.run, FactKey::of(&("blob id", Fingerprint::of(bytes))), |_| {
            Ok(gix_object::compute_hash(self.history.objects.format, gix_object::Kind::Blob, bytes).ok())
        })
    }

    /// The error says why the blob is not read, as the end of a sentence about it.
    pub fn definitions_of_blob(
        &mut self,
        language: Language,
        item: Item,
        path: &str,
    ) -> Result<Result<Definitions, String>> {
        if let Some(definitions) = self.history.known_fact(definitions_key(language, item.id)) {
            return Ok(Ok(definitions));
        }
        let (history, run) = (self.history, self.run);
        match Blobs::of(history, run).text(Some(item), path.as_bytes())? {
            None => Ok(Err("cannot be read from the repository".into())),
            Some(bytes) if bytes.len() as u64 > limits::SOURCE_FILE => Ok(Err(limits::exceeded(limits::SOURCE_FILE))),
            Some(bytes) => history
                .fact(run, definitions_key(language, item.id), |_| self.definitions(language, item.id, &bytes))
                .map(Ok),
        }
    }

    fn known_definitions(&mut self, language: Language, id: Oid) -> Option<Definitions> {
        if !self.definitions.contains_key(&(language, id)) {
            self.definitions.insert((language, id), self.history.known_fact(definitions_key(language, id))?);
        }
        self.definitions.get(&(language, id)).cloned()
    }

    fn definitions(&mut self, language: Language, id: Oid, bytes: &[u8]) -> Result<Definitions> {
        if let Some(definitions) = self.known_definitions(language, id) {
            return Ok(definitions);
        }
        let definitions = definitions::parse(self.run, &mut self.parser, language, bytes)?;
        self.definitions.insert((language, id), definitions.clone());
        Ok(definitions)
    }

    /// One hit settles it, so touches whose hits are known go first.
    pub fn any_hit<'t>(&mut self, window: impl Iterator<Item = &'t Touch>, names: &[u64]) -> Result<bool> {
        let is_hit = |hits: &Hits| names.iter().any(|&name| hits.has(name));
        let (history, run) = (self.history, self.run);
        let mut unknown = Vec::new();
        for touch in window {
            let key = hits_key(history, touch);
            if !self.hits.contains_key(&key) {
                self.hits.extend(history.known_fact(key).map(|hits| (key, hits)));
            }
            match self.hits.get(&key).map(is_hit) {
                Some(true) if touch.counts(history, run)? => return Ok(true),
                Some(_) => {}
                None => unknown.push((touch, key)),
            }
        }
        for (touch, key) in unknown {
            if touch.counts(history, run)? && is_hit(&history.fact(run, key, |blobs| self.hits(blobs, touch))?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn hits_of(&mut self, touch: &Touch) -> Result<Hits> {
        let (history, run) = (self.history, self.run);
        history.fact(run, hits_key(history, touch), |blobs| self.hits(blobs, touch))
    }

    /// The hits of a change that is not committed. `after` is the file's path and bytes, unless it is deleted.
    pub fn hits_on_disk(&mut self, before: &TouchEnd, after: Option<(&RepoPath, Vec<u8>)>) -> Result<Hits> {
        let after = match after {
            None => Parsed::default(),
            Some((path, text)) => {
                let language = Language::of_path(path).filter(|_| text.len() as u64 <= limits::SOURCE_FILE);
                let Some(language) = language else { return Ok(Hits::ALL) };
                let Ok(definitions) = self.definitions_on_disk(language, &text)? else { return Ok(Hits::ALL) };
                (text, definitions)
            }
        };
        let Some(before) = self.read(&mut Blobs::of(self.history, self.run), before)? else { return Ok(Hits::ALL) };
        self.compare(vec![after, before])
    }

    fn hits(&mut self, blobs: &mut Blobs, touch: &Touch) -> Result<Hits> {
        let (before, after) = touch.sides(self.history, self.run)?;
        let mut sides = Vec::new();
        for side in [&after].into_iter().chain(&before) {
            let Some(parsed) = self.read(blobs, side)? else { return Ok(Hits::ALL) };
            sides.push(parsed);
        }
        self.compare(sides)
    }

    /// The side after the change comes first.
    fn compare(&self, sides: Vec<Parsed>) -> Result<Hits> {
        let (texts, definitions): (Vec<_>, Vec<_>) = sides.into_iter().unzip();
        let texts: Vec<&[u8]> = texts.iter().map(|text| &text[..]).collect();
        let authored = authorship::authored(self.run, Algorithm::Histogram, &texts[1..], texts[0])?;
        let removed =
            definitions[1..].iter().zip(&authored.removed).map(|(definitions, lines)| names_over(definitions, lines));
        let removed_everywhere = removed.reduce(|all, next| &all & &next).unwrap_or_default();
        let mut names = Vec::from_iter(&names_over(&definitions[0], &authored.added) | &removed_everywhere);
        names.sort_unstable();
        Ok(Hits(Some(names)))
    }

    /// `None` for a side that cannot be read or parsed.
    fn read(&mut self, blobs: &mut Blobs, side: &TouchEnd) -> Result<Option<Parsed>> {
        let Some(item) = side.item else { return Ok(Some(Default::default())) };
        let Some(language) = Language::of_path(&side.path) else { return Ok(None) };
        let Some(text) = blobs.text(side.item, &side.path)? else { return Ok(None) };
        if text.len() as u64 > limits::SOURCE_FILE {
            blobs.refuse_as_too_large(&item.id, &side.path);
            return Ok(None);
        }
        Ok(self.definitions(language, item.id, &text)?.ok().map(|definitions| (text, definitions)))
    }
}

/// The names of the definitions that hold any of these lines, which are in ascending order.
fn names_over(definitions: &[Definition], lines: &[usize]) -> Set<u64> {
    let holds = |definition: &&Definition| {
        lines
            .get(lines.partition_point(|&line| line < definition.first_line as usize))
            .is_some_and(|&line| line <= definition.last_line as usize)
    };
    definitions.iter().filter(holds).map(|definition| definition.name).collect()
}
