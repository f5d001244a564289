//! One history for each repository, whichever caches and work trees ask for it.

use std::sync::Arc;

use super::Context;
#[cfg(feature = "index")]
use super::index_keeping::{self, IndexKeeping};
use crate::base::maps::WeakList;
use crate::base::sync::Mutex;
use crate::base::{Result, Run, Shared};
use crate::git::Oid;
use crate::git::message::TrailerRules;
use crate::git::objects::Objects;
use crate::git::repository::{self, Repository};
use crate::history::{self, Grafts, SharedHistory};
use crate::memo::Cx;
use crate::spec::messages::acknowledged;

/// A history lives for as long as an open cache uses it.
#[derive(Default)]
pub struct Repositories(Mutex<WeakList<KeptHistory>>);

/// A repository's history as it is now, with its index.
pub struct KeptHistory {
    objects: Shared<Objects>,
    grafts: Arc<Grafts>,
    trailer_rules: TrailerRules,
    current: Mutex<Shared<SharedHistory>>,
    #[cfg(feature = "index")]
    pub index: Option<IndexKeeping>,
}

/// What is loaded from the index in one go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// The commits, and the facts about git's objects.
    History,
    /// The facts about files and folders on disk.
    Disk,
}

impl Repositories {
    /// Caches with different index files share nothing, since each file has to get all that it lacks.
    pub fn history(&self, cx: &mut Cx, context: &Context, repository: &Repository) -> Result<Shared<KeptHistory>> {
        let (objects, grafts) = (repository::objects(cx, repository)?, history::grafts(cx, repository)?);
        let trailer_rules = TrailerRules::of(cx, repository)?;
        let history = SharedHistory::new(objects.clone(), grafts.clone(), acknowledged);
        let wanted = Arc::new(KeptHistory {
            current: Mutex::new(Shared::new(history.with_trailer_rules(trailer_rules.clone()))),
            objects,
            grafts,
            trailer_rules,
            #[cfg(feature = "index")]
            index: index_keeping::locate(context, repository).map(IndexKeeping::new),
        });
        let mut all = self.0.lock();
        if let Some(kept) = all.iter().find(|kept| kept.can_stand_for(&wanted)) {
            return Ok(Shared(kept));
        }
        all.push(&wanted);
        Ok(Shared(wanted))
    }
}

impl KeptHistory {
    pub fn current(&self) -> Shared<SharedHistory> {
        self.current.lock().clone()
    }

    /// A function that has the index written after a pause. It keeps nothing alive.
    pub fn saver(this: &Shared<Self>, context: &Arc<Context>) -> impl Fn() + Send + Sync + use<> {
        let (context, kept) = (Arc::downgrade(context), Arc::downgrade(&this.0));
        move || {
            if let Some((context, kept)) = context.upgrade().zip(kept.upgrade()) {
                Self::save_soon(&Shared(kept), &context);
            }
        }
    }

    /// Replaces the history by a smaller one, if much of it is out of use.
    pub fn compact(&self) {
        let mut current = self.current.lock();
        if let Some(smaller) = current.compacted() {
            *current = Shared::new(smaller);
            #[cfg(feature = "index")]
            if let Some(index) = &self.index {
                index.rewrite_next_time();
            }
        }
    }

    fn can_stand_for(&self, other: &Self) -> bool {
        #[cfg(feature = "index")]
        if self.index.as_ref().map(|index| &index.file) != other.index.as_ref().map(|index| &index.file) {
            return false;
        }
        let (own, others) = (&self.objects, &other.objects);
        (own.format, &own.folders, &own.replacements) == (others.format, &others.folders, &others.replacements)
            && (&self.grafts, &self.trailer_rules) == (&other.grafts, &other.trailer_rules)
    }

    pub fn load_index(&self, run: &Run, history: &SharedHistory, part: Part, rebuild: bool) {
        #[cfg(feature = "index")]
        if let Some(index) = &self.index {
            index.load(run, history, part, rebuild);
        }
    }

    /// Tells the index where a view stands. If that is not HEAD, the index goes on naming the HEAD that it names.
    pub fn note_position(&self, commit: Option<Oid>, is_head: bool) {
        #[cfg(feature = "index")]
        match &self.index {
            Some(index) if is_head => index.note_head(commit),
            Some(index) => index.keep_indexed_head(),
            None => {}
        }
    }

    /// Whether a write would only add a little to a sound index.
    fn can_put_off_saving(&self) -> bool {
        #[cfg(feature = "index")]
        if !self.index.as_ref().is_some_and(IndexKeeping::is_sound) {
            return false;
        }
        !self.current().is_worth_saving()
    }

    /// Has the index written after a pause, and on closing. The time and any failure go to this cache's stats and log.
    pub fn save_soon(this: &Shared<Self>, context: &Arc<Context>) {
        // A hook runs after each commit, and learns little each time. So that is left to add up.
        if context.options.single_read && this.can_put_off_saving() {
            return;
        }
        context.histories.lock().push(&this.0);
        #[cfg(feature = "index")]
        Self::set_alarm_for_saving(this, context);
    }
}
