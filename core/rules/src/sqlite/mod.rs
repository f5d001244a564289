//! Reads some rows of one table of somebody else's SQLite database, without SQLite.
//!
//! The host may have the same database open through its own copy of SQLite. POSIX locks belong to the process, so a
//! second copy would take the first one's locks for its own, and release them. This reader takes no lock, writes
//! nothing, and never closes a file that can be locked. So it neither waits for a writer nor delays one.
//!
//! In place of a lock, it reads the rows and then makes sure that no writer has touched what it read.
//! The formats are those of <https://www.sqlite.org/fileformat2.html>.

mod btree;
mod columns;
mod files;
mod journal;
mod pages;
mod table;
mod wal;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use journal::Journal;
use pages::{Pages, Version};
pub use table::Row;
use wal::Wal;

/// An attempt fails only if a writer touches one of its pages meanwhile, so the next one is likely to succeed. They go
/// on until there have been this many, and this much time has passed.
const ATTEMPTS: usize = 16;
const PATIENCE: Duration = Duration::from_millis(100);
/// For a writer that has finished to let go of its lock.
const UNLOCKING: Duration = Duration::from_micros(100);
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
    /// A writer has the file to itself and keeps no journal, so nothing tells which of its pages are committed.
    Unjournalled,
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

pub struct Query {
    pub table: &'static str,
    /// Rows are asked for by the first.
    pub columns: &'static [&'static str],
}

/// Follows one table of one database.
pub struct TableReader {
    path: PathBuf,
    query: Query,
    wal: Wal,
    last: Option<Reading>,
    /// The last call has given up on a writer without a journal, so the next does not wait for it again.
    is_shut_out: bool,
}

/// What the last rows were read from.
struct Reading {
    database: Arc<File>,
    keys: Vec<String>,
    wal_generation: u64,
    versions: Vec<(u32, Version)>,
}

impl TableReader {
    /// `path` has no link in it.
    pub fn new(path: &Path, query: Query) -> Self {
        Self { path: path.into(), query, wal: Wal::default(), last: None, is_shut_out: false }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn beside(&self, suffix: &str) -> PathBuf {
        let mut path = self.path.clone().into_os_string();
        path.push(suffix);
        path.into()
    }

    /// The rows with these keys, which are in order, as of some commit that is no older than this call. `None` if they
    /// are still those that were last given.
    pub fn read(&mut self, keys: &[String]) -> Result<Option<Vec<Row>>, Fault> {
        let (started, was_shut_out) = (Instant::now(), std::mem::take(&mut self.is_shut_out));
        let database = self.open()?;
        if let Some(last) = self.last.take().filter(|last| Arc::ptr_eq(&last.database, &database) && last.keys == keys)
            && self.is_current(&last)?
        {
            self.last = Some(last);
            return Ok(None);
        }
        let mut attempts = 0;
        loop {
            attempts += 1;
            let has_time = attempts < ATTEMPTS || started.elapsed() < PATIENCE;
            match self.attempt(keys) {
                Err(Fault::Unsettled) if has_time => {}
                Err(Fault::Unjournalled) if has_time && !was_shut_out => std::thread::sleep(UNLOCKING),
                result => {
                    self.is_shut_out = matches!(result, Err(Fault::Unjournalled));
                    return result.map(Some);
                }
            }
        }
    }

    fn open(&self) -> Result<Arc<File>, Fault> {
        files::open_for_good(&self.path)?.ok_or(Fault::Unusable("does not exist".into()))
    }

    fn attempt(&mut self, keys: &[String]) -> Result<Vec<Row>, Fault> {
        let (database, wal_file) = (self.open()?, self.follow_wal()?);
        let (journal, frames) = (Journal::read(&self.beside(JOURNAL))?, self.wal.frames);
        let mut pages = Pages::new(&database, &self.wal, wal_file.as_ref(), journal.as_ref())?;
        let rows = table::rows(&mut pages, &self.query, keys);
        let versions = pages.into_versions();
        let reading = Reading { database, keys: keys.into(), wal_generation: self.wal.generation, versions };
        if self.has_writer_without_journal(&reading.database)? {
            return Err(Fault::Unjournalled);
        }
        // What looks like damage may be a writer's work, even one that only cuts pages off the end of the file.
        if !self.is_undisturbed(&reading)? || (rows.is_err() && self.wal.frames != frames) {
            return Err(Fault::Unsettled);
        }
        self.last = rows.is_ok().then_some(reading);
        rows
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

    /// With `journal_mode` `memory` or `off`, only the lock shows that the file may hold half of a transaction. In the
    /// other modes this holds for an instant after each commit.
    fn has_writer_without_journal(&self, database: &File) -> io::Result<bool> {
        const WAL_MODE: [u8; 2] = [2, 2];
        Ok(self.wal.page_size().is_none()
            && files::is_locked_exclusively(database)
            && !self.beside(JOURNAL).exists()
            && files::read_at(database, 18, 2)? != WAL_MODE)
    }

    /// Whether the pages that were read belong to one commit. Later frames of the log do not alter that.
    fn is_undisturbed(&mut self, reading: &Reading) -> io::Result<bool> {
        self.has_versions(reading, |version| matches!(version, Version::Digest(_)))
    }

    /// Whether they are also those of the last commit.
    fn is_current(&mut self, reading: &Reading) -> io::Result<bool> {
        self.has_versions(reading, |_| true)
    }

    /// Looks at the log and the journal anew, and then reads each page again.
    ///
    /// A writer changes a page of the database's file only after it has put that page into the log or the journal. So
    /// if each page is as it was, they all were so at the moment in between, when those two were looked at. Commits to
    /// other pages do not matter, and a file that has been overwritten by a copy shows too.
    fn has_versions(&mut self, reading: &Reading, is_compared: impl Fn(&Version) -> bool) -> io::Result<bool> {
        let wal_file = self.follow_wal()?;
        if self.wal.generation != reading.wal_generation {
            return Ok(false);
        }
        let journal = Journal::read(&self.beside(JOURNAL))?;
        let pages = Pages::new(&reading.database, &self.wal, wal_file.as_ref(), journal.as_ref())?;
        for (page, version) in reading.versions.iter().filter(|(_, version)| is_compared(version)) {
            if pages.version_of(*page)? != *version {
                return Ok(false);
            }
        }
        journal.map_or(Ok(true), |journal| journal.is_of_same_transaction())
    }
}
