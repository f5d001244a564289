//! Loads the index into a new history, and writes new facts to it off the read path.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use super::Context;
use super::repositories::{KeptHistory, Part};
use super::view::View;
use crate::base::log::LogKind;
use crate::base::sync::{Mutex, MutexGuard};
use crate::base::{Error, ErrorExt, ErrorKind, Result, Run, Shared};
use crate::git::repository::Repository;
use crate::git::{Oid, refs};
use crate::history::SharedHistory;
use crate::index::{Condition, Feature, IndexFile, Saving, ToRead, ToWrite};
use crate::types::IndexStatus;

/// The least time between two writes. It also keeps the first from competing with the reader of the first board.
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const PAUSE: Duration = Duration::from_secs(2);
/// How long an explicit update tries for the lock that another writer has.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct IndexKeeping {
    pub file: IndexFile,
    head: Mutex<Option<Oid>>,
    /// For each [`Part`].
    loads: [OnceLock<()>; 2],
    is_due: AtomicBool,
    has_been_due: AtomicBool,
    needs_rewrite: AtomicBool,
    /// Held while writing.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    owed: Owed,
    has_swept: bool,
    last_failure: Option<Error>,
}

/// What the index is not known to hold yet, apart from the history's unsaved facts.
#[derive(Default)]
struct Owed {
    indexed_head: Option<String>,
    rewrite: [bool; Feature::COUNT],
    repair: Option<String>,
    rebuild: bool,
}

/// `None` if the index is turned off, or has no place.
pub fn locate(context: &Context, repository: &Repository) -> Option<IndexFile> {
    let options = &context.options;
    if !options.index {
        return None;
    }
    let main = if repository.common.name() == ".git" { repository.main_checkout() } else { &repository.root };
    let inside = [repository.common.path(), repository.root.path(), main.path()];
    IndexFile::locate(options.index_path.as_deref(), options.read_only, &context.environment, inside)
}

pub fn no_index() -> Error {
    Error::new(ErrorKind::Index, "there is no index: it is turned off, or neither XDG_CACHE_HOME nor HOME is set")
}

/// It builds nothing and writes nothing.
pub fn index_status(context: &Arc<Context>, thorough: bool) -> Result<IndexStatus> {
    let view = View::of_disk(context, None);
    view.peek(&context.run, |cx, _| {
        let (_, repository) = view.locate(cx)?;
        let history = view.kept_history(cx, &repository)?.current();
        let head =
            refs::head(cx, &repository).or_else(|error| if error.is_transient() { Ok(None) } else { Err(error) })?;
        let file = locate(context, &repository).ok_or_else(no_index)?;
        Ok(file.status(&history.scope(), head.map(|id| id.to_string()), thorough))
    })
}

impl IndexKeeping {
    pub fn new(file: IndexFile) -> Self {
        Self {
            file,
            head: Mutex::default(),
            loads: Default::default(),
            is_due: AtomicBool::new(false),
            has_been_due: AtomicBool::new(false),
            needs_rewrite: AtomicBool::new(false),
            state: Mutex::default(),
        }
    }

    /// Loads a part of the index, unless that has been done. For a `rebuild` nothing is loaded, and the next write replaces the
    /// file.
    pub fn load(&self, run: &Run, history: &SharedHistory, part: Part, rebuild: bool) {
        self.loads[part as usize].get_or_init(|| {
            if self.file.write_ban.is_none() {
                history.keep_unsaved();
            }
            if !rebuild {
                run.stats.index_us.time(|| self.read(history, part));
            } else if part == Part::History {
                self.state.lock().owed = Owed { rewrite: [true; Feature::COUNT], rebuild, ..Owed::default() };
            }
        });
    }

    fn read(&self, history: &SharedHistory, part: Part) {
        let features: &[Feature] = match part {
            Part::History => &[Feature::Commits, Feature::Facts, Feature::Syntax],
            Part::Disk => &[Feature::Disk],
        };
        let (scope, receive) = (&history.scope(), &mut |feature, row: &[u8]| history.restore(feature, row));
        let survey = self.file.load(ToRead { scope, features, receive });
        let owed = &mut self.state.lock().owed;
        // Every user of the index loads this part, so it speaks for the whole file.
        if part == Part::History {
            owed.indexed_head = survey.indexed_head().map(String::from);
            owed.rewrite = Feature::ALL.map(|feature| !survey.serves(feature, scope));
        }
        if let Condition::Damaged(cause) = survey.condition {
            owed.repair = Some(cause);
        } else if survey.bad_rows.iter().any(|count| *count > 0) {
            owed.repair = Some("rows failed their checksum".into());
        }
    }

    pub fn note_head(&self, head: Option<Oid>) {
        *self.head.lock() = head;
    }

    pub fn keep_indexed_head(&self) {
        if self.head.lock().is_none() {
            let indexed = self.state.lock().owed.indexed_head.clone();
            let head = &mut *self.head.lock();
            *head = head.or(indexed.and_then(|hex| Oid::from_hex(hex.as_bytes()).ok()));
        }
    }

    /// Whether the file is there and sound, so that a write would only add to it.
    pub fn is_sound(&self) -> bool {
        let owed = &self.state.lock().owed;
        owed.rewrite == [false; Feature::COUNT] && owed.repair.is_none() && !self.needs_rewrite.load(SeqCst)
    }

    pub fn rewrite_next_time(&self) {
        self.needs_rewrite.store(true, SeqCst);
    }

    /// Like [`IndexKeeping::save`], but it waits a while for another writer.
    pub fn save_now(&self, run: &Run, kept: &KeptHistory) -> Result<()> {
        let started = Instant::now();
        while self.save(&mut self.state.lock(), run, kept)? == Saving::Busy {
            if started.elapsed() > PATIENCE {
                return Err(Error::new(ErrorKind::Index, "another process keeps the index locked; try again"));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }

    /// Writes what the index lacks, now.
    fn save(&self, state: &mut State, run: &Run, kept: &KeptHistory) -> Result<Saving> {
        // In this order, so that a compaction in between leaves the rewrite for the next write.
        if self.needs_rewrite.swap(false, SeqCst) {
            state.owed.rewrite = [true; Feature::COUNT];
        }
        let (history, owed, head) = (kept.current(), &mut state.owed, self.head.lock().map(|id| id.to_string()));
        let is_current = owed.indexed_head == head
            && owed.rewrite == [false; Feature::COUNT]
            && owed.repair.is_none()
            && !history.has_unsaved();
        if is_current && self.file.write_ban.is_none() && self.file.path.exists() {
            return Ok(Saving::Written);
        }
        let has_taken = std::cell::Cell::new(false);
        let rows = |feature, is_whole| {
            has_taken.set(true);
            if is_whole { history.take_all(feature) } else { history.take_unsaved(feature) }
        };
        let contents = ToWrite {
            scope: &history.scope(),
            head: head.clone(),
            rewrite: if history.is_mostly_unsaved() { [true; Feature::COUNT] } else { owed.rewrite },
            rebuild: owed.rebuild,
            repair: owed.repair.clone(),
            rows: &rows,
        };
        let outcome = run.stats.index_us.time(|| self.file.save(contents));
        if outcome == Ok(Saving::Written) {
            *owed = Owed { indexed_head: head, ..Owed::default() };
            if !std::mem::replace(&mut state.has_swept, true) {
                self.file.sweep_neighbours();
            }
        } else if outcome.is_err() || has_taken.get() {
            // The next write will be whole, so there is no need to remember what is new.
            owed.rewrite = [true; Feature::COUNT];
            history.forget_unsaved();
        }
        outcome
    }

    /// A failure is logged once, not each time that it repeats.
    fn save_or_log(&self, mut state: MutexGuard<State>, context: &Context, kept: &KeptHistory) -> Option<Saving> {
        let result = Error::catch(|| self.save(&mut state, &context.run, kept));
        let failure = result.as_ref().err().cloned();
        let earlier = std::mem::replace(&mut state.last_failure, failure.clone());
        drop(state);
        if let Some(error) = failure.filter(|error| Some(error) != earlier.as_ref()) {
            context.log.write(LogKind::Index, error.message());
        }
        result.ok()
    }
}

impl KeptHistory {
    fn writable_index(&self) -> Option<&IndexKeeping> {
        self.index.as_ref().filter(|index| index.file.write_ban.is_none())
    }

    pub(super) fn set_alarm_for_saving(this: &Shared<Self>, context: &Arc<Context>) {
        let Some(index) = this.writable_index() else { return };
        if context.is_closing.load(SeqCst) || index.is_due.swap(true, SeqCst) {
            return;
        }
        let pause = if index.has_been_due.swap(true, SeqCst) { PAUSE } else { FIRST_PAUSE };
        let (kept, context, pool) = (Arc::downgrade(&this.0), context.clone(), &context.process.pool);
        // An alarm must not block.
        let ring = move || context.process.pool.clone().spawn(Box::new(move || Self::save_when_due(&kept, &context)));
        pool.set_alarm(Arc::as_ptr(&this.0).addr(), Instant::now() + pause, Box::new(ring));
    }

    fn save_when_due(kept: &Weak<Self>, context: &Arc<Context>) {
        let Some(kept) = kept.upgrade().map(Shared) else { return };
        let Some(index) = kept.writable_index() else { return };
        index.is_due.store(false, SeqCst);
        let state = index.state.lock();
        // Closing writes under this lock. Nothing may follow that, since the host may then delete the file.
        if context.is_closing.load(SeqCst) {
            return;
        }
        if index.save_or_log(state, context, &kept) == Some(Saving::Busy) {
            Self::save_soon(&kept, context);
        }
    }

    /// The last write that this cache makes.
    pub fn save_for_closing(&self, context: &Context) {
        let Some(index) = self.writable_index() else { return };
        // An alarm of this cache will write nothing, so another cache on the same history has to set its own.
        index.is_due.store(false, SeqCst);
        index.save_or_log(index.state.lock(), context, self);
    }
}
