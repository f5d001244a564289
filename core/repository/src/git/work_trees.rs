//! What `git worktree list` prints.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;

use super::repository::{Checkout, Folders, Repository, read_file};
use super::{os_path, refs};
use crate::base::{ErrorExt, Map, Result};
use crate::inputs::{Entry, Listed};
use crate::memo::Cx;

#[derive(Clone, PartialEq, Eq)]
struct Registered {
    /// The folder may be gone.
    path: Arc<Path>,
    /// Without `refs/heads/`. A detached one has none.
    branch: Option<Vec<u8>>,
}

#[derive(PartialEq, Eq)]
pub struct Registry {
    by_branch: Map<Vec<u8>, Arc<Path>>,
    linked: Map<Box<OsStr>, Arc<Path>>,
}

impl Registry {
    /// Of several, it is the main work tree, or else the first in order of path.
    pub fn on_branch(&self, branch: &[u8]) -> Option<&Arc<Path>> {
        self.by_branch.get(branch)
    }

    pub fn linked_at(&self, path: &OsStr) -> Option<&Arc<Path>> {
        self.linked.get(path)
    }
}

/// The main work tree, unless the repository is bare, and the linked ones. One whose files in the git folder are damaged
/// is left out.
pub fn list(cx: &mut Cx, repository: &Repository) -> Result<Arc<Registry>> {
    cx.memo(repository.clone(), |cx, repository| {
        let registry = repository.common.resolve(cx, "worktrees")?;
        let mut all = Vec::new();
        for name in registry.subfolders(cx)?.of(Listed::Folder) {
            all.extend(linked(cx, repository, registry.child(name)?).or_else(|error| error.unless_damage(None))?);
        }
        all.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        let linked = all.iter().map(|tree| (tree.path.as_os_str().into(), tree.path.clone())).collect();
        if repository.git == repository.common || repository.common.name() == ".git" {
            let branch = branch_of(cx, repository, &repository.common).or_else(|error| error.unless_damage(None))?;
            all.insert(0, Registered { path: repository.main_checkout().path().into(), branch });
        }
        let by_branch = all.into_iter().rev().filter_map(|tree| Some((tree.branch?, tree.path))).collect();
        Ok(Arc::new(Registry { by_branch, linked }))
    })
}

fn linked(cx: &mut Cx, repository: &Repository, git: Entry) -> Result<Option<Registered>> {
    cx.memo((repository.clone(), git), |cx, (repository, git)| {
        let Some(pointer) = read_file(cx, git, "gitdir")? else { return Ok(None) };
        let pointer = Path::new(os_path(pointer.trim_end()));
        let Some(folder) = pointer.parent() else { return Ok(None) };
        let path = if folder.is_absolute() { folder.into() } else { git.resolve(cx, folder)?.path().into() };
        Ok(Some(Registered { path, branch: branch_of(cx, repository, git)? }))
    })
}

fn branch_of(cx: &mut Cx, repository: &Repository, git: &Entry) -> Result<Option<Vec<u8>>> {
    let folders = Folders { git: git.clone(), ..repository.folders.clone() };
    refs::current_branch(cx, &Checkout { folders, format: repository.format, reftable: repository.reftable })
}
