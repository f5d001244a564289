//! The folder of local threads.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use super::{file, hierarchy};
use crate::base::diagnostic::quoted;
use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, Error, ErrorExt, Result, SortedMap, limits};
use crate::git::repository::Folders;
use crate::inputs::{Entry, Kind, Listed};
use crate::memo::Cx;
use crate::spec::work_tree::follow_within;
use crate::types::Issue;
use crate::version::Version;

/// By file name.
pub type Threads = SortedMap<Box<OsStr>, Arc<Issue>>;

/// `chosen` is the host's own choice of folder, from `start`.
pub fn folder(cx: &mut Cx, folders: &Folders, start: &Entry, chosen: Option<&Path>) -> Result<Option<Entry>> {
    if let Some(path) = chosen {
        return start.resolve(cx, path).map(Some);
    }
    let main = folders.main_checkout();
    let spec = main.resolve(cx, ".spec")?;
    let mut present = Vec::new();
    for name in [".issues", ".forum"] {
        present.extend(follow_within(cx, main, &spec.child(name)?)?.filter(|folder| folder.kind(cx) != Kind::Absent));
    }
    if present.len() == 2 && *main == folders.root {
        return Err(Error::config(format!(
            "{} has both .spec/.issues and .spec/.forum, its former name; move the issues into .spec/.issues",
            main.path().display()
        )));
    }
    Ok(present.into_iter().next())
}

pub fn threads(cx: &mut Cx, folder: &Option<Entry>, version: Version) -> Result<Threads> {
    let Some(folder) = folder else { return Ok(Threads::default()) };
    cx.memo((folder.clone(), version), |cx, (folder, version)| {
        let threads = parsed(cx, folder, *version)?;
        if version.rules().has_issue_hierarchy
            && may_be_too_deep(cx, folder, *version)?
            && let Some(thread) =
                hierarchy::deeper_than(limits::ISSUE_DEPTH, &Vec::from_iter(threads.values().cloned()))
        {
            let (id, limit) = (quoted(&thread.id), limits::ISSUE_DEPTH);
            let cause =
                format!("the issue {id} is nested deeper than {limit} levels, so `descendants` lists stop there");
            cx.report([Diagnostic::new(DiagnosticCode::IssueTooDeep, folder.path(), cause, "give it a higher parent")]);
        }
        Ok(threads)
    })
}

fn parsed(cx: &mut Cx, folder: &Entry, version: Version) -> Result<Threads> {
    cx.memo((folder.clone(), version), |cx, context| {
        let (folder, _) = context;
        let listing = folder.listing(cx)?;
        listing.required(folder.path())?;
        cx.map_values(context, &listing.names, |cx, (folder, version), name, listed| {
            let is_issue = *listed == Listed::File && name.as_encoded_bytes().ends_with(b".md");
            if is_issue { parsed_file(cx, folder.child(name)?, *version) } else { Ok(None) }
        })
    })
}

fn parsed_file(cx: &mut Cx, file: Entry, version: Version) -> Result<Option<Arc<Issue>>> {
    cx.memo((file, version), |cx, (file, version)| {
        let name = file.name().to_string_lossy();
        let id = &name[..name.len() - ".md".len()];
        let shared_as = format!("{version}/{id}");
        file.parse_shared(cx, limits::TEXT_FILE, &shared_as, |text, flaws| file::parse(id, text, *version, flaws))
    })
}

/// Goes only by the issues that name a parent, so that writing any other costs nothing here. The top of a chain is not
/// among them.
fn may_be_too_deep(cx: &mut Cx, folder: &Entry, version: Version) -> Result<bool> {
    let children = cx.memo((folder.clone(), version), |cx, (folder, version)| {
        let threads = parsed(cx, folder, *version)?;
        cx.map_values(&(), &threads, |_, (), _, issue| {
            Ok(issue.hierarchy.as_ref().is_some_and(|it| it.parent.is_some()).then(|| issue.clone()))
        })
    })?;
    cx.memo(children.by_address(), |_, children| {
        Ok(hierarchy::deeper_than(limits::ISSUE_DEPTH - 1, &Vec::from_iter(children.values().cloned())).is_some())
    })
}
