//! Who watches what. The kernel has one watch for a folder, however many caches, records and paths lead to it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use inotify::{WatchDescriptor, WatchMask, Watches};

use super::inotify::Inotify;
use super::mounts::Mounts;
use super::{Account, OnEvents, Priority, Watcher};
use crate::base::stats::Counters;
use crate::base::sync::Mutex;
use crate::base::{Map, Set, Shared};
use crate::inputs::{Areas, Entry, EntryWatcher, Node, Refusal, Watched};

const EVENTS: WatchMask = WatchMask::CREATE
    .union(WatchMask::DELETE)
    .union(WatchMask::MOVE)
    .union(WatchMask::MODIFY)
    .union(WatchMask::CLOSE_WRITE)
    .union(WatchMask::ATTRIB)
    .union(WatchMask::DELETE_SELF)
    .union(WatchMask::MOVE_SELF)
    .union(WatchMask::DONT_FOLLOW)
    .union(WatchMask::EXCL_UNLINK);

/// Dropping an entry locks the table, so nothing in it holds one, and none is upgraded under its lock.
#[derive(Default)]
pub struct WatchTable {
    /// `None` unless inotify is running.
    kernel: Option<Watches>,
    mounts: Mounts,
    watches: Map<i32, (WatchDescriptor, Vec<User>)>,
    /// The watches that only sessions use. The kernel counts descriptors up, so the last is the newest.
    of_sessions: BTreeSet<i32>,
    /// The accounts that are open, by their ids.
    accounts: Map<u64, Usage>,
    last_serial: u64,
}

struct Usage {
    watches: usize,
    /// The watches that this account uses only for sessions.
    of_sessions: BTreeSet<i32>,
    stats: Arc<Counters>,
}

enum Failure {
    SystemLimit,
    AccountLimit,
    Other(Refusal),
}

#[derive(Clone)]
pub struct User {
    serial: u64,
    account: u64,
    priority: Priority,
    listener: Weak<Listener>,
    entry: Weak<Node>,
    path: Arc<Path>,
}

impl User {
    pub fn upgrade(&self) -> Option<(Arc<Listener>, Entry)> {
        Some((self.listener.upgrade()?, Shared(self.entry.upgrade()?)))
    }
}

impl WatchTable {
    pub fn start(&mut self, kernel: Watches, mounts: Mounts) {
        (self.kernel, self.mounts) = (Some(kernel), mounts);
    }

    pub fn users_of(&self, descriptor: i32) -> Vec<User> {
        self.watches.get(&descriptor).map(|(_, users)| users.clone()).unwrap_or_default()
    }

    pub fn all_users(&self) -> Vec<User> {
        self.watches.values().flat_map(|(_, users)| users).cloned().collect()
    }

    /// For a watch that the kernel has ended. Gives its users.
    pub fn forget(&mut self, descriptor: i32) -> Vec<User> {
        let users = self.users_of(descriptor);
        self.remove_users(descriptor, |_| true);
        users
    }

    /// Gives the users that are at, below or directly above a place that has changed.
    pub fn replace_mounts(&mut self, mounts: Mounts) -> Vec<User> {
        let old = std::mem::replace(&mut self.mounts, mounts);
        let places = old.differences(&self.mounts);
        let is_near = |path: &Path| places.iter().any(|place| path.starts_with(place) || place.parent() == Some(path));
        self.watches.values().flat_map(|(_, users)| users).filter(|user| is_near(&user.path)).cloned().collect()
    }

    fn remove_users(&mut self, descriptor: i32, is_leaving: impl Fn(&User) -> bool) {
        let Some((_, users)) = self.watches.get_mut(&descriptor) else { return };
        let left: Set<u64> = users.extract_if(.., |user| is_leaving(user)).map(|user| user.account).collect();
        for account in left.iter().filter(|&&account| users.iter().all(|user| user.account != account)) {
            if let Some(usage) = self.accounts.get_mut(account) {
                usage.watches -= 1;
                usage.stats.watches.lower();
            }
        }
        let is_unused = users.is_empty();
        for account in left {
            self.sort_by_priority(descriptor, account);
        }
        if is_unused
            && let Some((watch, _)) = self.watches.remove(&descriptor)
            && let Some(kernel) = &mut self.kernel
        {
            let _ = kernel.remove(watch);
        }
    }

    /// Brings both `of_sessions` up to date, after the account's users of this watch have changed.
    fn sort_by_priority(&mut self, descriptor: i32, account: u64) {
        let Some((_, users)) = self.watches.get(&descriptor) else { return };
        let sort = |of_sessions: &mut BTreeSet<i32>, counts: &dyn Fn(&&User) -> bool| {
            let mut users = users.iter().filter(counts).peekable();
            if users.peek().is_some() && users.all(|user| user.priority == Priority::Session) {
                of_sessions.insert(descriptor);
            } else {
                of_sessions.remove(&descriptor);
            }
        };
        sort(&mut self.of_sessions, &|_| true);
        if let Some(usage) = self.accounts.get_mut(&account) {
            sort(&mut usage.of_sessions, &|user| user.account == account);
        }
    }

    /// Frees one watch that only sessions use: the account's share in it, or with `None` all of it. Gives the users
    /// that lose it. The newest goes first, so that the losses fall on few sessions, and on their innermost folders.
    fn take_from_sessions(&mut self, account: Option<u64>) -> Vec<User> {
        let newest = match account {
            Some(account) => self.accounts.get(&account).and_then(|usage| usage.of_sessions.last()),
            None => self.of_sessions.last(),
        };
        let Some(&descriptor) = newest else { return Vec::new() };
        let is_leaving = |user: &User| account.is_none_or(|account| user.account == account);
        let users = self.users_of(descriptor).into_iter().filter(is_leaving).collect();
        self.remove_users(descriptor, is_leaving);
        users
    }

    /// Gives the descriptor and the user's serial. `None` if there is nothing to watch.
    fn add(
        &mut self,
        listener: &Arc<Listener>,
        entry: &Entry,
        priority: Priority,
    ) -> Result<Option<(i32, u64)>, Failure> {
        let account = &listener.account;
        let (Some(kernel), Some(usage)) = (&mut self.kernel, self.accounts.get_mut(&account.id)) else {
            return Ok(None);
        };
        if let Some(cause) = self.mounts.distrust(entry.path()) {
            return Err(Failure::Other(Refusal::new(cause, "move it to a local disk")));
        }
        let watch = match kernel.add(entry.path(), EVENTS) {
            Ok(watch) => watch,
            // It has just gone, and its parent's watch says so.
            Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ENOTDIR)) => return Ok(None),
            Err(error) if error.raw_os_error() == Some(libc::ENOSPC) => return Err(Failure::SystemLimit),
            Err(error) => return Err(Failure::Other(Refusal::new(error.to_string(), "make it readable"))),
        };
        let descriptor = watch.get_watch_descriptor_id();
        let (_, users) = self.watches.entry(descriptor).or_insert((watch, Vec::new()));
        if users.iter().all(|user| user.account != account.id) {
            if usage.watches >= account.most_watches {
                self.remove_users(descriptor, |_| false);
                return Err(Failure::AccountLimit);
            }
            usage.watches += 1;
            usage.stats.watches.bump();
        }
        self.last_serial += 1;
        users.push(User {
            serial: self.last_serial,
            account: account.id,
            priority,
            listener: Arc::downgrade(listener),
            entry: Arc::downgrade(&entry.0),
            path: entry.path().into(),
        });
        self.sort_by_priority(descriptor, account.id);
        Ok(Some((descriptor, self.last_serial)))
    }
}

pub struct CacheWatches {
    id: u64,
    watcher: Arc<Inotify>,
    most_watches: usize,
}

impl CacheWatches {
    pub fn new(watcher: Arc<Inotify>, most_watches: usize, stats: Arc<Counters>) -> Self {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let id = LAST_ID.fetch_add(1, Relaxed);
        watcher.table.lock().accounts.insert(id, Usage { watches: 0, of_sessions: BTreeSet::new(), stats });
        Self { id, watcher, most_watches }
    }
}

impl Account for CacheWatches {
    fn for_inputs(self: Arc<Self>, priority: Priority, on_events: OnEvents) -> Arc<dyn EntryWatcher> {
        Arc::new(Arc::new(Listener { account: self, priority, on_events, unfinished: Mutex::default() }))
    }

    fn close(&self) {
        let mut table = self.watcher.table.lock();
        let has_own = |users: &[User]| users.iter().any(|user| user.account == self.id);
        let descriptors =
            Vec::from_iter(table.watches.iter().filter(|(_, (_, users))| has_own(users)).map(|(id, _)| *id));
        for descriptor in descriptors {
            table.remove_users(descriptor, |user| user.account == self.id);
        }
        table.accounts.remove(&self.id);
    }
}

/// Receives the events for one record.
pub struct Listener {
    account: Arc<CacheWatches>,
    priority: Priority,
    on_events: OnEvents,
    /// The names that are in the middle of a change, each with its folder's watch, and until when that is believed.
    unfinished: Mutex<Map<(i32, u64), Instant>>,
}

impl Listener {
    /// Says that a change of this name goes on for a while, or with `None` that it is over. Returns whether one was
    /// going on.
    pub fn note_progress(&self, name: (i32, u64), patience: Option<Duration>) -> bool {
        match patience {
            Some(patience) => self.unfinished.lock().insert(name, Instant::now() + patience).is_some(),
            None => self.unfinished.lock().remove(&name).is_some(),
        }
    }

    pub fn report(&self) {
        let (mut unfinished, now) = (self.unfinished.lock(), Instant::now());
        unfinished.retain(|_, until| *until > now);
        (self.on_events)(unfinished.values().max().copied());
    }
}

impl EntryWatcher for Arc<Listener> {
    fn watch(&self, entry: &Entry, areas: &Areas) -> Watched {
        let watcher = &self.account.watcher;
        let is_running = watcher.table.lock().kernel.is_some();
        if !is_running && let Err(refusal) = watcher.ensure_running() {
            return Watched::Refused(refusal);
        }
        let priority = if areas.session_of(entry.path()).is_some() { Priority::Session } else { self.priority };
        let mut added = watcher.table.lock().add(self, entry, priority);
        if priority == Priority::Project && matches!(added, Err(Failure::SystemLimit | Failure::AccountLimit)) {
            let account = matches!(added, Err(Failure::AccountLimit)).then_some(self.account.id);
            added = watcher.take_watches(|table| (table.take_from_sessions(account), table.add(self, entry, priority)));
        }
        match added {
            Ok(added) => {
                let guard = added.map(|(descriptor, serial)| Guard { watcher: watcher.clone(), descriptor, serial });
                Watched::Until(Box::new(guard))
            }
            Err(Failure::SystemLimit) => Watched::Refused(Refusal::new(
                "fs.inotify.max_user_watches is used up",
                "raise that limit with `sysctl`, or close some sessions",
            )),
            Err(Failure::AccountLimit) => Watched::Refused(Refusal::past_own_limit(self.account.most_watches)),
            Err(Failure::Other(refusal)) => Watched::Refused(refusal),
        }
    }

    fn is_late(&self) -> bool {
        self.account.watcher.is_late()
    }

    fn is_mount_point(&self, file: &Path) -> bool {
        self.account.watcher.table.lock().mounts.is_mount_point(file)
    }
}

struct Guard {
    watcher: Arc<Inotify>,
    descriptor: i32,
    serial: u64,
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.watcher.table.lock().remove_users(self.descriptor, |user| user.serial == self.serial);
    }
}
