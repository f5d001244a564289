//! Small answers that can never change, because their keys hold all that they depend on.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{Blobs, History};
use crate::base::maps::Recent;
use crate::base::{Result, Run};

const BUDGET: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FactKey([u8; 16]);

impl FactKey {
    /// The first part names the kind of fact. It has to change whenever the fact's meaning or encoding does.
    pub fn of(parts: &impl Serialize) -> Self {
        Self((xxh3_128(&encode(parts)) & !1).to_le_bytes())
    }

    /// The key of a fact that rests on a parser of source files. The index keeps these apart.
    pub fn of_syntax(parts: &impl Serialize) -> Self {
        Self((xxh3_128(&encode(parts)) | 1).to_le_bytes())
    }

    pub(super) fn is_of_syntax(self) -> bool {
        self.0[0] & 1 == 1
    }
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, Vec::with_capacity(128)).expect("our types all have a known length")
}

pub(super) struct Facts {
    pub known: Recent<FactKey, Arc<[u8]>>,
    /// Not in the index yet. `None` where there is no index.
    pub unsaved: Option<Vec<(FactKey, Arc<[u8]>)>>,
    /// How many bytes were parsed for those of `unsaved` that came from [`History::keep_parsed`].
    pub unsaved_text_bytes: usize,
}

impl Default for Facts {
    fn default() -> Self {
        Self { known: Recent::new(BUDGET), unsaved: None, unsaved_text_bytes: 0 }
    }
}

impl History {
    pub fn known_fact<T: DeserializeOwned>(&self, key: FactKey) -> Option<T> {
        let lasting = self.facts.lock().known.get(&key);
        let bytes = lasting.or_else(|| self.provisional_facts.lock().get(&key).cloned())?;
        postcard::from_bytes(&bytes).ok()
    }

    /// A fact that is not `lasting` was derived around a blob that could not be read. No other view or index gets it.
    pub(super) fn keep_fact(&self, key: FactKey, value: &impl Serialize, lasting: bool) {
        let bytes = Arc::<[u8]>::from(encode(value));
        if !lasting {
            self.provisional_facts.lock().insert(key, bytes);
            return;
        }
        let mut facts = self.facts.lock();
        facts.known.insert(key, bytes.clone(), bytes.len());
        if let Some(unsaved) = &mut facts.unsaved {
            unsaved.push((key, bytes));
        }
    }

    /// Leaves what was parsed from a text of `text_bytes` for later processes. This one has it already, so nothing is
    /// kept if there is no index to write.
    pub fn keep_parsed(&self, key: FactKey, value: &impl Serialize, text_bytes: usize) {
        if self.facts.lock().unsaved.is_some() {
            self.keep_fact(key, value, true);
            self.facts.lock().unsaved_text_bytes += text_bytes;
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
