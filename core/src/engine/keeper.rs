//! Keeps the index: loads it into a new history, and writes new facts to it off the read path.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::Context;
use super::reader::Reader;
use crate::base::log::LogKind;
use crate::base::sync::{Condvar, Mutex};
use crate::base::{Error, ErrorKind, Result, Shared, run};
use crate::git::repository::{self, Repository};
use crate::git::{Oid, refs};
use crate::history::{self, History};
use crate::index::{Condition, Contents, Feature, IndexFile, Outcome};
use crate::spec::project::Project;
use crate::types::IndexStatus;

/// The least time between two writes. It also keeps the first from competing with the reader of the first board.
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const PAUSE: Duration = Duration::from_secs(2);

pub struct Keeper {
    context: Arc<Context>,
    state: Mutex<State>,
    changed: Condvar,
    /// Held while writing, with what the writer has to remember.
    writer: Mutex<Writer>,
}

#[derive(Default)]
struct State {
    attached: Option<Arc<Attached>>,
    head: Option<Oid>,
    rebuild: bool,
    is_due: bool,
    closed: bool,
    thread: Option<JoinHandle<()>>,
}

struct Attached {
    file: Option<IndexFile>,
    history: Shared<History>,
    scope: String,
    /// What the index is not known to hold yet, apart from the history's unsaved facts.
    owed: Mutex<Owed>,
}

#[derive(Default)]
struct Owed {
    indexed_head: Option<String>,
    rewrite: [bool; 3],
    repair: Option<String>,
}

#[derive(Default)]
struct Writer {
    has_swept: bool,
    last_failure: Option<Error>,
}

fn locate(context: &Context, repository: &Repository) -> Option<IndexFile> {
    let options = &context.options;
    let main =
        Some(repository.main_checkout()).filter(|_| repository.common.name() == ".git").unwrap_or(&repository.root);
    let inside = [repository.common.path(), repository.root.path(), main.path()];
    IndexFile::locate(options.index_path.as_deref(), options.read_only, &context.environment, inside)
        .filter(|_| options.index)
}

fn no_index() -> Error {
    Error::new(ErrorKind::Index, "there is no index: it is turned off, or neither XDG_CACHE_HOME nor HOME is set")
}

/// It builds nothing and writes nothing.
pub fn index_status(context: &Arc<Context>, thorough: bool) -> Result<IndexStatus> {
    let reader = Reader::new(context.clone(), None);
    let status = reader.graph.evaluate(&context.run, |cx| {
        let (_, repository) = reader.locate(cx)?;
        let history =
            History::new(repository::objects(cx, &repository)?, history::grafts(cx, &repository)?, Box::new(|| ()));
        let head = refs::head(cx, &repository)?.map(|id| id.to_string());
        Ok(locate(context, &repository).ok_or_else(no_index)?.status(&history.scope(), head, thorough))
    })?;
    Ok(status.value)
}

impl Keeper {
    pub fn new(context: Arc<Context>) -> Self {
        Self { context, state: Mutex::default(), changed: Condvar::default(), writer: Mutex::default() }
    }

    /// Nothing will be loaded, and the next write replaces the file.
    pub fn rebuild(&self) {
        self.state.lock().rebuild = true;
    }

    /// Loads the index into the project's history, unless that has been done.
    pub fn attach(&self, project: &Project) {
        let history = &project.history;
        let state = self.state.lock();
        if !self.context.options.index || state.attached.as_ref().is_some_and(|attached| attached.history == *history) {
            return;
        }
        let rebuild = state.rebuild;
        drop(state);
        let (file, scope) = (locate(&self.context, &project.store.repository), history.scope());
        let mut owed = Owed { rewrite: [rebuild; 3], ..Owed::default() };
        if let Some(file) = file.as_ref().filter(|_| !rebuild) {
            let survey = self
                .context
                .run
                .stats
                .index_us
                .time(|| file.load(&scope, &mut |feature, row| history.restore(feature, row)));
            owed.indexed_head = survey.indexed_head().map(String::from);
            owed.rewrite = Feature::ALL.map(|feature| !survey.serves(feature, &scope));
            owed.repair = match survey.condition {
                Condition::Damaged(cause) => Some(cause),
                _ => survey.bad_rows.iter().any(|count| *count > 0).then(|| "rows failed their checksum".into()),
            };
        }
        if file.as_ref().is_some_and(|file| file.write_ban.is_none()) {
            history.keep_unsaved();
        }
        self.state.lock().attached =
            Some(Arc::new(Attached { file, history: history.clone(), scope, owed: Mutex::new(owed) }));
    }

    pub fn note_head(&self, head: Option<Oid>) {
        self.state.lock().head = head;
    }

    pub fn save_soon(self: &Arc<Self>) {
        let mut state = self.state.lock();
        let is_writable = state
            .attached
            .as_ref()
            .and_then(|attached| attached.file.as_ref())
            .is_some_and(|file| file.write_ban.is_none());
        if !is_writable || state.closed || state.is_due {
            return;
        }
        state.is_due = true;
        self.changed.notify_all();
        if state.thread.is_none() {
            let this = self.clone();
            state.thread = run::spawn("boardcache-index", move || this.work()).ok();
        }
    }

    fn work(&self) {
        let mut pause = FIRST_PAUSE;
        while self.wait_until_due(std::mem::replace(&mut pause, PAUSE)) {
            if self.save_or_log() == Some(Outcome::Busy) {
                self.state.lock().is_due = true;
            }
        }
    }

    /// Returns false once it is closed.
    fn wait_until_due(&self, pause: Duration) -> bool {
        let (mut state, mut deadline) = (self.state.lock(), None);
        while !state.closed {
            if state.is_due && *deadline.get_or_insert_with(|| Instant::now() + pause) <= Instant::now() {
                return std::mem::take(&mut state.is_due);
            }
            state = self.changed.wait(state, deadline);
        }
        false
    }

    /// A failure is logged once, not each time that it repeats.
    fn save_or_log(&self) -> Option<Outcome> {
        let result = Error::catch(|| self.save());
        let failure = result.as_ref().err().cloned();
        let is_new = std::mem::replace(&mut self.writer.lock().last_failure, failure.clone()) != failure;
        failure.filter(|_| is_new).inspect(|error| self.context.log.write(LogKind::Index, error.message()));
        result.ok()
    }

    /// Writes what the index lacks, now.
    pub fn save(&self) -> Result<Outcome> {
        let mut writer = self.writer.lock();
        let (attached, head, rebuild) = {
            let state = self.state.lock();
            (state.attached.clone().ok_or_else(no_index)?, state.head.map(|id| id.to_string()), state.rebuild)
        };
        let (history, file, mut owed) =
            (&attached.history, attached.file.as_ref().ok_or_else(no_index)?, attached.owed.lock());
        let is_current =
            owed.indexed_head == head && owed.rewrite == [false; 3] && owed.repair.is_none() && !history.has_unsaved();
        if is_current && file.write_ban.is_none() && file.path.exists() {
            return Ok(Outcome::Written);
        }
        let rows = |feature, is_whole| if is_whole { history.take_all(feature) } else { history.take_unsaved(feature) };
        let rewrite = if history.is_mostly_unsaved() { [true; 3] } else { owed.rewrite };
        let contents = Contents {
            scope: &attached.scope,
            head: head.clone(),
            rewrite,
            rebuild,
            repair: owed.repair.clone(),
            rows: &rows,
        };
        let outcome = self.context.run.stats.index_us.time(|| file.save(contents)).inspect_err(|_| {
            // The next write will be whole, so there is no need to remember what is new.
            owed.rewrite = [true; 3];
            history.forget_unsaved();
        })?;
        if outcome == Outcome::Written {
            *owed = Owed { indexed_head: head, ..Owed::default() };
            self.state.lock().rebuild = false;
            if !std::mem::replace(&mut writer.has_swept, true) {
                file.sweep_neighbours();
            }
        }
        Ok(outcome)
    }

    /// Flushes, and lets go of the history.
    pub fn close(&self) {
        let mut state = self.state.lock();
        state.closed = true;
        let thread = state.thread.take();
        drop(state);
        self.changed.notify_all();
        // With no thread, no board was ever published, or nothing may be written.
        if let Some(thread) = thread {
            if thread.thread().id() != std::thread::current().id() {
                let _ = thread.join();
            }
            self.save_or_log();
        }
        let attached = self.state.lock().attached.take();
        drop(attached);
    }
}
