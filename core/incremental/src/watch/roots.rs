//! The subtrees that `notify` watches, and the thread that passes their events on.
//!
//! Changing the roots waits for `notify`'s own thread, and handling an event can end a root. So that thread only queues
//! the events, and ours handles them.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use notify::{Config, ErrorKind, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher, WatcherKind};

use crate::base::{Error, ErrorExt, Map, Set, run, text};
use crate::inputs::Refusal;

/// Past this many waiting events, further ones are dropped and everything is checked instead.
const MOST_QUEUED: usize = 4096;
/// Each folder below a root that was refused asks again at each check. The system is asked only this often.
const RETRY: Duration = Duration::from_millis(200);

/// kqueue takes a descriptor for every file below a root, which would use up the host's. And we poll more cheaply than
/// `notify` does.
pub fn is_supported() -> bool {
    matches!(RecommendedWatcher::kind(), WatcherKind::Fsevent | WatcherKind::Inotify)
}

pub struct Batch {
    pub events: Vec<Event>,
    pub has_lost_some: bool,
}

#[derive(Default)]
pub struct Roots {
    running: Option<(RecommendedWatcher, JoinHandle<()>)>,
    watched: Set<PathBuf>,
    refused: Map<PathBuf, (Instant, Refusal)>,
}

impl Roots {
    /// It may be watched already. The error is `None` if the folder has gone. `deliver` is used if this is the first.
    pub fn add(&mut self, root: &Path, deliver: impl Fn(Batch) + Send + 'static) -> Result<(), Option<Refusal>> {
        self.refused.retain(|_, (at, _)| at.elapsed() < RETRY);
        if let Some((_, refusal)) = self.refused.get(root) {
            return Err(Some(refusal.clone()));
        }
        let refusal = if is_local(root) {
            match self.watch(root, deliver) {
                Ok(()) => return Ok(()),
                Err(error) if matches!(error.kind, ErrorKind::PathNotFound) => return Err(None),
                Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => Refusal::new(
                    "the system allows this process no more watched folders",
                    "raise `ulimit -n`, or keep the sessions' worktrees inside the project's folder",
                ),
                Err(error) => Refusal::new(error.to_string(), "make it readable, or raise `ulimit -n`"),
            }
        } else {
            Refusal::new("it is on a network volume", "move it to a local disk")
        };
        self.refused.insert(root.into(), (Instant::now(), refusal.clone()));
        Err(Some(refusal))
    }

    fn watch(&mut self, root: &Path, deliver: impl Fn(Batch) + Send + 'static) -> notify::Result<()> {
        let (watcher, _) = match &mut self.running {
            Some(running) => running,
            none => none.insert(start(deliver)?),
        };
        watcher.watch(root, RecursiveMode::Recursive)?;
        self.watched.insert(root.into());
        Ok(())
    }

    pub fn remove(&mut self, root: &Path) {
        let Some((watcher, _)) = &mut self.running else { return };
        self.watched.remove(root);
        let _ = watcher.unwatch(root);
        // `notify` has one watch for all spellings of a folder.
        let folded = text::folded(root.as_os_str().as_bytes());
        for other in self.watched.iter().filter(|other| text::folded(other.as_os_str().as_bytes()) == folded) {
            let _ = watcher.watch(other, RecursiveMode::Recursive);
        }
    }

    /// Over inotify, `notify` reports a new folder before it watches it. It answers a question only after both.
    pub fn await_new_folders(&self) {
        if let Some((watcher, _)) = &self.running {
            let _ = watcher.watched_paths();
        }
    }

    /// Our thread ends when `notify`'s has let go of the queue, so waiting for it is waiting for both.
    pub fn close(self) {
        if let Some((watcher, thread)) = self.running {
            Error::shield(|| drop(watcher));
            let _ = thread.join();
        }
    }
}

fn start(deliver: impl Fn(Batch) + Send + 'static) -> notify::Result<(RecommendedWatcher, JoinHandle<()>)> {
    // One place stays free for `None`, which says that events were lost.
    let (sender, queue) = crossbeam_channel::bounded::<Option<Event>>(MOST_QUEUED + 1);
    let is_overflowing = Arc::new(AtomicBool::new(false));
    let is_loss_queued = is_overflowing.clone();
    let enqueue = move |event: notify::Result<Event>| {
        // An error is about a folder that cannot be watched. The patrol covers it.
        let Ok(event) = event else { return };
        if sender.len() < MOST_QUEUED {
            let _ = sender.try_send(Some(event));
        } else if !is_loss_queued.swap(true, SeqCst) {
            let _ = sender.try_send(None);
        }
    };
    // `CORE` leaves out opening and reading, so our own reads raise nothing.
    let config = Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
    let watcher = RecommendedWatcher::new(enqueue, config)?;
    let thread = run::spawn("boardcache-watch", move || {
        while let Ok(first) = queue.recv() {
            let waiting = Vec::from_iter([first].into_iter().chain(queue.try_iter().take(MOST_QUEUED)));
            let has_lost_some = waiting.iter().any(Option::is_none);
            // Before the check that it brings on, which therefore covers all that was dropped until now.
            if has_lost_some {
                is_overflowing.store(false, SeqCst);
            }
            Error::shield(|| deliver(Batch { events: waiting.into_iter().flatten().collect(), has_lost_some }));
        }
    })?;
    Ok((watcher, thread))
}

/// FSEvents hears nothing of what another machine writes.
#[cfg(target_os = "macos")]
fn is_local(root: &Path) -> bool {
    rustix::fs::statfs(root).map_or(true, |volume| volume.f_flags & libc::MNT_LOCAL as u32 != 0)
}

#[cfg(not(target_os = "macos"))]
fn is_local(_: &Path) -> bool {
    true
}
