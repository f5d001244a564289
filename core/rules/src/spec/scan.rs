//! Finds the folders under `.spec` that have a `spec.md` or an `eval.md`.

use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use super::work_tree::follow_within;
use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, PathKey, Result, SortedMap, limits};
use crate::git::{RepoPath, config};
use crate::inputs::{Entry, Kind, Listed};
use crate::memo::Cx;
use crate::version::Version;

/// A folder under `.spec`, with its path from the root as git spells it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Folder {
    pub entry: Entry,
    pub path: Arc<RepoPath>,
}

impl Folder {
    pub fn path_of(&self, name: &str) -> Vec<u8> {
        [&self.path, &b"/"[..], name.as_bytes()].concat()
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Found {
    pub folder: Folder,
    /// The file that `spec.md` is, or leads to.
    pub spec: Option<Entry>,
    pub has_evals: bool,
}

/// By the folder's path.
pub type Scan = SortedMap<PathKey, Found>;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    root: Entry,
    folder: Folder,
    depth: usize,
    version: Version,
    precomposes: bool,
}

pub fn of(cx: &mut Cx, root: &Entry, version: Version, precomposes: bool) -> Result<Scan> {
    let folder = Folder { entry: root.resolve(cx, ".spec")?, path: Arc::from(&b".spec"[..]) };
    scan(cx, Position { root: root.clone(), folder, depth: 0, version, precomposes })
}

fn scan(cx: &mut Cx, position: Position) -> Result<Scan> {
    cx.memo(position, |cx, position| {
        let Position { root, folder, depth, version, .. } = position;
        let listing = folder.entry.subfolders(cx)?;
        let at = folder.entry.path();
        if *depth == 0 {
            listing.required(at)?;
        }
        if let Some(cause) = listing.failure() {
            cx.report([Diagnostic::new(
                DiagnosticCode::FolderUnreadable,
                at,
                format!("it cannot be listed: {cause}"),
                "make it readable",
            )]);
            return Ok(Scan::default());
        }
        let mut inside = Scan::default();
        if *depth < limits::FOLDER_DEPTH {
            inside = cx.by_parts(position, &listing.names, |cx, outer, names| {
                let names: Vec<_> = names.iter().filter(|(_, listed)| *listed == Listed::Folder).collect();
                let scans = cx.map(&names, |cx, (name, _)| {
                    let spelled = config::precomposed(name.as_bytes(), outer.precomposes);
                    let path = [&outer.folder.path, &b"/"[..], &spelled].concat().into();
                    let folder = Folder { entry: outer.folder.entry.child(name)?, path };
                    scan(cx, Position { root: outer.root.clone(), folder, depth: outer.depth + 1, ..*outer })
                })?;
                Ok(Scan::union(scans))
            })?;
        } else if listing.of(Listed::Folder).next().is_some() {
            let cause = format!("the folders in it are nested deeper than the limit of {depth}, so they are not read");
            cx.report([Diagnostic::new(DiagnosticCode::FolderTooDeep, at, cause, "move them up")]);
        }
        let spec = file_in(cx, root, folder, "spec.md")?;
        let has_evals = version.rules().has_evals && file_in(cx, root, folder, "eval.md")?.is_some();
        if spec.is_none() && !has_evals {
            return Ok(inside);
        }
        let own = (PathKey(folder.path.clone()), Found { folder: folder.clone(), spec, has_evals });
        Ok(Scan::union(vec![Scan::from_iter([own]), inside]))
    })
}

/// The regular file that this name is, or leads to.
pub fn file_in(cx: &mut Cx, root: &Entry, folder: &Folder, name: &str) -> Result<Option<Entry>> {
    let named = folder.entry.child(name)?;
    let Some(file) = follow_within(cx, root, &named)? else { return Ok(None) };
    match file.kind(cx) {
        Kind::File => return Ok(Some(file)),
        Kind::Absent if file == named => {}
        Kind::Absent => cx.report([Diagnostic::new(
            DiagnosticCode::LinkBroken,
            named.path(),
            "it is a symbolic link whose target does not exist",
            "fix or remove the link",
        )]),
        other => cx.report([Diagnostic::new(
            DiagnosticCode::FileUnreadable,
            named.path(),
            format!("it {}", other.not_a_file()),
            "make it a regular file",
        )]),
    }
    Ok(None)
}
