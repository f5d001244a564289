//! What a folder holds.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::disk::Kind;
use crate::base::{Error, ErrorExt, ErrorKind, Result, SortedMap};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Listed {
    Folder,
    File,
    Link,
    Special,
}

impl Listed {
    pub(super) fn of(kind: &Kind) -> Option<Self> {
        match kind {
            Kind::Folder => Some(Self::Folder),
            Kind::File => Some(Self::File),
            Kind::Link(_) => Some(Self::Link),
            Kind::Special => Some(Self::Special),
            Kind::Absent | Kind::Barred(_) => None,
        }
    }
}

/// In byte order.
pub type Names = SortedMap<Box<OsStr>, Listed>;

#[derive(Clone, Default)]
pub struct Listing {
    pub names: Names,
    /// The `errno`, if the folder is there but cannot be listed.
    pub barred: Option<i32>,
}

impl Listing {
    pub fn of(&self, kind: Listed) -> impl Iterator<Item = &OsStr> {
        self.names.iter().filter(move |(_, listed)| *listed == kind).map(|(name, _)| &**name)
    }

    pub fn find(&self, name: &[u8]) -> Option<Listed> {
        self.names.get(OsStr::from_bytes(name)).copied()
    }

    /// Whether the other differs at all, and whether it differs in its folders.
    pub(super) fn differs_from(&self, other: &Self) -> (bool, bool) {
        let changes = self.names.changes_to(&other.names);
        let in_folders = changes.iter().any(|change| [change.old, change.new].contains(&Some(&Listed::Folder)));
        let in_access = self.barred != other.barred;
        (in_access || !changes.is_empty(), in_access || in_folders)
    }

    pub fn failure(&self) -> Option<io::Error> {
        self.barred.map(io::Error::from_raw_os_error)
    }

    /// Fails for a folder that the board cannot do without.
    pub fn required(&self, path: &Path) -> Result<()> {
        let Some(cause) = self.failure() else { return Ok(()) };
        let message = format!("cannot list {}: {cause}; make it readable", path.display());
        Err(Error::new(ErrorKind::Io, message).caused_by(path, cause))
    }
}
