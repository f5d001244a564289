//! Which folders under `.spec` are nodes, in what order, and under which ids and parents.

use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use super::ids;
use super::view::follow_within;
use crate::base::diagnostic::quoted;
use crate::base::{Diagnostic, DiagnosticCode, Map, Result, Shared, limits};
use crate::git::RepoPath;
use crate::inputs::{Entry, Kind, Listed};
use crate::memo::Cx;
use crate::version::Version;

/// Nodes are handled in groups of this many, so that one change costs the groups and one group, not all the nodes.
pub const GROUP: usize = 32;

/// A folder under `.spec`, with its path from the root.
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

#[derive(PartialEq, Eq, Hash)]
pub struct Place {
    pub id: Arc<str>,
    pub parent: Option<Arc<str>>,
    pub folder: Folder,
    /// The file that `spec.md` is, or leads to.
    pub spec: Entry,
    /// The folder of its `eval.md`: its own, or a stray one.
    pub evals: Option<Folder>,
    pub version: Version,
}

impl Place {
    pub fn has_own_evals(&self) -> bool {
        self.evals.as_ref() == Some(&self.folder)
    }

    /// As the board shows it.
    pub fn path(&self) -> String {
        String::from_utf8_lossy(&self.folder.path_of("spec.md")).into()
    }
}

#[derive(PartialEq, Eq)]
pub struct Layout {
    pub groups: Vec<Shared<[Arc<Place>]>>,
    /// The folders with an `eval.md` and no `spec.md` whose name is no node's id. A ghost may have it.
    pub strays: Vec<(Arc<str>, Folder)>,
}

impl Layout {
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.groups.iter().flat_map(|group| group.iter().map(Arc::as_ref))
    }
}

#[derive(PartialEq, Eq)]
struct Scan {
    folder: Folder,
    spec: Option<Entry>,
    has_evals: bool,
    inside: Vec<Shared<Scan>>,
}

fn scan(cx: &mut Cx, root: &Entry, folder: Folder, depth: usize, version: Version) -> Result<Shared<Scan>> {
    let scan = cx.memo((root.clone(), folder, depth, version), |cx, (root, folder, depth, version)| {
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
            return Ok(Arc::new(Scan { folder: folder.clone(), spec: None, has_evals: false, inside: Vec::new() }));
        }
        let mut names: Vec<_> = listing.of(Listed::Folder).collect();
        if *depth == limits::FOLDER_DEPTH && !names.is_empty() {
            let cause = format!("the folders in it are nested deeper than the limit of {depth}, so they are not read");
            cx.report([Diagnostic::new(DiagnosticCode::FolderTooDeep, at, cause, "move them up")]);
            names.clear();
        }
        let inside = cx.map(&names, |cx, name| {
            let path = [&folder.path, &b"/"[..], name.as_bytes()].concat().into();
            scan(cx, root, Folder { entry: folder.entry.child(name)?, path }, depth + 1, *version)
        })?;
        let spec = file_in(cx, root, folder, "spec.md")?;
        let has_evals = version.rules().has_evals && file_in(cx, root, folder, "eval.md")?.is_some();
        Ok(Arc::new(Scan { folder: folder.clone(), spec, has_evals, inside }))
    })?;
    Ok(Shared(scan))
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

pub fn of(cx: &mut Cx, root: &Entry, version: Version) -> Result<Shared<Layout>> {
    cx.memo((root.clone(), version), |cx, (root, version)| {
        let folder = Folder { entry: root.resolve(cx, ".spec")?, path: Arc::from(&b".spec"[..]) };
        let top = scan(cx, root, folder, 0, *version)?;
        let nodes: Vec<_> = depth_first(&top, false).filter_map(|scan| Some((scan, scan.spec.as_ref()?))).collect();
        let mut strays: Map<String, &Folder> = Map::default();
        for stray in depth_first(&top, true).filter(|scan| scan.has_evals && scan.spec.is_none()) {
            strays
                .entry(String::from_utf8_lossy(crate::git::file_name(&stray.folder.path)).into())
                .or_insert(&stray.folder);
        }

        let paths: Vec<_> = nodes.iter().map(|(scan, _)| String::from_utf8_lossy(&scan.folder.path)).collect();
        let names: Vec<Vec<&str>> = paths.iter().map(|path| path.split(['/', '\\']).skip(1).collect()).collect();
        let ids: Vec<Arc<str>> = ids::assign(&names).into_iter().map(Arc::from).collect();
        let by_names: Map<&[&str], &Arc<str>> = names.iter().map(Vec::as_slice).zip(&ids).collect();
        let mut first_uses: Map<&str, &str> = Map::default();
        let mut places = Vec::new();
        for (index, (scan, spec)) in nodes.iter().enumerate() {
            let (id, names) = (&ids[index], &names[index]);
            if let Some(other) = first_uses.insert(id, &paths[index]) {
                let cause = format!("its id {} is also that of {}", quoted(id), quoted(other));
                cx.report([Diagnostic::new(
                    DiagnosticCode::NodeIdDuplicate,
                    scan.folder.entry.path(),
                    cause,
                    "rename one of the two folders",
                )]);
            }
            places.push(Arc::new(Place {
                id: id.clone(),
                parent: (0..names.len())
                    .rev()
                    .find_map(|length| by_names.get(&names[..length]))
                    .map(|id| (*id).clone()),
                folder: scan.folder.clone(),
                spec: (*spec).clone(),
                evals: if scan.has_evals { Some(&scan.folder) } else { strays.get(&**id).copied() }.cloned(),
                version: *version,
            }));
        }
        let unclaimed = strays.into_iter().filter(|(name, _)| !first_uses.contains_key(name.as_str()));
        let mut strays: Vec<(Arc<str>, _)> = unclaimed.map(|(name, folder)| (name.into(), folder.clone())).collect();
        strays.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Shared::new(Layout { groups: places.chunks(GROUP).map(|group| Shared(group.into())).collect(), strays }))
    })
}

/// A folder comes ahead of its contents, and siblings in byte order or its reverse.
fn depth_first(top: &Scan, descending: bool) -> impl Iterator<Item = &Scan> {
    let mut pending = vec![top];
    std::iter::from_fn(move || {
        let scan = pending.pop()?;
        let start = pending.len();
        pending.extend(scan.inside.iter().map(|inner| &**inner));
        if !descending {
            pending[start..].reverse();
        }
        Some(scan)
    })
}
