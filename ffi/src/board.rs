//! A snapshot, with its review rows and diagnostics.

use std::ffi::c_char;

use boardcache_core::{Answer, Board, Result};

use crate::boundary::{hand_over, produce, produce_optional, required, terminated_text, with};
use crate::cancel::boardcache_cancel;
use crate::error::{boardcache_error, boardcache_status};
use crate::frame::boardcache_frame;
use crate::text::{boardcache_str, boardcache_text, json_of};

/// One immutable board, and how current it was when it was read. It stays valid after its cache is freed.
#[derive(Clone)]
pub struct boardcache_board {
    answer: Answer,
    error: Option<boardcache_error>,
}

impl From<Answer> for boardcache_board {
    fn from(answer: Answer) -> Self {
        Self { error: answer.error.as_ref().map(Into::into), answer }
    }
}

pub(crate) fn snapshot(board: Option<&boardcache_board>) -> Result<&Board> {
    Ok(&required("board", board)?.answer.board)
}

/// Lends the board as compact JSON: `{nodes, sessions, identity, issuesStamp}`. All readers share the same bytes.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_board_json(board: Option<&boardcache_board>) -> boardcache_str {
    with(board, |board| board.answer.json().into())
}

/// Lends the board's tag, a hash of its content. Equal boards have equal tags, in any process.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_board_tag(board: Option<&boardcache_board>) -> boardcache_str {
    with(board, |board| board.answer.tag().into())
}

/// Lends the tag in quotes, for an `ETag` header. It is empty for a board of SpexCode 0.7 in which an id is empty or
/// repeated, which must be sent without one.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_board_etag(board: Option<&boardcache_board>) -> boardcache_str {
    with(board, |board| board.answer.etag().into())
}

/// Lends the version of SpexCode whose board this is: "0.6" or "0.7".
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_board_spexcode(board: Option<&boardcache_board>) -> boardcache_str {
    with(board, |board| board.answer.spexcode().name().into())
}

/// The revision of the host's forge data that the board was made with.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_board_forge_revision(board: Option<&boardcache_board>) -> u64 {
    with(board, |board| board.answer.forge_revision())
}

/// Whether the board is current. It can be false only after a stale-ok read.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_board_is_fresh(board: Option<&boardcache_board>) -> bool {
    with(board, |board| board.answer.fresh)
}

/// Whether the board is stale, and a newer one was on its way.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_board_is_refreshing(board: Option<&boardcache_board>) -> bool {
    with(board, |board| board.answer.refreshing)
}

/// For a stale board, lends why the last refresh failed; otherwise NULL. Do not free it.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_board_error(board: Option<&boardcache_board>) -> Option<&boardcache_error> {
    board?.error.as_ref()
}

/// Whether the two are one snapshot. Two snapshots with one tag can still differ in their review rows.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_board_is_same_snapshot(
    board: Option<&boardcache_board>,
    other: Option<&boardcache_board>,
) -> bool {
    with(board.zip(other), |(board, other)| board.answer.is_same_snapshot(&other.answer))
}

/// The frame that leads from `earlier` to `board`, or NULL if their tags are equal. With NULL `earlier`, the full frame.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_frame_since(
    board: Option<&boardcache_board>,
    earlier: Option<&boardcache_board>,
    out: *mut *mut boardcache_frame,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        let board = snapshot(board)?;
        let frame = earlier.map_or_else(|| Some(board.full_frame()), |earlier| board.frame_since(&earlier.answer));
        Ok(frame.map(boardcache_frame))
    };
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce_optional(out, error, work) }
}

/// One item of the board's `nodes` as JSON, or NULL if none has this id. It costs the same on a board of any size.
///
/// # Safety
/// `id` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_node(
    board: Option<&boardcache_board>,
    id: *const c_char,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `id`, `out` and `error` are each NULL or valid for the call.
    unsafe {
        produce_optional(out, error, || {
            Ok(snapshot(board)?.node_json(terminated_text("id", id)?).map(|json| json.to_owned().into()))
        })
    }
}

/// The id of the commit that this is the board of, in hexadecimal. For the files on disk it is HEAD. It is NULL for the
/// staged changes, and before the first commit.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_commit(
    board: Option<&boardcache_board>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce_optional(out, error, || Ok(snapshot(board)?.commit().map(Into::into))) }
}

/// A hash of `boardcache_board_review`, in hexadecimal. It derives the rows, as that does.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_review_tag(
    board: Option<&boardcache_board>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, || snapshot(board)?.review_tag().map(Into::into)) }
}

/// A hash of `boardcache_board_diagnostics`, in hexadecimal.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_diagnostics_tag(
    board: Option<&boardcache_board>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, || Ok(snapshot(board)?.diagnostics_tag().into())) }
}

/// The whole review: `{issues, evalNodes, forgeRevision}`. The first call derives the rows, on the calling thread.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_review(
    board: Option<&boardcache_board>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, || snapshot(board)?.review_json().map(Into::into)) }
}

/// One node's review rows, `{id, hue, scenarios, evals, readings}`, or NULL if no node with evals has this id.
///
/// # Safety
/// `id` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_node_review(
    board: Option<&boardcache_board>,
    id: *const c_char,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `id`, `out` and `error` are each NULL or valid for the call.
    unsafe {
        produce_optional(out, error, || {
            Ok(snapshot(board)?.node_review(terminated_text("id", id)?)?.map(|review| review.json().into()))
        })
    }
}

/// The review's issues, as a JSON list: every thread in full, newest first.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_issues(
    board: Option<&boardcache_board>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, || Ok(snapshot(board)?.issues_json().into())) }
}

/// What the refresh found wrong in the project, as a JSON list of `{path, line, code, cause, remedy}`.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_diagnostics(
    board: Option<&boardcache_board>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, || json_of(&snapshot(board)?.diagnostics())) }
}

/// The diagnostics, and the result of checking every selector. It can take as long as a first build.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_board_all_diagnostics(
    board: Option<&boardcache_board>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, || json_of(&snapshot(board)?.all_diagnostics()?)) }
}

/// Another handle on the same snapshot, to be freed on its own. No bytes are copied.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_board_clone(board: Option<&boardcache_board>) -> *mut boardcache_board {
    with(board, |board| hand_over(board.clone()))
}

/// Like `boardcache_board_clone`, but the new handle's review rows, eval timelines, spec versions and
/// `boardcache_board_all_diagnostics` give `BOARDCACHE_CANCELLED` soon after `cancel` is triggered. It is NULL if either
/// argument is.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_board_with_cancel(
    board: Option<&boardcache_board>,
    cancel: Option<&boardcache_cancel>,
) -> *mut boardcache_board {
    with(board.zip(cancel), |(board, cancel)| {
        let mut handle = board.clone();
        handle.answer.board = board.answer.with_cancel(&cancel.0);
        hand_over(handle)
    })
}

/// Frees the handle. The strings that it has lent are no longer valid.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_board_free(board: Option<Box<boardcache_board>>) {
    with(board, drop);
}
