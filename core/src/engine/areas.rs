//! The areas of the disk that each record tells its watcher of.

use std::sync::Arc;

use super::structure::Roots;
use crate::base::{Result, Shared};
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

pub fn of_structure(cx: &mut Cx, served: &Repository, roots: &Roots) -> Result<Shared<Areas>> {
    cx.memo((served.clone(), roots.clone()), |cx, (served, roots)| {
        let mut areas = of_project(served);
        for root in roots.iter() {
            add_worktree(&mut areas, served, &served.root.resolve(cx, &**root)?);
        }
        Ok(Shared::new(areas))
    })
}

/// `home` is SpexCode's own folder, and `records` the folder of the project's session records.
pub fn of_session_list(served: &Repository, home: &Entry, records: &Entry) -> Arc<Areas> {
    let mut areas = of_project(served);
    areas.add(home.path(), Area::Project);
    areas.add(records.path(), Area::HoldsSessions);
    Arc::new(areas)
}

pub fn of_session(served: &Repository, top: &Entry) -> Arc<Areas> {
    let mut areas = of_project(served);
    add_worktree(&mut areas, served, top);
    Arc::new(areas)
}
