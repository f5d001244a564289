//! Opening and locking the file.

use std::fs::{File, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use super::IndexFile;
use super::format::APPLICATION_ID;
use super::read::Condition;

/// A lock is held only for one load or write, so it is tried for a moment, and then done without.
const LOCK_ATTEMPTS: u32 = 25;
const LOCK_PAUSE: Duration = Duration::from_millis(2);
const READERS_PATIENCE: Duration = Duration::from_millis(200);

/// Unlocks by itself, since a copy of the descriptor may live on in a child that the host has forked.
pub struct Lock(Option<File>);

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some(file) = &self.0 {
            let _ = file.unlock();
        }
    }
}

impl IndexFile {
    /// The lock is `flock` on a file of its own: closing any descriptor of the database itself would drop SQLite's locks
    /// for the whole process, and the host may have a SQLite of its own.
    pub(super) fn lock(&self, exclusive: bool, patient: bool) -> io::Result<Lock> {
        let mut options = File::options();
        options.read(true).write(exclusive).create(exclusive).mode(0o600).custom_flags(libc::O_NONBLOCK);
        let file = match options.open(self.with_suffix(".lock")) {
            Err(_) if !exclusive => return Ok(Lock(None)),
            file => file?,
        };
        for _ in 0..if patient { LOCK_ATTEMPTS } else { 1 } {
            match if exclusive { file.try_lock() } else { file.try_lock_shared() } {
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE * u32::from(patient)),
                Err(TryLockError::Error(error)) => return Err(error),
                Ok(()) => return Ok(Lock(Some(file))),
            }
        }
        Err(io::ErrorKind::WouldBlock.into())
    }

    /// Looks at the header without SQLite, which might write to a database that is not ours just to recover it.
    pub(super) fn recognise(&self) -> Result<(), Condition> {
        let mut header = Vec::new();
        let opened = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(&self.path);
        let examined = opened.and_then(|file| {
            let metadata = file.metadata()?;
            if metadata.is_file() {
                file.take(72).read_to_end(&mut header)?;
            }
            Ok(metadata)
        });
        match examined {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Err(Condition::Absent)
            }
            Err(error) => Err(Condition::Unreadable(error.to_string())),
            // Whoever can write the index can choose the board.
            Ok(metadata) if self.is_default && metadata.uid() != rustix::process::geteuid().as_raw() => {
                Err(Condition::Foreign)
            }
            Ok(metadata) if metadata.is_file() && header.is_empty() => Err(Condition::Absent),
            Ok(_)
                if header.starts_with(b"SQLite format 3\0")
                    && header.get(68..) == Some(&APPLICATION_ID.to_be_bytes()) =>
            {
                Ok(())
            }
            Ok(_) => Err(Condition::Foreign),
        }
    }

    pub(super) fn connect(&self, writable: bool) -> rusqlite::Result<Connection> {
        let access = if writable { OpenFlags::SQLITE_OPEN_READ_WRITE } else { OpenFlags::SQLITE_OPEN_READ_ONLY };
        let connection = Connection::open_with_flags(&self.path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        // A writer holds our lock, so it can meet only those who are looking at the stamps, which takes a moment.
        connection.busy_timeout(if writable { READERS_PATIENCE } else { Duration::ZERO })?;
        // Checksums catch what a power cut tears, so nothing waits for the disk.
        connection.execute_batch("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; PRAGMA synchronous = OFF; PRAGMA cache_size = -512")?;
        Ok(connection)
    }
}
