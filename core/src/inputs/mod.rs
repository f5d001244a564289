//! Every read of a file goes through here. It keeps a record of what was asked and what came back, absence included.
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

/// Watches folders on behalf of a [`Inputs`].
pub trait FolderWatcher: Send + Sync {
    /// Starts to report what happens in `folder`, until the result is dropped. The error says why it cannot.
    fn watch(&self, folder: &Entry, device: u64) -> Result<Box<dyn Send + Sync>, String>;
}

pub struct Inputs {
    root: Entry,
    tracking: Arc<Tracking>,
}

/// What all entries of one [`Inputs`] share.
struct Tracking {
    stats: Arc<Counters>,
    watcher: Option<Arc<dyn FolderWatcher>>,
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

impl Inputs {
    pub fn new(stats: Arc<Counters>, watcher: Option<Arc<dyn FolderWatcher>>) -> Self {
        let tracking = Arc::new(Tracking {
            stats,
            watcher,
            hinted: Mutex::default(),
            checked_last: Mutex::default(),
            events_lost: AtomicBool::new(false),
            torn: AtomicBool::new(false),
            blind_folders: AtomicUsize::new(0),
            blindness: Mutex::default(),
        });
        Self { root: Entry::top(tracking.clone(), Path::new("/")), tracking }
    }

    pub fn root(&self) -> &Entry {
        &self.root
    }

    /// Whether every change to what was read will raise an event.
    pub fn is_fully_watched(&self) -> bool {
        self.tracking.watcher.is_some() && self.tracking.blind_folders.load(Relaxed) == 0
    }

    pub fn take_blindness(&self) -> Option<String> {
        self.tracking.blindness.lock().take()
    }

    /// Whether a file changed under the last evaluation, so that another refresh is owed.
    pub fn take_torn(&self) -> bool {
        self.tracking.torn.swap(false, Relaxed)
    }
}
