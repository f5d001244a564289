//! The session records of one project.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use super::record::{self, Parsed};
use crate::base::{Diagnostic, DiagnosticCode, Result, SortedMap, limits};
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
