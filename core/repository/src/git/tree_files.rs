//! A tree as a source of files, so that all that can be derived from a work tree can be derived from a commit.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::objects::{ObjectKind, Objects};
use super::tree::{Finder, Item, Mode};
use super::{Oid, os_path};
use crate::base::{Result, Run, Shared};
use crate::inputs::{Content, Kind, Listed, Listing, Sample, Source, Stamp};

/// The files that a checkout of `tree` at `top` would have. Outside `top` there are only the folders above it.
pub struct TreeFiles {
    objects: Shared<Objects>,
    run: Run,
    top: PathBuf,
    tree: Oid,
    finder: Finder,
}

impl TreeFiles {
    pub fn new(objects: Shared<Objects>, run: Run, top: &Path, tree: Oid) -> Self {
        Self { objects, run, top: top.into(), tree, finder: Finder::default() }
    }

    fn item(&self, path: &Path) -> Result<Option<Item>> {
        let Ok(inside) = path.strip_prefix(&self.top) else { return Ok(None) };
        let (inside, folder) = (inside.as_os_str().as_bytes(), |id| Item { mode: Mode::Folder, id });
        if inside.is_empty() {
            return Ok(Some(folder(self.tree)));
        }
        match self.finder.file(&self.objects, &self.run, self.tree, inside)? {
            Some(file) => Ok(Some(file)),
            None => Ok(self.finder.folder(&self.objects, &self.run, self.tree, inside)?.map(folder)),
        }
    }

    fn blob(&self, id: &Oid) -> Result<Vec<u8>> {
        self.objects.require(&self.run, id, ObjectKind::Blob)
    }
}

/// A submodule is checked out as an empty folder.
fn listed(mode: Mode) -> Listed {
    match mode {
        Mode::Folder | Mode::Submodule => Listed::Folder,
        Mode::File | Mode::Executable => Listed::File,
        Mode::Link => Listed::Link,
    }
}

impl Source for TreeFiles {
    fn sample(&self, path: &Path) -> Result<Sample> {
        let Some(item) = self.item(path)? else {
            return Ok(Sample::of_kind(if self.top.starts_with(path) { Kind::Folder } else { Kind::Absent }));
        };
        let kind = match listed(item.mode) {
            Listed::Folder => Kind::Folder,
            Listed::Link => Kind::Link(Path::new(os_path(&self.blob(&item.id)?)).into()),
            _ => Kind::File,
        };
        let content = item.id.as_bytes().first_chunk().copied().unwrap_or_default();
        Ok(Sample { kind, stamp: Stamp { content, ..Stamp::default() }, settled: true })
    }

    fn read(&self, path: &Path, kind: &Kind, limit: u64) -> Result<Content> {
        let Some(item) = self.item(path)?.filter(|_| *kind == Kind::File) else {
            return Ok(Content::instead_of_file(kind));
        };
        if self.objects.size(&item.id).is_ok_and(|size| size > limit) {
            return Ok(Content::too_large(limit));
        }
        self.blob(&item.id).map(Content::Bytes)
    }

    fn list(&self, path: &Path, _: &Kind) -> Result<Listing> {
        let Some(tree) = self.item(path)?.and_then(Item::as_folder) else { return Ok(Listing::default()) };
        let mut names = Vec::new();
        for (name, item) in self.finder.entries(&self.objects, &self.run, tree)? {
            // Git refuses to check these out.
            if !matches!(&*name, b"" | b"." | b".." | b".git") && !name.contains(&b'/') {
                names.push((Box::<OsStr>::from(OsStr::from_bytes(&name)), listed(item.mode)));
            }
        }
        names.sort_by(|(a, _), (b, _)| a.cmp(b));
        names.dedup_by(|(a, _), (b, _)| a == b);
        Ok(Listing { names: names.into_iter().collect(), barred: None })
    }

    fn content_id(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        // A replaced blob has other content under the same id.
        let is_plain = |item: &Item| item.mode.is_regular() && !self.objects.replacements.contains_key(&item.id);
        Ok(self.item(path)?.filter(is_plain).map(|item| item.id.as_bytes().into()))
    }
}
