//! Every read of a file goes through here. It keeps a record of what was asked and what came back, absence included.
//!
//! The record is a tree of [`Entry`]s that mirrors the file system from `/` down to each thing that was read. It is the
//! revision that a check compares with the disk, and it is the set of folders to watch. An entry lives as long as a
//! memo depends on it or on something below it.

mod areas;
mod check;
mod disk;
mod entry;
mod environment;
mod hints;
mod kept;
mod listing;
mod parsed_files;
mod parsing;
mod resolve;
mod source;
mod spellings;
mod watching;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use crate::base::maps::WeakList;
use crate::base::stats::Counters;
use crate::base::sync::Mutex;
pub use areas::{Area, Areas};
pub use check::Depth;
pub use disk::{Content, Fingerprint, Kind, Sample, Stamp, is_fault_of_machine};
pub use entry::{Entry, Node};
pub use environment::Environment;
pub use hints::Happening;
use hints::Hinted;
pub use kept::KeptListings;
pub use listing::{Listed, Listing, Names};
pub use parsed_files::ParsedFiles;
pub use source::{Disk, Source};
use spellings::Spellings;
use watching::Unwatched;
pub use watching::{EntryWatcher, Refusal, Watched};

pub struct Inputs {
    root: Entry,
    tracking: Arc<Tracking>,
}

/// What all entries of one [`Inputs`] share.
struct Tracking {
    source: Arc<dyn Source>,
    parsed_files: Arc<ParsedFiles>,
    stats: Arc<Counters>,
    watcher: Option<Arc<dyn EntryWatcher>>,
    hinted: Mutex<Hinted>,
    checked_last: Mutex<WeakList<Node>>,
    events_lost: AtomicBool,
    /// Something changed between two reads of one evaluation.
    torn: AtomicBool,
    /// How many checks have begun.
    checks: AtomicU32,
    unwatched: Mutex<Unwatched>,
    areas: Mutex<Arc<Areas>>,
    spellings: Mutex<Spellings>,
}

impl Inputs {
    /// A record of the disk.
    pub fn new(parsed_files: Arc<ParsedFiles>, stats: Arc<Counters>, watcher: Option<Arc<dyn EntryWatcher>>) -> Self {
        Self::of(Arc::new(Disk), parsed_files, stats, watcher)
    }

    /// A record of another source, which shares parsed files with the record that `beside` belongs to.
    pub fn of_source(source: Arc<dyn Source>, beside: &Entry) -> Self {
        Self::of(source, beside.tracking.parsed_files.clone(), beside.tracking.stats.clone(), None)
    }

    fn of(
        source: Arc<dyn Source>,
        parsed_files: Arc<ParsedFiles>,
        stats: Arc<Counters>,
        watcher: Option<Arc<dyn EntryWatcher>>,
    ) -> Self {
        let tracking = Arc::new(Tracking {
            source,
            parsed_files,
            stats,
            watcher,
            hinted: Mutex::default(),
            checked_last: Mutex::default(),
            events_lost: AtomicBool::new(false),
            torn: AtomicBool::new(false),
            checks: AtomicU32::new(0),
            unwatched: Mutex::default(),
            areas: Mutex::default(),
            spellings: Mutex::default(),
        });
        Self { root: Entry::top(tracking.clone(), Path::new("/")), tracking }
    }

    pub fn root(&self) -> &Entry {
        &self.root
    }

    /// Whether a file changed under the last evaluation, so that another refresh is owed.
    pub fn take_torn(&self) -> bool {
        self.tracking.torn.swap(false, Relaxed)
    }
}
