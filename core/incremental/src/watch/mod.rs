//! Turns the system's file events into hints and claims. All that is particular to a platform is in this module.
//!
//! Linux has inotify, whose events a fresh read can rely on. Other systems have those of `portable`, which only wake
//! subscribers. Where there is no watcher, a fresh read checks the whole record, and subscribers are served by polling it.

#[cfg(target_os = "linux")]
mod inotify;
#[cfg(target_os = "linux")]
mod mounts;
#[cfg(any(not(target_os = "linux"), feature = "imitate-macos"))]
mod portable;
#[cfg(any(not(target_os = "linux"), feature = "imitate-macos"))]
mod roots;
#[cfg(target_os = "linux")]
mod watches;

use std::sync::Arc;
use std::time::Instant;

use crate::base::stats::Counters;
use crate::inputs::EntryWatcher;

/// Says that something which was read has changed. Until the given time, files may be half written. It runs under a lock
/// that all caches share, so it must be quick.
pub type OnEvents = Box<dyn Fn(Option<Instant>) + Send + Sync>;

/// When watches run short, the served project's folders take those of sessions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Priority {
    Project,
    Session,
}

/// The one source of events of a process.
pub trait Watcher: Send + Sync {
    /// One cache's share. It watches at most this many folders.
    fn open_account(self: Arc<Self>, most_watches: usize, stats: Arc<Counters>) -> Arc<dyn Account>;
    /// Once this returns, every write that finished before the call has been reported, unless its events are late.
    fn drain(&self);
    /// Whether the event of a finished write may still be on its way after a drain.
    fn is_late(&self) -> bool;
    fn close(&self);
}

/// The watches of one cache.
pub trait Account: Send + Sync {
    /// Watches on behalf of one record. What lies in a session's area has the priority of a session regardless.
    fn for_inputs(self: Arc<Self>, priority: Priority, on_events: OnEvents) -> Arc<dyn EntryWatcher>;
    /// Ends all its watches, even those whose entries a board still holds.
    fn close(&self);
}

/// It takes no descriptor and no thread until something is watched.
pub fn of_platform() -> Option<Arc<dyn Watcher>> {
    #[cfg(all(target_os = "linux", feature = "imitate-macos"))]
    if crate::base::platform::is_macos() {
        return portable::Portable::if_usable();
    }
    #[cfg(target_os = "linux")]
    return Some(Arc::new(inotify::Inotify::default()));
    #[cfg(not(target_os = "linux"))]
    portable::Portable::if_usable()
}
