//! Events from the `notify` crate, which on macOS are those of FSEvents.
//!
//! They come some time after the write, and nothing says when all have come. So they only wake subscribers, and a fresh
//! read checks the disk. The system watches whole subtrees, and allows few, so there is one *root* for each outermost
//! area. What lies outside every area, such as the folders above the project, is polled.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use notify::event::{CreateKind, ModifyKind, RemoveKind};
use notify::{Event, EventKind};

use super::roots::{self, Batch, Roots};
use super::{Account, OnEvents, Priority, Watcher};
use crate::base::stats::Counters;
use crate::base::sync::Mutex;
use crate::base::{Map, Shared, text};
use crate::inputs::{Areas, Entry, EntryWatcher, Happening, Node, Refusal, Watched};

/// No event says that a writer has finished, so a frame waits until there has been none for this long.
const QUIET: Duration = Duration::from_millis(5);

/// The process in which the system's event source was first used, or 0.
static USED_IN: AtomicU32 = AtomicU32::new(0);

/// Apple's frameworks may crash in the child of a fork if the parent has used them, and the parent's threads are gone.
fn is_child_of_user() -> bool {
    ![0, std::process::id()].contains(&USED_IN.load(Relaxed))
}

#[derive(Default)]
pub struct Portable(Mutex<Listeners>);

/// Dropping an entry locks the table, so nothing in it holds one, and none is upgraded under its lock.
#[derive(Default)]
struct Listeners {
    roots: Roots,
    /// By the folded path, since an event may spell a folder otherwise than we do.
    users: Map<Arc<[u8]>, Vec<User>>,
    /// The accounts that are open, by their ids.
    accounts: Map<u64, Usage>,
    last_serial: u64,
}

struct Usage {
    /// How many users it has below each root.
    roots: Map<Arc<Path>, usize>,
    most_roots: usize,
    stats: Arc<Counters>,
}

#[derive(Clone)]
struct User {
    serial: u64,
    account: u64,
    root: Arc<Path>,
    listener: Weak<Listener>,
    entry: Weak<Node>,
}

impl Listeners {
    fn users_of(&self, folder: &Path) -> Vec<User> {
        self.users.get(&*text::folded(folder.as_os_str().as_bytes())).cloned().unwrap_or_default()
    }

    fn remove_users(&mut self, folder: &[u8], is_leaving: impl Fn(&User) -> bool) {
        let Some(users) = self.users.get_mut(folder) else { return };
        for user in users.extract_if(.., |user| is_leaving(user)) {
            let Some(usage) = self.accounts.get_mut(&user.account) else { continue };
            let Some(count) = usage.roots.get_mut(&user.root) else { continue };
            *count -= 1;
            if *count == 0 {
                usage.roots.remove(&user.root);
                usage.stats.watches.lower();
                if self.accounts.values().all(|usage| !usage.roots.contains_key(&user.root)) {
                    self.roots.remove(&user.root);
                }
            }
        }
        if users.is_empty() {
            self.users.remove(folder);
        }
    }
}

impl Portable {
    /// `None` where polling has to do.
    pub fn if_usable() -> Option<Arc<dyn Watcher>> {
        if roots::is_supported() && !is_child_of_user() { Some(Arc::new(Self::default())) } else { None }
    }

    fn deliver(&self, batch: Batch) {
        let mut concerned: Vec<Arc<Listener>> = Vec::new();
        let mut tell = |users: Vec<User>, is_news: &dyn Fn(&Entry) -> bool| {
            for user in users {
                if let Some((listener, entry)) = user.listener.upgrade().zip(user.entry.upgrade())
                    && is_news(&Shared(entry))
                    && !concerned.iter().any(|other| Arc::ptr_eq(other, &listener))
                {
                    concerned.push(listener);
                }
            }
        };
        if batch.events.iter().any(|event| happening(event) == Happening::FolderCameOrWent) {
            self.0.lock().roots.await_new_folders();
        }
        if batch.has_lost_some || batch.events.iter().any(Event::need_rescan) {
            let everyone = self.0.lock().users.values().flatten().cloned().collect();
            tell(everyone, &|entry| {
                entry.note_events_lost();
                true
            });
        }
        for event in &batch.events {
            let happening = happening(event);
            for path in &event.paths {
                if let Some((folder, name)) = path.parent().zip(path.file_name()) {
                    let of_folder = self.0.lock().users_of(folder);
                    tell(of_folder, &|entry| entry.note_event(name, happening));
                }
                // The folder above a root has no users to pass this on.
                if happening == Happening::FolderCameOrWent {
                    let of_path = self.0.lock().users_of(path);
                    tell(of_path, &|entry| {
                        entry.note_own_event();
                        true
                    });
                }
            }
        }
        for listener in concerned {
            (listener.on_events)(Some(Instant::now() + QUIET));
        }
    }
}

fn happening(event: &Event) -> Happening {
    match event.kind {
        EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)) => Happening::Altered,
        EventKind::Create(CreateKind::File) | EventKind::Remove(RemoveKind::File) => Happening::FileCameOrWent,
        // A rename does not say what was renamed. This one has the most looked at.
        _ => Happening::FolderCameOrWent,
    }
}

impl Watcher for Portable {
    fn open_account(self: Arc<Self>, most_watches: usize, stats: Arc<Counters>) -> Arc<dyn Account> {
        let mut table = self.0.lock();
        table.last_serial += 1;
        let id = table.last_serial;
        table.accounts.insert(id, Usage { roots: Map::default(), most_roots: most_watches, stats });
        drop(table);
        Arc::new(CacheRoots { id, watcher: self })
    }

    fn drain(&self) {}

    fn is_late(&self) -> bool {
        true
    }

    fn close(&self) {
        let table = std::mem::take(&mut *self.0.lock());
        table.roots.close();
    }
}

struct CacheRoots {
    id: u64,
    watcher: Arc<Portable>,
}

impl Account for CacheRoots {
    /// A cache reads its project first, so that has its roots before the cache's sessions ask for theirs.
    fn for_inputs(self: Arc<Self>, _: Priority, on_events: OnEvents) -> Arc<dyn EntryWatcher> {
        Arc::new(Arc::new(Listener { account: self, on_events }))
    }

    fn close(&self) {
        let mut table = self.watcher.0.lock();
        for folder in Vec::from_iter(table.users.keys().cloned()) {
            table.remove_users(&folder, |user| user.account == self.id);
        }
        table.accounts.remove(&self.id);
    }
}

/// Receives the events for one record.
struct Listener {
    account: Arc<CacheRoots>,
    on_events: OnEvents,
}

impl EntryWatcher for Arc<Listener> {
    fn watch(&self, entry: &Entry, areas: &Areas) -> Watched {
        let Some(root) = areas.outermost(entry.path()) else { return Watched::Polled };
        let (account, watcher) = (self.account.id, &self.account.watcher);
        let table = &mut *watcher.0.lock();
        let Some(usage) = table.accounts.get_mut(&account) else { return Watched::Polled };
        let known = usage.roots.get_key_value(root).map(|(root, _)| root.clone());
        if known.is_none() && usage.roots.len() >= usage.most_roots {
            return Watched::Refused(Refusal::past_own_limit(usage.most_roots));
        }
        // The top folder is watched anew when it may have been replaced by another.
        if known.is_none() || entry.path() == root {
            USED_IN.store(std::process::id(), Relaxed);
            let watcher = watcher.clone();
            if let Err(instead) = table.roots.add(root, move |batch| watcher.deliver(batch)) {
                return instead.map_or(Watched::Polled, Watched::Refused);
            }
        }
        usage.stats.watches.add(u64::from(known.is_none()));
        let root = known.unwrap_or_else(|| root.into());
        *usage.roots.entry(root.clone()).or_default() += 1;
        table.last_serial += 1;
        let (serial, folder) = (table.last_serial, Arc::from(text::folded(entry.path().as_os_str().as_bytes())));
        let user = User { serial, account, root, listener: Arc::downgrade(self), entry: Arc::downgrade(&entry.0) };
        table.users.entry(Arc::clone(&folder)).or_default().push(user);
        Watched::Until(Box::new(Guard { watcher: watcher.clone(), folder, serial }))
    }

    fn is_mount_point(&self, _: &Path) -> bool {
        false
    }

    fn is_late(&self) -> bool {
        self.account.watcher.is_late()
    }
}

struct Guard {
    watcher: Arc<Portable>,
    folder: Arc<[u8]>,
    serial: u64,
}

impl Drop for Guard {
    fn drop(&mut self) {
        // The child of a fork may drop a board that it inherited.
        if !is_child_of_user() {
            self.watcher.0.lock().remove_users(&self.folder, |user| user.serial == self.serial);
        }
    }
}
