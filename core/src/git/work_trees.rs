//! What `git worktree list` prints.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use super::repository::{Checkout, Folders, Repository, read_file};
use super::{os_path, refs};
use crate::base::Result;
use crate::inputs::{Entry, Listed};
use crate::memo::Cx;

#[derive(Clone, PartialEq, Eq)]
pub struct Registered {
    /// The folder may be gone.
    pub path: PathBuf,
    /// Without `refs/heads/`. A detached one has none.
    pub branch: Option<Vec<u8>>,
    pub is_linked: bool,
}

/// The main work tree, unless the repository is bare, and then the linked ones in order of path. One whose files in the
/// git folder are damaged is left out.
pub fn list(cx: &mut Cx, repository: &Repository) -> Result<Arc<[Registered]>> {
    cx.memo(repository.clone(), |cx, repository| {
        let registry = repository.common.resolve(cx, "worktrees")?;
        let mut all = Vec::new();
        for name in registry.subfolders(cx)?.of(Listed::Folder) {
            all.extend(linked(cx, repository, registry.child(name)?).or_else(|error| error.unless_damage(None))?);
        }
        all.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        if repository.git == repository.common || repository.common.name() == ".git" {
            let branch = branch_of(cx, repository, &repository.common).or_else(|error| error.unless_damage(None))?;
            all.insert(0, Registered { path: repository.main_checkout().path().into(), branch, is_linked: false });
        }
        Ok(all.into())
    })
}

fn linked(cx: &mut Cx, repository: &Repository, git: Entry) -> Result<Option<Registered>> {
    cx.memo((repository.clone(), git), |cx, (repository, git)| {
        let Some(pointer) = read_file(cx, git, "gitdir")? else { return Ok(None) };
        let pointer = Path::new(os_path(pointer.trim_end()));
        let Some(folder) = pointer.parent() else { return Ok(None) };
        let path = if folder.is_absolute() { folder.into() } else { git.resolve(cx, folder)?.path().into() };
        Ok(Some(Registered { path, branch: branch_of(cx, repository, git)?, is_linked: true }))
    })
}

fn branch_of(cx: &mut Cx, repository: &Repository, git: &Entry) -> Result<Option<Vec<u8>>> {
    let folders = Folders { git: git.clone(), ..repository.folders.clone() };
    refs::current_branch(cx, &Checkout { folders, format: repository.format, reftable: repository.reftable })
}
