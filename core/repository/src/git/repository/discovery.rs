//! Finds the work tree that git would use when run in a folder, or says why there is none.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use super::{Checkout, Folders, Repository, ownership, read_file};
use crate::base::{Error, ErrorKind, Result, Shared};
use crate::git::config::{self, layout, variables};
use crate::git::os_path;
use crate::inputs::{Entry, Environment, Kind};
use crate::memo::Cx;

/// Git's own limit on a `.git` file.
const LARGEST_POINTER: u64 = 1 << 20;

fn refusal(message: String) -> Error {
    Error::new(ErrorKind::NotARepository, message)
}

/// The work tree that git uses when run in `start`. `named` is that folder as the host spelled it, for messages.
pub fn require(cx: &mut Cx, start: &Entry, named: &Path, environment: &Shared<Environment>) -> Result<Repository> {
    search(cx, start, named, environment, false)
}

/// The same, but a repository without a work tree will do. Its `root` is then its git folder.
pub fn require_even_bare(
    cx: &mut Cx,
    start: &Entry,
    named: &Path,
    environment: &Shared<Environment>,
) -> Result<Repository> {
    search(cx, start, named, environment, true)
}

fn search(
    cx: &mut Cx,
    start: &Entry,
    named: &Path,
    environment: &Shared<Environment>,
    accepts_bare: bool,
) -> Result<Repository> {
    let named = named.display();
    match start.kind(cx) {
        Kind::Folder => {}
        Kind::Absent => return Err(refusal(format!("{named} does not exist; give the path of a git work tree"))),
        kind @ (Kind::Barred(_) | Kind::Link(_)) => {
            return Err(refusal(format!("{named} {}; give the path of a readable work tree", kind.not_a_file())));
        }
        _ => return Err(refusal(format!("{named} is not a folder; give the path of a git work tree"))),
    }
    let mut cause = "Run `git init` in that directory, then retry.".to_string();
    for folder in start.ancestors() {
        if folder != start
            && let Some(boundary) = boundary(cx, start, folder, environment)?
        {
            // The boundary is the cause only if there is something behind it.
            if has_dot_git_at_or_above(cx, folder)? {
                cause = boundary;
            }
            break;
        }
        if let Some(repository) = open_from(cx, start, folder, environment, accepts_bare)? {
            return Ok(repository);
        }
        if folder.child("HEAD")?.exists(cx)
            && let Some(common) = common_folder(cx, folder)?
        {
            if !accepts_bare {
                return Err(no_work_tree(folder));
            }
            ownership::check(cx, environment, start, folder, &[folder])?;
            let layout = layout::of(cx, folder, &common)?;
            let folders =
                Folders { root: folder.clone(), git: folder.clone(), common, environment: environment.clone() };
            return checkout_of(cx, folders, &layout).map(Shared);
        }
        let dot_git = folder.resolve(cx, ".git")?;
        if dot_git.child("objects")?.exists(cx) {
            cause = format!("{} is damaged; restore its HEAD file and its refs folder.", dot_git.path().display());
        }
    }
    Err(refusal(format!("workspace is not a Git repository: {named}. {cause}")))
}

fn has_dot_git_at_or_above(cx: &mut Cx, folder: &Entry) -> Result<bool> {
    for folder in folder.ancestors() {
        if folder.child(".git")?.exists(cx) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn no_work_tree(git: &Entry) -> Error {
    refusal(format!(
        "{} is a bare repository or a git folder, not a work tree; use one of its work trees, or make one with \
         `git worktree add`",
        git.path().display()
    ))
}

/// Why git would not look in `folder`, which is above `start`.
fn boundary(cx: &mut Cx, start: &Entry, folder: &Entry, environment: &Environment) -> Result<Option<String>> {
    let shown = folder.path().display();
    if ceilings(cx, start, environment)?.iter().any(|ceiling| ceiling == folder.path()) {
        return Ok(Some(format!(
            "GIT_CEILING_DIRECTORIES ends the search below {shown}; use the repository's top folder."
        )));
    }
    if !variables::flag(environment, "GIT_DISCOVERY_ACROSS_FILESYSTEM")? && folder.device(cx) != start.device(cx) {
        return Ok(Some(format!(
            "{shown} is on another file system; use the repository's top folder, or set GIT_DISCOVERY_ACROSS_FILESYSTEM=1."
        )));
    }
    Ok(None)
}

fn ceilings(cx: &mut Cx, start: &Entry, environment: &Environment) -> Result<Vec<PathBuf>> {
    let (mut ceilings, mut follows_links) = (Vec::new(), true);
    for path in environment.get("GIT_CEILING_DIRECTORIES").unwrap_or_default().as_bytes().split_str(":").map(os_path) {
        if path.as_os_str().is_empty() {
            // It promises that the paths after it hold no links.
            follows_links = false;
        } else if path.is_absolute() && follows_links {
            ceilings.push(start.resolve(cx, path)?.path().into());
        } else if path.is_absolute() {
            ceilings.push(path.into());
        }
    }
    Ok(ceilings)
}

/// The work tree of the `.git` in `top`. That is `top` itself, unless `core.worktree` names another folder.
pub fn open(cx: &mut Cx, top: &Entry, environment: &Shared<Environment>) -> Result<Option<Repository>> {
    open_from(cx, top, top, environment, false)
}

fn open_from(
    cx: &mut Cx,
    start: &Entry,
    top: &Entry,
    environment: &Shared<Environment>,
    accepts_bare: bool,
) -> Result<Option<Repository>> {
    let key = (start.clone(), top.clone(), environment.clone(), accepts_bare);
    let checkout = cx.memo(key, |cx, (start, top, environment, accepts_bare)| {
        let (dot_git, target) = (top.child(".git")?, top.resolve(cx, ".git")?);
        let is_pointer = target.kind(cx) == Kind::File;
        let git = if is_pointer { follow_pointer(cx, top, &target)? } else { target.clone() };
        let Some(common) = common_folder(cx, &git)? else {
            return if is_pointer { Err(broken_pointer(top, &target)) } else { Ok(None) };
        };
        // Of a `.git` that is a link, git asks who owns the link, and not what it leads to.
        let owned: &[&Entry] = if is_pointer { &[top, &dot_git, &git] } else { &[top, &dot_git] };
        ownership::check(cx, environment, start, top, owned)?;

        let layout = layout::of(cx, &git, &common)?;
        if layout.bare && *accepts_bare {
            let folders = Folders { root: git.clone(), git, common, environment: environment.clone() };
            return checkout_of(cx, folders, &layout).map(Some);
        }
        if layout.bare && git == common {
            return Err(no_work_tree(&git));
        }
        if layout.bare {
            return Err(refusal(format!(
                "core.bare makes {} a bare repository too; move that setting to {}",
                top.path().display(),
                common.path().join("config.worktree").display()
            )));
        }
        let root = match &layout.work_tree {
            Some(path) => git.resolve(cx, path)?,
            None => top.clone(),
        };
        if root.kind(cx) != Kind::Folder {
            let git = git.path().display();
            return Err(refusal(format!("core.worktree in {git} names no folder; correct or remove that setting")));
        }
        checkout_of(cx, Folders { root, git, common, environment: environment.clone() }, &layout).map(Some)
    })?;
    Ok(checkout.map(Shared))
}

fn checkout_of(cx: &mut Cx, folders: Folders, layout: &layout::Layout) -> Result<Arc<Checkout>> {
    // Git does nothing in a repository whose config it cannot read.
    config::of(cx, &folders)?;
    // One work tree is one value, from whichever folder it was found.
    cx.memo((folders, layout.format, layout.reftable), |_, (folders, format, reftable)| {
        Ok(Arc::new(Checkout { folders: folders.clone(), format: *format, reftable: *reftable }))
    })
}

fn follow_pointer(cx: &mut Cx, top: &Entry, pointer: &Entry) -> Result<Entry> {
    let text = pointer.read(cx, LARGEST_POINTER)?.bytes().unwrap_or_default();
    let path = text.strip_prefix(b"gitdir: ").ok_or_else(|| broken_pointer(top, pointer))?;
    top.resolve(cx, path_on_line(path))
}

fn broken_pointer(top: &Entry, pointer: &Entry) -> Error {
    let (top, pointer) = (top.path().display(), pointer.path().display());
    refusal(format!(
        "{top} is not a Git repository: {pointer} names no git folder. Run `git worktree repair`, or `git init`."
    ))
}

/// Blanks at the end belong to the path.
fn path_on_line(line: &[u8]) -> &Path {
    os_path(line.trim_end_with(|last| last == '\n' || last == '\r'))
}

/// The git folder that `git` shares with other work trees, or `None` if `git` is no git folder.
fn common_folder(cx: &mut Cx, git: &Entry) -> Result<Option<Entry>> {
    let common = match read_file(cx, git, "commondir")? {
        Some(path) => git.resolve(cx, path_on_line(&path))?,
        None => git.clone(),
    };
    for name in ["objects", "refs"] {
        if common.resolve(cx, name)?.kind(cx) != Kind::Folder {
            return Ok(None);
        }
    }
    Ok(if has_valid_head(cx, git)? { Some(common) } else { None })
}

/// A memo, so that a move of HEAD stops here.
fn has_valid_head(cx: &mut Cx, git: &Entry) -> Result<bool> {
    cx.memo(git.clone(), |cx, git| {
        if let Kind::Link(target) = git.child("HEAD")?.kind(cx) {
            return Ok(target.as_os_str().as_bytes().starts_with(b"refs/"));
        }
        let head = read_file(cx, git, "HEAD")?.unwrap_or_default();
        Ok(match head.strip_prefix(b"ref:") {
            Some(name) => name.trim_ascii_start().starts_with(b"refs/"),
            None => {
                head.iter().take_while(|byte| byte.is_ascii_hexdigit()).count() >= gix_hash::Kind::Sha1.len_in_hex()
            }
        })
    })
}
