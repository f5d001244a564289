//! A project's work tree, and the limit on where its links may lead.

use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, Result};
use crate::git::repository::Repository;
use crate::history::Timeline;
use crate::inputs::{Entry, Kind};
use crate::memo::Cx;

pub fn repository(timeline: &Timeline) -> &Repository {
    &timeline.store.repository
}

/// Follows `entry` if it is a link. A link can come with a clone, so one that leads out of the project gives `None` and
/// a diagnostic. A `.spec` that is itself a link belongs to the project, but only for files of the same name.
pub fn follow_within(cx: &mut Cx, root: &Entry, entry: &Entry) -> Result<Option<Entry>> {
    if !matches!(entry.kind(cx), Kind::Link(_)) {
        return Ok(Some(entry.clone()));
    }
    let target = entry.parent().resolve(cx, entry.name())?;
    let in_spec = target.name() == entry.name() && target.is_within(&root.resolve(cx, ".spec")?);
    let in_root =
        target.is_within(root) && target.ancestors().take_while(|it| *it != root).all(|it| it.name() != ".git");
    if in_root || in_spec || target.kind(cx) == Kind::Absent {
        return Ok(Some(target));
    }
    cx.report([Diagnostic::new(
        DiagnosticCode::LinkOutsideProject,
        entry.path(),
        "it is a link that leads out of the project, and is not read",
        "replace the link with the file itself",
    )]);
    Ok(None)
}
