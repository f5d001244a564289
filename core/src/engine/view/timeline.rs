//! Joins a view to its repository's history, and minds the blobs that cannot be read there, as in a clone without blobs.

use std::sync::atomic::Ordering::Relaxed;

use super::Refresh;
use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, Error, ErrorExt, Result, Shared};
use crate::engine::repositories::{KeptHistory, Part};
use crate::evals::capture::LoadDiskFacts;
use crate::git::presence::Store;
use crate::git::repository::Repository;
use crate::git::{Oid, os_path};
use crate::history::{HeadHistory, History, Timeline};
use crate::memo::Cx;

/// Work that needs no commits, and can go on while those are read. Whichever thread is free takes the next part.
pub type Prefetch<'a> = &'a [&'a (dyn Fn(&mut Cx, LoadDiskFacts) -> Result<()> + Sync)];

const MOST_NAMED: usize = 20;

impl Refresh<'_> {
    /// The view's timeline, moved to `head`. The first walk of history has work for only one thread, so `prefetch` runs
    /// beside it. Only the root of an evaluation may call it.
    pub fn timeline(
        &self,
        cx: &mut Cx,
        repository: &Repository,
        kept: &KeptHistory,
        head: Option<Oid>,
        prefetch: Prefetch,
    ) -> Result<Timeline> {
        let key = (repository.clone(), kept.current(), self.view.timeline_serial.load(Relaxed));
        let timeline = cx.memo(key, |_, (repository, shared, _)| {
            let store = Store { repository: repository.clone(), objects: shared.objects.clone() };
            Ok(Shared::new(HeadHistory::new(Shared::new(History::new(shared.clone())), store)))
        })?;
        // Without this, a pack that `git gc` has deleted would stay open.
        timeline.store.follow_packs(cx)?;
        let run = cx.run;
        let load = |part| kept.load_index(run, &timeline.history, part, self.view.context.rebuilds_index);
        let with_disk_facts = || {
            load(Part::Disk);
            timeline.history.clone()
        };
        let advance = || {
            load(Part::History);
            run.stats.history_us.time(|| timeline.advance(run, head))
        };
        if !timeline.has_head() {
            cx.prefetch_during(|| advance().map(drop), prefetch, |cx, part| part(cx, &with_disk_facts))?;
        } else if advance()? && timeline.history.unread_blob_count() > 0 {
            // Those blobs may have belonged to the commits that went.
            self.view.timeline_serial.fetch_add(1, Relaxed);
            return self.timeline(cx, repository, kept, head, prefetch);
        }
        *self.timeline.lock() = Some(timeline.clone());
        Ok(timeline)
    }

    /// Reports the blobs that the evaluation has found missing, has them watched for, and gives their number. If one has
    /// come since, it fails, and the refresh tries again with a new timeline.
    pub(super) fn settle_unread_blobs(&self, cx: &mut Cx) -> Result<usize> {
        let Some(timeline) = self.timeline.lock().take() else { return Ok(0) };
        let count = timeline.history.unread_blob_count();
        if count > 0 && report_and_watch(cx, &timeline, count)? {
            self.view.timeline_serial.fetch_add(1, Relaxed);
            let message = "git is still fetching old versions of files; try again when it has finished";
            return Err(Error::transient(timeline.store.repository.common.path(), message));
        }
        timeline.history.note_built();
        Ok(count)
    }
}

/// Reports the first `count`, and has the store watched for them. Returns whether one of them has come since.
fn report_and_watch(cx: &mut Cx, timeline: &Timeline, count: usize) -> Result<bool> {
    cx.memo((timeline.clone(), count), |cx, (timeline, _)| {
        let (root, blobs) = (timeline.store.repository.root.path(), timeline.history.unread_blobs());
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
            has_come |= timeline.store.kind_of(cx, id)?.is_some();
        }
        Ok(has_come)
    })
}
