//! Small answers that can never change, because their keys hold all that they depend on.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_128;

use super::{Blobs, Feature, History, SharedHistory};
use crate::base::maps::Recent;
use crate::base::sync::MutexGuard;
use crate::base::{Result, Run};

/// For each feature.
const BUDGET: usize = 64 << 20;
/// About what it takes to derive a fact from a few objects, and one from a parse of a source file.
const USUAL_COST: Duration = Duration::from_micros(40);
const SYNTAX_COST: Duration = Duration::from_micros(320);

pub(super) type Hash = [u8; 16];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FactKey {
    feature: Feature,
    /// Its lowest bit is set only for [`Feature::Syntax`]. That is part of the stored format.
    hash: Hash,
}

impl FactKey {
    /// The first part names the kind of fact. It has to change whenever the fact's meaning or encoding does.
    pub fn of(parts: &impl Serialize) -> Self {
        Self::in_feature(Feature::Facts, parts)
    }

    /// The key of a fact that rests on a parser of source files.
    pub fn of_syntax(parts: &impl Serialize) -> Self {
        Self::in_feature(Feature::Syntax, parts)
    }

    /// The key of a fact about a file or folder as it is on disk, which nobody will ask for once that has changed.
    pub fn of_disk(parts: &impl Serialize) -> Self {
        Self::in_feature(Feature::Disk, parts)
    }

    fn in_feature(feature: Feature, parts: &impl Serialize) -> Self {
        let hash = xxh3_128(&encode(parts)) & !1 | u128::from(feature == Feature::Syntax);
        Self { feature, hash: hash.to_le_bytes() }
    }
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, Vec::with_capacity(128)).expect("our types all have a known length")
}

/// Those of one feature.
pub(super) struct Facts {
    pub known: Recent<Hash, Arc<[u8]>>,
    /// Not in the index yet. `None` where there is no index.
    pub unsaved: Option<Unsaved>,
}

#[derive(Default)]
pub(super) struct Unsaved {
    pub facts: Vec<(Hash, Arc<[u8]>)>,
    /// About what deriving them all again would take.
    pub cost: Duration,
}

impl Default for Facts {
    fn default() -> Self {
        Self { known: Recent::new(BUDGET), unsaved: None }
    }
}

impl Facts {
    pub fn keep(&mut self, FactKey { hash, .. }: FactKey, bytes: Arc<[u8]>, cost: Duration) {
        self.known.insert(hash, bytes.clone(), bytes.len());
        if let Some(unsaved) = &mut self.unsaved {
            unsaved.facts.push((hash, bytes));
            unsaved.cost += cost;
        }
    }
}

impl SharedHistory {
    /// The commits are in the graph, so that feature has none.
    pub(super) fn facts(&self, feature: Feature) -> MutexGuard<'_, Facts> {
        self.facts[feature as usize].lock()
    }
}

impl History {
    pub(super) fn known_bytes(&self, key: FactKey) -> Option<Arc<[u8]>> {
        let lasting = self.facts(key.feature).known.get(&key.hash);
        lasting.or_else(|| self.provisional_facts.lock().get(&key).cloned())
    }

    pub fn known_fact<T: DeserializeOwned>(&self, key: FactKey) -> Option<T> {
        postcard::from_bytes(&self.known_bytes(key)?).ok()
    }

    /// A fact that is not `lasting` was derived around a blob that could not be read. No other view or index gets it.
    pub(super) fn keep_fact(&self, key: FactKey, value: &impl Serialize, lasting: bool) {
        let bytes = Arc::<[u8]>::from(encode(value));
        if lasting {
            let cost = if key.feature == Feature::Syntax { SYNTAX_COST } else { USUAL_COST };
            self.facts(key.feature).keep(key, bytes, cost);
        } else {
            self.provisional_facts.lock().insert(key, bytes);
        }
    }

    pub(super) fn keeps_for_index(&self) -> bool {
        self.facts(Feature::Disk).unsaved.is_some()
    }

    /// Spares later processes about `cost`. This one has the value already, so nothing is kept if there is no index to write.
    pub(super) fn keep_for_index(&self, key: FactKey, value: &impl Serialize, cost: Duration) {
        if self.keeps_for_index() {
            let bytes = encode(value).into();
            self.facts(key.feature).keep(key, bytes, cost);
        }
    }

    /// The fact, which is derived only if no view has done so or is doing so.
    pub fn fact<T: Serialize + DeserializeOwned>(
        &self,
        run: &Run,
        key: FactKey,
        derive: impl FnOnce(&mut Blobs) -> Result<T>,
    ) -> Result<T> {
        if let Some(known) = self.known_fact(key) {
            return Ok(known);
        }
        let _working = self.deriving.hold(run, key)?;
        if let Some(known) = self.known_fact(key) {
            return Ok(known);
        }
        run.proceed()?;
        let mut blobs = Blobs::of(self, run);
        let value = derive(&mut blobs)?;
        self.keep_fact(key, &value, blobs.all_were_read());
        Ok(value)
    }
}
