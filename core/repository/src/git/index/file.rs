//! The bytes of git's index (`gitformat-index`, versions 2 to 4). No content makes this panic or loop.
//!
//! gitoxide's parser loses its place after a path of 4,095 bytes, and maps the shared half of a split index by itself.

use std::ops::Range;

use bstr::ByteSlice;

use crate::base::limits;
use crate::git::{Oid, RepoPath};

const NAME_LENGTH: u32 = 0xfff;
const STAGE: u32 = 0x3000;
const EXTENDED: u32 = 0x4000;
const ASSUME_VALID: u32 = 0x8000;
/// The extended flags are kept in the upper half.
const INTENT_TO_ADD: u32 = 0x2000 << 16;
const SKIP_WORKTREE: u32 = 0x4000 << 16;

/// Why the bytes are no index that can be read, as the end of a sentence about the file.
pub type Flaw = String;

#[derive(Clone)]
pub struct IndexEntry {
    /// In [`IndexFile::paths`].
    path: Range<usize>,
    /// Seconds and nanoseconds.
    pub changed: (u32, u32),
    pub modified: (u32, u32),
    pub inode: u32,
    pub mode: u32,
    pub size: u32,
    pub id: Oid,
    flags: u32,
}

impl IndexEntry {
    pub fn is_conflicted(&self) -> bool {
        self.flags & STAGE != 0
    }

    pub fn is_intent_to_add(&self) -> bool {
        self.flags & INTENT_TO_ADD != 0
    }

    pub fn is_assumed_unchanged(&self) -> bool {
        self.flags & ASSUME_VALID != 0
    }

    pub fn is_skipped(&self) -> bool {
        self.flags & SKIP_WORKTREE != 0
    }
}

pub struct IndexFile<'a> {
    entries: Vec<IndexEntry>,
    paths: Vec<u8>,
    /// For a split index: the id of its shared half, and the bitmaps that say how this half changes that one.
    link: Option<(Oid, &'a [u8])>,
    /// The extension that git calls its cache tree.
    trees: &'a [u8],
    checksum: &'a [u8],
}

/// A folder whose entries, as git has noted, make up this tree.
#[derive(Debug, PartialEq, Eq)]
pub struct KnownTree {
    /// It ends with a slash, unless it is empty.
    pub folder: Box<RepoPath>,
    pub id: Oid,
    pub entry_count: usize,
}

fn take_number(bytes: &mut &[u8]) -> Option<u32> {
    Some(u32::from_be_bytes(bytes.split_off(..4)?.try_into().ok()?))
}

fn take_flags(bytes: &mut &[u8]) -> Option<u32> {
    Some(u16::from_be_bytes(bytes.split_off(..2)?.try_into().ok()?).into())
}

/// The form in which a pack gives the distance to a delta's base.
fn take_varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut value: usize = 0;
    loop {
        let byte = *bytes.split_off_first()?;
        value |= usize::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}

impl<'a> IndexFile<'a> {
    pub fn parse(bytes: &'a [u8], format: gix_hash::Kind) -> Result<Self, Flaw> {
        let cut_short = || Flaw::from("is cut short");
        let (mut rest, checksum) =
            bytes.split_at(bytes.len().checked_sub(format.len_in_bytes()).ok_or_else(cut_short)?);
        if rest.split_off(..4) != Some(b"DIRC") {
            return Err("does not start as an index does".into());
        }
        let (version, count) = take_number(&mut rest).zip(take_number(&mut rest)).ok_or_else(cut_short)?;
        if !(2..=4).contains(&version) {
            return Err(format!("has the format version {version}, and boardcache reads only 2 to 4"));
        }
        let entries = Vec::with_capacity((count as usize).min(rest.len() / 64));
        let mut file = Self { entries, paths: Vec::new(), link: None, trees: &[], checksum };
        for number in 1..=count {
            file.take_entry(&mut rest, version, format)
                .ok_or_else(|| format!("is cut short or malformed at entry {number} of {count}"))?;
            // In version 4, a few bytes can repeat a long path.
            if file.paths.len() as u64 > limits::GIT_TABLE {
                return Err(format!("has paths of more than {} in all", limits::describe(limits::GIT_TABLE)));
            }
        }
        // Git, too, passes over a rest that is too short for an extension.
        while let Some((name, size)) = rest.split_off(..4).zip(take_number(&mut rest)) {
            let mut data = rest.split_off(..size as usize).ok_or_else(cut_short)?;
            match name {
                b"link" => {
                    let id = Oid::from_bytes_or_panic(data.split_off(..checksum.len()).ok_or_else(cut_short)?);
                    file.link = Some((id, data)).filter(|_| !id.is_null());
                }
                b"TREE" => file.trees = data,
                b"sdir" | [b'A'..=b'Z', ..] => {}
                _ => return Err(format!("needs the extension \"{}\", which boardcache lacks", name.escape_ascii())),
            }
        }
        Ok(file)
    }

    fn take_entry(&mut self, rest: &mut &[u8], version: u32, format: gix_hash::Kind) -> Option<()> {
        let (length_before, mut numbers) = (rest.len(), [0; 10]);
        for number in &mut numbers {
            *number = take_number(rest)?;
        }
        let (id, mut flags) = (Oid::from_bytes_or_panic(rest.split_off(..format.len_in_bytes())?), take_flags(rest)?);
        if flags & EXTENDED != 0 {
            flags |= Some(take_flags(rest)? << 16).filter(|more| more & !(INTENT_TO_ADD | SKIP_WORKTREE) == 0)?;
        }
        let start = self.paths.len();
        if version == 4 {
            let dropped = take_varint(rest)?;
            if let Some(previous) = self.entries.last().map(|entry| &entry.path) {
                self.paths.extend_from_within(previous.start..previous.start + previous.len().checked_sub(dropped)?);
            }
        }
        self.paths.extend_from_slice(rest.split_off(..memchr::memchr(0, rest)?)?);
        // One NUL ends the path. Before version 4, more fill the entry up to a multiple of eight bytes.
        rest.split_off(..if version == 4 { 1 } else { 8 - (length_before - rest.len()) % 8 })?;
        let path = start..self.paths.len();
        let [changed, changed_rest, modified, modified_rest, _, inode, mode, _, _, size] = numbers;
        let (changed, modified) = ((changed, changed_rest), (modified, modified_rest));
        (path.len().min(NAME_LENGTH as usize) == (flags & NAME_LENGTH) as usize)
            .then(|| self.entries.push(IndexEntry { path, changed, modified, inode, mode, size, id, flags }))
    }

    /// The id that names the shared half, if this is a split index.
    pub fn shared_id(&self) -> Option<Oid> {
        Some(self.link?.0)
    }

    /// Makes this half of a split index the whole. Its first entries have no path, and replace shared ones in order.
    /// The others are added.
    pub fn join(&mut self, mut shared: IndexFile) -> Result<(), Flaw> {
        let misfit = || Flaw::from("does not fit its shared index");
        let (_, mut bitmaps) =
            self.link.take().filter(|(id, _)| id.as_bytes() == shared.checksum).ok_or_else(misfit)?;
        let (mut deleted, mut replaced) = (Vec::new(), Vec::new());
        if !bitmaps.is_empty() {
            deleted = take_bitmap(&mut bitmaps, shared.entries.len()).ok_or_else(misfit)?;
            replaced = take_bitmap(&mut bitmaps, shared.entries.len()).ok_or_else(misfit)?;
        }
        let mut own = self.entries.drain(..);
        for place in replaced {
            let new = own.next().filter(|entry| entry.path.is_empty()).ok_or_else(misfit)?;
            shared.entries[place] = IndexEntry { path: shared.entries[place].path.clone(), ..new };
        }
        let shift = shared.paths.len();
        shared.paths.append(&mut self.paths);
        let mut entries: Vec<_> =
            own.map(|entry| IndexEntry { path: entry.path.start + shift..entry.path.end + shift, ..entry }).collect();
        let kept = shared.entries.into_iter().enumerate().filter(|(place, _)| deleted.binary_search(place).is_err());
        entries.extend(kept.map(|(_, entry)| entry));
        // The sort is stable, so an added entry outlasts a shared one of the same path and stage.
        let key = |entry: &IndexEntry| (&shared.paths[entry.path.clone()], entry.flags & STAGE);
        entries.sort_by_key(key);
        entries.dedup_by(|a, b| key(a) == key(b));
        (self.entries, self.paths) = (entries, shared.paths);
        Ok(())
    }

    /// The outermost folders that start with `prefix` and whose trees are known, in byte order. `None` if git's notes are
    /// malformed or too large.
    pub fn known_trees(&self, prefix: &RepoPath) -> Option<Vec<KnownTree>> {
        let (mut rest, mut path, mut known) = (self.trees, Vec::new(), Vec::new());
        // For each folder on the way down: the length of its path, and how many of its subfolders are still to come.
        let mut open: Vec<(usize, usize)> = Vec::new();
        // The place in `open` of the known folder that this is inside.
        let mut outer = None;
        // A folder that has entries is part of their paths, so sound notes take less than those do.
        let mut room = self.paths.len();
        loop {
            let (name, after_name) = rest.split_once_str("\0")?;
            let (counts, after_counts) = after_name.split_once_str("\n")?;
            let (entry_count, subfolders) = counts.to_str().ok()?.split_once(' ')?;
            rest = after_counts;
            if !open.is_empty() {
                path.extend_from_slice(name);
                path.push(b'/');
            }
            outer = outer.filter(|&place| place < open.len());
            // The count is -1 where an entry has changed since, and there is no id.
            if let Ok(entry_count) = usize::try_from(entry_count.parse::<i64>().ok()?) {
                let id = Oid::from_bytes_or_panic(rest.split_off(..self.checksum.len())?);
                if outer.is_none() && path.starts_with(prefix) {
                    outer = Some(open.len());
                    room = room.checked_sub(path.len())?;
                    known.push(KnownTree { folder: path[..].into(), id, entry_count });
                }
            }
            open.push((path.len(), subfolders.parse().ok()?));
            while open.pop_if(|(_, to_come)| *to_come == 0).is_some() {}
            let Some((length, to_come)) = open.last_mut() else { break };
            *to_come -= 1;
            path.truncate(*length);
        }
        known.sort_unstable_by(|a, b| a.folder.cmp(&b.folder));
        Some(known)
    }

    /// In byte order of their paths.
    pub fn entries(&self) -> Result<impl Iterator<Item = (&RepoPath, &IndexEntry)>, Flaw> {
        let all = self.entries.iter().map(|entry| (&self.paths[entry.path.clone()], entry));
        let is_sound = all.clone().is_sorted_by_key(|(path, _)| path) && all.clone().all(|(path, _)| !path.is_empty());
        if is_sound { Ok(all) } else { Err("has paths that are empty or out of order".into()) }
    }
}

/// The places of the set bits of an EWAH bitmap, in order. `None` if it is malformed, or one is not below `limit`.
///
/// Its words come in groups. The first of each says how many words of equal bits it stands for, and how many follow
/// as they are.
fn take_bitmap(bytes: &mut &[u8], limit: usize) -> Option<Vec<usize>> {
    let (_bit_count, word_count) = (take_number(bytes)?, take_number(bytes)? as usize);
    let words = bytes.split_off(..word_count.checked_mul(8)?)?.as_chunks().0;
    let _last_group = take_number(bytes)?;
    let (mut words, mut places, mut next) = (words.iter().map(|word| u64::from_be_bytes(*word)), Vec::new(), 0usize);
    while let Some(group) = words.next() {
        let run_end = next.checked_add((group >> 1) as u32 as usize * 64)?;
        if group & 1 == 1 && run_end > next {
            places.extend(next..Some(run_end).filter(|end| *end <= limit)?);
        }
        next = run_end;
        for _ in 0..group >> 33 {
            let (word, end) = (words.next()?, next.checked_add(64)?);
            places.extend((next..end).filter(|place| word >> (place % 64) & 1 == 1));
            next = end;
        }
    }
    places.last().is_none_or(|last| *last < limit).then_some(places)
}
