//! A work tree's git folders, and its object store.

mod discovery;
mod ownership;

use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;

use super::objects::Objects;
use super::{config, os_path, parse_oid, refs};
use crate::base::{Error, ErrorExt, Map, Result, Shared, limits};
use crate::inputs::{Content, Entry, Environment, Kind};
use crate::memo::Cx;
pub use discovery::{open, require, require_even_bare};

/// The folders of one work tree.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Folders {
    pub root: Entry,
    /// This work tree's own git folder.
    pub git: Entry,
    /// The git folder that all work trees share.
    pub common: Entry,
    pub environment: Shared<Environment>,
}

#[derive(PartialEq, Eq)]
pub struct Checkout {
    pub folders: Folders,
    pub format: gix_hash::Kind,
    pub reftable: bool,
}

pub type Repository = Shared<Checkout>;

impl std::ops::Deref for Checkout {
    type Target = Folders;

    fn deref(&self) -> &Folders {
        &self.folders
    }
}

impl Folders {
    /// The work tree that is not a linked one. For a bare repository, it is the folder that holds it. A commit's
    /// files, which are in a record of their own, are a whole project and so their own main checkout.
    pub fn main_checkout(&self) -> &Entry {
        if self.git == self.common || !self.root.is_in_record_of(&self.git) { &self.root } else { self.common.parent() }
    }

    /// Whether there is only the git folder. Only [`require_even_bare`] gives such a repository.
    pub fn is_bare(&self) -> bool {
        self.root == self.git
    }
}

/// One of git's own files. Absence is an answer; any other failure to read it would give a wrong one.
pub fn read_file(cx: &mut Cx, folder: &Entry, path: impl AsRef<Path>) -> Result<Option<Vec<u8>>> {
    let file = folder.resolve(cx, path)?;
    match file.read(cx, limits::GIT_TABLE)? {
        Content::Refused(cause) if file.kind(cx) != Kind::Folder => {
            Err(Error::repository(format!("{} {cause}; git needs it too, so make it readable", file.path().display())))
        }
        content => Ok(content.bytes()),
    }
}

/// The object store, with its alternates and replacements.
pub fn objects(cx: &mut Cx, repository: &Repository) -> Result<Shared<Objects>> {
    let folders = object_folders(cx, repository)?.iter().map(|folder| folder.path().to_owned()).collect::<Vec<_>>();
    let mut replacements = Vec::new();
    if config::of(cx, repository)?.use_replace_refs {
        for (name, new) in refs::under(cx, repository, "refs/replace")?.iter() {
            replacements.extend(parse_oid(name, repository.format).map(|old| (old, *new)));
        }
    }
    cx.memo((repository.format, folders, replacements), |_, (format, folders, replacements)| {
        let replacements: Map<_, _> = replacements.iter().copied().collect();
        Ok(Shared::new(Objects::new(*format, folders.clone(), replacements)))
    })
}

pub fn object_folders(cx: &mut Cx, repository: &Repository) -> Result<Arc<[Entry]>> {
    cx.memo(repository.common.clone(), |cx, common| {
        let mut folders = vec![common.resolve(cx, "objects")?];
        let mut next = 0;
        while let Some(folder) = folders.get(next).cloned() {
            next += 1;
            let list = read_file(cx, &folder, "info/alternates")?.unwrap_or_default();
            for line in list.lines().filter(|line| !line.is_empty() && !line.starts_with(b"#")) {
                // A line whose quotes are broken is taken as it stands.
                let path = gix_quote::ansi_c::undo(line.into()).map_or(line.as_bstr().into(), |(path, _)| path);
                let alternate = folder.resolve(cx, os_path(&path))?;
                if !folders.contains(&alternate) {
                    folders.push(alternate);
                }
            }
        }
        Ok(folders.into())
    })
}
