//! Refs and revisions. Plain ref files are read through `inputs`, so exactly those are watched. libgit2 answers for
//! reftables and for expressions such as `main~2`, after the files that it will read have been recorded.

use std::collections::BTreeMap;
use std::sync::Arc;

use bstr::ByteSlice;

use super::repository::{Repository, read_file};
use super::{Oid, activity, parse_oid};
use crate::base::diagnostic::quoted;
use crate::base::{Error, Result};
use crate::inputs::{Entry, Listed};
use crate::memo::Cx;

enum Target {
    Object(Oid),
    Symbolic(String),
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
    cx.memo((repository.clone(), name.to_string()), |cx, (repository, name)| {
        let mut name = name.clone();
        for _ in 0..5 {
            match read(cx, repository, &name)? {
                None => return Ok(None),
                Some(Target::Object(id)) => return Ok(Some(id)),
                Some(Target::Symbolic(next)) => name = next,
            }
        }
        Err(Error::repository(format!(
            "the symbolic ref {} is part of a loop; mend it with `git symbolic-ref`",
            quoted(&name)
        )))
    })
}

/// What a name means, in the order of `gitrevisions`.
pub fn find_short(cx: &mut Cx, repository: &Repository, name: &str) -> Result<Option<Oid>> {
    let prefixed = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"].map(|prefix| format!("{prefix}{name}"));
    for full_name in prefixed.into_iter().chain([format!("refs/remotes/{name}/HEAD")]) {
        if let Some(id) = find(cx, repository, &full_name)? {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

fn is_valid_name(name: &str) -> bool {
    let is_pseudo_ref = name.ends_with("HEAD") && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    is_pseudo_ref || (name.starts_with("refs/") && gix_validate::reference::name(name.into()).is_ok())
}

fn read(cx: &mut Cx, repository: &Repository, name: &str) -> Result<Option<Target>> {
    if !is_valid_name(name) {
        return Ok(None);
    }
    if repository.reftable {
        return match open_library(cx, repository)?.find_reference(name) {
            Ok(found) => Ok(match found.target() {
                Some(id) => Some(Target::Object(Oid::from_bytes_or_panic(id.as_bytes()))),
                None => found.symbolic_target_bytes().map(|name| Target::Symbolic(name.to_str_lossy().into())),
            }),
            Err(error) if error.code() == git2::ErrorCode::NotFound => Ok(None),
            Err(error) => Err(library_error(repository, &error)),
        };
    }
    let is_shared = name.starts_with("refs/")
        && !["refs/bisect/", "refs/worktree/", "refs/rewritten/"].iter().any(|own| name.starts_with(own));
    let folder = if is_shared { &repository.common } else { &repository.git };
    let Some(content) = read_file(cx, folder, name)? else {
        if !is_shared {
            return Ok(None);
        }
        // Git writes `packed-refs` before it deletes a loose ref. So the packed value is current only if that file is
        // known to be no older than the loose ref's absence.
        let id = packed(cx, repository)?.get(name).copied();
        repository.common.resolve(cx, "packed-refs")?.confirm()?;
        return Ok(id.map(Target::Object));
    };
    if let Some(next) = content.strip_prefix(b"ref:") {
        return Ok(Some(Target::Symbolic(next.trim_ascii().to_str_lossy().into())));
    }
    let id = content.split(u8::is_ascii_whitespace).next().and_then(|hex| parse_oid(hex, repository.format));
    let damaged =
        || Error::repository(format!("the ref {} is damaged; run `git fsck`", folder.path().join(name).display()));
    Ok(Some(Target::Object(id.ok_or_else(damaged)?)))
}

fn packed(cx: &mut Cx, repository: &Repository) -> Result<Arc<BTreeMap<Box<str>, Oid>>> {
    cx.memo((repository.common.clone(), repository.format), |cx, (common, format)| {
        common.resolve(cx, "packed-refs")?.check_last();
        let content = read_file(cx, common, "packed-refs")?.unwrap_or_default();
        let parse = |line: &[u8]| {
            let (hex, name) = line.split_once_str(" ")?;
            Some((name.to_str().ok()?.into(), parse_oid(hex, *format)?))
        };
        Ok(Arc::new(content.lines().filter_map(parse).collect()))
    })
}

/// The refs directly in the folder `prefix`, by their last name.
pub fn under(cx: &mut Cx, repository: &Repository, prefix: &'static str) -> Result<Arc<BTreeMap<String, Oid>>> {
    cx.memo((repository.clone(), prefix), |cx, (repository, prefix)| {
        let start = format!("{prefix}/");
        let mut names: Vec<String> = Vec::new();
        if repository.reftable {
            let library = open_library(cx, repository)?;
            let all =
                library.references_glob(&format!("{start}*")).map_err(|error| library_error(repository, &error))?;
            names.extend(all.flatten().map(|found| found.name_bytes().to_str_lossy().into()));
        } else {
            let loose = repository.common.resolve(cx, prefix)?.listing(cx)?;
            names.extend(loose.of(Listed::File).map(|name| format!("{start}{}", name.display())));
            let packed = packed(cx, repository)?;
            let from_start = packed.range(Box::from(start.as_str())..).map(|(name, _)| name.to_string());
            names.extend(from_start.take_while(|name| name.starts_with(&start)));
        }
        let mut found = BTreeMap::new();
        for name in names {
            found.extend(find(cx, repository, &name)?.map(|id| (name[start.len()..].to_string(), id)));
        }
        Ok(Arc::new(found))
    })
}

/// Whether a revision is more than a name or an object id.
pub fn is_expression(revision: &str) -> bool {
    revision.contains(['~', '^']) || revision.contains("@{") || revision == "@"
}

pub fn evaluate(cx: &mut Cx, repository: &Repository, expression: &str) -> Result<Option<Oid>> {
    // A search of messages, `^{/text}`, would run a project's own regular expression over the whole history.
    if expression.contains([':', '\0']) || expression.contains("^{/") {
        return Ok(None);
    }
    head(cx, repository)?;
    read_file(cx, &repository.common, "config")?;
    if !repository.reftable {
        packed(cx, repository)?;
        let refs = repository.common.resolve(cx, "refs")?;
        record_folder(cx, &refs)?;
    }
    let found = open_library(cx, repository)?.revparse_single(expression).map(|object| object.id());
    Ok(found.ok().map(|id| Oid::from_bytes_or_panic(id.as_bytes())))
}

fn record_folder(cx: &mut Cx, folder: &Entry) -> Result<()> {
    for (name, listed) in &folder.listing(cx)?.names {
        match listed {
            Listed::Folder => record_folder(cx, &folder.child(name)?)?,
            _ => drop(read_file(cx, folder, &**name)?),
        }
    }
    Ok(())
}

fn open_library(cx: &mut Cx, repository: &Repository) -> Result<git2::Repository> {
    if repository.reftable {
        // Tables never change; every update rewrites this list.
        read_file(cx, &repository.common, "reftable/tables.list")?;
        read_file(cx, &repository.git, "reftable/tables.list")?;
    }
    let flags = git2::RepositoryOpenFlags::NO_SEARCH;
    git2::Repository::open_ext(repository.root.path(), flags, [""; 0])
        .map_err(|error| library_error(repository, &error))
}

fn library_error(repository: &Repository, error: &git2::Error) -> Error {
    let what = if repository.reftable { "reftable" } else { "refs" };
    Error::repository(format!("cannot read the {what} of {}: {}", repository.root.path().display(), error.message()))
}
