//! What is given on demand about specs, the project and sessions.

use std::ffi::c_char;

use crate::board::{boardcache_board, snapshot};
use crate::boundary::{produce, produce_optional, terminated_text};
use crate::cache::{boardcache_cache, state_of};
use crate::cancel::boardcache_cancel;
use crate::error::{boardcache_error, boardcache_status};
use crate::text::{boardcache_text, json_of};

/// All that is recorded about one node's scenarios: `{node, hasEvalFile, scenarios, readings, retractions, dangling}`. It
/// is NULL if no node has this id.
///
/// # Safety
/// `id` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_eval_timeline(
    board: Option<&boardcache_board>,
    id: *const c_char,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `id`, `out` and `error` are each NULL or valid for the call.
    unsafe {
        produce_optional(out, error, || {
            Ok(snapshot(board)?.eval_timeline_json(terminated_text("id", id)?)?.map(Into::into))
        })
    }
}

/// The commits that changed one node's `spec.md`, newest first, as a JSON list of
/// `{hash, date, reason, session, additions, deletions, files}`. It is NULL if no node has this id.
///
/// # Safety
/// `id` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_spec_versions(
    board: Option<&boardcache_board>,
    id: *const c_char,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `id`, `out` and `error` are each NULL or valid for the call.
    unsafe {
        produce_optional(out, error, || {
            snapshot(board)?.spec_versions(terminated_text("id", id)?)?.as_ref().map(json_of).transpose()
        })
    }
}

/// The text of one node's `spec.md`, `{body, parts}`, or NULL if only a ghost or no node has this id.
///
/// # Safety
/// `id` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_spec_content(
    board: Option<&boardcache_board>,
    id: *const c_char,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `id`, `out` and `error` are each NULL or valid for the call.
    unsafe {
        produce_optional(out, error, || {
            snapshot(board)?.spec_content(terminated_text("id", id)?).as_ref().map(json_of).transpose()
        })
    }
}

/// Every node but the ghosts, with its `body` and `parts` and with no overlays, as a JSON list.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_specs(
    board: Option<&boardcache_board>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, || json_of(&snapshot(board)?.specs())) }
}

/// What a search needs of every node but the ghosts, as a JSON list of `{id, title, path, desc, body}`.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_spec_texts(
    board: Option<&boardcache_board>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, || json_of(&snapshot(board)?.spec_texts())) }
}

/// Where the main checkout and the sessions' worktrees are: `{main, convention, worktrees}`.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_layout(
    board: Option<&boardcache_board>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, || json_of(&snapshot(board)?.layout())) }
}

/// The scenarios that one session's work affects, `{summary, model, evalRevision, impactRevision, diagnostics}`, or NULL
/// if there is no such session. It makes a fresh read, and then does what is left to do on the calling thread. `cancel`
/// may be NULL, and ends only that second step. It gives `BOARDCACHE_REPOSITORY` if the session's record is unusable,
/// its worktree is gone, or that shares no commit with the main branch.
///
/// # Safety
/// `id` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_session_evals(
    cache: Option<&boardcache_cache>,
    id: *const c_char,
    cancel: Option<&boardcache_cancel>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        // SAFETY: by the header's rules, `id` is NULL or valid for the call.
        let (core, id) = (&state_of(cache)?.core, unsafe { terminated_text("id", id) }?);
        core.get_board()?;
        let cancel = cancel.map(|cancel| cancel.0.clone()).unwrap_or_default();
        Ok(core.session_evals_after_read(id, &cancel)?.map(|evals| evals.json().into()))
    };
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce_optional(out, error, work) }
}
