//! What the two lanes and the views of sessions have in common: a record of inputs, a graph of memos, and the loop that checks and evaluates.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::Context;
use super::git_wait::{GitWait, WorkTrees};
use crate::base::log::LogKind;
use crate::base::sync::Mutex;
use crate::base::{Diagnostic, Error, Result, Run, Shared, platform, text};
use crate::git::activity::Activity;
use crate::git::repository::{self, Repository};
use crate::inputs::{Entry, EntryWatcher, Extent, Inputs, SavedRecord};
use crate::memo::{Cx, Diagnostics, Graph, Outcome};
use crate::scheduler::{Depth, Job, Lane, Produced};
use crate::sessions::{database, store};
use crate::version::Version;

/// With nothing watching, a job that takes this long is followed by a second check, to catch what was edited under it.
const LONG_JOB: Duration = Duration::from_millis(10);
/// A job waits this long for git to finish. Then it takes what is there.
const LONGEST_WAIT_FOR_GIT: Duration = Duration::from_secs(10);
/// How long a project that was fine may seem damaged or gone, as while a folder is swapped for another, or the config is
/// being saved.
const SWAPPING: Duration = Duration::from_millis(250);
const RETRY_PAUSE: Duration = Duration::from_millis(2);

pub struct Reader {
    pub context: Arc<Context>,
    pub inputs: Inputs,
    pub graph: Graph,
    last_job_succeeded: AtomicBool,
    /// The record holds exactly what the last product was derived from.
    matches_product: AtomicBool,
    /// The signs of git's work when the last job that went by late events began.
    last_activity: Mutex<Option<Activity>>,
}

/// One job in progress.
pub struct Pass<'a> {
    pub run: Run,
    pub git: GitWait<'a>,
    /// Whether any check has found that something moved.
    pub moved: bool,
    /// Something moved after the evaluation whose result is used.
    is_behind: bool,
    started: Instant,
    checked: Instant,
}

impl Reader {
    pub fn new(context: Arc<Context>, watcher: Option<Arc<dyn EntryWatcher>>) -> Self {
        let inputs = Inputs::new(context.process.contents.clone(), context.run.stats.clone(), watcher);
        let (graph, last_job_succeeded, matches_product, last_activity) = Default::default();
        Self { context, inputs, graph, last_job_succeeded, matches_product, last_activity }
    }

    pub fn begin<'a>(&self, job: &Job, work_trees: &'a WorkTrees) -> Pass<'a> {
        self.matches_product.store(false, Relaxed);
        let (run, now) = (self.context.run.with_cancel(job.cancel.clone()), Instant::now());
        Pass { run, git: GitWait::new(work_trees), moved: false, is_behind: false, started: now, checked: now }
    }

    /// Brings the record up to date and evaluates `root`, as often as it takes for the result to come from a state that
    /// git has completed.
    ///
    /// Each round looks at git, then checks, evaluates, and looks again. If git was idle at the first look and has done
    /// nothing by the second, no command overlapped the reading. If it has, the result still stands provided that
    /// nothing has moved since, or that no file of a work tree moved before or after: a commit alone leaves no half-done
    /// state behind.
    pub fn evaluate<T>(
        &self,
        job: &Job,
        pass: &mut Pass,
        root: impl Fn(&mut Cx, &mut Pass) -> Result<T>,
    ) -> Result<Outcome<T>> {
        let was_fine = self.last_job_succeeded.swap(false, Relaxed);
        let (mut derived, mut failing_since) = (false, None);
        let (mut extent, started) = (extent_of(job.depth), pass.started);
        // Late events may have named only some of the files that a git command wrote.
        if self.inputs.has_late_events() && matches!(extent, Extent::Hinted | Extent::Polled) {
            let activity = pass.git.served_activity();
            if std::mem::replace(&mut *self.last_activity.lock(), activity) != activity || !was_fine {
                extent = Extent::Unwatched;
            }
        }
        let has_time = || started.elapsed() < LONGEST_WAIT_FOR_GIT;
        // What the last evaluation gave, if it is in doubt.
        let mut last: Option<Result<Outcome<T>>> = None;
        // Whether work files have moved since the evaluation before the last.
        let mut files_moved = false;
        let result = loop {
            self.context.drain_events();
            let entries = self.inputs.check(&pass.run, extent)?;
            let moved = pass.git.note(&entries);
            (pass.moved, pass.checked) = (pass.moved || !entries.is_empty(), Instant::now());
            extent = Extent::Unwatched;
            match last.take() {
                Some(Ok(outcome))
                    if (entries.is_empty() || !(files_moved || moved.work_files)) && !pass.git.is_busy() =>
                {
                    pass.is_behind = !entries.is_empty();
                    break Ok(outcome);
                }
                // Nothing has moved, so the failure is real unless it is about to be mended.
                Some(Err(error)) if entries.is_empty() && !error.is_transient() => {
                    if !was_fine || failing_since.get_or_insert_with(Instant::now).elapsed() > SWAPPING {
                        break Err(error);
                    }
                    std::thread::sleep(RETRY_PAUSE);
                    last = Some(Err(error));
                    continue;
                }
                Some(_) => files_moved = moved.work_files,
                None => files_moved |= moved.work_files,
            }
            if has_time() && (pass.git.is_busy() || (moved.in_new_tree && self.context.watches.is_some())) {
                pass.git.wait(&pass.run, has_time)?;
                continue;
            }
            let run = pass.run.clone();
            let result = self.graph.evaluate(&run, |cx| root(cx, pass));
            derived |= result.as_ref().is_ok_and(|outcome| outcome.derived);
            let is_in_doubt = match &result {
                Ok(_) => pass.git.look(),
                Err(error) => error.is_damage() || error.is_transient(),
            };
            if !is_in_doubt || !has_time() {
                break result;
            }
            if result.as_ref().is_err_and(Error::is_transient) {
                std::thread::sleep(RETRY_PAUSE);
                pass.git.look();
            }
            last = Some(result);
        };
        self.last_job_succeeded.store(result.is_ok(), Relaxed);
        result.map(|outcome| Outcome { derived, ..outcome })
    }

    pub fn end<T>(&self, pass: &Pass, product: T, worked: bool) -> Result<Produced<T>> {
        let Context { options, log, .. } = &*self.context;
        if let Some(cause) = self.inputs.take_watch_failure() {
            log.write(LogKind::Watch, cause);
        }
        let mut moved = self.inputs.take_torn() || pass.is_behind;
        if !options.watch && !options.single_read && worked && pass.checked.elapsed() > LONG_JOB {
            moved |= !self.inputs.check(&pass.run, Extent::Whole)?.is_empty();
        }
        self.matches_product.store(!moved, Relaxed);
        let blind = options.watch && !self.inputs.is_fully_watched();
        Ok(Produced { product, worked, found_change: pass.moved, moved, blind })
    }

    /// For the end of a lane's job. What the patrol has found is no repair if its event has come by now.
    pub fn await_claim(&self, lane: Lane, job: &Job, pass: &Pass) {
        if job.depth > job.required && pass.moved && self.inputs.is_fully_watched() {
            self.context.await_event(|| self.context.is_claimed(lane));
        }
    }

    /// Returns whether it could. The caller has to keep jobs out meanwhile.
    pub fn save_record(&self, record: &mut SavedRecord) -> bool {
        let matches_product = self.matches_product.load(Relaxed);
        if matches_product {
            record.add(&self.inputs);
        }
        matches_product
    }

    /// Adds those about the watches that this record lacks, and `more` of that kind.
    pub fn with_watch_diagnostics(&self, diagnostics: Diagnostics, mut more: Vec<Diagnostic>) -> Diagnostics {
        more.extend(self.inputs.watch_diagnostics());
        if more.is_empty() { diagnostics } else { Diagnostics::gather(more.into(), vec![diagnostics]) }
    }

    /// The folder that the host named, and the work tree that holds it.
    pub fn locate(&self, cx: &mut Cx) -> Result<(Entry, Repository)> {
        cx.memo((self.inputs.root().clone(), Shared(self.context.clone())), |cx, (root, context)| {
            let start = root.resolve(cx, &context.start)?;
            let start = as_spelled_on_disk(cx, start)?;
            let repository = repository::require(cx, &start, &context.start, &context.environment)?;
            Ok((start, repository))
        })
    }

    /// The version of the work tree on disk. An upgrade may leave the config where it was, and then only the session
    /// records tell. They are looked at only for a user who has run 0.7, so that nobody else pays for it.
    pub fn version(&self, cx: &mut Cx, start: &Entry, repository: &Repository) -> Result<Version> {
        let Context { options, environment, .. } = &*self.context;
        let by_config = Version::of(cx, repository, options.spexcode)?;
        let Some(home) = options.home.as_ref().filter(|_| options.spexcode.is_none() && by_config != Version::V0_7)
        else {
            return Ok(by_config);
        };
        let key = (start.clone(), repository.clone(), environment.clone(), home.clone());
        let is_upgraded = cx.memo(key, |cx, (start, repository, environment, home)| {
            Ok(database::has_been_set_up(cx, start, environment, home)?
                && store::has_any_record(cx, repository, home, Version::V0_7)?)
        })?;
        Ok(if is_upgraded { Version::V0_7 } else { by_config })
    }

    /// Applies `SPEXCODE_DISABLE_WATCHERS` to one of the areas that it can name.
    pub fn apply_watch_ban(&self, area: &str, folder: &Entry) {
        let unwatched = &self.context.options.unwatched;
        if !unwatched.is_empty() {
            folder.set_watched(unwatched.iter().all(|name| name != area));
        }
    }
}

/// macOS opens a folder by any spelling, but git and SpexCode record its own, and the sessions are stored under that.
fn as_spelled_on_disk(cx: &mut Cx, folder: Entry) -> Result<Entry> {
    if !platform::is_macos() {
        return Ok(folder);
    }
    let folded = |path: &Path| text::folded(path.as_os_str().as_bytes()).into_owned();
    match folder.path().canonicalize() {
        Ok(own) if folded(&own) == folded(folder.path()) => folder.resolve(cx, own),
        _ => Ok(folder),
    }
}

fn extent_of(depth: Depth) -> Extent {
    match depth {
        Depth::Hinted => Extent::Hinted,
        Depth::Polled => Extent::Polled,
        Depth::Unwatched => Extent::Unwatched,
        Depth::Whole | Depth::Announced => Extent::Whole,
    }
}
