//! Questions about the object store whose answers can change: whether an object is there, and what a revision names.

use std::sync::Arc;

use gix_hash::Prefix;

use super::commit::Commit;
use super::objects::{ObjectKind, Objects, Unread};
use super::repository::{Repository, object_folders};
use super::{Oid, parse_oid, revision};
use crate::base::{Result, Shared, text};
use crate::inputs::Listed;
use crate::memo::Cx;

/// A repository with its objects.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Store {
    pub repository: Repository,
    pub objects: Shared<Objects>,
}

impl Store {
    /// Depends on the set of packs, and brings the store up to date with it.
    pub fn follow_packs(&self, cx: &mut Cx) -> Result<()> {
        cx.memo(self.clone(), |cx, store| {
            let mut names = Vec::new();
            for folder in object_folders(cx, &store.repository)?.iter() {
                let listing = folder.resolve(cx, "pack")?.listing(cx)?;
                let packs = listing.names.keys().map(|name| name.to_string_lossy().into_owned());
                names.extend(packs.filter(|name| name.ends_with(".idx") || name.ends_with(".pack")));
            }
            store.objects.rescan()?;
            Ok(Arc::new(names))
        })?;
        Ok(())
    }

    /// The kind of the object, if it is there and can be read.
    pub fn kind_of(&self, cx: &mut Cx, id: &Oid) -> Result<Option<ObjectKind>> {
        cx.memo((self.clone(), *id), |cx, (store, id)| {
            store.follow_packs(cx)?;
            let stored = *store.objects.replaced(id);
            let mut present = !store.objects.packed_with_prefix(Prefix::from(stored))?.is_empty();
            let hex = stored.to_string();
            for folder in object_folders(cx, &store.repository)?.iter() {
                // The stamp, since a damaged file may be replaced by a good one.
                present = present || folder.child(&hex[..2])?.child(&hex[2..])?.stamp(cx).size > 0;
            }
            if !present {
                return Ok(None);
            }
            match store.objects.read(cx.run, id) {
                Ok(object) => Ok(Some(object.kind)),
                Err(Unread::Fault(error)) => Err(error),
                Err(_) => Ok(None),
            }
        })
    }

    pub fn tree_of(&self, cx: &mut Cx, commit: &Oid) -> Result<Oid> {
        cx.memo((self.objects.clone(), *commit), |cx, (objects, id)| {
            Ok(Commit::parse(id, &objects.require(cx.run, id, ObjectKind::Commit)?)?.tree)
        })
    }

    /// The one commit whose id starts with these hex digits.
    pub fn commit_with_prefix(&self, cx: &mut Cx, digits: &str) -> Result<Option<Oid>> {
        self.object_with_prefix(cx, digits, &[ObjectKind::Commit])
    }

    /// The one object of these kinds whose id starts with these hex digits.
    pub(super) fn object_with_prefix(&self, cx: &mut Cx, digits: &str, kinds: &[ObjectKind]) -> Result<Option<Oid>> {
        let format = self.objects.format;
        let digits = digits.to_ascii_lowercase();
        let Some(prefix) = Prefix::from_hex(&digits).ok().filter(|_| digits.len() <= format.len_in_hex()) else {
            return Ok(None);
        };
        let mut candidates = Vec::from_iter(parse_oid(digits.as_bytes(), format));
        if candidates.is_empty() {
            self.follow_packs(cx)?;
            candidates = self.objects.packed_with_prefix(prefix)?;
            for folder in object_folders(cx, &self.repository)?.iter() {
                let listing = folder.child(&digits[..2])?.listing(cx)?;
                let loose = listing.of(Listed::File).map(|name| format!("{}{}", &digits[..2], name.display()));
                candidates.extend(
                    loose.filter(|hex| hex.starts_with(&digits)).filter_map(|hex| parse_oid(hex.as_bytes(), format)),
                );
            }
        }
        let mut found = Vec::new();
        for id in text::distinct(candidates) {
            if self.kind_of(cx, &id)?.is_some_and(|kind| kinds.contains(&kind)) {
                found.push(id);
            }
        }
        Ok(if found.len() == 1 { found.pop() } else { None })
    }

    /// The commit that a git revision names.
    pub fn commit_named(&self, cx: &mut Cx, revision: &str) -> Result<Option<Oid>> {
        revision::commit(cx, self, revision)
    }
}
