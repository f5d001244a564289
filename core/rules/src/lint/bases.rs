//! The commits that a change is compared with.

use crate::base::diagnostic::quoted;
use crate::base::{Error, ErrorExt, Result, Run};
use crate::git::presence::Store;
use crate::git::{Oid, refs};
use crate::history::{CommitId, History};
use crate::memo::Cx;
use crate::spec::settings;

use super::Project;

pub const DEEPEN: &str = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`";

/// The project's main branch, with the name that it was found under. A clone for CI often has only the remote's.
pub fn main_branch(cx: &mut Cx, project: &Project, store: &Store) -> Result<(String, Oid)> {
    let settings = settings::settings(cx, store.repository.main_checkout(), project.version)?;
    let names = settings.main_branch.name.as_deref().map_or(vec!["main", "master"], |name| vec![name]);
    let of_origin = names.iter().map(|name| format!("origin/{name}"));
    for name in names.iter().map(|name| name.to_string()).chain(of_origin) {
        if let Some(tip) = store.commit_named(cx, &name)? {
            return Ok((name, tip));
        }
    }
    for (name, tip) in refs::under(cx, &store.repository, "refs/remotes")?.iter() {
        let name = String::from_utf8_lossy(name);
        if name.split_once('/').is_some_and(|(_, branch)| names.contains(&branch)) {
            return Ok((name.into(), *tip));
        }
    }
    Err(Error::repository(format!(
        "there is no main branch {} to compare with, here or from a remote; fetch it (actions/checkout needs `fetch-depth: 0`), or set mainBranch in {}",
        quoted(names[0]),
        settings.main_branch.config.display()
    )))
}

/// Where `tip` left `other`, which the user knows as `name`.
pub fn merge_base(run: &Run, history: &History, tip: CommitId, other: Oid, name: &str) -> Result<CommitId> {
    let too_shallow = |lack: &str| {
        Error::repository(format!("the history is too shallow to tell what has changed, because {lack}; {DEEPEN}"))
    };
    let Some(base) = history.merge_base(tip, history.load(run, &other)?) else {
        return Err(if history.is_shallow() {
            too_shallow(&format!("the merge base with {name} was not fetched"))
        } else {
            Error::repository(format!(
                "the change shares no commit with {name}; compare it with the branch that it was started from"
            ))
        });
    };
    if history.ancestors(tip).without(&history.ancestors(base)).commits().any(|it| history.is_shallow_boundary(it)) {
        return Err(too_shallow("some of the change's own commits were not fetched"));
    }
    Ok(base)
}
