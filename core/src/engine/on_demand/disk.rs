//! The files on disk, for the lint.
//!
//! The lint reads git's index and every source file, and the board must not be built again for those. So it has a record of
//! its own, whose events only leave hints for its next call.

use std::sync::Arc;
use std::time::Instant;

use super::visit::{Memos, Position, Question, Visit};
use crate::base::{Result, Run};
use crate::engine::Context;
use crate::engine::reader::Reader;
use crate::engine::view_builder::kept_history;
use crate::git::refs;
use crate::git::repository::Repository;
use crate::inputs::Extent;
use crate::lint::Project;
use crate::memo::{Cx, Outcome};
use crate::watch::Priority;

/// While a file changes between two reads of one evaluation, it is made again, up to this many times in all.
const MOST_ATTEMPTS: usize = 4;

pub struct DiskView {
    reader: Reader,
    pub memos: Memos,
    /// When all of the record was last compared with the disk. `None` if that is due.
    checked_whole: Option<Instant>,
}

impl DiskView {
    pub fn new(context: &Arc<Context>) -> Self {
        // Late events would save nothing, since each call has to check the whole record then.
        let has_prompt_events = context.process.watcher.as_ref().is_some_and(|watcher| !watcher.is_late());
        let account = context.watches.clone().filter(|_| has_prompt_events);
        let watcher = account.map(|account| account.for_inputs(Priority::Session, Box::new(|_| {})));
        Self { reader: Reader::new(context.clone(), watcher), memos: Memos::default(), checked_whole: None }
    }

    pub fn invalidate(&mut self) {
        self.checked_whole = None;
    }

    pub fn visit<T>(
        &mut self,
        run: &Run,
        question: Question,
        root: impl Fn(&mut Cx, &Visit) -> Result<T>,
    ) -> Result<Outcome<T>> {
        let mut attempts = 1;
        loop {
            self.check(run)?;
            let context = &self.reader.context;
            let position = |cx: &mut Cx, repository: &Repository| {
                let kept = kept_history(cx, context, repository)?;
                kept.compact();
                Ok(Position { kept, commit: refs::head(cx, repository)?, is_head: true })
            };
            let locate = |cx: &mut Cx| {
                let (start, repository) = self.reader.locate(cx)?;
                let version = self.reader.version(cx, &start, &repository)?;
                Ok((start, Project { version, repository }))
            };
            let outcome = self.memos.visit(context, run, question, locate, position, &root)?;
            if !self.reader.inputs.take_torn() || attempts == MOST_ATTEMPTS {
                return Ok(outcome);
            }
            attempts += 1;
        }
    }

    /// No patrol comes here, so the first call after each of its periods finds the writes that raise no event.
    fn check(&mut self, run: &Run) -> Result<()> {
        let (Reader { context, inputs, .. }, now) = (&self.reader, Instant::now());
        let is_recent = |checked: &Instant| context.options.patrol.is_none_or(|period| now - *checked < period);
        let recent = self.checked_whole.filter(is_recent);
        context.drain_events();
        inputs.check(run, if recent.is_some() { Extent::Unwatched } else { Extent::Whole })?;
        self.checked_whole = recent.or(Some(now));
        Ok(())
    }
}
