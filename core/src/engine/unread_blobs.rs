//! The blobs that a view needed and could not read, as in a clone without blobs.

use crate::base::{Diagnostic, DiagnosticCode, Result};
use crate::git::os_path;
use crate::memo::Cx;
use crate::spec::view::View;

const MOST_NAMED: usize = 20;

/// Reports the first `count`, and has the store watched for them. Returns whether one of them has come since.
pub fn report_and_watch(cx: &mut Cx, view: &View, count: usize) -> Result<bool> {
    cx.memo((view.clone(), count), |cx, (view, _)| {
        let (root, blobs) = (view.store.repository.root.path(), view.history.unread_blobs());
        for (id, blob) in blobs.iter().take(MOST_NAMED) {
            let (fault, remedy) = if blob.too_large {
                ("is too large to read", "list the path without its `#name`")
            } else {
                ("is missing or damaged", "fetch it (`git backfill` or `git fetch --refetch --no-filter`)")
            };
            let cause = format!(
                "an old version of this file ({id}) {fault}, so drift may be miscounted and readings may show as stale"
            );
            let file = root.join(os_path(blob.path.strip_prefix(b"/").unwrap_or(&blob.path)));
            cx.report([Diagnostic::new(DiagnosticCode::BlobUnreadable, &file, cause, remedy)]);
        }
        if blobs.len() > MOST_NAMED {
            let cause =
                format!("{} more old file versions cannot be read, as in a partial clone", blobs.len() - MOST_NAMED);
            cx.report([Diagnostic::new(DiagnosticCode::BlobUnreadable, root, cause, "fetch them with `git backfill`")]);
        }
        let mut has_come = false;
        for (id, _) in blobs.iter().filter(|(_, blob)| !blob.too_large) {
            has_come |= view.store.kind_of(cx, id)?.is_some();
        }
        Ok(has_come)
    })
}
