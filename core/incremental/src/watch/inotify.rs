//! inotify's queue of events. The kernel queues an event before the call that caused it returns, so emptying the queue
//! under one lock is enough to know of every finished write.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use inotify::{Event, EventMask};
use rustix::event::{EventfdFlags, PollFd, PollFlags, Timespec, epoll};
use xxhash_rust::xxh3::xxh3_64;

use super::mounts::Mounts;
use super::watches::{CacheWatches, Listener, User, WatchTable};
use super::{Account, Watcher};
use crate::base::stats::Counters;
use crate::base::sync::Mutex;
use crate::base::{Error, ErrorExt, run};
use crate::inputs::{Happening, Refusal};

/// How long a file that is open for writing may hold a frame back.
const WRITING: Duration = Duration::from_millis(50);
/// The same for a name that went, as editors and git remove a file before writing it anew, and for a new folder.
const REPLACING: Duration = Duration::from_millis(5);
const LONGEST_EVENT: usize = 16 + 256;
/// The pause between attempts to start, as while the process has no descriptor to spare.
const RETRY: Duration = Duration::from_millis(100);
const MOUNT_TABLE: &str = "/proc/self/mountinfo";

#[derive(Default)]
pub struct Inotify {
    /// It is locked before `table`.
    queue: Mutex<Queue>,
    pub(super) table: Mutex<WatchTable>,
}

#[derive(Default)]
enum Queue {
    #[default]
    NotStarted,
    Failed {
        at: Instant,
        refusal: Refusal,
    },
    Running(Running),
    Closed,
}

struct Running {
    inotify: inotify::Inotify,
    buffer: Box<[u8]>,
    /// Polling it says whether anything was mounted since the last poll.
    mount_table: File,
    stop: Arc<OwnedFd>,
    thread: JoinHandle<()>,
}

/// The listeners that one emptying of the queue has news for.
#[derive(Default)]
struct Concerned(Vec<Arc<Listener>>);

impl Concerned {
    fn add(&mut self, listener: Arc<Listener>) {
        if !self.0.iter().any(|other| Arc::ptr_eq(other, &listener)) {
            self.0.push(listener);
        }
    }
}

fn read_mounts(mut file: &File) -> io::Result<Mounts> {
    let mut table = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut table))?;
    Ok(Mounts::parse(&table))
}

impl Inotify {
    /// The error says why it cannot run now.
    pub(super) fn ensure_running(self: &Arc<Self>) -> Result<(), Refusal> {
        let mut queue = self.queue.lock();
        match &*queue {
            Queue::Running(_) | Queue::Closed => return Ok(()),
            Queue::Failed { at, refusal } if at.elapsed() < RETRY => return Err(refusal.clone()),
            _ => {}
        }
        match self.start() {
            Ok(running) => {
                *queue = Queue::Running(running);
                Ok(())
            }
            Err(error) => {
                let remedy = "raise fs.inotify.max_user_instances or `ulimit -n`";
                let refusal = Refusal::new(format!("inotify cannot be started ({error})"), remedy);
                *queue = Queue::Failed { at: Instant::now(), refusal: refusal.clone() };
                Err(refusal)
            }
        }
    }

    /// Runs `change`, which takes watches away and gives their users, and tells those users. No drain can come between
    /// the two, so no read relies on a watch that has gone. Their next check finds that they cannot have it back.
    pub(super) fn take_watches<T>(&self, change: impl FnOnce(&mut WatchTable) -> (Vec<User>, T)) -> T {
        let _queue = self.queue.lock();
        let (users, result) = change(&mut self.table.lock());
        for (listener, entry) in users.into_iter().filter_map(|user| user.upgrade()) {
            entry.note_own_event();
            listener.report();
        }
        result
    }

    fn start(self: &Arc<Self>) -> io::Result<Running> {
        let (inotify, mount_table) = (inotify::Inotify::init()?, File::open(MOUNT_TABLE)?);
        let stop = Arc::new(rustix::event::eventfd(0, EventfdFlags::CLOEXEC)?);
        // The thread waits through this, and so needs no share in `inotify`.
        let has_events = epoll::create(epoll::CreateFlags::CLOEXEC)?;
        epoll::add(&has_events, &inotify, epoll::EventData::new_u64(0), epoll::EventFlags::IN)?;
        // A poll uses up the news of a mount. The thread has its own copy, so that it takes none from a reader.
        let waited_on = (has_events, File::open(MOUNT_TABLE)?, stop.clone());
        let (mounts, watcher) = (read_mounts(&mount_table)?, self.clone());
        let listen = move || watcher.listen(&waited_on.0, &waited_on.1, &waited_on.2);
        // Under shuttle, one of its own threads empties the queue.
        #[cfg(feature = "exploring")]
        let listen: Box<dyn FnOnce() + Send> =
            if crate::base::exploring::is_on() { Box::new(|| ()) } else { Box::new(listen) };
        let thread = run::spawn("boardcache-watch", listen)?;
        self.table.lock().start(inotify.watches(), mounts);
        Ok(Running { inotify, buffer: vec![0; 64 << 10].into(), mount_table, stop, thread })
    }

    fn listen(&self, events: &OwnedFd, mount_table: &File, stop: &OwnedFd) {
        loop {
            let mut waited_on = [
                PollFd::new(stop, PollFlags::IN),
                PollFd::new(events, PollFlags::IN),
                PollFd::new(mount_table, PollFlags::PRI),
            ];
            if rustix::event::poll(&mut waited_on, None).is_ok() && !waited_on[0].revents().is_empty() {
                return;
            }
            Error::shield(|| self.drain());
        }
    }

    /// A mount raises no event, so each record that it may concern is checked whole.
    fn follow_mounts(&self, mount_table: &File, concerned: &mut Concerned) {
        // If the table cannot be read, nothing is trusted.
        let users = self.table.lock().replace_mounts(read_mounts(mount_table).unwrap_or_default());
        for (listener, entry) in users.into_iter().filter_map(|user| user.upgrade()) {
            entry.note_events_lost();
            concerned.add(listener);
        }
    }

    fn read_events(&self, running: &mut Running, concerned: &mut Concerned) {
        let room = running.buffer.len();
        loop {
            let events = match running.inotify.read_events(&mut running.buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(_) => return,
                Ok(events) => events,
            };
            let mut most_bytes = 0;
            for event in events {
                self.note(&event, concerned);
                most_bytes += 32 + event.name.map_or(0, OsStr::len);
            }
            // A read that cannot have filled the buffer has emptied the queue, so a storm of events cannot keep us here.
            if most_bytes + LONGEST_EVENT <= room {
                return;
            }
        }
    }

    /// Gives hints for one event.
    fn note(&self, event: &Event<&OsStr>, concerned: &mut Concerned) {
        let (descriptor, mask) = (event.wd.get_watch_descriptor_id(), event.mask);
        let users = if mask.contains(EventMask::Q_OVERFLOW) {
            self.table.lock().all_users()
        } else if mask.contains(EventMask::IGNORED) {
            self.table.lock().forget(descriptor)
        } else {
            self.table.lock().users_of(descriptor)
        };
        let key = (descriptor, xxh3_64(event.name.unwrap_or_default().as_encoded_bytes()));
        for (listener, entry) in users.into_iter().filter_map(|user| user.upgrade()) {
            match event.name {
                None if mask.contains(EventMask::Q_OVERFLOW) => entry.note_events_lost(),
                // The parent's watch names it too.
                None if mask.contains(EventMask::ATTRIB | EventMask::ISDIR) => continue,
                None => {
                    entry.note_own_event();
                    listener.note_progress(key, patience(mask));
                }
                Some(name) if entry.note_event(name, happening(mask)) => {
                    if !mask.contains(EventMask::ATTRIB) && !entry.stays_open(name) {
                        listener.note_progress(key, patience(mask));
                    }
                }
                // A file that only a listing had noticed is complete, so no frame need be held back for it any longer.
                Some(_) if mask.contains(EventMask::CLOSE_WRITE) && listener.note_progress(key, None) => {}
                Some(_) => continue,
            }
            concerned.add(listener);
        }
    }
}

fn happening(mask: EventMask) -> Happening {
    if !mask.intersects(EventMask::CREATE | EventMask::DELETE | EventMask::MOVED_FROM | EventMask::MOVED_TO) {
        Happening::Altered
    } else if mask.contains(EventMask::ISDIR) {
        Happening::FolderCameOrWent
    } else {
        Happening::FileCameOrWent
    }
}

/// For how long this event is likely to be the first half of a change.
fn patience(mask: EventMask) -> Option<Duration> {
    if mask.intersects(EventMask::DELETE | EventMask::MOVED_FROM) || mask.contains(EventMask::CREATE | EventMask::ISDIR)
    {
        return Some(REPLACING);
    }
    mask.intersects(EventMask::CREATE | EventMask::MODIFY).then_some(WRITING)
}

impl Watcher for Inotify {
    fn open_account(self: Arc<Self>, most_watches: usize, stats: Arc<Counters>) -> Arc<dyn Account> {
        Arc::new(CacheWatches::new(self, most_watches, stats))
    }

    fn drain(&self) {
        let mut queue = self.queue.lock();
        let Queue::Running(running) = &mut *queue else { return };
        // One system call tells a quiet read that there is nothing to do.
        let mut polled =
            [PollFd::new(&running.inotify, PollFlags::IN), PollFd::new(&running.mount_table, PollFlags::PRI)];
        let has_failed = rustix::event::poll(&mut polled, Some(&Timespec::default())).is_err();
        let [has_events, has_mounts] = polled.map(|it| has_failed || !it.revents().is_empty());
        let mut concerned = Concerned::default();
        if has_mounts {
            self.follow_mounts(&running.mount_table, &mut concerned);
        }
        if has_events {
            self.read_events(running, &mut concerned);
        }
        for listener in concerned.0 {
            listener.report();
        }
    }

    fn is_late(&self) -> bool {
        false
    }

    fn close(&self) {
        let queue = std::mem::replace(&mut *self.queue.lock(), Queue::Closed);
        let table = std::mem::take(&mut *self.table.lock());
        drop(table);
        if let Queue::Running(running) = queue {
            let _ = rustix::io::write(&running.stop, &1u64.to_ne_bytes());
            let _ = running.thread.join();
        }
    }
}
