//! Questions about the object store whose answers can change: whether an object is there, and what a revision names.

use std::sync::Arc;

use gix_hash::Prefix;

use super::objects::{ObjectKind, Objects, Unread};
use super::repository::{Repository, object_folders};
use super::{Oid, parse_oid, refs};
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
                let packs = listing.names.iter().map(|(name, _)| name.to_string_lossy().into_owned());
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
            let mut present = !store.objects.packed_with_prefix(Prefix::from(*id))?.is_empty();
            let hex = id.to_string();
            for folder in object_folders(cx, &store.repository)?.iter() {
                // The stamp, since a damaged file may be replaced by a good one.
                present = present || folder.child(&hex[..2])?.child(&hex[2..])?.stamp(cx).size > 0;
            }
            match present.then(|| store.objects.read(cx.run, id)) {
                Some(Ok(object)) => Ok(Some(object.kind)),
                Some(Err(Unread::Fault(error))) => Err(error),
                _ => Ok(None),
            }
        })
    }

    /// The one commit whose id starts with these hex digits.
    pub fn commit_with_prefix(&self, cx: &mut Cx, digits: &str) -> Result<Option<Oid>> {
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
        let mut commits = Vec::new();
        for id in text::distinct(candidates) {
            if self.kind_of(cx, &id)? == Some(ObjectKind::Commit) {
                commits.push(id);
            }
        }
        Ok(commits.first().copied().filter(|_| commits.len() == 1))
    }

    /// The commit that a git revision names.
    pub fn commit_named(&self, cx: &mut Cx, revision: &str) -> Result<Option<Oid>> {
        let named = match parse_oid(revision.as_bytes(), self.objects.format) {
            Some(id) => self.kind_of(cx, &id)?.map(|_| id),
            None if refs::is_expression(revision) => refs::evaluate(cx, &self.repository, revision)?,
            None => refs::find_short(cx, &self.repository, revision)?,
        };
        match named {
            Some(id) => self.peel(cx, id),
            // The output of `git describe` ends in an abbreviation too.
            None => self.commit_with_prefix(cx, revision.rsplit_once("-g").map_or(revision, |(_, digits)| digits)),
        }
    }

    /// An object that a ref names is never pruned, so only its absence is worth watching.
    fn peel(&self, cx: &mut Cx, mut id: Oid) -> Result<Option<Oid>> {
        // Replacements can make tags name each other.
        for _ in 0..32 {
            let object = match self.objects.read(cx.run, &id) {
                Ok(object) => object,
                Err(Unread::Fault(error)) => return Err(error),
                Err(_) => return self.kind_of(cx, &id).map(|_| None),
            };
            let tagged = object.data.strip_prefix(b"object ").and_then(|rest| rest.get(..id.kind().len_in_hex()));
            match (object.kind, tagged.and_then(|hex| parse_oid(hex, id.kind()))) {
                (ObjectKind::Commit, _) => return Ok(Some(id)),
                (ObjectKind::Tag, Some(target)) => id = target,
                _ => break,
            }
        }
        Ok(None)
    }
}
