//! A reading is a session's own if the session filed it, or it measured one of the session's own commits.

use std::sync::Arc;

use crate::base::{Map, Result, Set, Shared};
use crate::evals::capture;
use crate::git::parse_oid;
use crate::history::{Ancestors, Timeline};
use crate::memo::Cx;
use crate::spec::layout;
use crate::spec::scan::Folder;
use crate::spec::work_tree::repository;
use crate::version::Version;

#[derive(PartialEq, Eq, Hash)]
pub struct Ownership {
    pub session: Arc<str>,
    /// Those that the main branch does not have.
    pub commits: Ancestors,
}

impl Ownership {
    pub fn has_commit(&self, cx: &mut Cx, timeline: &Timeline, code_sha: &str) -> Result<bool> {
        if self.commits.highest().is_none() {
            return Ok(false);
        }
        let id = match parse_oid(code_sha.as_bytes(), timeline.history.objects.format) {
            Some(id) => Some(id),
            None => timeline.store.commit_with_prefix(cx, code_sha)?,
        };
        Ok(id.and_then(|id| timeline.history.find(&id)).is_some_and(|commit| self.commits.contains(commit)))
    }
}

type Names = Arc<Set<String>>;

/// For each node on disk that has any, the scenarios with an own reading.
pub fn scenarios(cx: &mut Cx, timeline: &Timeline, ownership: &Shared<Ownership>) -> Result<Arc<Map<Arc<str>, Names>>> {
    cx.memo((timeline.clone(), ownership.clone()), |cx, (timeline, ownership)| {
        let layout = layout::of_work_tree(cx, repository(timeline), Version::WITH_EVALS)?;
        let context = (timeline.clone(), ownership.clone());
        let of_nodes = cx.map_values(&context, &layout.places, |cx, (timeline, ownership), _, place| {
            let Some(folder) = &place.evals else { return Ok(None) };
            Ok(in_folder(cx, timeline, ownership, folder)?.map(|names| (place.id.clone(), names)))
        })?;
        let of_strays = cx.map_values(&context, &layout.strays, |cx, (timeline, ownership), _, folder| {
            in_folder(cx, timeline, ownership, folder)
        })?;
        Ok(Arc::new(of_nodes.values().chain(of_strays.iter()).cloned().collect()))
    })
}

fn in_folder(
    cx: &mut Cx,
    timeline: &Timeline,
    ownership: &Shared<Ownership>,
    folder: &Folder,
) -> Result<Option<Names>> {
    cx.memo((timeline.clone(), ownership.clone(), folder.clone()), |cx, (timeline, ownership, folder)| {
        let sidecar = capture::sidecar_in(cx, &timeline.history, &repository(timeline).root, folder)?;
        let mut own_commits = Set::default();
        for code_sha in &sidecar.code_shas {
            if ownership.has_commit(cx, timeline, code_sha)? {
                own_commits.insert(&**code_sha);
            }
        }
        // Most sidecars have none, and need not be parsed again.
        if own_commits.is_empty() && sidecar.authors.iter().all(|author| **author != *ownership.session) {
            return Ok(None);
        }
        let own = sidecar.readings(cx.run)?.into_iter().filter(|reading| {
            own_commits.contains(&*reading.code_sha)
                || reading.line.text("by").is_some_and(|by| *by == *ownership.session)
        });
        Ok(Some(Names::new(own.map(|reading| reading.scenario.into()).collect())).filter(|names| !names.is_empty()))
    })
}
