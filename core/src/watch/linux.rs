//! inotify. The kernel queues an event before the call that caused it returns, so emptying the queue under one lock is
//! enough to know of every finished write.

use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use inotify::{Event, EventMask, WatchDescriptor, WatchMask, Watches};
use rustix::event::{EventfdFlags, PollFd, PollFlags};
use xxhash_rust::xxh3::xxh3_64;

use super::{OnEvents, Watcher};
use crate::base::stats::Counters;
use crate::base::sync::Mutex;
use crate::base::{Error, Map, Shared, run};
use crate::inputs::{Entry, FolderWatcher, Happening, Node};
use crate::scheduler::Lane;

/// How long a file that is open for writing may hold a frame back.
const WRITING: Duration = Duration::from_millis(50);
/// The same for a name that went, as editors and git remove a file before writing it anew, and for a new folder.
const REPLACING: Duration = Duration::from_millis(5);
const LONGEST_EVENT: usize = 16 + 256;

/// The `f_type` of file systems that other machines can write to: NFS, SMB, CIFS, SMB2, FUSE, 9P, Ceph, AFS, Coda,
/// Lustre, GFS2, OCFS2, GPFS and VirtualBox's shared folders.
const SILENT_FILE_SYSTEMS: [u32; 14] = [
    0x6969,
    0x517b,
    0xff53_4d42,
    0xfe53_4d42,
    0x6573_5546,
    0x0102_1997,
    0x00c3_6400,
    0x5346_414f,
    0x7375_7245,
    0x0bd0_0bd0,
    0x0116_1970,
    0x7461_636f,
    0x4750_4653,
    0x786f_4256,
];

pub struct Inotify {
    /// `None` once closed.
    queue: Mutex<Option<Queue>>,
    table: Mutex<Table>,
    stop: OwnedFd,
    thread: Mutex<Option<JoinHandle<()>>>,
    most_watches: usize,
    stats: Arc<Counters>,
    on_events: OnEvents,
}

struct Queue {
    inotify: inotify::Inotify,
    buffer: Box<[u8]>,
    /// For each lane, the names that are in the middle of a change, and until when that is believed.
    unsettled: [Map<(i32, u64), Instant>; 2],
}

struct Table {
    watches: Option<Watches>,
    /// One folder has one descriptor, by whatever path and lane it is reached.
    folders: Map<i32, Vec<(u64, Lane, Weak<Node>)>>,
    serial: u64,
    silent_devices: Map<u64, bool>,
}

impl Inotify {
    pub fn start(most_watches: usize, stats: Arc<Counters>, on_events: OnEvents) -> io::Result<Arc<Self>> {
        let inotify = inotify::Inotify::init()?;
        let events = inotify.as_fd().try_clone_to_owned()?;
        let table = Table {
            watches: Some(inotify.watches()),
            folders: Map::default(),
            serial: 0,
            silent_devices: Map::default(),
        };
        let watcher = Arc::new(Self {
            queue: Mutex::new(Some(Queue { inotify, buffer: vec![0; 64 << 10].into(), unsettled: Default::default() })),
            table: Mutex::new(table),
            stop: rustix::event::eventfd(0, EventfdFlags::CLOEXEC)?,
            thread: Mutex::default(),
            most_watches,
            stats,
            on_events,
        });
        let own = watcher.clone();
        *watcher.thread.lock() = Some(run::spawn("boardcache-watch", move || own.listen(&events))?);
        Ok(watcher)
    }

    fn listen(&self, events: &OwnedFd) {
        loop {
            let mut descriptors = [PollFd::new(events, PollFlags::IN), PollFd::new(&self.stop, PollFlags::IN)];
            if rustix::event::poll(&mut descriptors, None).is_ok() && !descriptors[1].revents().is_empty() {
                return;
            }
            Error::shield(|| self.drain());
        }
    }

    /// Gives hints for one event, and diagnostics in `concerned` the lanes that have read what it is about.
    fn note(&self, event: &Event<&OsStr>, unsettled: &mut [Map<(i32, u64), Instant>; 2], concerned: &mut [bool; 2]) {
        let (descriptor, mask) = (event.wd.get_watch_descriptor_id(), event.mask);
        let folders: Vec<_> = {
            let mut table = self.table.lock();
            match mask {
                _ if mask.contains(EventMask::Q_OVERFLOW) => table.folders.values().flatten().cloned().collect(),
                _ if mask.contains(EventMask::IGNORED) => {
                    table.folders.remove(&descriptor).inspect(|_| self.stats.watches.lower()).unwrap_or_default()
                }
                _ => table.folders.get(&descriptor).cloned().unwrap_or_default(),
            }
        };
        for (lane, folder) in
            folders.into_iter().filter_map(|(_, lane, folder)| Some((lane as usize, Shared(folder.upgrade()?))))
        {
            let key = (descriptor, xxh3_64(event.name.unwrap_or_default().as_encoded_bytes()));
            match event.name {
                None if mask.contains(EventMask::Q_OVERFLOW) => folder.note_events_lost(),
                // The parent's watch names it too.
                None if mask.contains(EventMask::ATTRIB) => continue,
                None => folder.note_own_event(),
                Some(name) if folder.note_event(name, happening(mask)) => {
                    match patience(mask) {
                        Some(patience) => unsettled[lane].insert(key, Instant::now() + patience),
                        None if mask.contains(EventMask::ATTRIB) => None,
                        None => unsettled[lane].remove(&key),
                    };
                }
                // A file that only a listing had noticed is complete, so that lane need not be held back any longer.
                Some(_) if mask.contains(EventMask::CLOSE_WRITE) && unsettled[lane].remove(&key).is_some() => {}
                Some(_) => continue,
            }
            concerned[lane] = true;
        }
    }

    fn add(&self, folder: &Entry, device: u64, lane: Lane) -> Result<Option<(WatchDescriptor, u64)>, String> {
        let mask = WatchMask::CREATE
            | WatchMask::DELETE
            | WatchMask::MOVE
            | WatchMask::MODIFY
            | WatchMask::CLOSE_WRITE
            | WatchMask::ATTRIB;
        let mask = mask
            | WatchMask::DELETE_SELF
            | WatchMask::MOVE_SELF
            | WatchMask::ONLYDIR
            | WatchMask::DONT_FOLLOW
            | WatchMask::EXCL_UNLINK;
        let table = &mut *self.table.lock();
        let Some(watches) = &mut table.watches else { return Ok(None) };
        if *table.silent_devices.entry(device).or_insert_with(|| is_silent(folder.path())) {
            return Err("it is on a file system that other machines can write to".into());
        }
        let descriptor = match watches.add(folder.path(), mask) {
            Ok(descriptor) => descriptor,
            // It has just gone, and its parent's watch says so.
            Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ENOTDIR)) => return Ok(None),
            Err(error) if error.raw_os_error() == Some(libc::ENOSPC) => {
                return Err("fs.inotify.max_user_watches is used up".into());
            }
            Err(error) => return Err(error.to_string()),
        };
        let id = descriptor.get_watch_descriptor_id();
        if !table.folders.contains_key(&id) {
            if table.folders.len() >= self.most_watches {
                let _ = watches.remove(descriptor);
                return Err(format!("the limit of {} watches is used up", self.most_watches));
            }
            self.stats.watches.bump();
        }
        table.serial += 1;
        table.folders.entry(id).or_default().push((table.serial, lane, Arc::downgrade(&folder.0)));
        Ok(Some((descriptor, table.serial)))
    }
}

fn is_silent(folder: &Path) -> bool {
    rustix::fs::statfs(folder).is_ok_and(|system| SILENT_FILE_SYSTEMS.contains(&(system.f_type as u32)))
}

fn happening(mask: EventMask) -> Happening {
    match mask.intersects(EventMask::CREATE | EventMask::DELETE | EventMask::MOVED_FROM | EventMask::MOVED_TO) {
        false => Happening::Altered,
        true if mask.contains(EventMask::ISDIR) => Happening::FolderCameOrWent,
        true => Happening::FileCameOrWent,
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
    fn sentry(self: Arc<Self>, lane: Lane) -> Arc<dyn FolderWatcher> {
        Arc::new(LaneWatcher { watcher: self, lane })
    }

    fn drain(&self) {
        let mut queue = self.queue.lock();
        let Some(Queue { inotify, buffer, unsettled }) = &mut *queue else { return };
        let (mut concerned, room) = ([false; 2], buffer.len());
        // A read that cannot have filled the buffer has emptied the queue, so a storm of events cannot keep us here.
        let mut may_hold_more = true;
        while may_hold_more {
            may_hold_more = match inotify.read_events(buffer) {
                Err(error) => error.kind() == io::ErrorKind::Interrupted,
                Ok(events) => {
                    let noted = events.inspect(|event| self.note(event, unsettled, &mut concerned));
                    noted.map(|event| 32 + event.name.map_or(0, OsStr::len)).sum::<usize>() + LONGEST_EVENT > room
                }
            };
        }
        for lane in Lane::BOTH.into_iter().filter(|&lane| concerned[lane as usize]) {
            let (now, unsettled) = (Instant::now(), &mut unsettled[lane as usize]);
            unsettled.retain(|_, until| *until > now);
            (self.on_events)(lane, unsettled.values().max().copied());
        }
    }

    fn close(&self) {
        let _ = rustix::io::write(&self.stop, &1u64.to_ne_bytes());
        let thread = self.thread.lock().take();
        thread.map(JoinHandle::join);
        let mut table = self.table.lock();
        table.folders.drain().for_each(|_| self.stats.watches.lower());
        table.watches = None;
        drop(table);
        self.queue.lock().take();
    }
}

struct LaneWatcher {
    watcher: Arc<Inotify>,
    lane: Lane,
}

impl FolderWatcher for LaneWatcher {
    fn watch(&self, folder: &Entry, device: u64) -> Result<Box<dyn Send + Sync>, String> {
        let added = self.watcher.add(folder, device, self.lane)?;
        Ok(Box::new(added.map(|(descriptor, serial)| Guard { watcher: self.watcher.clone(), descriptor, serial })))
    }
}

struct Guard {
    watcher: Arc<Inotify>,
    descriptor: WatchDescriptor,
    serial: u64,
}

impl Drop for Guard {
    fn drop(&mut self) {
        let (table, id) = (&mut *self.watcher.table.lock(), self.descriptor.get_watch_descriptor_id());
        let Some(users) = table.folders.get_mut(&id) else { return };
        users.retain(|(serial, ..)| *serial != self.serial);
        if users.is_empty() {
            table.folders.remove(&id);
            self.watcher.stats.watches.lower();
            let _ = table.watches.as_mut().map(|watches| watches.remove(self.descriptor.clone()));
        }
    }
}
