//! A pack's index (`gitformat-pack`, versions 1 and 2), read a page at a time.
//!
//! It is never mapped: a mapped file that another program truncates ends our host with SIGBUS. Nor is it read whole,
//! since a restart looks up a few hundred objects in an index that can have millions.

use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::PathBuf;

use once_cell::sync::OnceCell;

use super::Unread;
use crate::git::Oid;

const VERSION_2: [u8; 8] = *b"\xfftOc\0\0\0\x02";
const FAN_OUT_BYTES: usize = 256 * 4;
const PAGE_ENTRIES: u32 = 512;
const ENTRIES_PER_LEAD: u32 = 8;
/// In version 2, an offset with this bit is a place in a table of 64-bit offsets.
const IS_LARGE: u32 = 1 << 31;

pub struct PackIndex {
    path: PathBuf,
    format: gix_hash::Kind,
    is_version_2: bool,
    /// For each byte, how many ids start with it or with a lower one.
    fan_out: Box<[u32; 256]>,
    pages: Box<[OnceCell<Page>]>,
}

struct Page {
    /// Each is a 32-bit offset and then an id, as in version 1. Together they cost one cache miss.
    entries: Box<[u8]>,
    /// The first four bytes of every few ids. Those of all pages fit the processor's cache, as the entries do not.
    leads: Box<[u32]>,
}

fn number_at(bytes: &[u8]) -> u32 {
    u32::from_be_bytes(*bytes.first_chunk().unwrap_or(&[0; 4]))
}

impl PackIndex {
    pub fn open(path: PathBuf, format: gix_hash::Kind) -> Result<Self, Unread> {
        let mut header = [0; VERSION_2.len() + FAN_OUT_BYTES];
        let size = with_file(&path, |file| file.read_exact_at(&mut header, 0).and(Ok(file.metadata()?.len())))?;
        let is_version_2 = header.starts_with(&VERSION_2);
        let table = if is_version_2 { &header[VERSION_2.len()..] } else { &header[..] };
        let fan_out = Box::new(std::array::from_fn(|byte| number_at(&table[byte * 4..])));
        let count = fan_out[255];
        if !fan_out.is_sorted() || u64::from(count) * (4 + format.len_in_bytes() as u64) > size {
            return Err(Unread::Missing);
        }
        let pages = (0..count.div_ceil(PAGE_ENTRIES)).map(|_| OnceCell::new()).collect();
        Ok(Self { path, format, is_version_2, fan_out, pages })
    }

    pub fn format(&self) -> gix_hash::Kind {
        self.format
    }

    pub fn len(&self) -> u32 {
        self.fan_out[255]
    }

    /// Where the object starts in the pack.
    pub fn offset_of(&self, id: &Oid) -> Result<u64, Unread> {
        let position = self.first_not_below(id.as_bytes())?;
        if position == self.len() {
            return Err(Unread::Missing);
        }
        let (offset, found) = self.entry(position)?;
        if found != id.as_bytes() {
            return Err(Unread::Missing);
        }
        if !self.is_version_2 || offset & IS_LARGE == 0 {
            return Ok(offset.into());
        }
        let mut large = [0; 8];
        let place = self.offsets_start() + 4 * u64::from(self.len()) + 8 * u64::from(offset & !IS_LARGE);
        with_file(&self.path, |file| file.read_exact_at(&mut large, place))?;
        Ok(u64::from_be_bytes(large))
    }

    pub fn with_prefix(&self, prefix: gix_hash::Prefix) -> Result<Vec<Oid>, Unread> {
        let mut found = Vec::new();
        for position in self.first_not_below(prefix.as_oid().as_bytes())?..self.len() {
            let id = Oid::from_bytes_or_panic(self.entry(position)?.1);
            if prefix.cmp_oid(&id).is_ne() {
                break;
            }
            found.push(id);
        }
        Ok(found)
    }

    /// Ids are spread evenly, so a few guesses from their leading bytes find the place. Bisection then ends the search
    /// in any index, even a crafted one.
    fn first_not_below(&self, id: &[u8]) -> Result<u32, Unread> {
        const GUESSES: u32 = 6;
        let first_byte = usize::from(id[0]);
        let (mut low, mut high) =
            (first_byte.checked_sub(1).map_or(0, |it| self.fan_out[it]), self.fan_out[first_byte]);
        let (lead, count) = (i64::from(number_at(id)), i64::from(self.len()));
        let mut guess = i64::from(low) + (((lead & 0xff_ffff) * i64::from(high - low)) >> 24);
        if low < high {
            guess = self.nearer(guess.min((high - 1).into()) as u32, lead)?;
        }
        for round in 0.. {
            if low == high {
                break;
            }
            let position =
                if round < GUESSES { guess.clamp(low.into(), (high - 1).into()) as u32 } else { low.midpoint(high) };
            let other = self.entry(position)?.1;
            let gap = lead - i64::from(number_at(other));
            match gap.cmp(&0).then_with(|| id.cmp(other)) {
                std::cmp::Ordering::Equal => return Ok(position),
                std::cmp::Ordering::Less => high = position,
                std::cmp::Ordering::Greater => low = position + 1,
            }
            guess = i64::from(position) + (gap.saturating_mul(count) >> 32);
        }
        Ok(low)
    }

    /// A better guess at the place of an id that starts with `lead`, made without looking at any entry.
    fn nearer(&self, guess: u32, lead: i64) -> Result<i64, Unread> {
        let leads = &self.page(guess)?.leads;
        let below = leads.partition_point(|&other| i64::from(other) <= lead).saturating_sub(1);
        let position = i64::from(guess - guess % PAGE_ENTRIES) + below as i64 * i64::from(ENTRIES_PER_LEAD);
        let gap = lead - i64::from(leads[below]);
        Ok(match leads.get(below + 1).map(|&next| i64::from(next) - i64::from(leads[below])) {
            Some(width @ 1..) if gap >= 0 => position + gap * i64::from(ENTRIES_PER_LEAD) / width,
            _ => position + (gap.saturating_mul(self.len().into()) >> 32),
        })
    }

    fn entry_bytes(&self) -> usize {
        4 + self.format.len_in_bytes()
    }

    /// In version 2, the ids come first, then a checksum for each, and then the offsets.
    fn offsets_start(&self) -> u64 {
        (VERSION_2.len() + FAN_OUT_BYTES) as u64 + self.entry_bytes() as u64 * u64::from(self.len())
    }

    fn page(&self, position: u32) -> Result<&Page, Unread> {
        self.pages[(position / PAGE_ENTRIES) as usize].get_or_try_init(|| {
            let entries = with_file(&self.path, |file| self.read_page(file, position - position % PAGE_ENTRIES))?;
            let leads = entries.chunks(ENTRIES_PER_LEAD as usize * self.entry_bytes()).map(|run| number_at(&run[4..]));
            Ok(Page { leads: leads.collect(), entries })
        })
    }

    fn entry(&self, position: u32) -> Result<(u32, &[u8]), Unread> {
        let page = &self.page(position)?.entries;
        let entry = &page[(position % PAGE_ENTRIES) as usize * self.entry_bytes()..][..self.entry_bytes()];
        Ok((number_at(entry), &entry[4..]))
    }

    fn read_page(&self, file: &File, first: u32) -> io::Result<Box<[u8]>> {
        let count = PAGE_ENTRIES.min(self.len() - first) as usize;
        let column = |start: u64, width: usize| {
            let mut bytes = vec![0; count * width];
            file.read_exact_at(&mut bytes, start + u64::from(first) * width as u64).map(|()| bytes)
        };
        if !self.is_version_2 {
            return Ok(column(FAN_OUT_BYTES as u64, self.entry_bytes())?.into());
        }
        let id_bytes = self.format.len_in_bytes();
        let ids = column((VERSION_2.len() + FAN_OUT_BYTES) as u64, id_bytes)?;
        let mut page = Vec::with_capacity(count * self.entry_bytes());
        for (offset, id) in column(self.offsets_start(), 4)?.chunks_exact(4).zip(ids.chunks_exact(id_bytes)) {
            page.extend_from_slice(offset);
            page.extend_from_slice(id);
        }
        Ok(page.into())
    }
}

/// No descriptor is kept, since a repository can have thousands of packs. A pack is named by its content, so a file of
/// the same name is the same index.
fn with_file<T>(path: &std::path::Path, read: impl FnOnce(&File) -> io::Result<T>) -> Result<T, Unread> {
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path);
    file.and_then(|file| read(&file)).map_err(|error| Unread::of_io(path, error))
}
