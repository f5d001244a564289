//! What was parsed from files, kept in the index so that a later process need neither parse nor read them.
//!
//! One fact leads from a file's stamp, or a blob's id, to the fingerprint of its text. Another leads from that to what was
//! parsed, so all worktrees and commits with the same text share it.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::facts::encode;
use super::{FactKey, History};
use crate::base::diagnostic::Flaws;
use crate::base::{Error, ErrorExt, Result, Run, Shared};
use crate::git::Oid;
use crate::git::objects::{ObjectKind, Objects};
use crate::inputs::{Disk, Entry, Fingerprint, Kind, Source};
use crate::memo::Cx;

/// About what it takes to read a file, and to parse one byte.
const READ_COST: Duration = Duration::from_micros(10);
const PARSE_COST: Duration = Duration::from_nanos(2);

/// What is parsed from one kind of file.
pub trait Storable: Serialize + DeserializeOwned + Any + Send + Sync {
    /// It has to change whenever the meaning or the encoding does.
    const NAME: &str;
    /// Whether a value that comes from the index has to be given its text.
    const NEEDS_TEXT: bool = false;

    fn with_text(self, _text: Text) -> Self {
        self
    }
}

pub enum Text<'a> {
    Read(&'a str, Fingerprint),
    Deferred(DeferredText),
}

/// A text that has not been read, and that git has as a blob. So it can be had later, whatever becomes of its file.
pub struct DeferredText {
    pub fingerprint: Fingerprint,
    /// A file that had it, which is quicker to read than the blob.
    file: Option<PathBuf>,
    blob: Oid,
    objects: Shared<Objects>,
}

impl DeferredText {
    /// It fails only if the file no longer starts with it, and git has pruned the blob too.
    pub fn read(&self, run: &Run) -> Result<String> {
        let as_text = |bytes: Vec<u8>| {
            String::from_utf8(bytes).ok().filter(|it| Fingerprint::of(it.as_bytes()) == self.fingerprint)
        };
        if let Some(file) = &self.file {
            run.stats.files_read.bump();
            // It may have grown since.
            let start = Disk.read_start(file, &Kind::File, self.fingerprint.len as usize)?;
            if let Some(text) = start.bytes().and_then(as_text) {
                return Ok(text);
            }
        }
        let text = as_text(self.objects.require(run, &self.blob, ObjectKind::Blob)?);
        text.ok_or_else(|| Error::repository(format!("blob {} is damaged; run `git fsck`", self.blob)))
    }
}

fn key_of_value<T: Storable>(text: Fingerprint) -> FactKey {
    FactKey::of_disk(&(T::NAME, env!("CARGO_PKG_VERSION"), text))
}

impl History {
    /// [`Entry::parse_shared`] by way of the index. Only the first version that a view finds of a file is stored, since each
    /// further one would only fill the index. Nor is one that has flaws.
    pub fn parse_file<T: Storable>(
        &self,
        cx: &mut Cx,
        file: &Entry,
        limit: u64,
        parse: impl FnOnce(&str, Fingerprint, &mut Flaws) -> T,
    ) -> Result<Option<Arc<T>>> {
        let blob = file.content_id(cx)?.and_then(|id| Oid::try_from(&id[..]).ok());
        let identity = match blob {
            Some(id) => Some(FactKey::of_disk(&("text of blob", id))),
            None => file
                .lasting_stamp()
                .map(|it| FactKey::of_disk(&("text", file.path().as_os_str().as_encoded_bytes(), it))),
        };
        let known = identity.and_then(|key| self.known_fact::<Fingerprint>(key));
        if let Some(text) = known.filter(|text| text.len <= limit)
            && let Some(value) = self.restore_unread(file, blob, text)
        {
            if blob.is_none() {
                file.record_as_read(cx, text, limit);
            }
            return Ok(Some(value));
        }

        let is_kept = file.is_new() && self.keeps_for_index();
        let parsed = file.parse_shared(cx, limit, "", |text, flaws| {
            let fingerprint = Fingerprint::of(text.as_bytes());
            let key = key_of_value::<T>(fingerprint);
            if let Some((_, value)) = self.known_fact::<(Option<Oid>, T)>(key) {
                return value.with_text(Text::Read(text, fingerprint));
            }
            let value = parse(text, fingerprint, flaws);
            if is_kept && flaws.is_empty() {
                let blob = if T::NEEDS_TEXT { self.blob_with(text.as_bytes()) } else { None };
                self.keep_for_index(key, &(blob, &value), PARSE_COST * text.len() as u32);
            }
            value
        })?;
        if let Some(key) = identity.filter(|_| is_kept && known.is_none() && parsed.is_some())
            && let Some(bytes) = file.confirmed_fingerprint()?
        {
            self.keep_for_index(key, &bytes, READ_COST);
        }
        Ok(parsed)
    }

    fn restore_unread<T: Storable>(&self, file: &Entry, own_blob: Option<Oid>, text: Fingerprint) -> Option<Arc<T>> {
        // A deferred text is of use only in its own repository.
        let shared_as = encode(&(text, self.objects.folders[0].as_os_str().as_encoded_bytes()));
        file.share_by_id(&shared_as, || {
            let (stored_blob, value): (Option<Oid>, T) = self.known_fact(key_of_value::<T>(text)).ok_or(())?;
            if !T::NEEDS_TEXT {
                return Ok(value);
            }
            let (blob, objects) = (own_blob.or(stored_blob).ok_or(())?, self.objects.clone());
            let file = own_blob.is_none().then(|| file.path().into());
            Ok::<_, ()>(value.with_text(Text::Deferred(DeferredText { fingerprint: text, file, blob, objects })))
        })
        .ok()
    }

    /// The id of the blob that has these bytes, if git has one.
    fn blob_with(&self, bytes: &[u8]) -> Option<Oid> {
        let id = gix_object::compute_hash(self.objects.format, ObjectKind::Blob, bytes).ok()?;
        (!self.objects.replacements.contains_key(&id) && self.objects.size(&id).is_ok()).then_some(id)
    }
}
