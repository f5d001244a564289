//! Where the files of a record come from.

use std::path::Path;

use super::disk::{self, Addition, Content, Fingerprint, Kind, Sample};
use super::listing::Listing;
use crate::base::{Result, limits};

/// The disk, or something that stands for it, such as a commit's tree. Every path is absolute and has no link among its
/// folders. `kind` is what the last sample of the path said.
pub trait Source: Send + Sync {
    fn sample(&self, path: &Path) -> Result<Sample>;
    fn read(&self, path: &Path, kind: &Kind, limit: u64) -> Result<Content>;
    fn list(&self, path: &Path, kind: &Kind) -> Result<Listing>;

    /// At least the first `length` bytes, if the file has that many.
    fn read_start(&self, path: &Path, kind: &Kind, _length: usize) -> Result<Content> {
        self.read(path, kind, limits::OBJECT)
    }

    /// What follows the known bytes, if the file starts with them and that is cheaper to find out than to read it.
    fn read_addition(&self, _path: &Path, _known: Fingerprint, _limit: u64) -> Option<Addition> {
        None
    }

    /// A name that no other content has, if the source knows one without reading the file.
    fn content_id(&self, _path: &Path) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Whether the folder's stamp moves with everything below it, so that a check need not look inside while it stands.
    fn stamp_covers_inside(&self, _folder: &Path) -> bool {
        false
    }
}

pub struct Disk;

impl Source for Disk {
    fn sample(&self, path: &Path) -> Result<Sample> {
        disk::sample(path)
    }

    fn read(&self, path: &Path, kind: &Kind, limit: u64) -> Result<Content> {
        disk::read(path, kind, limit)
    }

    fn list(&self, path: &Path, kind: &Kind) -> Result<Listing> {
        disk::list(path, kind)
    }

    fn read_start(&self, path: &Path, kind: &Kind, length: usize) -> Result<Content> {
        disk::read_start(path, kind, length)
    }

    fn read_addition(&self, path: &Path, known: Fingerprint, limit: u64) -> Option<Addition> {
        // An error is for the whole read, which follows, to meet.
        disk::read_addition(path, known, limit).ok().flatten()
    }
}
