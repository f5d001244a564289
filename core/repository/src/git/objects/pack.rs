//! Finding packs.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::pack_index::PackIndex;
use super::{Unread, open_packs};
use crate::base::{Error, ErrorExt, Result};
use crate::inputs::is_fault_of_machine;

pub struct Pack {
    /// Never reused in this process, so caches can be keyed by it.
    pub serial: u32,
    pub path: PathBuf,
    pub size: u64,
    inode: u64,
    pub index: PackIndex,
}

impl Drop for Pack {
    fn drop(&mut self) {
        open_packs::close(self);
    }
}

/// The packs that are on disk now, largest first. Those in `known` are not opened again.
pub fn list(folders: &[PathBuf], format: gix_hash::Kind, known: &[Arc<Pack>]) -> Result<Vec<Arc<Pack>>> {
    static SERIAL: AtomicU32 = AtomicU32::new(0);
    let mut packs = Vec::new();
    for folder in folders.iter().map(|folder| folder.join("pack")) {
        let listing = match fs::read_dir(&folder).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Err(error) if is_fault_of_machine(&error) => return Err(Error::io(&folder, error)),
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
                continue;
            }
            match PackIndex::open(index_path, format) {
                Ok(index) => {
                    packs.push(Arc::new(Pack { serial: SERIAL.fetch_add(1, Relaxed), path, size, inode, index }))
                }
                Err(Unread::Fault(error)) => return Err(error),
                // Git passes over a damaged index too. The objects that only it held are then missing.
                Err(_) => {}
            }
        }
    }
    packs.sort_by_key(|pack| (std::cmp::Reverse(pack.size), pack.serial));
    Ok(packs)
}
