//! Reads one table of somebody else's SQLite database, without SQLite.
//!
//! The host may have the same database open through its own copy of SQLite. POSIX locks belong to the process, so a
//! second copy would take the first one's locks for its own, and release them. This reader takes no lock, writes
//! nothing, and never closes a file that can be locked. So it neither waits for a writer nor delays one.
//!
//! In place of a lock, it reads the table and then makes sure that no writer has touched what it read.
//! The formats are those of <https://www.sqlite.org/fileformat2.html>.

mod columns;
mod files;
mod journal;
mod table;
mod wal;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use crate::base::Map;
use journal::Journal;
pub use table::Row;
use wal::Wal;

/// A reading fails only if a checkpoint or a commit falls into it, so the next one is likely to succeed.
const ATTEMPTS: usize = 16;
const WAL: &str = "-wal";
const JOURNAL: &str = "-journal";
/// What follows the database's name in the names of all the files that a commit can write.
pub const WRITTEN_SUFFIXES: [&str; 3] = ["", WAL, JOURNAL];

#[derive(Debug)]
pub enum Fault {
    /// Why the database cannot be used, as the end of a sentence about it.
    Unusable(String),
    /// Writers got in the way of every attempt.
    Unsettled,
    Io(io::Error),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

fn damaged(what: &str) -> Fault {
    Fault::Unusable(format!("is damaged: {what}"))
}

/// The big-endian number at `at`, in bytes that are known to be long enough.
fn number_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

fn is_page_size(size: u32) -> bool {
    size.is_power_of_two() && (512..=65536).contains(&size)
}

/// Where a page was read from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// The database's own file, with a digest of what it held.
    Database(u128),
    /// The write-ahead log, at this offset.
    Wal(u64),
    Journal,
}

/// Follows one table of one database.
pub struct TableReader {
    path: PathBuf,
    table: &'static str,
    columns: &'static [&'static str],
    wal: Wal,
    last: Option<Reading>,
}

/// What the last rows were read from.
struct Reading {
    database: Arc<File>,
    wal_generation: u64,
    sources: Map<u32, Source>,
}

impl TableReader {
    /// `path` has no link in it.
    pub fn new(path: &Path, table: &'static str, columns: &'static [&'static str]) -> Self {
        Self { path: path.into(), table, columns, wal: Wal::default(), last: None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn beside(&self, suffix: &str) -> PathBuf {
        let mut path = self.path.clone().into_os_string();
        path.push(suffix);
        path.into()
    }

    /// The rows as of some commit that is no older than this call, or `None` if they are still those of the last call.
    pub fn read(&mut self) -> Result<Option<Vec<Row>>, Fault> {
        let last = self.last.take();
        for _ in 0..ATTEMPTS {
            let database = files::open_for_good(&self.path)?.ok_or(Fault::Unusable("does not exist".into()))?;
            let wal_file = self.follow_wal()?;
            if last.as_ref().is_some_and(|last| self.is_current(last, &database)) {
                self.last = last;
                return Ok(None);
            }
            let (journal, wal_generation) = (Journal::read(&self.beside(JOURNAL))?, self.wal.generation);
            let mut pages = Pages::new(&database, &self.wal, wal_file.as_ref(), journal.as_ref())?;
            let rows = table::rows(&mut pages, self.table, self.columns);
            let Pages { sources, size, .. } = pages;
            let reading = Reading { database, wal_generation, sources };
            let frames = self.wal.frames;
            // What looks like damage may be a writer's work, even one that only cuts pages off the end of the file.
            if self.is_undisturbed(&reading, journal.as_ref(), size)? && (rows.is_ok() || self.wal.frames == frames) {
                let rows = rows?;
                self.last = Some(reading);
                return Ok(Some(rows));
            }
        }
        Err(Fault::Unsettled)
    }

    /// Whether SQLite's own readers see the last commit that [`TableReader::read`] has seen. A writer tells them only
    /// after it has written and synced the log, through shared memory, which raises no event.
    pub fn is_last_commit_announced(&self) -> io::Result<bool> {
        match files::open_for_good(&self.beside("-shm"))? {
            Some(index) => self.wal.is_announced_in(&index),
            None => Ok(true),
        }
    }

    fn follow_wal(&mut self) -> io::Result<Option<File>> {
        let file = files::open(&self.beside(WAL))?;
        self.wal.follow(file.as_ref())?;
        Ok(file)
    }

    /// While one log lasts, every change to a page goes through it.
    fn is_current(&self, last: &Reading, database: &Arc<File>) -> bool {
        let is_unmoved = |(page, source): (&u32, &Source)| match source {
            Source::Wal(offset) => self.wal.offset_of(*page) == Some(*offset),
            _ => self.wal.offset_of(*page).is_none(),
        };
        Arc::ptr_eq(&last.database, database)
            && self.wal.page_size().is_some()
            && self.wal.generation == last.wal_generation
            && last.sources.iter().all(is_unmoved)
    }

    /// Whether the pages that were read belong to one commit.
    ///
    /// A writer changes a page of the database's file only after it has put that page into the log or the journal. So if
    /// those are still the same ones, and neither has gained a page that was read from the file, none was changed. With
    /// no log, a whole transaction can also have come and gone. Then each page is read once more: if all are as before,
    /// they were so at the moment in between, when the journal was looked at.
    fn is_undisturbed(&mut self, reading: &Reading, journal: Option<&Journal>, page_size: usize) -> io::Result<bool> {
        self.follow_wal()?;
        let journal_now = Journal::read(&self.beside(JOURNAL))?;
        if self.wal.generation != reading.wal_generation
            || journal_now.as_ref().map(|it| it.nonce) != journal.map(|it| it.nonce)
        {
            return Ok(false);
        }
        for (&page, source) in &reading.sources {
            let Source::Database(digest) = source else { continue };
            if self.wal.offset_of(page).or_else(|| journal_now.as_ref()?.offset_of(page)).is_some() {
                return Ok(false);
            }
            if self.wal.page_size().is_none() && xxh3_128(&page_in(&reading.database, page, page_size)?) != *digest {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// It is short if the file ends first.
fn page_in(database: &File, page: u32, size: usize) -> io::Result<Vec<u8>> {
    files::read_at(database, u64::from(page - 1) * size as u64, size)
}

/// The pages as of the last commit, with a note of where each came from.
struct Pages<'a> {
    database: &'a File,
    wal: &'a Wal,
    wal_file: Option<&'a File>,
    journal: Option<&'a Journal>,
    size: usize,
    sources: Map<u32, Source>,
}

impl<'a> Pages<'a> {
    fn new(
        database: &'a File,
        wal: &'a Wal,
        wal_file: Option<&'a File>,
        journal: Option<&'a Journal>,
    ) -> io::Result<Self> {
        let size = match wal.page_size().or(journal.map(|journal| journal.page_size)) {
            Some(size) => size,
            None => match files::read_at(database, 16, 2)?[..] {
                [0, 1] => 65536,
                [high, 0] if is_page_size(u32::from(high) << 8) => usize::from(high) << 8,
                // The first page will show that this is no database.
                _ => 512,
            },
        };
        Ok(Self { database, wal, wal_file, journal, size, sources: Map::default() })
    }

    /// Pages are counted from 1. One that lies past the end of its file is short.
    fn read(&mut self, page: u32) -> io::Result<Vec<u8>> {
        let in_wal = self.wal_file.zip(self.wal.offset_of(page));
        let in_journal = self.journal.and_then(|journal| Some((&journal.file, journal.offset_of(page)?)));
        let (bytes, source) = if let Some((file, offset)) = in_wal {
            (files::read_at(file, offset, self.size)?, Source::Wal(offset))
        } else if let Some((file, offset)) = in_journal {
            (files::read_at(file, offset, self.size)?, Source::Journal)
        } else {
            let bytes = page_in(self.database, page, self.size)?;
            let digest = xxh3_128(&bytes);
            (bytes, Source::Database(digest))
        };
        self.sources.entry(page).or_insert(source);
        Ok(bytes)
    }
}
