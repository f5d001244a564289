//! Finding a work tree's git folders, and checking that they are of a kind that can be read.

use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;

use super::objects::Objects;
use super::{config, os_path, parse_oid, refs};
use crate::base::{Error, ErrorKind, Map, Result, Shared, limits};
use crate::inputs::{Content, Entry, Environment, Kind};
use crate::memo::Cx;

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
    /// The work tree that is not a linked one. For a bare repository, it is the folder that holds it.
    pub fn main_checkout(&self) -> &Entry {
        if self.git == self.common { &self.root } else { self.common.parent() }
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

/// The work tree that holds `start`.
pub fn discover(cx: &mut Cx, start: &Entry, environment: &Shared<Environment>) -> Result<Option<Repository>> {
    if start.kind(cx) == Kind::Folder {
        for folder in start.ancestors().take_while(|folder| folder.name() != ".git") {
            if let Some(repository) = open(cx, folder, environment)? {
                return Ok(Some(repository));
            }
        }
    }
    Ok(None)
}

/// The work tree whose top is `root`.
pub fn open(cx: &mut Cx, root: &Entry, environment: &Shared<Environment>) -> Result<Option<Repository>> {
    let checkout = cx.memo((root.clone(), environment.clone()), |cx, (root, environment)| {
        let Some(folders) = locate(cx, root, environment)? else { return Ok(None) };
        let config = config::of(cx, &folders)?;
        let config_file = folders.common.path().join("config");
        if config.bare && folders.git == folders.common {
            let message = format!("{} is a bare repository; serve one of its work trees", folders.git.path().display());
            return Err(Error::new(ErrorKind::NotARepository, message));
        }
        if let Some(feature) = &config.unsupported {
            return Err(Error::repository(format!(
                "{} asks for {feature}, which boardcache cannot read",
                config_file.display()
            )));
        }
        check_owner(cx, &folders, &config)?;
        Ok(Some(Arc::new(Checkout { folders, format: config.format, reftable: config.reftable })))
    })?;
    Ok(checkout.map(Shared))
}

fn locate(cx: &mut Cx, root: &Entry, environment: &Shared<Environment>) -> Result<Option<Folders>> {
    let dot_git = root.resolve(cx, ".git")?;
    let is_pointer = dot_git.kind(cx) == Kind::File;
    let pointer = if is_pointer { dot_git.read(cx, 1 << 20)?.bytes() } else { None };
    let git = match pointer.as_ref().and_then(|text| text.strip_prefix(b"gitdir: ")) {
        Some(path) => root.resolve(cx, os_path(path.trim_ascii_end()))?,
        None => dot_git.clone(),
    };
    let common = match read_file(cx, &git, "commondir")? {
        Some(path) => git.resolve(cx, os_path(path.trim_ascii_end()))?,
        None => git.clone(),
    };
    if git.child("HEAD")?.exists(cx) && common.resolve(cx, "objects")?.kind(cx) == Kind::Folder {
        return Ok(Some(Folders { root: root.clone(), git, common, environment: environment.clone() }));
    }
    if is_pointer {
        let (root, file) = (root.path().display(), dot_git.path().display());
        let message = format!(
            "{root} is not a Git repository: {file} names no git folder. Run `git worktree repair`, or `git init`."
        );
        return Err(Error::new(ErrorKind::NotARepository, message));
    }
    Ok(None)
}

/// Git's own rule, so that a board is served exactly where `git` would answer.
fn check_owner(cx: &mut Cx, folders: &Folders, config: &config::Config) -> Result<()> {
    let user = rustix::process::geteuid().as_raw();
    let invoker = folders.environment.text("SUDO_UID").filter(|_| user == 0).and_then(|id| id.parse().ok());
    let owners = [folders.root.owner(cx), folders.git.owner(cx)];
    if owners.iter().all(|&owner| owner == user || Some(owner) == invoker) {
        return Ok(());
    }
    for allowed in &config.safe_directories {
        let below = allowed.file_name().is_some_and(|name| name == "*");
        let folder = folders
            .root
            .resolve(cx, if below { Path::new("/").join(allowed).with_file_name("") } else { allowed.clone() })?;
        if (allowed.is_absolute() && folder == folders.root) || (below && folders.root.is_within(&folder)) {
            return Ok(());
        }
    }
    let root = folders.root.path().display();
    Err(Error::repository(format!(
        "{root} belongs to another user; if you trust it, run `git config --global --add safe.directory {root}`"
    )))
}

/// The object store, with its alternates and replacements.
pub fn objects(cx: &mut Cx, repository: &Repository) -> Result<Shared<Objects>> {
    let folders = object_folders(cx, repository)?.iter().map(|folder| folder.path().to_owned()).collect::<Vec<_>>();
    let mut replacements = Vec::new();
    if config::of(cx, repository)?.use_replace_refs {
        for (name, new) in refs::under(cx, repository, "refs/replace")?.iter() {
            replacements.extend(parse_oid(name.as_bytes(), repository.format).map(|old| (old, *new)));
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
                let alternate = folder.resolve(cx, os_path(line))?;
                if !folders.contains(&alternate) {
                    folders.push(alternate);
                }
            }
        }
        Ok(folders.into())
    })
}
