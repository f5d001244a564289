//! The pages of a database as of its last commit, wherever each one is.

use std::fs::File;
use std::io;
use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_128;

use super::files::read_at;
use super::is_page_size;
use super::journal::Journal;
use super::wal::Wal;
use crate::base::Map;

/// The parts of the first page that change with commits to any table, and that nothing here reads: the change counter,
/// the number of pages and the list of free ones, and the mark of the last writer.
const BOOKKEEPING: [std::ops::Range<usize>; 2] = [24..40, 92..100];

/// What a page was when it was read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    /// The one at this offset of the write-ahead log. While one log lasts, that never changes.
    InWal(u64),
    Digest(u128),
}

pub struct Pages<'a> {
    database: &'a File,
    wal: &'a Wal,
    wal_file: Option<&'a File>,
    journal: Option<&'a Journal>,
    pub size: usize,
    read: Map<u32, (Rc<[u8]>, Version)>,
}

impl<'a> Pages<'a> {
    pub fn new(
        database: &'a File,
        wal: &'a Wal,
        wal_file: Option<&'a File>,
        journal: Option<&'a Journal>,
    ) -> io::Result<Self> {
        let size = match wal.page_size().or(journal.map(|journal| journal.page_size)) {
            Some(size) => size,
            None => match read_at(database, 16, 2)?[..] {
                [0, 1] => 65536,
                [high, 0] if is_page_size(u32::from(high) << 8) => usize::from(high) << 8,
                // The first page will show that this is no database.
                _ => 512,
            },
        };
        Ok(Self { database, wal, wal_file, journal, size, read: Map::default() })
    }

    /// Pages are counted from 1. One that lies past the end of its file is short.
    pub fn read(&mut self, page: u32) -> io::Result<Rc<[u8]>> {
        if let Some((bytes, _)) = self.read.get(&page) {
            return Ok(bytes.clone());
        }
        let (bytes, version) = match self.wal_file.zip(self.wal.offset_of(page)) {
            Some((file, offset)) => (read_at(file, offset, self.size)?, Version::InWal(offset)),
            None => self.outside_wal(page)?,
        };
        Ok(self.read.entry(page).or_insert((bytes.into(), version)).0.clone())
    }

    fn outside_wal(&self, page: u32) -> io::Result<(Vec<u8>, Version)> {
        let in_journal = self.journal.and_then(|journal| Some((&journal.file, journal.offset_of(page)?)));
        let (file, offset) = in_journal.unwrap_or((self.database, u64::from(page - 1) * self.size as u64));
        let mut bytes = read_at(file, offset, self.size)?;
        for range in BOOKKEEPING.into_iter().filter(|_| page == 1) {
            bytes.get_mut(range).unwrap_or_default().fill(0);
        }
        let version = Version::Digest(xxh3_128(&bytes));
        Ok((bytes, version))
    }

    pub fn version_of(&self, page: u32) -> io::Result<Version> {
        match self.wal.offset_of(page) {
            Some(offset) => Ok(Version::InWal(offset)),
            None => Ok(self.outside_wal(page)?.1),
        }
    }

    /// Of all that have been read.
    pub fn into_versions(self) -> Vec<(u32, Version)> {
        self.read.into_iter().map(|(page, (_, version))| (page, version)).collect()
    }
}
