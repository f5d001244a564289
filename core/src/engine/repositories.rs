//! One history for each repository, whichever caches and work trees ask for it.

use std::sync::{Arc, Weak};

use super::Context;
use super::index_keeping::{IndexFile, IndexKeeping};
use crate::base::Shared;
use crate::base::sync::Mutex;
use crate::git::message::TrailerRules;
use crate::git::objects::Objects;
use crate::history::{Grafts, SharedHistory};
use crate::spec::messages::acknowledged;

/// A history lives for as long as an open cache uses it.
#[derive(Default)]
pub struct Repositories(Mutex<Vec<Weak<KeptHistory>>>);

/// A repository's history as it is now, with its index.
pub struct KeptHistory {
    objects: Shared<Objects>,
    grafts: Arc<Grafts>,
    trailer_rules: TrailerRules,
    current: Mutex<Shared<SharedHistory>>,
    pub index: Option<IndexKeeping>,
}

impl Repositories {
    /// Caches with different index files share nothing, since each file has to get all that it lacks.
    pub fn history(
        &self,
        objects: &Shared<Objects>,
        grafts: &Arc<Grafts>,
        trailer_rules: TrailerRules,
        index: Option<IndexFile>,
    ) -> Shared<KeptHistory> {
        let is_wanted = |kept: &Arc<KeptHistory>| {
            (kept.objects.format, &kept.objects.folders) == (objects.format, &objects.folders)
                && kept.objects.replacements == objects.replacements
                && kept.grafts == *grafts
                && kept.trailer_rules == trailer_rules
                && kept.index.as_ref().map(|index| &index.file) == index.as_ref()
        };
        let mut all = self.0.lock();
        all.retain(|kept| kept.strong_count() > 0);
        if let Some(kept) = all.iter().filter_map(Weak::upgrade).find(is_wanted) {
            return Shared(kept);
        }
        let history = SharedHistory::new(objects.clone(), grafts.clone(), acknowledged);
        let current = Mutex::new(Shared::new(history.with_trailer_rules(trailer_rules.clone())));
        let index = index.map(IndexKeeping::new);
        let kept = Shared::new(KeptHistory {
            objects: objects.clone(),
            grafts: grafts.clone(),
            trailer_rules,
            current,
            index,
        });
        all.push(Arc::downgrade(&kept.0));
        kept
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
            if let Some(index) = &self.index {
                index.rewrite_next_time();
            }
        }
    }
}
