//! The source files: the tracked text files that the settings expect a spec for.

use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;

use super::{Project, untracked};
use crate::base::{ErrorExt, PathKey, Result, SortedMap, limits};
use crate::git::index::below;
use crate::git::{RepoPath, index};
use crate::history::{FactKey, Timeline, pathspec};
use crate::inputs::{Entry, Kind, Listed};
use crate::memo::Cx;
use crate::worktrees::local::entry_at;

/// Git's own test: a file is text if this many bytes at its start hold no NUL.
const SNIFFED_BYTES: usize = 8000;

pub type Paths = SortedMap<PathKey, ()>;

pub fn all(cx: &mut Cx, project: &Project, timeline: &Timeline) -> Result<Paths> {
    cx.memo((project.clone(), timeline.clone()), |cx, (project, timeline)| {
        let candidates = candidates(cx, project, timeline)?;
        cx.map_values(timeline, &candidates, |cx, timeline, path, ()| Ok(is_text(cx, timeline, path)?.then_some(())))
    })
}

/// Whether this one path is among [`all`], without a look at the others.
pub fn includes(cx: &mut Cx, project: &Project, timeline: &Timeline, path: &str) -> Result<bool> {
    cx.memo((project.clone(), timeline.clone(), path.to_string()), |cx, (project, timeline, path)| {
        if !project.settings(cx)?.is_source_path(path) {
            return Ok(false);
        }
        let is_tracked = !project.is_on_disk() || untracked::is_tracked(cx, &timeline.store, path)?;
        Ok(is_tracked && is_text(cx, timeline, path.as_bytes())?)
    })
}

/// The tracked files that have the path of a source file.
fn candidates(cx: &mut Cx, project: &Project, timeline: &Timeline) -> Result<Paths> {
    cx.memo_with_previous((project.clone(), timeline.clone()), |cx, (project, timeline), previous: Option<&Paths>| {
        let settings = project.settings(cx)?;
        let mut found = Vec::new();
        for root in &settings.governed_roots {
            let start = pathspec::fixed_start(root).as_bytes();
            if project.is_on_disk() {
                let tracked = index::tracked(cx, &timeline.store, "")?;
                let paths = below(&tracked, start).iter().map(|file| &*file.path);
                let sources = paths.filter(|path| settings.is_source_path(&path.to_str_lossy()));
                found.push(sources.map(|path| (path.into(), ())).collect());
            } else if start.is_empty() {
                found.push(in_tree(cx, project, project.root().clone(), start)?);
            } else if let Some(entry) = entry_at(cx, project.root(), start)? {
                found.push(in_tree(cx, project, entry, start)?);
            }
        }
        // The parts that stay keep their memos.
        let found = Paths::union(found);
        Ok(previous.map_or_else(|| found.clone(), |previous| previous.edited_to(&found)))
    })
}

/// The candidates at or below one entry of a commit's tree, in which every file is tracked.
fn in_tree(cx: &mut Cx, project: &Project, entry: Entry, path: &RepoPath) -> Result<Paths> {
    cx.memo((project.clone(), entry, PathKey::from(path)), |cx, (project, entry, path)| {
        let settings = project.settings(cx)?;
        let (mut files, mut inside) = (Vec::new(), Vec::new());
        if entry.kind(cx) == Kind::File {
            files.push(path.clone());
        } else if path.find_iter("/").count() < limits::TREE_DEPTH {
            for (name, listed) in entry.listing(cx)?.names.iter() {
                let path =
                    if path.is_empty() { name.as_bytes().into() } else { [path, &b"/"[..], name.as_bytes()].concat() };
                match listed {
                    Listed::Folder if path != b".spec" => inside.push(in_tree(cx, project, entry.child(name)?, &path)?),
                    Listed::File => files.push(path[..].into()),
                    _ => {}
                }
            }
        }
        files.retain(|path| settings.is_source_path(&path.to_str_lossy()));
        inside.push(files.into_iter().map(|path| (path, ())).collect());
        Ok(Paths::union(inside))
    })
}

fn is_text(cx: &mut Cx, timeline: &Timeline, path: &RepoPath) -> Result<bool> {
    let Some(file) = entry_at(cx, &timeline.store.repository.root, path)? else { return Ok(false) };
    cx.memo((timeline.history.clone(), file), |cx, (history, file)| {
        if file.kind(cx) != Kind::File {
            return Ok(false);
        }
        let id = file.content_id(cx)?;
        let run = cx.run;
        let mut sniff =
            || Ok(file.read_start(cx, SNIFFED_BYTES, limits::SOURCE_FILE)?.is_some_and(|start| !start.contains(&0)));
        match id {
            // A blob that a partial clone lacks must not keep the other rules from being checked.
            Some(id) => {
                history.fact(run, FactKey::of(&("is text", id)), |_| sniff()).or_else(|error| error.unless_damage(true))
            }
            None => sniff(),
        }
    })
}
