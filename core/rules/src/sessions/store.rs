//! The session records of one project.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use super::record::{self, Parsed};
use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, Result, SortedMap, limits};
use crate::git::os_path;
use crate::git::repository::Repository;
use crate::inputs::{Entry, Listed};
use crate::memo::Cx;
use crate::version::Version;

/// A project's session store, and what it takes to read it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Store {
    pub folder: Entry,
    /// Where a relative path starts from.
    pub base: Entry,
    /// The folder that SpexCode puts uploaded files into.
    pub uploads: Arc<Path>,
    pub version: Version,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Stored {
    pub folder: Entry,
    pub parsed: Arc<Parsed>,
    /// The project's layout leaves out a record that is not archived and whose worktree is gone.
    pub is_in_layout: bool,
}

/// By the name of each one's folder, which is *store order*.
pub type Records = SortedMap<Box<OsStr>, Stored>;

/// The folder in which this version keeps the project's records. `home` is SpexCode's own.
pub fn folder(cx: &mut Cx, repository: &Repository, home: &Path, version: Version) -> Result<Entry> {
    let (project, replaced) =
        (repository.common.parent().path().as_os_str().as_bytes(), version.rules().store_key_replaces);
    let key: Vec<u8> = project.iter().map(|byte| if replaced.contains(byte) { b'-' } else { *byte }).collect();
    repository.root.resolve(cx, home.join("projects").join(os_path(&key)).join("sessions"))
}

/// Whether this version has written any record of the project, closed or not. It reads none.
pub fn has_any_record(cx: &mut Cx, repository: &Repository, home: &Path, version: Version) -> Result<bool> {
    let folder = folder(cx, repository, home, version)?;
    for (name, listed) in folder.subfolders(cx)?.names.iter() {
        if *listed == Listed::Folder && folder.child(name)?.child(version.rules().record_file)?.exists(cx) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The distinct ids of the usable [`records`], in order.
pub fn ids(cx: &mut Cx, store: &Store) -> Result<Arc<[String]>> {
    cx.memo(store.clone(), |cx, store| {
        let records = records(cx, store)?;
        let ids = BTreeSet::from_iter(records.values().filter_map(|it| it.parsed.usable()).map(|record| &record.id));
        Ok(ids.into_iter().cloned().collect())
    })
}

/// The records that can have a row. Most records of a long-lived project are closed and cannot, so a change to a
/// lifecycle or a probe visits none of those.
pub fn records(cx: &mut Cx, store: &Store) -> Result<Records> {
    cx.memo(store.clone(), |cx, store| {
        let listing = store.folder.subfolders(cx)?;
        listing.required(store.folder.path())?;
        cx.map_values(store, &listing.names, |cx, store, name, listed| {
            if *listed == Listed::Folder { stored(cx, store, store.folder.child(name)?) } else { Ok(None) }
        })
    })
}

fn stored(cx: &mut Cx, store: &Store, folder: Entry) -> Result<Option<Stored>> {
    cx.memo((store.base.clone(), folder, store.version), |cx, (base, folder, version)| {
        let Some(parsed) = parsed(cx, folder, *version)? else { return Ok(None) };
        let is_in_layout = match &*parsed {
            Parsed::Unlisted => return Ok(None),
            Parsed::Corrupt(_) => true,
            Parsed::Usable(record) => record.archived || base.resolve(cx, &record.path)?.exists(cx),
        };
        Ok(Some(Stored { folder: folder.clone(), parsed, is_in_layout }))
    })
}

pub fn parsed(cx: &mut Cx, folder: &Entry, version: Version) -> Result<Option<Arc<Parsed>>> {
    cx.memo((folder.clone(), version), |cx, (folder, version)| {
        let file = folder.child(version.rules().record_file)?;
        let parsed = file.parse(cx, limits::TEXT_FILE, |text, flaws| Arc::new(record::parse(text, *version, flaws)))?;
        if let Some(Parsed::Corrupt(reason)) = parsed.as_deref() {
            cx.report([Diagnostic::new(
                DiagnosticCode::RecordMalformed,
                file.path(),
                format!("the session record is unusable: {reason}"),
                "fix this file, or close the session",
            )]);
        }
        if let Some(name) = version.rules().former_record_file.filter(|_| !file.exists(cx)) {
            let former = folder.child(name)?;
            if former.exists(cx) {
                cx.report([Diagnostic::new(
                    DiagnosticCode::RecordNotMigrated,
                    former.path(),
                    format!("SpexCode {version} has not migrated this session's record yet, so it is left out"),
                    format!("run a session command of SpexCode {version}"),
                )]);
            }
        }
        Ok(parsed)
    })
}
