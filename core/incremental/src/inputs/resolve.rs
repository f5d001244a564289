//! Follows links one name at a time, so that every folder and link on the way is in the record.

use std::path::{Component, Path};

use super::{Entry, Kind};
use crate::base::Result;
use crate::memo::Cx;

/// Linux's own limit.
const MOST_LINKS: u32 = 40;

impl Entry {
    /// What `path` names, from this folder. In a loop of links the result is one of the links.
    pub fn resolve(&self, cx: &mut Cx, path: impl AsRef<Path>) -> Result<Entry> {
        self.resolve_within(cx, path.as_ref(), &mut { MOST_LINKS })
    }

    fn resolve_within(&self, cx: &mut Cx, path: &Path, links_left: &mut u32) -> Result<Entry> {
        let mut at = self.clone();
        for component in path.components() {
            match component {
                Component::RootDir => at = at.ancestors().last().unwrap_or(&at).clone(),
                Component::CurDir | Component::Prefix(_) => {}
                Component::ParentDir if at.kind(cx) == Kind::Folder => at = at.parent().clone(),
                // The kernel does not go up from what is no folder.
                Component::ParentDir => return at.nothing(),
                Component::Normal(name) => {
                    let child = at.child(name)?;
                    match child.kind(cx) {
                        Kind::Link(target) if *links_left > 0 => {
                            *links_left -= 1;
                            at = at.resolve_within(cx, &target, links_left)?;
                        }
                        Kind::Link(_) | Kind::Barred(_) | Kind::Absent => return Ok(child),
                        _ => at = child,
                    }
                }
            }
        }
        Ok(at)
    }

    /// An entry that is absent and always will be, since no file has a NUL in its name.
    pub fn nothing(&self) -> Result<Entry> {
        self.child("\0")
    }

    /// This entry, then each folder above it.
    pub fn ancestors(&self) -> impl Iterator<Item = &Entry> {
        std::iter::successors(Some(self), |entry| entry.0.parent.as_ref())
    }

    pub fn is_in_record_of(&self, other: &Entry) -> bool {
        std::sync::Arc::ptr_eq(&self.tracking, &other.tracking)
    }

    pub fn is_within(&self, folder: &Entry) -> bool {
        self.ancestors().any(|ancestor| ancestor == folder)
    }
}
