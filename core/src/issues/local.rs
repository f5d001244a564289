//! The folder of local threads.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::thread::Thread;
use super::{file, hierarchy};
use crate::base::diagnostic::quoted;
use crate::base::{Diagnostic, DiagnosticCode, Error, Map, Result, limits, text};
use crate::git::repository::Folders;
use crate::inputs::{Entry, Kind, Listed};
use crate::memo::Cx;
use crate::spec::view::follow_within;
use crate::version::Version;

/// One node's eval threads, by scenario.
pub type Remarked = BTreeMap<String, Arc<Thread>>;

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

/// In the byte order of their file names.
pub fn threads(cx: &mut Cx, folder: &Option<Entry>, version: Version) -> Result<Arc<[Arc<Thread>]>> {
    cx.memo((folder.clone(), version), |cx, (folder, version)| {
        let Some(folder) = folder else { return Ok(Arc::default()) };
        let listing = folder.listing(cx)?;
        listing.required(folder.path())?;
        let names: Vec<_> = listing.of(Listed::File).filter(|name| name.as_encoded_bytes().ends_with(b".md")).collect();
        let threads = cx.map(&names, |cx, name| {
            cx.memo((folder.child(name)?, *version), |cx, (file, version)| {
                let name = file.name().to_string_lossy();
                let id = &name[..name.len() - ".md".len()];
                let shared_as = format!("{version}/{id}");
                file.parse_shared(cx, limits::TEXT_FILE, &shared_as, |text, flaws| {
                    file::parse(id, text, *version, flaws)
                })
            })
        })?;
        let threads: Arc<[_]> = threads.into_iter().flatten().collect();
        if version.rules().has_issue_hierarchy
            && let Some(thread) = hierarchy::too_deep(&threads)
        {
            let (id, limit) = (quoted(&thread.id), limits::ISSUE_DEPTH);
            let cause =
                format!("the issue {id} is nested deeper than {limit} levels, so `descendants` lists stop there");
            cx.report([Diagnostic::new(DiagnosticCode::IssueTooDeep, folder.path(), cause, "give it a higher parent")]);
        }
        Ok(threads)
    })
}

pub fn remarked(cx: &mut Cx, folder: &Option<Entry>, node: &Arc<str>) -> Result<Arc<Remarked>> {
    cx.memo((folder.clone(), node.clone()), |cx, (folder, node)| {
        Ok(all_remarked(cx, folder)?.get(&**node).cloned().unwrap_or_default())
    })
}

/// Where several threads name one scenario, the latest created holds, and then the last file name.
pub fn all_remarked(cx: &mut Cx, folder: &Option<Entry>) -> Result<Arc<Map<String, Arc<Remarked>>>> {
    cx.memo(folder.clone(), |cx, folder| {
        let mut nodes: Map<String, Remarked> = Map::default();
        for thread in threads(cx, folder, Version::WITH_EVALS)?.iter() {
            let Some((node, scenario)) = thread.eval_subject() else { continue };
            let held = nodes.entry(node.into()).or_default().entry(scenario.into()).or_insert_with(|| thread.clone());
            if text::dictionary_order(&thread.created, &held.created).is_ge() {
                *held = thread.clone();
            }
        }
        Ok(Arc::new(nodes.into_iter().map(|(node, threads)| (node, Arc::new(threads))).collect()))
    })
}
