//! Joins a work tree to its repository's shared history, and follows its HEAD.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::repositories::KeptHistory;
use super::{Context, index_keeping, unread_blobs};
use crate::base::{Error, Result, Shared};
use crate::git::Oid;
use crate::git::message::TrailerRules;
use crate::git::presence::Store;
use crate::git::repository::{self, Repository};
use crate::history::{self, History, Timeline};
use crate::memo::Cx;
use crate::spec::view::View;

#[derive(Default)]
pub struct ViewBuilder {
    /// The index is not loaded, and is replaced.
    rebuilds_index: bool,
    /// Goes up when the blobs that were found missing have to be forgotten, with all that was derived around them.
    generation: AtomicU64,
}

/// The history of the repository that `served` is a work tree of.
pub fn kept_history(cx: &mut Cx, context: &Arc<Context>, served: &Repository) -> Result<Shared<KeptHistory>> {
    cx.memo((served.clone(), Shared(context.clone())), |cx, (repository, context)| {
        let (objects, grafts) = (repository::objects(cx, repository)?, history::grafts(cx, repository)?);
        let (trailer_rules, index) = (TrailerRules::of(cx, repository)?, index_keeping::locate(context, repository));
        Ok(context.process.repositories.history(&objects, &grafts, trailer_rules, index))
    })
}

impl ViewBuilder {
    pub fn new(rebuilds_index: bool) -> Self {
        Self { rebuilds_index, generation: AtomicU64::new(0) }
    }

    /// The view of the work tree, moved to `head`. The first walk of history has work for only one thread, so
    /// `prefetch` runs beside it.
    pub fn at(
        &self,
        cx: &mut Cx,
        repository: &Repository,
        kept: &KeptHistory,
        head: Option<Oid>,
        prefetch: &(dyn Fn(&mut Cx) -> Result<()> + Sync),
    ) -> Result<View> {
        let key = (repository.clone(), kept.current(), self.generation.load(Relaxed));
        let view = cx.memo(key, |_, (repository, shared, _)| {
            let store = Store { repository: repository.clone(), objects: shared.objects.clone() };
            Ok(Shared::new(Timeline::new(Shared::new(History::new(shared.clone())), store)))
        })?;
        // Without this, a pack that `git gc` has deleted would stay open.
        view.store.follow_packs(cx)?;
        let run = cx.run;
        let advance = || {
            if let Some(index) = &kept.index {
                index.load(run, &view.history, self.rebuilds_index);
            }
            run.stats.history_us.time(|| view.advance(run, head))
        };
        if !view.has_head() {
            cx.prefetch_during(|| advance().map(drop), prefetch)?;
        } else if advance()? && view.history.unread_blob_count() > 0 {
            // Those blobs may have belonged to the commits that went.
            self.generation.fetch_add(1, Relaxed);
            return self.at(cx, repository, kept, head, prefetch);
        }
        Ok(view)
    }

    /// Reports the blobs that the view has found missing, has them watched for, and gives their number. If one has come
    /// since, it fails, for the job to try again with a new view.
    pub fn settle_unread_blobs(&self, cx: &mut Cx, view: &View) -> Result<usize> {
        let count = view.history.unread_blob_count();
        if count > 0 && unread_blobs::report_and_watch(cx, view, count)? {
            self.generation.fetch_add(1, Relaxed);
            return Err(Error::transient(
                "git is still fetching old versions of files; try again when it has finished",
            ));
        }
        Ok(count)
    }
}
