//! One thread's means of reading objects: an inflater, and caches of blocks and of delta bases.

use std::borrow::Cow;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;

use gix_pack::data::Entry;
use gix_pack::data::entry::Header;
use libdeflater::Decompressor;

use super::object_cache::{ObjectCache, Place};
use super::pack::Pack;
use super::{Object, ObjectKind, Unread, loose, open_packs};
use crate::base::limits;
use crate::base::maps::Recent;
use crate::git::Oid;

const BLOCK: u64 = 4 << 10;
/// The trees that are in use at one time grow with the repository, and so must the cache that holds their delta chains.
const CACHE_BYTES_PER_OBJECT: usize = 12;
const SMALLEST_CACHE: usize = 1 << 20;
const LARGEST_CACHE: usize = 16 << 20;
/// The steps of a chain of large blobs would push all else out, so only its ends are kept.
const LARGEST_STEP_KEPT: usize = 24 << 10;
const SMALL_ENTRY: usize = 16 << 10;
const REMEMBERED_OFFSETS: usize = 2048;
/// Git writes chains of at most 4,095 deltas.
const LONGEST_CHAIN: usize = 10_000;

pub struct Reader {
    inflater: Option<Decompressor>,
    blocks: Recent<(u32, u64), Arc<Vec<u8>>>,
    objects: ObjectCache,
    /// Large objects that are stored whole. Inflating one costs as much as applying dozens of deltas to it.
    large_bases: Recent<(u32, u64), Arc<Object>>,
    /// Ids that were found lately, each in the slot of its first bytes, with their packs and offsets. A walk of history
    /// reads every tree twice, and the index of a pack is too large for the processor's cache.
    offsets: Vec<Option<(Oid, u32, u64)>>,
    /// The bytes last fetched.
    window: Vec<u8>,
    /// Small entries are inflated into this, since asking the allocator for zeroed memory costs more than they do.
    inflated: Vec<u8>,
}

enum Base {
    Small(Object),
    Large(Arc<Object>),
}

impl Default for Reader {
    fn default() -> Self {
        let (blocks, objects) = (Recent::new(0), ObjectCache::default());
        Self {
            inflater: None,
            blocks,
            objects,
            large_bases: Recent::new(0),
            offsets: Vec::new(),
            window: Vec::new(),
            inflated: Vec::new(),
        }
    }
}

impl Reader {
    /// Sizes the caches for these packs.
    pub fn adopt_packs(&mut self, packs: &[Arc<Pack>], is_lean: bool) {
        let objects: usize = packs.iter().map(|pack| pack.index.len() as usize).sum();
        let ample = (objects * CACHE_BYTES_PER_OBJECT).clamp(SMALLEST_CACHE, LARGEST_CACHE);
        let budget = if is_lean { ample / 2 } else { ample };
        (self.blocks.budget, self.large_bases.budget, self.objects.budget) = (budget / 4, budget, budget);
    }

    pub fn offset_of(&mut self, pack: &Pack, id: &Oid) -> Result<u64, Unread> {
        self.offsets.resize(REMEMBERED_OFFSETS, None);
        let lead = u16::from_le_bytes([id.as_bytes()[0], id.as_bytes()[1]]);
        let slot = &mut self.offsets[usize::from(lead) % REMEMBERED_OFFSETS];
        if let Some((known, serial, offset)) = slot
            && (*serial, &*known) == (pack.serial, id)
        {
            return Ok(*offset);
        }
        let offset = pack.index.offset_of(id)?;
        *slot = Some((*id, pack.serial, offset));
        Ok(offset)
    }

    pub fn read_loose(&mut self, folders: &[PathBuf], id: &Oid) -> Result<Object, Unread> {
        let place = Place::Loose(Box::new(*id));
        if let Some(object) = self.objects.get(&place) {
            return Ok(object);
        }
        let inflater = self.inflater.get_or_insert_default();
        let mut attempts = folders.iter().map(|folder| loose::read(folder, id, inflater));
        let object = attempts.find(|found| !matches!(found, Err(Unread::Missing))).unwrap_or(Err(Unread::Missing))?;
        self.objects.put(place, &object);
        Ok(object)
    }

    pub fn read(&mut self, pack: &Pack, mut offset: u64) -> Result<Object, Unread> {
        // Down the chain of deltas, to an object that is at hand or is stored whole.
        let mut deltas = Vec::new();
        let base = loop {
            let place = Place::Packed(pack.serial, offset);
            if let Some(object) = self.objects.get(&place) {
                break Base::Small(object);
            }
            let entry = self.entry(pack, offset)?;
            let base_offset = match entry.header {
                _ if deltas.len() == LONGEST_CHAIN => None,
                Header::OfsDelta { base_distance } => offset.checked_sub(base_distance),
                // A pack on disk holds the bases of all its deltas.
                Header::RefDelta { base_id } => Some(pack.index.offset_of(&base_id)?),
                _ => break self.read_whole(pack, offset, &entry)?,
            };
            deltas.push((place, entry));
            offset = base_offset.ok_or(Unread::Missing)?;
        };
        let (mut object, mut large) = match base {
            Base::Small(object) => (object, None),
            Base::Large(object) if deltas.is_empty() => return Ok(Arc::unwrap_or_clone(object)),
            Base::Large(object) => (Object { kind: object.kind, data: Vec::new() }, Some(object)),
        };
        let mut spare = Vec::new();
        while let Some((place, entry)) = deltas.pop() {
            let source = large.as_deref().unwrap_or(&object);
            let next = apply_delta(&source.data, &self.inflate(pack, &entry)?, spare)?;
            (spare, large) = (std::mem::replace(&mut object.data, next), None);
            if deltas.is_empty() || object.data.len() <= LARGEST_STEP_KEPT {
                self.objects.put(place, &object);
            }
        }
        Ok(object)
    }

    fn read_whole(&mut self, pack: &Pack, offset: u64, entry: &Entry) -> Result<Base, Unread> {
        if let Some(object) = self.large_bases.get(&(pack.serial, offset)) {
            return Ok(Base::Large(object));
        }
        let object = Object {
            kind: entry.header.as_kind().ok_or(Unread::Missing)?,
            data: self.inflate(pack, entry)?.into_owned(),
        };
        if object.data.len() <= LARGEST_STEP_KEPT || object.kind == ObjectKind::Tree {
            // Commits are read once each.
            if object.kind != ObjectKind::Commit {
                self.objects.put(Place::Packed(pack.serial, offset), &object);
            }
            return Ok(Base::Small(object));
        }
        let object = Arc::new(object);
        self.large_bases.insert((pack.serial, offset), object.clone(), object.data.len());
        Ok(Base::Large(object))
    }

    pub fn size(&mut self, pack: &Pack, offset: u64) -> Result<u64, Unread> {
        let entry = self.entry(pack, offset)?;
        if !entry.header.is_delta() {
            return Ok(entry.decompressed_size);
        }
        let delta = self.inflate(pack, &entry)?;
        let mut rest = &delta[..];
        take_size(&mut rest).and_then(|_| take_size(&mut rest)).ok_or(Unread::Missing)
    }

    fn entry(&mut self, pack: &Pack, offset: u64) -> Result<Entry, Unread> {
        self.fetch(pack, offset, 48)?;
        Entry::from_bytes(&self.window, offset, pack.index.format()).map_err(|_| Unread::Missing)
    }

    /// A pack does not say how long an entry is, so this tries what usually suffices, then what must.
    fn inflate(&mut self, pack: &Pack, entry: &Entry) -> Result<Cow<'_, [u8]>, Unread> {
        let size = entry.decompressed_size;
        if size > limits::OBJECT {
            return Err(Unread::TooLarge);
        }
        let is_small = size <= SMALL_ENTRY as u64;
        let mut large = if is_small { Vec::new() } else { vec![0; size as usize] };
        self.inflated.resize(SMALL_ENTRY, 0);
        let usual = if is_small { size + 32 } else { size / 2 };
        for length in [usual, size + size / 8 + 1024] {
            self.fetch(pack, entry.data_offset, length)?;
            let data = if is_small { &mut self.inflated[..size as usize] } else { &mut large };
            if self.inflater.get_or_insert_default().zlib_decompress(&self.window, data) == Ok(size as usize) {
                return Ok(if is_small { self.inflated[..size as usize].into() } else { large.into() });
            }
        }
        Err(Unread::Missing)
    }

    /// Fills the window with up to `length` bytes.
    fn fetch(&mut self, pack: &Pack, start: u64, length: u64) -> Result<(), Unread> {
        let end = start.saturating_add(length).min(pack.size);
        self.window.clear();
        if length > BLOCK {
            self.window = read_range(pack, start, end)?;
            return Ok(());
        }
        for number in start / BLOCK..end.div_ceil(BLOCK) {
            let from = number * BLOCK;
            let block = match self.blocks.get(&(pack.serial, number)) {
                Some(block) => block,
                None => {
                    let block = Arc::new(read_range(pack, from, (from + BLOCK).min(pack.size))?);
                    self.blocks.insert((pack.serial, number), block.clone(), block.len());
                    block
                }
            };
            let wanted = start.saturating_sub(from) as usize..block.len().min((end - from) as usize);
            self.window.extend_from_slice(block.get(wanted).unwrap_or_default());
        }
        Ok(())
    }
}

fn read_range(pack: &Pack, start: u64, end: u64) -> Result<Vec<u8>, Unread> {
    let mut bytes = vec![0; end.saturating_sub(start) as usize];
    let read = open_packs::file_of(pack).and_then(|file| file.read_exact_at(&mut bytes, start));
    read.map(|()| bytes).map_err(|error| Unread::of_io(&pack.path, error))
}

fn take_size(bytes: &mut &[u8]) -> Option<u64> {
    let mut size = 0;
    for shift in (0..64).step_by(7) {
        let byte = bytes.split_off_first()?;
        size |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(size);
        }
    }
    None
}

/// The instructions are those of `gitformat-pack`, "Deltified representation".
pub fn apply_delta<'a>(base: &'a [u8], mut delta: &'a [u8], mut result: Vec<u8>) -> Result<Vec<u8>, Unread> {
    let base_size = take_size(&mut delta);
    let size = take_size(&mut delta).filter(|_| base_size == Some(base.len() as u64)).ok_or(Unread::Missing)?;
    if size > limits::OBJECT {
        return Err(Unread::TooLarge);
    }
    result.clear();
    result.reserve_exact(size as usize);
    while let Some(&opcode) = delta.split_off_first() {
        match piece(opcode, &mut delta, base) {
            Some(piece) if result.len() + piece.len() <= size as usize => result.extend_from_slice(piece),
            _ => return Err(Unread::Missing),
        }
    }
    if result.len() == size as usize { Ok(result) } else { Err(Unread::Missing) }
}

/// The bytes that one instruction adds: its own, or a range of the base.
fn piece<'a>(opcode: u8, delta: &mut &'a [u8], base: &'a [u8]) -> Option<&'a [u8]> {
    if opcode & 0x80 == 0 {
        return delta.split_off(..usize::from(opcode));
    }
    let mut fields = [0; 8];
    for bit in (0..7).filter(|bit| opcode & (1 << bit) != 0) {
        fields[bit] = *delta.split_off_first()?;
    }
    let fields = u64::from_le_bytes(fields);
    let (offset, length) = (fields as u32 as usize, (fields >> 32) as usize);
    base.get(offset..)?.get(..if length == 0 { 0x10000 } else { length })
}
