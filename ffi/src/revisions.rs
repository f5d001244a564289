//! The board of any revision, the explanation of a node, and the check of a change.

use std::ffi::c_char;

use boardcache_core::{Answer, Result, Revision};

use crate::board::{boardcache_board, snapshot};
use crate::boundary::{growable, produce, produce_optional, terminated_text};
use crate::cache::{boardcache_cache, state_of};
use crate::cancel::boardcache_cancel;
use crate::error::{boardcache_error, boardcache_status};
use crate::text::{boardcache_text, json_of};

/// A commit, or the staged changes. With every field but `struct_size` zero, it is HEAD.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct boardcache_revision {
    /// `sizeof(boardcache_revision)`.
    pub struct_size: u32,
    /// Not zero for git's index, as if it were committed now. `rev` is NULL then.
    pub staged: u32,
    /// A name that git knows the commit by, such as "main~3".
    pub rev: *const c_char,
    /// With `staged`, the commit's message, so that its `Spec-OK` trailers count.
    pub message: *const c_char,
}

/// The size of the struct when it was added, which stays its least size.
const FIRST_REVISION_SIZE: usize = 2 * size_of::<u32>() + 2 * size_of::<*const c_char>();

/// # Safety
///
/// `pointer` is NULL, or a NUL-terminated string that stays as it is for `'a`.
pub(crate) unsafe fn optional_text<'a>(name: &str, pointer: *const c_char) -> Result<Option<&'a str>> {
    // SAFETY: the caller vouches for it.
    if pointer.is_null() { Ok(None) } else { unsafe { terminated_text(name, pointer) }.map(Some) }
}

/// # Safety
///
/// `revision` is NULL or has `struct_size` bytes, and its strings are NULL or NUL-terminated.
unsafe fn translate(revision: *const boardcache_revision, cancel: Option<&boardcache_cancel>) -> Result<Revision> {
    // SAFETY: the caller vouches for the struct and its strings, and all zeroes are a valid value of it.
    let revision = unsafe {
        let given = growable(revision, FIRST_REVISION_SIZE)?;
        let (rev, message) = (optional_text("rev", given.rev)?, optional_text("message", given.message)?);
        Revision::from_arguments(rev, given.staged != 0, message)?
    };
    Ok(match cancel {
        Some(cancel) => revision.with_cancel(&cancel.0),
        None => revision,
    })
}

/// The board that a checkout of the revision would have, without sessions. The work is done on the calling thread, and
/// needs no work tree. A NULL `revision` is HEAD, and `cancel` may be NULL.
///
/// # Safety
/// `revision` is NULL or has `struct_size` bytes, and its strings are NULL or NUL-terminated. `out` and `error` are NULL
/// or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_at(
    cache: Option<&boardcache_cache>,
    revision: *const boardcache_revision,
    cancel: Option<&boardcache_cancel>,
    out: *mut *mut boardcache_board,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `revision`, `out` and `error` are each NULL or valid for the call.
    unsafe {
        produce(out, error, || Ok(Answer::from(state_of(cache)?.core.board_at(&translate(revision, cancel)?)?).into()))
    }
}

/// The findings that the revision adds to those of its merge base with `base`, as JSON: `{base, rev, passed, findings}`.
/// They are no failure of the call. A NULL `base` is HEAD for the staged changes, and the main branch for a commit.
///
/// # Safety
/// `base` is NULL or NUL-terminated. The rest is as for `boardcache_board_at`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_check(
    cache: Option<&boardcache_cache>,
    base: *const c_char,
    revision: *const boardcache_revision,
    cancel: Option<&boardcache_cancel>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `base`, `revision`, `out` and `error` are each NULL or valid for the call.
    unsafe {
        produce(out, error, || {
            json_of(&state_of(cache)?.core.check(optional_text("base", base)?, &translate(revision, cancel)?)?)
        })
    }
}

/// The commits that make a node drift, and the reasons why its readings are stale, as JSON: `{node, drift, evals, ...}`.
/// It is NULL if no node has this id.
///
/// # Safety
/// `id` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_why(
    board: Option<&boardcache_board>,
    id: *const c_char,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `id`, `out` and `error` are each NULL or valid for the call.
    unsafe {
        produce_optional(out, error, || {
            snapshot(board)?.why(terminated_text("id", id)?)?.as_ref().map(json_of).transpose()
        })
    }
}
