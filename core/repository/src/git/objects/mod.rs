//! The object store.
//!
//! libgit2 reaches this speed only through options that are global to the process, and both it and gitoxide map whole
//! packs, which then count as the host's memory. This reads packs in small blocks, through bounded caches.

mod loose;
mod object_cache;
mod open_packs;
mod pack;
mod pack_index;
mod reader;
mod unwritten;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use gix_hash::Prefix;
pub use gix_object::Kind as ObjectKind;

use super::Oid;
use crate::base::sync::{Mutex, MutexGuard};
use crate::base::{Error, ErrorExt, Map, Result, Run, Set, limits};
use pack::Pack;
use reader::Reader;
pub use reader::apply_delta;
pub use unwritten::Unwritten;

#[derive(Clone)]
pub struct Object {
    pub kind: ObjectKind,
    pub data: Vec<u8>,
}

/// Why an object could not be had.
#[derive(Clone, Debug)]
pub enum Unread {
    /// It is absent or damaged.
    Missing,
    TooLarge,
    Fault(Error),
}

impl Unread {
    fn of_io(path: &Path, error: std::io::Error) -> Self {
        let truncated = error.kind() == std::io::ErrorKind::UnexpectedEof;
        if !truncated && crate::inputs::is_fault_of_machine(&error) {
            Self::Fault(Error::io(path, error))
        } else {
            Self::Missing
        }
    }
}

const MOST_LOOKUPS: usize = 8;
/// A build that reads this many objects leaves the caches full of what no later change will ask for.
const MANY_OBJECTS: usize = 2000;

type Packs = Arc<[Arc<Pack>]>;

/// A reader with its own handle on the list of packs, since threads would contend for a shared one at every object.
#[derive(Default)]
#[repr(align(128))]
struct ReaderSlot {
    reader: Reader,
    /// With the value of `pack_changes` from before it was taken.
    packs: Option<(u64, Packs)>,
    is_lean: bool,
    /// Since the last call of [`Objects::release_full_caches`].
    lookups: usize,
}

pub struct Objects {
    pub format: gix_hash::Kind,
    /// The repository's own `objects` folder, then its alternates.
    pub folders: Vec<PathBuf>,
    pub replacements: Map<Oid, Oid>,
    packs: Mutex<Option<Packs>>,
    /// How often the list of packs has been replaced.
    pack_changes: AtomicU64,
    readers: Box<[Mutex<ReaderSlot>]>,
    unwritten: unwritten::UnwrittenSets,
}

impl Objects {
    pub fn new(format: gix_hash::Kind, folders: Vec<PathBuf>, replacements: Map<Oid, Oid>) -> Self {
        // Each reader has caches of its own, and more readers than cores would only add memory.
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(2, usize::from));
        let readers = (0..(*CORES).clamp(2, 16)).map(|_| Mutex::default()).collect();
        Self {
            format,
            folders,
            replacements,
            packs: Mutex::default(),
            pack_changes: AtomicU64::new(0),
            readers,
            unwritten: unwritten::UnwrittenSets::default(),
        }
    }

    /// The object as git shows it, with replacements applied.
    pub fn read(&self, run: &Run, id: &Oid) -> Result<Object, Unread> {
        let id = self.replaced(id);
        if id.is_empty_tree() {
            return Ok(Object { kind: ObjectKind::Tree, data: Vec::new() });
        }
        if let Some(object) = self.unwritten(id) {
            return Ok(object);
        }
        run.stats.objects_read.bump();
        self.find(id, Reader::read, |object| object)
    }

    /// The object's size, at less cost than reading it.
    pub fn size(&self, id: &Oid) -> Result<u64, Unread> {
        self.find(self.replaced(id), Reader::size, |object| object.data.len() as u64)
    }

    /// A commit or tree, without which there is no right answer.
    pub fn require(&self, run: &Run, id: &Oid, kind: ObjectKind) -> Result<Vec<u8>> {
        let (folder, remedy) = (self.folders[0].display(), "run `git fsck`, or fetch it (`git fetch --refetch`)");
        run.proceed()?;
        match self.read(run, id) {
            Ok(object) if object.kind == kind => Ok(object.data),
            Err(Unread::Fault(error)) => Err(error),
            Err(Unread::TooLarge) => Err(Error::repository(format!(
                "{kind} {id} in {folder} is larger than the limit of {}",
                limits::describe(limits::OBJECT)
            ))),
            _ => Err(Error::repository(format!(
                "{kind} {id} is missing or damaged in {folder}, as happens after pruning or in a treeless clone; {remedy}"
            ))),
        }
    }

    /// The object that is read for `id`. One that has been replaced need not be there itself.
    pub(super) fn replaced<'a>(&'a self, id: &'a Oid) -> &'a Oid {
        // Git follows at most five replacements.
        (0..5).fold(id, |id, _| self.replacements.get(id).unwrap_or(id))
    }

    fn find<T>(
        &self,
        id: &Oid,
        packed: impl Fn(&mut Reader, &Pack, u64) -> Result<T, Unread>,
        loose: impl Fn(Object) -> T,
    ) -> Result<T, Unread> {
        let ReaderSlot { reader, packs: held, is_lean, lookups } = &mut *self.reader_slot();
        *lookups += 1;
        // A repack moves an object from one place to another, so it is missing only if the packs held still meanwhile.
        for _ in 0..MOST_LOOKUPS {
            let changes = self.pack_changes.load(SeqCst);
            let (_, packs) = match held {
                Some(held) if held.0 == changes => held,
                _ => {
                    let packs = self.packs().map_err(Unread::Fault)?;
                    reader.adopt_packs(&packs, *is_lean);
                    held.insert((changes, packs))
                }
            };
            for pack in packs.iter() {
                match reader.offset_of(pack, id).and_then(|offset| packed(reader, pack, offset)) {
                    Err(Unread::Missing) => {}
                    found => return found,
                }
            }
            match reader.read_loose(&self.folders, id) {
                Err(Unread::Missing) => {}
                found => return found.map(loose),
            }
            self.rescan().map_err(Unread::Fault)?;
            if self.pack_changes.load(SeqCst) == changes {
                break;
            }
        }
        Err(Unread::Missing)
    }

    /// A thread goes back to the reader that it had last, whose caches fit its work.
    fn reader_slot(&self) -> MutexGuard<'_, ReaderSlot> {
        thread_local!(static LAST: Cell<usize> = const { Cell::new(0) });
        for slot in [LAST.get()].into_iter().chain(0..self.readers.len()) {
            if let Some(reader) = self.readers[slot].try_lock() {
                LAST.set(slot);
                return reader;
            }
        }
        self.readers[LAST.get()].lock()
    }

    /// Frees the caches, after a build that filled them with what will not be asked for again. Only a first walk of
    /// the history needs their full size, so from now on they are smaller.
    pub fn release_full_caches(&self) {
        let mut slots: Vec<_> = self.readers.iter().filter_map(Mutex::try_lock).collect();
        if slots.iter_mut().map(|slot| std::mem::take(&mut slot.lookups)).sum::<usize>() > MANY_OBJECTS {
            slots.iter_mut().for_each(|slot| **slot = ReaderSlot { is_lean: true, ..ReaderSlot::default() });
        }
    }

    fn packs(&self) -> Result<Packs> {
        let known = self.packs.lock().clone();
        known.map_or_else(|| self.rescan(), Ok)
    }

    /// Lists the packs again.
    pub fn rescan(&self) -> Result<Packs> {
        let mut known = self.packs.lock();
        let old = known.clone().unwrap_or_default();
        let found = pack::list(&self.folders, self.format, &old)?;
        let unchanged = known.is_some() && found.iter().map(Arc::as_ptr).eq(old.iter().map(Arc::as_ptr));
        if !unchanged {
            // An idle reader may hold the old list for a long time.
            let remaining: Set<u32> = found.iter().map(|pack| pack.serial).collect();
            old.iter().filter(|pack| !remaining.contains(&pack.serial)).for_each(|pack| open_packs::close(pack));
        }
        self.pack_changes.fetch_add(u64::from(!unchanged), SeqCst);
        Ok(if unchanged { old } else { known.insert(found.into()).clone() })
    }

    pub fn packed_with_prefix(&self, prefix: Prefix) -> Result<Vec<Oid>> {
        let mut found = Vec::new();
        for pack in self.packs()?.iter() {
            match pack.index.with_prefix(prefix) {
                Ok(ids) => found.extend(ids),
                Err(Unread::Fault(error)) => return Err(error),
                // The pack has gone, which the record of its folder will show.
                Err(_) => {}
            }
        }
        Ok(found)
    }
}
