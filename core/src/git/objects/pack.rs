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

    pub fn offset_of(&self, id: &Oid) -> Option<u64> {
        self.index.lookup(id).map(|position| self.index.pack_offset_at_index(position))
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
