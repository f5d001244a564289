//! Reading trees, looking paths up in them, and comparing them.

use std::cmp::Ordering;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::objects::{ObjectKind, Objects};
use super::{Oid, RepoPath};
use crate::base::maps::Recent;
use crate::base::sync::Mutex;
use crate::base::{Error, ErrorExt, Result, Run, Set, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mode {
    Folder,
    File,
    Executable,
    Link,
    Submodule,
}

impl Mode {
    /// Git reads odd modes, such as 100664, as the nearest usual one.
    pub fn from_bits(bits: u32) -> Self {
        match bits & 0o170_000 {
            0o040_000 => Self::Folder,
            0o100_000 if bits & 0o100 != 0 => Self::Executable,
            0o100_000 => Self::File,
            0o120_000 => Self::Link,
            _ => Self::Submodule,
        }
    }

    pub fn is_regular(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }
}

/// What a tree holds under one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Item {
    pub mode: Mode,
    pub id: Oid,
}

impl Item {
    pub fn as_folder(self) -> Option<Oid> {
        (self.mode == Mode::Folder).then_some(self.id)
    }
}

/// One entry, not yet decoded: `<mode> <name>\0<id>`.
#[derive(Clone, Copy)]
struct Raw<'a> {
    bytes: &'a [u8],
    space: usize,
    nul: usize,
}

impl<'a> Raw<'a> {
    /// `None` at the end of the tree, or where it is cut short.
    fn first(data: &'a [u8], id_length: usize) -> Option<Self> {
        let space = data.iter().position(|&byte| byte == b' ')?;
        let nul = space + first_nul(&data[space..])?;
        Some(Self { bytes: data.get(..nul + 1 + id_length)?, space, nul })
    }

    fn name(self) -> &'a [u8] {
        &self.bytes[self.space + 1..self.nul]
    }

    fn mode(self) -> Mode {
        Mode::from_bits(self.bytes[..self.space].iter().fold(0, |bits, digit| bits << 3 | u32::from(digit & 7)))
    }

    fn item(self) -> Item {
        Item { mode: self.mode(), id: Oid::from_bytes_or_panic(&self.bytes[self.nul + 1..]) }
    }

    /// Git sorts a folder as if its name ended in `/`.
    fn order(self, name: &[u8], is_folder: bool) -> Ordering {
        let shared = self.name().len().min(name.len());
        let next = |name: &[u8], is_folder: bool| name.get(shared).copied().or(is_folder.then_some(b'/'));
        let by_next = || next(self.name(), self.mode() == Mode::Folder).cmp(&next(name, is_folder));
        self.name()[..shared].cmp(&name[..shared]).then_with(by_next)
    }

    fn order_of(self, other: Raw) -> Ordering {
        self.order(other.name(), other.mode() == Mode::Folder)
    }
}

/// Names are short, so this looks at eight bytes at a time, with none of the setting up that `memchr` does.
fn first_nul(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        // The lowest bit of this is in the first byte that is zero.
        let zeros = word.wrapping_sub(ONES) & !word & (ONES << 7);
        if zeros != 0 {
            return Some(index * 8 + zeros.trailing_zeros() as usize / 8);
        }
    }
    Some(words.len() * 8 + rest.iter().position(|&byte| byte == 0)?)
}

struct Cursor<'a> {
    rest: &'a [u8],
    id_length: usize,
}

impl<'a> Cursor<'a> {
    fn peek(&self) -> Option<Raw<'a>> {
        Raw::first(self.rest, self.id_length)
    }

    fn pass(&mut self, entry: Raw) {
        self.rest = &self.rest[entry.bytes.len()..];
    }

    /// Passes the entries up to `wanted`, and gives the one of its name and kind.
    fn seek(&mut self, wanted: Raw) -> Option<Item> {
        loop {
            let entry = self.peek()?;
            let order = if entry.bytes == wanted.bytes { Ordering::Equal } else { entry.order_of(wanted) };
            if order == Ordering::Greater {
                return None;
            }
            self.pass(entry);
            if order == Ordering::Equal {
                return Some(entry.item());
            }
        }
    }
}

/// A file, link or submodule that differs between two trees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub path: Box<RepoPath>,
    pub before: Option<Item>,
    pub after: Option<Item>,
}

impl Difference {
    pub fn is_addition_or_deletion(&self) -> bool {
        self.before.is_none() || self.after.is_none()
    }
}

/// The differences in byte order of their paths, which start with `prefix`. Equal subtrees are not read.
pub fn compare(
    objects: &Objects,
    run: &Run,
    prefix: &RepoPath,
    before: Option<Oid>,
    after: Option<Oid>,
) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    Walk::new(objects, run, prefix).compare(before, after, &mut found)?;
    Ok(found)
}

/// Is asked with a folder's path, which ends with a slash unless it is empty, and the id of its tree.
type IsLeftOut<'a> = &'a mut dyn FnMut(&RepoPath, Oid) -> bool;

/// [`compare`] with nothing, except that some folders are not read. It asks about `tree` itself too.
pub fn removals_except(
    objects: &Objects,
    run: &Run,
    prefix: &RepoPath,
    tree: Option<Oid>,
    is_left_out: IsLeftOut,
) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    Walk { is_left_out: Some(is_left_out), ..Walk::new(objects, run, prefix) }.compare(tree, None, &mut found)?;
    Ok(found)
}

/// A path of a merge that differs from every parent's.
pub struct Combined {
    pub path: Box<RepoPath>,
    pub before: Vec<Option<Item>>,
    pub after: Item,
}

pub fn compare_with_all(objects: &Objects, run: &Run, parents: &[Oid], merged: Oid) -> Result<Vec<Combined>> {
    let mut found = Vec::new();
    let parents: Vec<_> = parents.iter().copied().map(Some).collect();
    if !parents.contains(&Some(merged)) {
        Walk::new(objects, run, b"").combine(&parents, merged, &mut found)?;
    }
    Ok(found)
}

struct Walk<'a> {
    objects: &'a Objects,
    run: &'a Run,
    is_left_out: Option<IsLeftOut<'a>>,
    path: Vec<u8>,
    depth: usize,
    /// About the memory that the results take, with a share for each tree that is entered.
    listed_bytes: u64,
    /// The distinct trees that were read once that had grown large, and their size.
    distinct: Set<Oid>,
    distinct_bytes: u64,
}

/// What a result takes besides its path.
const RESULT_BYTES: usize = 96;

impl<'a> Walk<'a> {
    fn new(objects: &'a Objects, run: &'a Run, prefix: &RepoPath) -> Self {
        Self {
            objects,
            run,
            is_left_out: None,
            path: prefix.into(),
            depth: 0,
            listed_bytes: 0,
            distinct: Set::default(),
            distinct_bytes: 0,
        }
    }

    fn load(&mut self, id: Option<Oid>) -> Result<Vec<u8>> {
        let Some(id) = id else { return Ok(Vec::new()) };
        let data = self.objects.require(self.run, &id, ObjectKind::Tree)?;
        // Most comparisons are small, and are spared the set. The tree itself counts, since scanning it takes time.
        self.listed_bytes += data.len() as u64 + RESULT_BYTES as u64;
        if self.listed_bytes + data.len() as u64 > limits::TREE_LISTING / 32 && self.distinct.insert(id) {
            self.distinct_bytes += data.len() as u64;
        }
        self.refuse_expansion()?;
        Ok(data)
    }

    /// Ten levels of ten equal subtrees are a few kilobytes, and list ten billion files.
    fn refuse_expansion(&self) -> Result<()> {
        if self.listed_bytes <= limits::TREE_LISTING + limits::TREE_EXPANSION * self.distinct_bytes {
            return Ok(());
        }
        Err(Error::repository(format!(
            "a commit in {} repeats the same folders so often that its list of files is past the limit of {}; remove it from the history",
            self.objects.folders[0].display(),
            limits::describe(limits::TREE_LISTING)
        )))
    }

    fn cursor<'d>(&self, data: &'d [u8]) -> Cursor<'d> {
        Cursor { rest: data, id_length: self.objects.format.len_in_bytes() }
    }

    fn path_of(&mut self, entry: Raw) -> Result<Box<RepoPath>> {
        self.listed_bytes += (self.path.len() + entry.name().len() + RESULT_BYTES) as u64;
        self.refuse_expansion()?;
        Ok([&self.path, entry.name()].concat().into())
    }

    fn inside(&mut self, folder: Raw, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.depth == limits::TREE_DEPTH {
            return Err(Error::repository(format!("a git tree is nested deeper than {} folders", limits::TREE_DEPTH)));
        }
        let length = self.path.len();
        self.path.extend_from_slice(folder.name());
        self.path.push(b'/');
        self.depth += 1;
        work(self)?;
        self.depth -= 1;
        self.path.truncate(length);
        Ok(())
    }

    fn compare(&mut self, before: Option<Oid>, after: Option<Oid>, found: &mut Vec<Difference>) -> Result<()> {
        if before == after {
            return Ok(());
        }
        if let Some((is_left_out, tree)) = self.is_left_out.as_mut().zip(before)
            && is_left_out(&self.path, tree)
        {
            return Ok(());
        }
        let (before, after) = (self.load(before)?, self.load(after)?);
        let (mut olds, mut news) = (self.cursor(&before), self.cursor(&after));
        loop {
            let mut old = olds.peek();
            if let Some(same) = old.filter(|old| news.rest.starts_with(old.bytes)) {
                olds.pass(same);
                news.pass(same);
                continue;
            }
            let mut new = news.peek();
            match old.zip(new).map(|(old, new)| old.order_of(new)) {
                Some(Ordering::Less) => new = None,
                Some(Ordering::Greater) => old = None,
                _ => {}
            }
            let Some(entry) = new.or(old) else { return Ok(()) };
            if let Some(old) = old {
                olds.pass(old);
            }
            if let Some(new) = new {
                news.pass(new);
            }
            let (before, after) = (old.map(Raw::item), new.map(Raw::item));
            if entry.mode() == Mode::Folder {
                self.inside(entry, |walk| walk.compare(before.map(|item| item.id), after.map(|item| item.id), found))?;
            } else if before != after {
                found.push(Difference { path: self.path_of(entry)?, before, after });
            }
        }
    }

    fn combine(&mut self, parents: &[Option<Oid>], merged: Oid, found: &mut Vec<Combined>) -> Result<()> {
        let parents = parents.iter().map(|&id| self.load(id)).collect::<Result<Vec<_>>>()?;
        let mut parents: Vec<_> = parents.iter().map(|data| self.cursor(data)).collect();
        let merged = self.load(Some(merged))?;
        let mut merged = self.cursor(&merged);
        let mut before = Vec::new();
        while let Some(entry) = merged.peek() {
            merged.pass(entry);
            if parents.iter().all(|parent| parent.rest.starts_with(entry.bytes)) {
                parents.iter_mut().for_each(|parent| parent.pass(entry));
                continue;
            }
            before.clear();
            before.extend(parents.iter_mut().map(|parent| parent.seek(entry)));
            let item = entry.item();
            if before.contains(&Some(item)) {
                continue;
            }
            if item.mode == Mode::Folder {
                let folders: Vec<_> = before.iter().map(|item| item.map(|item| item.id)).collect();
                self.inside(entry, |walk| walk.combine(&folders, item.id, found))?;
            } else {
                found.push(Combined { path: self.path_of(entry)?, before: before.clone(), after: item });
            }
        }
        Ok(())
    }
}

/// A tree with the start of each entry, for binary search.
struct Searchable {
    data: Vec<u8>,
    starts: Box<[u32]>,
}

type ReadTree<'a> = &'a dyn Fn(&Oid) -> Result<Vec<u8>>;

const LARGEST_FINDER: usize = 32 << 20;

/// Looks paths up, keeping the trees that it used lately.
pub struct Finder(Mutex<Recent<Oid, Arc<Searchable>>>);

impl Default for Finder {
    fn default() -> Self {
        Self(Mutex::new(Recent::new(512 << 10)))
    }
}

impl Finder {
    /// The file, link or submodule at `path`.
    pub fn file(&self, objects: &Objects, run: &Run, root: Oid, path: &RepoPath) -> Result<Option<Item>> {
        self.find(&|id| objects.require(run, id, ObjectKind::Tree), root, path, false)
    }

    /// The same for a caller that has its own way to read trees.
    pub fn file_through(&self, read: ReadTree, root: Oid, path: &RepoPath) -> Result<Option<Item>> {
        self.find(read, root, path, false)
    }

    pub fn folder(&self, objects: &Objects, run: &Run, root: Oid, path: &RepoPath) -> Result<Option<Oid>> {
        Ok(self.find(&|id| objects.require(run, id, ObjectKind::Tree), root, path, true)?.and_then(Item::as_folder))
    }

    /// What one tree holds, in git's order.
    pub fn entries(&self, objects: &Objects, run: &Run, id: Oid) -> Result<Vec<(Box<[u8]>, Item)>> {
        let (tree, id_length) =
            (self.searchable(&|id| objects.require(run, id, ObjectKind::Tree), id)?, objects.format.len_in_bytes());
        let entries = tree.starts.iter().filter_map(|&start| Raw::first(&tree.data[start as usize..], id_length));
        Ok(entries.map(|entry| (entry.name().into(), entry.item())).collect())
    }

    fn find(&self, read: ReadTree, root: Oid, path: &RepoPath, is_folder: bool) -> Result<Option<Item>> {
        let id_length = root.kind().len_in_bytes();
        let mut item = Item { mode: Mode::Folder, id: root };
        let mut names = path.split(|&byte| byte == b'/').peekable();
        while let Some(name) = names.next() {
            let tree = self.searchable(read, item.id)?;
            let entry = |start: u32| Raw::first(&tree.data[start as usize..], id_length).expect("an entry starts here");
            let is_folder = is_folder || names.peek().is_some();
            let Ok(index) = tree.starts.binary_search_by(|&start| entry(start).order(name, is_folder)) else {
                return Ok(None);
            };
            item = entry(tree.starts[index]).item();
        }
        Ok(Some(item))
    }

    fn searchable(&self, read: ReadTree, id: Oid) -> Result<Arc<Searchable>> {
        if let Some(tree) = self.0.lock().get(&id) {
            return Ok(tree);
        }
        let data = read(&id)?;
        let mut cursor = Cursor { rest: &data, id_length: id.kind().len_in_bytes() };
        let mut starts = Vec::new();
        while let Some(entry) = cursor.peek() {
            starts.push((data.len() - cursor.rest.len()) as u32);
            cursor.pass(entry);
        }
        let bytes = data.len() + starts.len() * 4 + 96;
        let tree = Arc::new(Searchable { data, starts: starts.into() });
        let mut kept = self.0.lock();
        // A wide folder that did not fit would be read and indexed again for each path in it.
        kept.budget = kept.budget.max((8 * bytes).min(LARGEST_FINDER));
        kept.insert(id, tree.clone(), bytes);
        Ok(tree)
    }
}
