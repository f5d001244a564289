//! Pairs renames where some of the new files are only on disk.

use super::files;
use crate::base::{Map, Result};
use crate::git::diff::renames::{Contents, File, Fingerprints};
use crate::git::presence::Store;
use crate::git::tree::Difference;
use crate::git::{Oid, RepoPath};
use crate::history::moves::{Committed, renames_in};
use crate::history::{Blobs, History};
use crate::inputs::Entry;
use crate::memo::Cx;

/// Each file that is not in the object store, with the blob that the index holds for it.
pub type OnDisk = Map<Box<RepoPath>, (Entry, Option<Oid>)>;

/// The (old, new) pairs among the deletions and additions.
pub fn renames<'a>(
    cx: &mut Cx,
    history: &History,
    store: &Store,
    differences: &'a [Difference],
    on_disk: OnDisk,
    limit: usize,
) -> Result<Vec<(File<'a>, File<'a>)>> {
    let blobs = Blobs::of(history, cx.run);
    let committed = Committed { blobs, cx, repository: &store.repository, assumed: Vec::new() };
    renames_in(differences, limit, &mut Mixed { committed, store, on_disk })
}

struct Mixed<'a, 'cx> {
    committed: Committed<'a, 'cx>,
    store: &'a Store,
    on_disk: OnDisk,
}

impl Contents for Mixed<'_, '_> {
    fn size(&mut self, file: File) -> Result<Option<u64>> {
        if self.on_disk.contains_key(file.path) {
            return Ok(self.read(file)?.map(|bytes| bytes.len() as u64));
        }
        self.committed.size(file)
    }

    fn read(&mut self, file: File) -> Result<Option<Vec<u8>>> {
        match self.on_disk.get(file.path) {
            Some((entry, indexed)) => files::content(self.committed.cx, self.store, entry, file.path, *indexed),
            None => self.committed.read(file),
        }
    }

    fn fingerprints(&self) -> &Fingerprints {
        self.committed.fingerprints()
    }

    fn is_text(&mut self, path: &RepoPath) -> Result<Option<bool>> {
        self.committed.is_text(path)
    }
}
