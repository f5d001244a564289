//! The rule that git tracks all specs and the config.

use bstr::ByteSlice;

use super::found::listed;
use super::{Findings, Found, Project};
use crate::base::Result;
use crate::git::presence::Store;
use crate::git::{ignore, index};
use crate::inputs::Kind;
use crate::memo::Cx;
use crate::spec::settings;
use crate::types::LintRule;
use crate::worktrees::local::{self, Reach};

/// It has one error, or none. `project` is on disk.
pub fn findings(cx: &mut Cx, project: &Project, store: &Store) -> Result<Findings> {
    cx.memo((project.clone(), store.clone()), |cx, (project, store)| {
        let unstaged = local::unstaged(cx, store, Reach::SpecFolder)?;
        let mut paths: Vec<String> = unstaged.untracked.keys().map(|path| path.to_str_lossy().into()).collect();
        // The walk above goes into a folder, and passes over a `.spec` that is anything else.
        let config = settings::shared_path(cx, project.root(), project.version)?;
        for name in [".spec", &config].into_iter().filter(|name| !name.contains('/')) {
            if matches!(project.root().child(name)?.kind(cx), Kind::File | Kind::Link(_))
                && !is_tracked(cx, store, name)?
                && !ignore::rules_in(cx, &store.repository, b"")?.ignore(name.as_bytes(), false)
            {
                paths.push(name.into());
            }
        }
        let Some(first) = paths.first() else { return Ok(Findings::default()) };
        let cause =
            format!("git does not track {}, so a clone would have other specs than this folder", listed(&paths));
        Ok([Found::error(LintRule::Integrity, cause, "add them with `git add`, or delete them").at(first)].into())
    })
}

pub fn is_tracked(cx: &mut Cx, store: &Store, path: &str) -> Result<bool> {
    let tracked = index::tracked(cx, store, "")?;
    Ok(local::find_tracked(&tracked, path.as_bytes()).is_some())
}
