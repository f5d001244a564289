//! The areas of the disk that each record tells its watcher of.

use std::sync::Arc;

use crate::base::Result;
use crate::git::repository::Repository;
use crate::inputs::{Area, Areas, Entry};
use crate::memo::Cx;

fn of_project(served: &Repository) -> Areas {
    let mut areas = Areas::default();
    for folder in [&served.root, &served.git, &served.common] {
        areas.add(folder.path(), Area::Project);
    }
    areas.add(&served.common.path().join("worktrees"), Area::HoldsSessions);
    areas
}

fn add_worktree(areas: &mut Areas, served: &Repository, top: &Entry) {
    // The project needs the folders above its own.
    let is_above_project = served.root.is_within(top) || served.common.is_within(top);
    areas.add(top.path(), if is_above_project { Area::Project } else { Area::Session });
}

/// `roots` are the paths of the sessions' worktrees.
pub fn of_structure(cx: &mut Cx, served: &Repository, roots: &[Arc<str>]) -> Result<Arc<Areas>> {
    let mut areas = of_project(served);
    for root in roots {
        add_worktree(&mut areas, served, &served.root.resolve(cx, &**root)?);
    }
    Ok(Arc::new(areas))
}

/// `home` is SpexCode's own folder, and `records` the folder of the project's session records.
pub fn of_session_list(served: &Repository, home: &Entry, records: &Entry) -> Arc<Areas> {
    let mut areas = of_project(served);
    areas.add(home.path(), Area::Project);
    areas.add(records.path(), Area::HoldsSessions);
    Arc::new(areas)
}

pub fn of_session(served: &Repository, worktree: &Repository) -> Arc<Areas> {
    let mut areas = of_project(served);
    add_worktree(&mut areas, served, &worktree.root);
    Arc::new(areas)
}
