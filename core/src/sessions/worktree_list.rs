//! The sessions' part of the project's layout, which goes by the records and not by the rows.

use std::sync::Arc;

use super::record::Parsed;
use crate::base::Result;
use crate::inputs::Entry;
use crate::memo::Cx;

#[derive(PartialEq, Eq)]
pub struct Recorded {
    /// The name of the record's folder.
    pub name: String,
    pub parsed: Arc<Parsed>,
}

/// The records in their order, less those that are not archived and whose worktree is gone.
pub fn of(cx: &mut Cx, base: &Entry, records: &[(Entry, Arc<Parsed>)]) -> Result<Vec<Recorded>> {
    let mut listed = Vec::new();
    for (folder, parsed) in records {
        let is_listed = match &**parsed {
            Parsed::Unlisted => false,
            Parsed::Corrupt(_) => true,
            Parsed::Usable(record) => record.archived || base.resolve(cx, &record.path)?.exists(cx),
        };
        listed.extend(
            is_listed.then(|| Recorded { name: folder.name().to_string_lossy().into(), parsed: parsed.clone() }),
        );
    }
    Ok(listed)
}
