//! The listings of folders, kept in the index under their stamps.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use super::{FactKey, History};
use crate::inputs::{KeptListings, Listed, Names, Stamp};

/// About what the four system calls of a listing take.
const COST: Duration = Duration::from_micros(5);

fn key(folder: &Path, stamp: &Stamp) -> FactKey {
    FactKey::of_disk(&("listing", folder.as_os_str().as_bytes(), stamp))
}

impl KeptListings for History {
    fn find(&self, folder: &Path, stamp: &Stamp) -> Option<Names> {
        let bytes = self.known_bytes(key(folder, stamp))?;
        let names: Vec<(&[u8], Listed)> = postcard::from_bytes(&bytes).ok()?;
        Some(names.into_iter().map(|(name, listed)| (OsStr::from_bytes(name).into(), listed)).collect())
    }

    fn is_keeping(&self) -> bool {
        self.keeps_for_index()
    }

    fn keep(&self, folder: &Path, stamp: &Stamp, names: &Names) {
        let names = Vec::from_iter(names.iter().map(|(name, listed)| (name.as_bytes(), listed)));
        self.keep_for_index(key(folder, stamp), &names, COST);
    }
}
