//! SpexCode's lint, the owners of a file, and the check of a change.
//!
//! Each rule is a memo over a view, by the node where it can be. A rule about the whole project reads only a map of the
//! little that it needs of each node, so most edits never reach it.

pub mod bases;
pub mod changes;
pub mod check;
mod coverage;
mod diagrams;
mod drift;
pub mod evals;
mod found;
mod names;
pub mod owners;
pub mod pending;
pub mod pre_commit;
mod prose;
mod relations;
mod scenarios;
mod selectors;
mod settings;
mod sources;
pub mod specs;
pub mod untracked;

use std::sync::Arc;

use crate::base::{PathKey, Result, Shared, SortedMap};
use crate::git::repository::Repository;
use crate::inputs::{Entry, Kind, Listed};
use crate::memo::Cx;
use crate::spec::layout::{self, Layout, Place};
use crate::version::Version;
pub use found::{Found, report};
use settings::LintSettings;

/// How far below the top a misplaced `.spec` is looked for.
const SEARCH_DEPTH: usize = 2;

/// Something for each node that has it, by the node's folder.
type ByNode<T> = SortedMap<PathKey, T>;

/// The findings of one node, or of one rule.
pub type Findings = Arc<[Found]>;

/// The files of a view, on disk or of a commit.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Project {
    pub repository: Repository,
    pub version: Version,
}

impl Project {
    fn root(&self) -> &Entry {
        &self.repository.root
    }

    fn is_on_disk(&self) -> bool {
        self.root().is_in_record_of(&self.repository.git)
    }

    pub fn layout(&self, cx: &mut Cx) -> Result<Shared<Layout>> {
        layout::of_work_tree(cx, &self.repository, self.version)
    }

    fn settings(&self, cx: &mut Cx) -> Result<Arc<LintSettings>> {
        settings::of(cx, self)
    }

    /// Derives something of each node. Only the nodes near one that has changed are gone through again.
    fn by_node<C, T, F>(&self, cx: &mut Cx, context: C, derive: F) -> Result<ByNode<T>>
    where
        C: crate::memo::Key + Clone,
        T: crate::memo::Value,
        F: Fn(&mut Cx, &C, &Arc<Place>) -> Result<Option<T>> + Copy + Send + Sync + 'static,
    {
        cx.memo((self.clone(), context), move |cx, (project, context)| {
            let places = project.layout(cx)?.places.clone();
            cx.map_values(context, &places, move |cx, context, _, place| derive(cx, context, place))
        })
    }

    /// What a path in a spec or scenario names. Nothing outside the project counts.
    fn kind_of(&self, cx: &mut Cx, path: &str) -> Result<Kind> {
        let mut names = Vec::new();
        for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
            if name != ".." {
                names.push(name);
            } else if names.pop().is_none() {
                return Ok(Kind::Absent);
            }
        }
        let Some(name) = names.pop() else { return Ok(Kind::Folder) };
        // A memo, since thousands of paths share a few folders.
        let folder = cx.memo((self.root().clone(), names.join("/")), |cx, (root, path)| root.resolve(cx, path))?;
        let kind = folder.resolve(cx, name)?.kind(cx);
        Ok(match kind {
            Kind::Folder => kind,
            Kind::File | Kind::Special if !path.ends_with('/') => kind,
            _ => Kind::Absent,
        })
    }

    fn has(&self, cx: &mut Cx, path: &str) -> Result<bool> {
        Ok(self.kind_of(cx, path)? != Kind::Absent)
    }

    /// Why no rule has anything to go on. `None` if the project has nodes. `start` is the folder that the host named.
    pub fn why_empty(&self, cx: &mut Cx, start: &Entry) -> Result<Option<String>> {
        if !self.layout(cx)?.places.is_empty() {
            return Ok(None);
        }
        let (root, top) = (self.root(), self.root().path().display());
        if root.child(".spec")?.exists(cx) {
            return Ok(Some(format!("{top}/.spec holds no spec.md")));
        }
        let mut folders: Vec<Entry> = start.ancestors().filter(|it| it.is_within(root)).cloned().collect();
        let mut level = vec![root.clone()];
        for _ in 0..SEARCH_DEPTH {
            let mut below = Vec::new();
            for folder in level {
                for name in
                    folder.subfolders(cx)?.of(Listed::Folder).filter(|name| *name != ".git" && *name != "node_modules")
                {
                    below.push(folder.child(name)?);
                }
            }
            folders.extend_from_slice(&below);
            level = below;
        }
        for folder in folders {
            if folder.child(".spec")?.exists(cx) {
                let path = folder.path().strip_prefix(root.path()).unwrap_or(folder.path()).display();
                return Ok(Some(format!(
                    "the specs are in {path}/.spec, and SpexCode reads only the .spec at the top of a repository; move it to {top}"
                )));
            }
        }
        let state = if self.is_on_disk() { "" } else { "this revision of " };
        Ok(Some(format!("{state}{top} has no .spec folder")))
    }
}

fn unless_empty(found: Vec<Found>) -> Option<Findings> {
    (!found.is_empty()).then(|| found.into())
}
