//! What the two lanes do alike after refreshing their views.

use std::time::Duration;

use super::view::{Refreshed, View};
use crate::base::{Diagnostic, Result, Run};
use crate::inputs::Depth;
use crate::memo::Diagnostics;
use crate::scheduler::{Job, Lane, Produced};

/// With nothing watching, a job that takes this long is followed by a second check, to catch what was edited under it.
const LONG_JOB: Duration = Duration::from_millis(10);

/// Those of the refresh, those about the watches that its view lacks, and `more` of that kind.
pub fn diagnostics<T>(view: &View, refreshed: &Refreshed<T>, mut more: Vec<Diagnostic>) -> Diagnostics {
    more.extend(view.inputs.watch_diagnostics());
    let own = refreshed.diagnostics.clone();
    if more.is_empty() { own } else { Diagnostics::gather(more.into(), vec![own]) }
}

/// What the scheduler is told of the job, whose product is the refresh's value.
pub fn produced<T>(
    view: &View,
    (lane, job, run): (Lane, &Job, &Run),
    refreshed: Refreshed<T>,
    worked: bool,
) -> Result<Produced<T>> {
    let (context, Refreshed { value: product, found_change, is_behind, checked, .. }) = (&view.context, refreshed);
    // What the patrol has found is no repair if its event has come by now.
    if job.depth > job.required && found_change && view.inputs.is_fully_watched() {
        context.await_event(|| context.is_claimed(lane));
    }
    let may_miss_edits = !context.options.watch && !context.options.single_read && checked.elapsed() > LONG_JOB;
    let moved = is_behind || (worked && may_miss_edits && view.check(run, Depth::Whole)? > 0);
    Ok(Produced { product, worked, found_change, moved, blind: view.is_blind() })
}
