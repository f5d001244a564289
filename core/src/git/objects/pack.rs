//! Finding packs, and objects in their indexes.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use gix_hash::Prefix;

use crate::base::{Error, Result};
use crate::git::Oid;
use crate::inputs::is_fault_of_machine;

pub struct Pack {
    /// Never reused in this process, so caches can be keyed by it.
    pub serial: u32,
    pub path: PathBuf,
    pub size: u64,
    inode: u64,
    index: gix_pack::index::File,
}

impl Pack {
    pub fn format(&self) -> gix_hash::Kind {
        self.index.object_hash()
    }

    pub fn object_count(&self) -> usize {
        self.index.num_objects() as usize
    }

    /// Ids are spread evenly, so two guesses land near the place. Bisecting would miss the processor's cache ten times.
    pub fn offset_of(&self, id: &Oid) -> Option<u64> {
        const NEAR: i64 = 16;
        let count = i64::from(self.index.num_objects());
        let lead = |id: &gix_hash::oid| i64::from(u32::from_be_bytes(*id.as_bytes().first_chunk().unwrap_or(&[0; 4])));
        let at = |position: i64| self.index.oid_at_index(position as u32);
        let step = |position: i64, gap: i64| (position + (gap.saturating_mul(count) >> 32)).clamp(0, count - 1);
        let mut position = (count > 0).then(|| step(0, lead(id)))?;
        for _ in 0..2 {
            position = step(position, lead(id) - lead(at(position)));
        }
        let direction = if lead(at(position)) < lead(id) { 1 } else { -1 };
        let mut nearby =
            (0..NEAR).map(|distance| position + distance * direction).take_while(|it| (0..count).contains(it));
        let guessed = nearby.find(|&position| lead(at(position)) == lead(id) && at(position) == id.as_ref());
        let position = guessed.map(|position| position as u32).or_else(|| self.index.lookup(id))?;
        Some(self.index.pack_offset_at_index(position))
    }

    pub fn with_prefix(&self, prefix: Prefix) -> impl Iterator<Item = Oid> {
        let mut positions = 0..0;
        self.index.lookup_prefix(prefix, Some(&mut positions));
        positions.map(|position| self.index.oid_at_index(position).to_owned())
    }
}

/// The packs that are on disk now, largest first. Those in `known` are not opened again.
pub fn list(folders: &[PathBuf], format: gix_hash::Kind, known: &[Arc<Pack>]) -> Result<Vec<Arc<Pack>>> {
    static SERIAL: AtomicU32 = AtomicU32::new(0);
    let mut packs = Vec::new();
    for folder in folders.iter().map(|folder| folder.join("pack")) {
        let listing = match fs::read_dir(&folder).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Err(error) if is_fault_of_machine(&error) => return Err(Error::io(&folder, &error)),
            listing => listing.unwrap_or_default(),
        };
        for index_path in listing.iter().map(fs::DirEntry::path).filter(|path| path.extension() == Some("idx".as_ref()))
        {
            let path = index_path.with_extension("pack");
            let Some(metadata) = fs::metadata(&path).ok().filter(|data| data.is_file() && index_path.is_file()) else {
                continue;
            };
            let (size, inode) = (metadata.len(), metadata.ino());
            if let Some(pack) = known.iter().find(|pack| (pack.inode, pack.size, &pack.path) == (inode, size, &path)) {
                packs.push(pack.clone());
            } else if let Ok(index) = gix_pack::index::File::at(&index_path, format) {
                packs.push(Arc::new(Pack { serial: SERIAL.fetch_add(1, Relaxed), path, size, inode, index }));
            } else if let Err(error) = fs::File::open(&index_path)
                && is_fault_of_machine(&error)
            {
                return Err(Error::io(&index_path, &error));
            }
        }
    }
    packs.sort_by_key(|pack| (std::cmp::Reverse(pack.size), pack.serial));
    Ok(packs)
}
