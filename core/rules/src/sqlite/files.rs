//! Opens a database's files so that the host's locks on them survive.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use nix::fcntl::{FcntlArg, fcntl};

/// Closing any descriptor of a file releases all the POSIX locks that the process has on it. These stay open until
/// their file has been deleted, whichever caches come and go.
static KEPT_OPEN: Mutex<Vec<Arc<File>>> = Mutex::new(Vec::new());

fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}

/// For the write-ahead log and the journal, which SQLite never locks.
pub fn open(path: &Path) -> io::Result<Option<File>> {
    if unless_absent(fs::symlink_metadata(path))?.is_some_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, format!("{} is not a regular file", path.display())));
    }
    unless_absent(File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW).open(path))
}

/// For the database and its `-shm` file. The whole process has one descriptor for each.
pub fn open_for_good(path: &Path) -> io::Result<Option<Arc<File>>> {
    let Some(wanted) = unless_absent(fs::symlink_metadata(path))? else { return Ok(None) };
    let is_wanted = |other: Metadata| (other.dev(), other.ino()) == (wanted.dev(), wanted.ino());
    let mut kept = KEPT_OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    kept.retain(|file| !file.metadata().is_ok_and(|metadata| metadata.nlink() == 0));
    if let Some(file) = kept.iter().find(|file| file.metadata().is_ok_and(is_wanted)) {
        return Ok(Some(file.clone()));
    }
    let file = open(path)?.map(Arc::new);
    kept.extend(file.clone());
    Ok(file)
}

/// Whether some connection, of this process or another, holds SQLite's exclusive lock. Asking takes no lock. Only Linux
/// tells of this process's own.
pub fn is_locked_exclusively(database: &File) -> bool {
    /// Each reader has a read lock on these bytes, and the holder of the exclusive lock a write lock.
    const SHARED_BYTES: (libc::off_t, libc::off_t) = (0x4000_0002, 510);
    let ((l_start, l_len), l_whence) = (SHARED_BYTES, libc::SEEK_SET as _);
    let mut lock = libc::flock { l_type: libc::F_RDLCK as _, l_whence, l_start, l_len, l_pid: 0 };
    #[cfg(target_os = "linux")]
    let question = FcntlArg::F_OFD_GETLK(&mut lock);
    #[cfg(not(target_os = "linux"))]
    let question = FcntlArg::F_GETLK(&mut lock);
    // SQLite writes to no file system that lacks locks.
    fcntl(database, question).is_ok() && lock.l_type == libc::F_WRLCK as libc::c_short
}

/// The result is short if the file ends first.
pub fn read_at(file: &File, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let (mut bytes, mut filled) = (vec![0; length], 0);
    while filled < length {
        match file.read_at(&mut bytes[filled..], offset + filled as u64) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    bytes.truncate(filled);
    Ok(bytes)
}
