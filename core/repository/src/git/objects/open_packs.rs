//! The descriptors of packs. All readers of all caches share one budget, since the process has only one.

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Arc;

use rustix::process::{Resource, getrlimit};

use super::pack::Pack;
use crate::base::sync::Mutex;

const MOST_OPEN: u64 = 64;
/// Packs take at most one in this many of the descriptors that the process may have.
const SHARE: u64 = 16;

struct OpenPacks {
    /// By each pack's serial. The one that was used last comes last.
    files: Vec<(u32, Arc<File>)>,
    process: u32,
}

static OPEN: Mutex<OpenPacks> = Mutex::new(OpenPacks { files: Vec::new(), process: 0 });

/// The caller should hold it only for one read, as it may have left the budget by then.
pub fn file_of(pack: &Pack) -> io::Result<Arc<File>> {
    {
        let files = &mut OPEN.lock().files;
        if let Some(place) = files.iter().rposition(|(serial, _)| *serial == pack.serial) {
            let file = files[place].1.clone();
            files[place..].rotate_left(1);
            return Ok(file);
        }
    }
    let budget = getrlimit(Resource::Nofile).current.map_or(MOST_OPEN, |limit| (limit / SHARE).clamp(1, MOST_OPEN));
    // Without the lock, since a mount can hang.
    let file = Arc::new(File::options().read(true).custom_flags(libc::O_NONBLOCK).open(&pack.path)?);
    let mut open = OPEN.lock();
    // The child of a fork may have closed what it inherited, and have other files under those numbers.
    if std::mem::replace(&mut open.process, std::process::id()) != open.process {
        std::mem::forget(std::mem::take(&mut open.files));
    }
    open.files.push((pack.serial, file.clone()));
    let excess = open.files.len().saturating_sub(budget as usize);
    open.files.drain(..excess);
    Ok(file)
}

/// For a pack that has gone, which keeps its disk space for as long as it is open, or that nobody will read again.
pub fn close(pack: &Pack) {
    let mut open = OPEN.lock();
    if open.process == std::process::id() {
        open.files.retain(|(serial, _)| *serial != pack.serial);
    }
}
