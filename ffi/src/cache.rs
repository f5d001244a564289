//! Opening, telling, asking and closing a cache.

use std::ffi::c_char;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use boardcache_core::{Cache, IndexAction, Result, Scope};
use boardcache_hosting::ProcessBound;

use crate::boundary::{attempt, counted_text, invalid, path, produce, required, with};
use crate::error::{boardcache_error, boardcache_status};
use crate::options::boardcache_options;
use crate::subscription::CallbackStreams;
use crate::text::{boardcache_text, json_of};
use crate::user_data::UserData;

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
pub struct boardcache_cache {
    state: ProcessBound<CacheState>,
    /// Set by the one `boardcache_free` that will free the handle.
    is_being_freed: AtomicBool,
}

#[derive(Clone)]
pub(crate) struct CacheState {
    pub core: Cache,
    pub callback_streams: CallbackStreams,
    user_data: Arc<UserData>,
}

pub(crate) fn state_of(cache: Option<&boardcache_cache>) -> Result<&CacheState> {
    required("cache", cache)?.state.get()
}

/// Opens the project that holds the folder `root`. `options` may be NULL. Nothing is read yet: the first read reports a
/// missing repository or a bad config.
///
/// # Safety
/// `root` is NULL or NUL-terminated. `options` is NULL or has `struct_size` bytes. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_open(
    root: *const c_char,
    options: *const boardcache_options,
    out: *mut *mut boardcache_cache,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // First of all, so that any other failure runs the destructor.
    // SAFETY: by the header's rules, `options` is NULL or valid.
    let given = unsafe { boardcache_options::copy_of(options) }.map(|options| {
        // SAFETY: that is what `destroy` is documented to allow.
        (Arc::new(unsafe { UserData::new(options.user_data, options.destroy) }), options)
    });
    let work = || {
        let (user_data, options) = given?;
        // SAFETY: by the header's rules the strings are valid, and so are the callbacks until the cache is closed.
        let (root, options) = unsafe { (required("root", path(root))?, options.translate(&user_data)?) };
        let core = Cache::open(root, options).inspect_err(|_| user_data.close())?;
        let state = ProcessBound::new(CacheState { core, callback_streams: CallbackStreams::default(), user_data });
        Ok(boardcache_cache { state, is_being_freed: AtomicBool::new(false) })
    };
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, work) }
}

/// Says that something has changed, and returns at once. The work waits for a reader or a subscriber.
///
/// # Safety
/// `error` is NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_invalidate(
    cache: Option<&boardcache_cache>,
    scope: boardcache_scope,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        state_of(cache)?.core.invalidate(match scope {
            BOARDCACHE_SCOPE_FULL => Scope::Full,
            BOARDCACHE_SCOPE_SESSIONS => Scope::Sessions,
            _ => return Err(invalid(format!("`scope` is {scope}, which is none of BOARDCACHE_SCOPE_*"))),
        })
    };
    // SAFETY: by the header's rules, `error` is NULL or valid for the call.
    unsafe { attempt(error, work) }
}

/// Hands in what only the host knows: `len` bytes of a JSON object with any of `probes`, `rows`, `evalSummaries` and
/// `forge`. A member that is left out keeps its value, and a null one goes back to its default.
///
/// # Safety
/// `json` is NULL or has `len` bytes. `error` is NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_set_host_inputs(
    cache: Option<&boardcache_cache>,
    json: *const c_char,
    len: usize,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `json` and `error` are each NULL or valid for the call.
    unsafe { attempt(error, || state_of(cache)?.core.set_host_inputs(counted_text("json", json, len)?)) }
}

/// What the cache has done so far, as a JSON object of counts and microseconds. It works on a closed cache too.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_stats(
    cache: Option<&boardcache_cache>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, || json_of(&state_of(cache)?.core.stats())) }
}

/// Looks at the index or writes it, and gives its status afterwards as JSON. A write can take as long as a first build.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_index(
    cache: Option<&boardcache_cache>,
    action: boardcache_index_action,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        json_of(&state_of(cache)?.core.index(match action {
            BOARDCACHE_ACTION_STATUS => IndexAction::Status,
            BOARDCACHE_ACTION_INTEGRITY_CHECK => IndexAction::IntegrityCheck,
            BOARDCACHE_ACTION_UPDATE => IndexAction::Update,
            BOARDCACHE_ACTION_REBUILD => IndexAction::Rebuild,
            _ => return Err(invalid(format!("`action` is {action}, which is none of BOARDCACHE_ACTION_*"))),
        })?)
    };
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, work) }
}

/// Cancels all work, fails the waiting reads, ends the subscriptions and flushes the index. Later calls give
/// `BOARDCACHE_CLOSED`. No callback starts afterwards, and unless this is called from one, none is still running and
/// every destructor has run. Closing again does nothing. A destructor that this runs may free the cache.
///
/// # Safety
/// `cache` is NULL or has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_close(cache: *const boardcache_cache) {
    // A destructor may free the handle. So it comes as a pointer, since a reference would have to stay valid for the whole
    // call, and the work is done on a clone of its state.
    // SAFETY: it is NULL or valid until a destructor runs, and the borrow ends with this statement.
    let state = state_of(unsafe { cache.as_ref() }).ok().cloned();
    with(state, |state| {
        state.core.close();
        state.callback_streams.close_all();
        state.user_data.close();
    });
}

/// Closes the cache and frees it. Boards, frames, reads and subscriptions stay valid, and are freed on their own. If a
/// destructor that this runs frees the cache too, it is freed once.
///
/// # Safety
/// `cache` is NULL or has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_free(cache: *mut boardcache_cache) {
    // SAFETY: it is NULL or valid, and the borrow ends with this statement.
    if unsafe { cache.as_ref() }.is_none_or(|cache| cache.is_being_freed.swap(true, SeqCst)) {
        return;
    }
    // Callbacks may use the handle until closing has waited for them.
    // SAFETY: the flag keeps any of them from freeing it.
    unsafe { boardcache_close(cache) };
    // SAFETY: `hand_over` made it, only this call has set the flag, and the host may not use it from here on.
    with(Some(unsafe { Box::from_raw(cache) }), drop);
}
