//! The steps of one refresh, and the one policy for trying again.
//!
//! Each round looks at git, checks the record, evaluates, and looks at git again. If git was idle at the first look and has
//! done nothing by the second, no command overlapped the reading.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::View;
use super::git_wait::{GitWait, WorkTrees};
use crate::base::sync::Mutex;
use crate::base::{Error, ErrorExt, ErrorKind, Result, Run, Shared};
use crate::git::repository::Repository;
use crate::history::Timeline;
use crate::inputs::{Depth, Entry};
use crate::memo::Cx;

/// A refresh waits and tries again for this long. Then it takes what is there.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long a project that was fine may seem damaged or gone, as while a folder is swapped for another, or the config is
/// being saved.
const SWAPPING: Duration = Duration::from_millis(250);
/// Git gives no sign when it ends, and a file that is about to be mended may have no watch. So both are looked at this often.
const PAUSE: Duration = Duration::from_millis(1);
/// How many evaluations are made again because a file changed between two reads of it.
const MOST_TORN: usize = 3;

/// One refresh in progress. What is derived gets it, to find the project and its history.
pub struct Refresh<'a> {
    pub view: &'a View,
    run: &'a Run,
    git: Mutex<GitWait>,
    deadline: Instant,
    /// The view is of the disk, and its last refresh succeeded.
    was_fine: bool,
    /// How much longer a failure may be waited out.
    mending_time: Duration,
    torn: usize,
    found_change: AtomicBool,
    /// All that its checks have found changed.
    pub moved: Vec<Entry>,
    /// Files of a work tree have moved since the last evaluation.
    files_moved: bool,
    /// The last check came upon another work tree, and may have missed the end of a command there.
    owes_check: bool,
    pub(super) checked: Instant,
    pub(super) is_behind: bool,
    /// What the present evaluation has asked for, or been told.
    pub(super) timeline: Mutex<Option<Timeline>>,
    pub(super) work_trees: Mutex<Option<Shared<WorkTrees>>>,
}

impl<'a> Refresh<'a> {
    pub(super) fn new(view: &'a View, run: &'a Run, git: GitWait, was_fine: bool) -> Self {
        let now = Instant::now();
        Self {
            view,
            run,
            git: Mutex::new(git),
            deadline: now + PATIENCE,
            was_fine,
            mending_time: SWAPPING,
            torn: 0,
            found_change: AtomicBool::new(false),
            moved: Vec::new(),
            files_moved: false,
            owes_check: false,
            checked: now,
            is_behind: false,
            timeline: Mutex::default(),
            work_trees: Mutex::default(),
        }
    }

    /// Returns whether anything has moved.
    pub(super) fn check(&mut self, depth: Depth) -> Result<bool> {
        let View { context, inputs, .. } = self.view;
        if inputs.has_watcher() {
            context.drain_events();
        }
        let entries = inputs.check(self.run, depth)?;
        let moved = self.git.lock().note(&entries);
        self.files_moved |= moved.work_files;
        self.owes_check = moved.in_new_tree && context.watches.is_some();
        self.checked = Instant::now();
        let has_moved = !entries.is_empty();
        self.moved.extend(entries);
        self.note_change(has_moved);
        Ok(has_moved)
    }

    pub(super) fn wait_for_git(&mut self) -> Result<()> {
        while self.has_time() && (self.owes_check || self.is_git_busy()) {
            while self.has_time() && self.is_git_busy() {
                self.pause()?;
            }
            self.check(Depth::Unwatched)?;
        }
        Ok(())
    }

    /// Gives the value, and the number of blobs that its history lacks.
    pub(super) fn derive<T>(&self, cx: &mut Cx, derive: impl Fn(&mut Cx, &Self) -> Result<T>) -> Result<(T, usize)> {
        *self.timeline.lock() = None;
        let value = derive(cx, self)?;
        Ok((value, self.settle_unread_blobs(cx)?))
    }

    /// `failure` is that of the evaluation which has just ended.
    pub(super) fn must_try_again(&mut self, failure: Option<&Error>) -> Result<bool> {
        let files_moved_before = std::mem::take(&mut self.files_moved);
        match failure {
            _ if !self.has_time() => Ok(false),
            None if self.torn < MOST_TORN && self.view.inputs.take_torn() => {
                self.torn += 1;
                self.files_moved = files_moved_before;
                self.check(Depth::Unwatched).map(|_| true)
            }
            None => self.was_overlapped(files_moved_before),
            Some(error) if error.is_transient() => {
                self.pause()?;
                self.check(Depth::Unwatched).map(|_| true)
            }
            Some(error) if error.is_damage() => self.wait_for_change(error),
            Some(_) => Ok(false),
        }
    }

    /// Whether a git command may have left the evaluation half of its work. A commit alone moves no file of a work tree,
    /// and leaves nothing half done.
    fn was_overlapped(&mut self, files_moved_before: bool) -> Result<bool> {
        if !self.git.lock().look() {
            return Ok(false);
        }
        let has_moved = self.check(Depth::Unwatched)?;
        if (has_moved && (files_moved_before || self.files_moved)) || self.is_git_busy() {
            return Ok(true);
        }
        self.is_behind = has_moved;
        Ok(false)
    }

    /// A failure is real unless something that led to it changes soon. Returns whether it did. Only what was fine just
    /// before is waited for: all that this view reads, or the project that another view has found.
    fn wait_for_change(&mut self, failure: &Error) -> Result<bool> {
        let (has_project, started) = (&self.view.context.has_project, Instant::now());
        let lacks_project = failure.kind() == ErrorKind::NotARepository;
        let may_be_mended = self.was_fine || (lacks_project && has_project.load(Relaxed));
        while !self.check(Depth::Unwatched)? {
            if !may_be_mended || started.elapsed() >= self.mending_time {
                has_project.fetch_and(!lacks_project, Relaxed);
                return Ok(false);
            }
            self.pause()?;
        }
        self.mending_time = self.mending_time.saturating_sub(started.elapsed());
        Ok(true)
    }

    fn pause(&self) -> Result<()> {
        self.run.sleep(Some(Instant::now() + PAUSE))?;
        self.git.lock().look();
        Ok(())
    }

    fn has_time(&self) -> bool {
        Instant::now() < self.deadline
    }

    fn is_git_busy(&self) -> bool {
        self.git.lock().is_busy()
    }

    /// Makes this refresh wait for git in the work tree. If git is busy there, it fails, and the refresh tries again.
    pub fn require_idle(&self, tree: &Repository) -> Result<()> {
        self.git.lock().require_idle(tree)
    }

    /// Makes the next refresh wait for git in those of these in which something moves.
    pub fn set_work_trees(&self, work_trees: Shared<WorkTrees>) {
        *self.work_trees.lock() = Some(work_trees);
    }

    /// For an input that is read past the record.
    pub fn note_change(&self, has_changed: bool) {
        self.found_change.fetch_or(has_changed, Relaxed);
    }

    pub fn has_found_change(&self) -> bool {
        self.found_change.load(Relaxed)
    }
}
