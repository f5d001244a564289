//! What a session's worktree proposes to change under `.spec`.

mod files;
pub mod fingerprint;
pub mod local;
pub mod main_line;
pub mod ops;
mod pairing;
pub mod status;
mod untracked;

use std::path::Path;
use std::sync::Arc;

use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, ErrorExt, Result, Shared, SortedMap};
use crate::git::presence::Store;
use crate::git::{Oid, refs, repository};
use crate::memo::Cx;
use crate::spec::settings::MainBranch;

/// The commit that the main branch names. With none, tracked work is hidden, and a diagnostic says so.
pub fn main_tip(cx: &mut Cx, store: &Store, configured: &MainBranch) -> Result<Option<Oid>> {
    Ok(find_main(cx, store, configured)?.0)
}

/// The name that [`main_tip`] goes by.
pub fn main_branch(cx: &mut Cx, store: &Store, configured: &MainBranch) -> Result<String> {
    let (_, is_master) = find_main(cx, store, configured).or_else(|error| error.unless_damage((None, false)))?;
    Ok(configured.name.as_deref().unwrap_or(if is_master { "master" } else { "main" }).into())
}

/// The tip, and whether `master` stands in for `main`.
fn find_main(cx: &mut Cx, store: &Store, configured: &MainBranch) -> Result<(Option<Oid>, bool)> {
    cx.memo((store.clone(), configured.clone()), |cx, (store, MainBranch { name: configured, config })| {
        let mut tip = store.commit_named(cx, configured.as_deref().unwrap_or("main"))?;
        let tries_master = tip.is_none() && configured.is_none();
        if tries_master {
            tip = refs::find(cx, &store.repository, "refs/heads/master")?;
        }
        if tip.is_none() && refs::head(cx, &store.repository)?.is_some() {
            let name = crate::base::diagnostic::quoted(configured.as_deref().unwrap_or("main"));
            let cause = format!("there is no main branch {name}, so sessions' changes to tracked files are not shown");
            cx.report([Diagnostic::new(
                DiagnosticCode::MainBranchMissing,
                config,
                cause,
                "in this file, set mainBranch to the branch that sessions merge into",
            )]);
        }
        Ok((tip, tries_master && tip.is_some()))
    })
}

/// The sessions' paths, for [`Cx::map_values`].
pub fn as_map(cx: &mut Cx, roots: &Shared<[Arc<str>]>) -> Result<SortedMap<Arc<str>, ()>> {
    cx.memo(roots.clone(), |_, roots| Ok(roots.iter().map(|root| (root.clone(), ())).collect()))
}

/// Derives something from the worktree at `path`. A worktree that is damaged costs only that, and gives a diagnostic.
fn examine<T: Default>(
    cx: &mut Cx,
    of_served: &Store,
    path: &str,
    derive: impl FnOnce(&mut Cx, &Store) -> Result<T>,
) -> Result<T> {
    let served = &of_served.repository;
    let root = served.root.resolve(cx, Path::new(path))?;
    let attempt = || {
        let Some(repository) = repository::open(cx, &root, &served.environment)? else {
            if root.exists(cx) {
                cx.report([Diagnostic::new(
                    DiagnosticCode::WorktreeUnreadable,
                    root.path(),
                    "a session's path is not the top of a git worktree",
                    "run `git worktree repair`, or close the session",
                )]);
            }
            return Ok(T::default());
        };
        let objects = if repository.common == served.common {
            of_served.objects.clone()
        } else {
            repository::objects(cx, &repository)?
        };
        derive(cx, &Store { repository, objects })
    };
    attempt().or_else(|error| {
        if !error.is_damage() {
            return Err(error);
        }
        cx.report([Diagnostic::new(
            DiagnosticCode::WorktreeUnreadable,
            root.path(),
            format!("this session's worktree cannot be read ({error})"),
            "run `git worktree repair`, or close the session",
        )]);
        Ok(T::default())
    })
}
