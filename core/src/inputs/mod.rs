//! The one door for reading files. It keeps a record of what was asked and what came back, absence included.
//!
//! The record is a tree of [`Entry`]s that mirrors the file system from `/` down to each thing that was read. It is the
//! revision that a check compares with the disk, and it is the set of folders to watch. An entry lives as long as a
//! memo depends on it or on something below it.

mod check;
mod disk;
mod entry;
mod environment;
mod hints;
mod resolve;

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use crate::base::stats::Counters;
use crate::base::sync::Mutex;
pub use check::Extent;
pub use disk::{Content, Kind, Listed, Stamp, is_fault_of_machine};
pub use entry::{Entry, Node};
pub use environment::Environment;
pub use hints::Happening;

/// Watches folders on behalf of a [`Door`].
pub trait Sentry: Send + Sync {
    /// Starts to report what happens in `folder`, until the result is dropped. The error says why it cannot.
    fn watch(&self, folder: &Entry, device: u64) -> Result<Box<dyn Send + Sync>, String>;
}

pub struct Door {
    root: Entry,
    record: Arc<Record>,
}

/// What all entries of one door share.
struct Record {
    stats: Arc<Counters>,
    sentry: Option<Arc<dyn Sentry>>,
    hinted: Mutex<Vec<Weak<Node>>>,
    checked_last: Mutex<Vec<Weak<Node>>>,
    events_lost: AtomicBool,
    /// Something changed between two reads of one evaluation.
    torn: AtomicBool,
    /// Folders that should be watched and are not.
    blind_folders: AtomicUsize,
    /// Why the first of those is not, until that has been reported.
    blindness: Mutex<Option<String>>,
}

impl Door {
    pub fn new(stats: Arc<Counters>, sentry: Option<Arc<dyn Sentry>>) -> Self {
        let record = Arc::new(Record {
            stats,
            sentry,
            hinted: Mutex::default(),
            checked_last: Mutex::default(),
            events_lost: AtomicBool::new(false),
            torn: AtomicBool::new(false),
            blind_folders: AtomicUsize::new(0),
            blindness: Mutex::default(),
        });
        Self { root: Entry::top(record.clone(), Path::new("/")), record }
    }

    pub fn root(&self) -> &Entry {
        &self.root
    }

    /// Whether every change to what was read will raise an event.
    pub fn is_fully_watched(&self) -> bool {
        self.record.sentry.is_some() && self.record.blind_folders.load(Relaxed) == 0
    }

    pub fn take_blindness(&self) -> Option<String> {
        self.record.blindness.lock().take()
    }

    /// Whether a file changed under the last evaluation, so that another refresh is owed.
    pub fn take_torn(&self) -> bool {
        self.record.torn.swap(false, Relaxed)
    }
}
