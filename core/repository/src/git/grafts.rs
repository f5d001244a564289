//! The commits whose parents are not those that they name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bstr::ByteSlice;

use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, Result};
use crate::git::repository::{Repository, read_file};
use crate::git::{Oid, parse_oid};
use crate::memo::Cx;

#[derive(Default, PartialEq, Eq, Hash)]
pub struct Grafts {
    /// The parents that `info/grafts` or a shallow clone gives a commit in place of its own.
    pub parents: BTreeMap<Oid, Vec<Oid>>,
    /// The commits whose parents a shallow clone has left out.
    pub shallow: BTreeSet<Oid>,
}

pub fn read(cx: &mut Cx, repository: &Repository) -> Result<Arc<Grafts>> {
    cx.memo((repository.common.clone(), repository.format), |cx, (common, format)| {
        let ids = |line: &[u8]| -> Option<Vec<Oid>> {
            line.fields_with(|c| c.is_ascii_whitespace()).map(|hex| parse_oid(hex, *format)).collect()
        };
        let mut grafts = Grafts::default();
        for line in read_file(cx, common, "info/grafts")?.unwrap_or_default().lines().filter_map(ids) {
            // The first graft of a commit holds.
            if let Some((commit, parents)) = line.split_first() {
                grafts.parents.entry(*commit).or_insert_with(|| parents.to_vec());
            }
        }
        for commit in read_file(cx, common, "shallow")?.unwrap_or_default().lines().filter_map(ids).flatten() {
            grafts.parents.insert(commit, Vec::new());
            grafts.shallow.insert(commit);
        }
        Ok(Arc::new(grafts))
    })
}

/// [`read`], with a diagnostic if the history is shallow.
pub fn grafts(cx: &mut Cx, repository: &Repository) -> Result<Arc<Grafts>> {
    let grafts = read(cx, repository)?;
    if !grafts.shallow.is_empty() {
        let cause = "the history is shallow, so versions and drift count only the commits that were fetched";
        let file = repository.common.path().join("shallow");
        cx.report([Diagnostic::new(DiagnosticCode::HistoryShallow, &file, cause, "run `git fetch --unshallow`")]);
    }
    Ok(grafts)
}
