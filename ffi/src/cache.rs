//! Opening, telling, asking and closing a cache.

use std::ffi::c_char;
use std::sync::Arc;

use boardcache_core::{Cache, IndexAction, Result, Scope};
use boardcache_hosting::ProcessBound;

use crate::boundary::{attempt, counted_text, invalid, path, produce, required, with};
use crate::error::{boardcache_error, boardcache_status};
use crate::gate::Gate;
use crate::options::boardcache_options;
use crate::subscription::Couriers;
use crate::text::{boardcache_text, json_of};

/// What has changed: one of `BOARDCACHE_SCOPE_*`.
pub type boardcache_scope = i32;
/// Anything. All that the board was read from is compared with the disk.
pub const BOARDCACHE_SCOPE_FULL: boardcache_scope = 0;
/// The sessions: their records, or what the provider would say.
pub const BOARDCACHE_SCOPE_SESSIONS: boardcache_scope = 1;

/// What to do with the index: one of `BOARDCACHE_ACTION_*`.
pub type boardcache_index_action = i32;
/// Only look at it.
pub const BOARDCACHE_ACTION_STATUS: boardcache_index_action = 0;
/// Look at it, and check every page.
pub const BOARDCACHE_ACTION_INTEGRITY_CHECK: boardcache_index_action = 1;
/// Add all that the board and the review rows need at this HEAD.
pub const BOARDCACHE_ACTION_UPDATE: boardcache_index_action = 2;
/// Derive everything from git again, and replace the file.
pub const BOARDCACHE_ACTION_REBUILD: boardcache_index_action = 3;

/// One project's board, kept up to date.
pub struct boardcache_cache(ProcessBound<Hosted>);

pub(crate) struct Hosted {
    pub core: Cache,
    pub couriers: Couriers,
    gate: Arc<Gate>,
}

pub(crate) fn hosted(cache: Option<&boardcache_cache>) -> Result<&Hosted> {
    required("cache", cache)?.0.get()
}

/// Opens the project that holds the folder `root`. `options` may be NULL. Nothing is read yet: the first read reports a
/// missing repository or a bad config.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_open(
    root: *const c_char,
    options: *const boardcache_options,
    out: *mut *mut boardcache_cache,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    unsafe {
        // First of all, so that any other failure runs the destructor.
        let given = boardcache_options::copy_of(options)
            .map(|options| (Arc::new(Gate::new(options.user_data, options.destroy)), options));
        produce(out, error, || {
            let (gate, options) = given?;
            let core = Cache::open(required("root", path(root))?, options.translate(&gate)?);
            let core = core.inspect_err(|_| gate.close())?;
            Ok(boardcache_cache(ProcessBound::new(Hosted { core, couriers: Couriers::default(), gate })))
        })
    }
}

/// Says that something has changed, and returns at once. The work waits for a reader or a subscriber.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_invalidate(
    cache: Option<&boardcache_cache>,
    scope: boardcache_scope,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        hosted(cache)?.core.invalidate(match scope {
            BOARDCACHE_SCOPE_FULL => Scope::Full,
            BOARDCACHE_SCOPE_SESSIONS => Scope::Sessions,
            _ => return Err(invalid(format!("`scope` is {scope}, which is none of BOARDCACHE_SCOPE_*"))),
        })
    };
    unsafe { attempt(error, work) }
}

/// Hands in what only the host knows: `len` bytes of a JSON object with any of `probes`, `rows`, `evalSummaries` and
/// `forge`. A member that is left out keeps its value, and a null one goes back to its default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_set_host_inputs(
    cache: Option<&boardcache_cache>,
    json: *const c_char,
    len: usize,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    unsafe { attempt(error, || hosted(cache)?.core.set_host_inputs(counted_text("json", json, len)?)) }
}

/// What the cache has done so far, as a JSON object of counts and microseconds. It works on a closed cache too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_stats(
    cache: Option<&boardcache_cache>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    unsafe { produce(out, error, || json_of(&hosted(cache)?.core.stats())) }
}

/// Looks at the index or writes it, and gives its status afterwards as JSON. A write can take as long as a first build.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_index(
    cache: Option<&boardcache_cache>,
    action: boardcache_index_action,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        json_of(&hosted(cache)?.core.index(match action {
            BOARDCACHE_ACTION_STATUS => IndexAction::Status,
            BOARDCACHE_ACTION_INTEGRITY_CHECK => IndexAction::IntegrityCheck,
            BOARDCACHE_ACTION_UPDATE => IndexAction::Update,
            BOARDCACHE_ACTION_REBUILD => IndexAction::Rebuild,
            _ => return Err(invalid(format!("`action` is {action}, which is none of BOARDCACHE_ACTION_*"))),
        })?)
    };
    unsafe { produce(out, error, work) }
}

/// Cancels all work, fails the waiting reads, ends the subscriptions and flushes the index. Later calls give
/// `BOARDCACHE_CLOSED`. No callback starts afterwards, and unless this is called from one, none is still running and
/// every destructor has run. Closing again does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_close(cache: Option<&boardcache_cache>) {
    with(hosted(cache).ok(), |hosted| {
        // A destructor may free the handle, so nothing of it is used once they can run.
        let (core, couriers, gate) = (hosted.core.clone(), hosted.couriers.clone(), hosted.gate.clone());
        core.close();
        couriers.dismiss();
        gate.close();
    });
}

/// Closes the cache and frees it. Boards, frames, reads and subscriptions stay valid, and are freed on their own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_free(cache: *mut boardcache_cache) {
    // Callbacks may use the handle until closing has waited for them.
    boardcache_close(unsafe { cache.as_ref() });
    with(std::ptr::NonNull::new(cache), |cache| drop(unsafe { Box::from_raw(cache.as_ptr()) }));
}
