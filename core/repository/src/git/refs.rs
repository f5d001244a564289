//! Refs and their logs, in either of git's two ways to store them. Names are bytes, as they need not be UTF-8.

mod files;
mod reftable;
mod stack;

use std::collections::BTreeMap;
use std::sync::Arc;

use bstr::ByteSlice;

use super::repository::{Checkout, Repository};
use super::{Oid, activity};
use crate::base::diagnostic::quoted;
use crate::base::{Error, ErrorExt, Result};
use crate::inputs::Entry;
use crate::memo::Cx;

/// Git's own limit.
const MOST_SYMBOLIC_REFS: usize = 5;

/// What one ref holds.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Target {
    Object(Oid),
    Symbolic(Vec<u8>),
    Damaged(Error),
}

/// One move of a ref.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogEntry {
    pub old: Oid,
    pub new: Oid,
    /// Seconds since the epoch.
    pub time: i64,
    pub message: Vec<u8>,
}

/// Where a chain of symbolic refs ends.
#[derive(Clone, PartialEq, Eq)]
struct Resolved {
    /// The last name of the chain.
    name: Arc<[u8]>,
    /// An error if that ref is damaged, and `None` if it does not exist.
    id: Result<Option<Oid>>,
}

/// `None` on an unborn branch.
pub fn head(cx: &mut Cx, repository: &Repository) -> Result<Option<Oid>> {
    let head = find(cx, repository, "HEAD")?;
    if head.is_none() {
        activity::confirm_unborn(cx, repository)?;
    }
    Ok(head)
}

/// What the ref with this full name leads to.
pub fn find(cx: &mut Cx, repository: &Repository, name: &str) -> Result<Option<Oid>> {
    // A memo of its own, so that a switch between branches at one commit stops here.
    cx.memo((repository.clone(), name.to_string()), |cx, (repository, name)| {
        follow(cx, repository, name.as_bytes())?.id
    })
}

fn resolve(cx: &mut Cx, repository: &Repository, name: &[u8]) -> Result<Resolved> {
    cx.memo((repository.clone(), name.to_vec()), |cx, (repository, name)| follow(cx, repository, name))
}

fn follow(cx: &mut Cx, checkout: &Checkout, name: &[u8]) -> Result<Resolved> {
    let mut name = name.to_vec();
    for _ in 0..MOST_SYMBOLIC_REFS {
        let id = match read(cx, checkout, &name)? {
            None => Ok(None),
            Some(Target::Object(id)) => Ok(Some(id)),
            Some(Target::Damaged(error)) => Err(error),
            Some(Target::Symbolic(next)) => {
                name = next;
                continue;
            }
        };
        return Ok(Resolved { name: name.into(), id });
    }
    let shown = quoted(&name.to_str_lossy());
    let error =
        Error::repository(format!("the symbolic ref {shown} is part of a loop; fix it with `git symbolic-ref`"));
    Ok(Resolved { name: name.into(), id: Err(error) })
}

/// The branch that HEAD names, without `refs/heads/`. It may be unborn.
pub fn current_branch(cx: &mut Cx, checkout: &Checkout) -> Result<Option<Vec<u8>>> {
    let key = (checkout.folders.clone(), checkout.format, checkout.reftable);
    // A memo, so that a commit on the branch stops here.
    cx.memo(key, |cx, (folders, format, reftable)| {
        let head = follow(cx, &Checkout { folders: folders.clone(), format: *format, reftable: *reftable }, b"HEAD")?;
        Ok(head.name.strip_prefix(b"refs/heads/").map(<[u8]>::to_vec))
    })
}

/// The full names that a name may stand for, in the order of `gitrevisions`.
fn full_names(name: &[u8]) -> [Vec<u8>; 6] {
    [
        ("", ""),
        ("refs/", ""),
        ("refs/tags/", ""),
        ("refs/heads/", ""),
        ("refs/remotes/", ""),
        ("refs/remotes/", "/HEAD"),
    ]
    .map(|(before, after)| [before.as_bytes(), name, after.as_bytes()].concat())
}

/// What a name means. Git passes over a damaged ref, so that is an error only if the name means nothing else.
pub fn find_short(cx: &mut Cx, repository: &Repository, name: &[u8]) -> Result<Option<Oid>> {
    let mut damage = None;
    for full_name in full_names(name) {
        match resolve(cx, repository, &full_name)?.id {
            Ok(Some(id)) => return Ok(Some(id)),
            Ok(None) => {}
            Err(error) => damage = damage.or(Some(error)),
        }
    }
    damage.map_or(Ok(None), Err)
}

/// The value and the log, newest first, of the first ref that `name` may stand for and that has a log.
pub fn log(cx: &mut Cx, repository: &Repository, name: &[u8]) -> Result<Option<(Oid, Arc<[LogEntry]>)>> {
    for full_name in full_names(name) {
        let Resolved { name: last_name, id: Ok(Some(id)) } = resolve(cx, repository, &full_name)? else { continue };
        for name in [full_name, last_name.to_vec()] {
            let entries = cx.memo((repository.clone(), name), |cx, (repository, name)| {
                let folder = folder_of(repository, name);
                let read = if repository.reftable { stack::log } else { files::log };
                Ok(read(cx, folder, repository.format, name)?.map(Arc::<[LogEntry]>::from))
            })?;
            if let Some(entries) = entries {
                return Ok(Some((id, entries)));
            }
        }
    }
    Ok(None)
}

fn is_valid_name(name: &[u8]) -> bool {
    let is_pseudo_ref = name.ends_with(b"HEAD") && name.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_');
    is_pseudo_ref || (name.starts_with(b"refs/") && gix_validate::reference::name(name.into()).is_ok())
}

/// Whether all work trees share the ref.
fn is_shared(name: &[u8]) -> bool {
    let own = ["refs/bisect/", "refs/worktree/", "refs/rewritten/"];
    name.starts_with(b"refs/") && !own.iter().any(|prefix| name.starts_with_str(prefix))
}

fn folder_of<'a>(checkout: &'a Checkout, name: &[u8]) -> &'a Entry {
    if is_shared(name) { &checkout.common } else { &checkout.git }
}

fn read(cx: &mut Cx, checkout: &Checkout, name: &[u8]) -> Result<Option<Target>> {
    if !is_valid_name(name) {
        return Ok(None);
    }
    let folder = folder_of(checkout, name);
    // These two are files in any repository.
    if checkout.reftable && name != b"FETCH_HEAD" && name != b"MERGE_HEAD" {
        return Ok(stack::of(cx, folder, checkout.format)?.find(name).cloned());
    }
    let loose = files::loose(cx, folder, checkout.format, name)?;
    if loose.is_some() || !is_shared(name) {
        return Ok(loose);
    }
    Ok(files::current_packed(cx, folder, checkout.format)?.get(name).copied().map(Target::Object))
}

/// The shared refs in the folder `prefix`, by the rest of their names.
pub fn under(cx: &mut Cx, repository: &Repository, prefix: &'static str) -> Result<Arc<BTreeMap<Vec<u8>, Oid>>> {
    cx.memo((repository.clone(), prefix), |cx, (repository, prefix)| {
        let start = format!("{prefix}/").into_bytes();
        let mut found = BTreeMap::new();
        for (name, target) in starting_with(cx, repository, &start)? {
            let id = match target {
                Target::Object(id) => Some(id),
                Target::Symbolic(next) => resolve(cx, repository, &next)?.id?,
                Target::Damaged(error) => return Err(error),
            };
            if let Some(id) = id {
                found.insert(name[start.len()..].to_vec(), id);
            }
        }
        Ok(Arc::new(found))
    })
}

/// The objects that the shared refs name. A damaged ref is passed over, as git passes over it.
pub fn tips(cx: &mut Cx, repository: &Repository) -> Result<Vec<Oid>> {
    let targets = starting_with(cx, repository, b"refs/")?.into_values();
    Ok(targets.filter_map(|target| if let Target::Object(id) = target { Some(id) } else { None }).collect())
}

fn starting_with(cx: &mut Cx, repository: &Repository, start: &[u8]) -> Result<BTreeMap<Vec<u8>, Target>> {
    if repository.reftable {
        Ok(stack::of(cx, &repository.common, repository.format)?.starting_with(start))
    } else {
        files::in_folder(cx, &repository.common, repository.format, start)
    }
}
