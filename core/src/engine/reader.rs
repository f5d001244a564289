//! What the two lanes have in common: a inputs, a graph of memos, and the checks before and after deriving.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Context;
use crate::base::log::LogKind;
use crate::base::{Result, Run, Shared};
use crate::git::repository::{self, Repository};
use crate::inputs::{Entry, Extent, FolderWatcher, Inputs};
use crate::memo::{Cx, Graph};
use crate::scheduler::{Depth, Job, Produced};

/// With nothing watching, a job that takes this long is followed by a second check, to catch what was edited under it.
const LONG_JOB: Duration = Duration::from_millis(10);

pub struct Reader {
    pub context: Arc<Context>,
    inputs: Inputs,
    pub graph: Graph,
}

/// One job in progress.
pub struct Pass {
    pub run: Run,
    /// Whether the first check found that anything had moved.
    pub moved: bool,
    checked: Instant,
}

impl Reader {
    pub fn new(context: Arc<Context>, sentry: Option<Arc<dyn FolderWatcher>>) -> Self {
        let inputs = Inputs::new(context.run.stats.clone(), sentry);
        Self { context, inputs, graph: Graph::default() }
    }

    pub fn begin(&self, job: &Job) -> Result<Pass> {
        let run = self.context.run.with_cancel(job.cancel.clone());
        let moved = self.inputs.check(&run, if job.depth == Depth::Hinted { Extent::Hinted } else { Extent::Whole })?;
        Ok(Pass { run, moved, checked: Instant::now() })
    }

    pub fn end<T>(&self, job: &Job, pass: &Pass, product: T, worked: bool) -> Result<Produced<T>> {
        let Context { options, log, .. } = &*self.context;
        if let Some(cause) = self.inputs.take_blindness() {
            log.write(LogKind::Watch, format!("{cause}; reads check the disk instead"));
        }
        // What a whole check found may be in the queue of events too, and is then no repair.
        if job.depth > Depth::Hinted && pass.moved {
            self.context.drain_events();
        }
        let was_long = !options.watch && worked && pass.checked.elapsed() > LONG_JOB;
        let moved = self.inputs.take_torn() | (was_long && self.inputs.check(&pass.run, Extent::Whole)?);
        Ok(Produced { product, worked, moved, blind: options.watch && !self.inputs.is_fully_watched() })
    }

    /// The folder that the host named, and the work tree that holds it.
    pub fn locate(&self, cx: &mut Cx) -> Result<(Entry, Repository)> {
        cx.memo((self.inputs.root().clone(), Shared(self.context.clone())), |cx, (root, context)| {
            let start = root.resolve(cx, &context.start)?;
            let repository = repository::require(cx, &start, &context.start, &context.environment)?;
            Ok((start, repository))
        })
    }

    /// Applies `SPEXCODE_DISABLE_WATCHERS` to one of the areas that it can name.
    pub fn apply_watch_ban(&self, area: &str, folder: &Entry) {
        let unwatched = &self.context.options.unwatched;
        if !unwatched.is_empty() {
            folder.set_watched(unwatched.iter().all(|name| name != area));
        }
    }
}
