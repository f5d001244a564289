//! Turns the system's file events into hints and claims. All that is particular to a platform is in this module.
//!
//! Where there is no watcher, each lane is blind: a fresh read checks the whole record, and subscribers are served by
//! polling it.

#[cfg(target_os = "linux")]
mod linux;

use std::sync::Arc;
use std::time::Instant;

use crate::base::log::Log;
use crate::base::stats::Counters;
use crate::inputs::FolderWatcher;
use crate::scheduler::Lane;

/// Claims a lane. Until the given time, files that it reads may be half written.
pub type OnEvents = Box<dyn Fn(Lane, Option<Instant>) + Send + Sync>;

pub trait Watcher: Send + Sync {
    fn sentry(self: Arc<Self>, lane: Lane) -> Arc<dyn FolderWatcher>;
    /// Once this returns, every write that finished before the call has been claimed.
    fn drain(&self);
    fn close(&self);
}

/// `most_watches` caps the folders that are watched; the rest are checked.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn start(most_watches: usize, stats: &Arc<Counters>, log: &Log, on_events: OnEvents) -> Option<Arc<dyn Watcher>> {
    #[cfg(target_os = "linux")]
    match linux::Inotify::start(most_watches, stats.clone(), on_events) {
        Ok(watcher) => return Some(watcher),
        Err(error) => log.write(
            crate::LogKind::Watch,
            format!(
                "cannot start inotify ({error}), so reads check the disk instead; raise fs.inotify.max_user_instances"
            ),
        ),
    }
    None
}
