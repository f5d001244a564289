//! A reading is a session's own if the session filed it, or it measured one of the session's own commits.

use std::sync::Arc;

use crate::base::{Map, Result, Set, Shared};
use crate::evals::capture;
use crate::git::parse_oid;
use crate::history::Ancestors;
use crate::memo::Cx;
use crate::spec::layout;
use crate::spec::scan::Folder;
use crate::spec::view::{View, repository};
use crate::version::Version;

#[derive(PartialEq, Eq, Hash)]
pub struct Ownership {
    pub session: Arc<str>,
    /// Those that the main branch does not have.
    pub commits: Ancestors,
}

impl Ownership {
    pub fn has_commit(&self, cx: &mut Cx, view: &View, code_sha: &str) -> Result<bool> {
        if self.commits.highest().is_none() {
            return Ok(false);
        }
        let id = match parse_oid(code_sha.as_bytes(), view.history.objects.format) {
            Some(id) => Some(id),
            None => view.store.commit_with_prefix(cx, code_sha)?,
        };
        Ok(id.and_then(|id| view.history.find(&id)).is_some_and(|commit| self.commits.contains(commit)))
    }
}

type Names = Arc<Set<String>>;

/// For each node on disk that has any, the scenarios with an own reading.
pub fn scenarios(cx: &mut Cx, view: &View, ownership: &Shared<Ownership>) -> Result<Arc<Map<Arc<str>, Names>>> {
    cx.memo((view.clone(), ownership.clone()), |cx, (view, ownership)| {
        let layout = layout::of_work_tree(cx, repository(view), Version::WITH_EVALS)?;
        let of_nodes = layout.places().filter_map(|place| Some((&place.id, place.evals.as_ref()?)));
        let folders: Vec<_> = of_nodes.chain(layout.strays.iter().map(|(id, folder)| (id, folder))).collect();
        let found =
            cx.map(&folders, |cx, (id, folder)| Ok(((*id).clone(), in_folder(cx, view, ownership, folder)?)))?;
        Ok(Arc::new(found.into_iter().filter(|(_, names)| !names.is_empty()).collect()))
    })
}

fn in_folder(cx: &mut Cx, view: &View, ownership: &Shared<Ownership>, folder: &Folder) -> Result<Names> {
    cx.memo((view.clone(), ownership.clone(), folder.clone()), |cx, (view, ownership, folder)| {
        let sidecar = capture::sidecar_in(cx, &repository(view).root, folder)?;
        let mut own_commits = Set::default();
        for code_sha in &sidecar.code_shas {
            if ownership.has_commit(cx, view, code_sha)? {
                own_commits.insert(&**code_sha);
            }
        }
        // Most sidecars have none, and need not be parsed again.
        if own_commits.is_empty() && sidecar.authors.iter().all(|author| **author != *ownership.session) {
            return Ok(Names::default());
        }
        let own = sidecar.readings().into_iter().filter(|reading| {
            own_commits.contains(&*reading.code_sha)
                || reading.line.text("by").is_some_and(|by| *by == *ownership.session)
        });
        Ok(Arc::new(own.map(|reading| reading.scenario.into()).collect()))
    })
}
