//! The disk as it would be with a tree checked out, and nothing else in the work tree.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tree_files::TreeFiles;
use crate::base::Result;
use crate::base::sync::Mutex;
use crate::inputs::{Content, Disk, Kind, Listing, Sample, Source};

/// Git's own folders, and all that lies outside `top`, such as the user's git config, are read from the disk.
pub struct CheckoutFiles {
    top: PathBuf,
    /// Those that lie inside `top`.
    git_folders: Vec<PathBuf>,
    tree: Mutex<Arc<TreeFiles>>,
}

impl CheckoutFiles {
    pub fn new(top: &Path, git_folders: [&Path; 2], tree: TreeFiles) -> Self {
        let inside = git_folders.into_iter().filter(|folder| folder.starts_with(top)).map(PathBuf::from);
        let git_folders = inside.chain([top.join(".git")]).collect();
        Self { top: top.into(), git_folders, tree: Mutex::new(Arc::new(tree)) }
    }

    /// The record has to be checked afterwards.
    pub fn switch_to(&self, tree: TreeFiles) {
        *self.tree.lock() = Arc::new(tree);
    }

    fn is_in_tree(&self, path: &Path) -> bool {
        path.starts_with(&self.top) && !self.git_folders.iter().any(|folder| path.starts_with(folder))
    }

    fn source_of(&self, path: &Path) -> Arc<dyn Source> {
        if self.is_in_tree(path) { self.tree.lock().clone() } else { Arc::new(Disk) }
    }
}

impl Source for CheckoutFiles {
    fn sample(&self, path: &Path) -> Result<Sample> {
        self.source_of(path).sample(path)
    }

    fn read(&self, path: &Path, kind: &Kind, limit: u64) -> Result<Content> {
        self.source_of(path).read(path, kind, limit)
    }

    fn list(&self, path: &Path, kind: &Kind) -> Result<Listing> {
        self.source_of(path).list(path, kind)
    }

    fn content_id(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        self.source_of(path).content_id(path)
    }

    fn stamp_covers_inside(&self, folder: &Path) -> bool {
        self.is_in_tree(folder) && !self.git_folders.iter().any(|git| git.starts_with(folder))
    }
}
