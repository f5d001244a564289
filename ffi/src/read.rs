//! Reading a board, by waiting or in the background.

use std::ffi::c_int;
use std::mem::offset_of;
use std::time::Duration;

use boardcache_core::{Consistency, Read, Result};
use boardcache_hosting::{BackgroundRead, ProcessBound};

use crate::board::boardcache_board;
use crate::boundary::{growable, invalid, lend, produce, required, time_limit, with};
use crate::cache::{boardcache_cache, state_of};
use crate::error::{boardcache_error, boardcache_status};
use crate::user_data::in_callback;

/// How current a board has to be.
pub type boardcache_consistency = i32;
/// It holds every change that was watched or announced before the call.
pub const BOARDCACHE_FRESH: boardcache_consistency = 0;
/// The last board, at once, if there is one. `boardcache_board_is_fresh` says whether it is current.
pub const BOARDCACHE_STALE_OK: boardcache_consistency = 1;
/// Everything is compared with the disk first, whatever was announced.
pub const BOARDCACHE_VERIFIED: boardcache_consistency = 2;

/// How to read. Zero the struct and set `struct_size`; zero is each field's default.
#[repr(C)]
pub struct boardcache_read_options {
    /// `sizeof(boardcache_read_options)`.
    pub struct_size: u32,
    /// `BOARDCACHE_FRESH`, `BOARDCACHE_STALE_OK` or `BOARDCACHE_VERIFIED`.
    pub consistency: boardcache_consistency,
    /// Wait for a board that was made with at least this revision of the host's forge data.
    pub forge_revision: u64,
    /// Give up after this many milliseconds, or never with `BOARDCACHE_FOREVER`. By default the cache's own limit.
    pub timeout_ms: i64,
}

/// # Safety
///
/// `options` is NULL, or as many readable bytes as its `struct_size` says.
unsafe fn translate(options: *const boardcache_read_options) -> Result<Read> {
    // SAFETY: the caller vouches for the bytes, and the fields are integers.
    let options = unsafe { growable(options, offset_of!(boardcache_read_options, timeout_ms) + size_of::<i64>()) }?;
    let read = Read::new(match options.consistency {
        BOARDCACHE_FRESH => Consistency::Fresh,
        BOARDCACHE_STALE_OK => Consistency::StaleOk,
        BOARDCACHE_VERIFIED => Consistency::Verified,
        other => {
            return Err(invalid(format!("`consistency` is {other}, which is none of fresh, stale-ok and verified")));
        }
    });
    let read = read.forge_revision(options.forge_revision);
    Ok(if options.timeout_ms == 0 { read } else { read.timeout(time_limit(options.timeout_ms)?) })
}

/// A read that runs in the background.
pub struct boardcache_read(ProcessBound<BackgroundRead>);

fn begun(read: Option<&boardcache_read>) -> Result<&BackgroundRead> {
    required("read", read)?.0.get()
}

/// Waits for a board. With NULL `options` it is a fresh one. While nothing has changed, the cost does not depend on the
/// board's size.
///
/// # Safety
/// `options` is NULL or has `struct_size` bytes. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_get_board(
    cache: Option<&boardcache_cache>,
    options: *const boardcache_read_options,
    out: *mut *mut boardcache_board,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `options`, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, || state_of(cache)?.core.read(translate(options)?).map(Into::into)) }
}

/// Begins a read that can be cancelled or polled. It never blocks. The read's own failure comes from
/// `boardcache_read_finish`.
///
/// # Safety
/// `options` is NULL or has `struct_size` bytes. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_begin_read(
    cache: Option<&boardcache_cache>,
    options: *const boardcache_read_options,
    out: *mut *mut boardcache_read,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        // SAFETY: by the header's rules, `options` is NULL or valid for the call.
        let read = BackgroundRead::begin(&state_of(cache)?.core, unsafe { translate(options) }?);
        Ok(boardcache_read(ProcessBound::new(read)))
    };
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, work) }
}

/// Whether `boardcache_read_finish` would return at once.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_read_is_ready(read: Option<&boardcache_read>) -> bool {
    begun(read).map_or(true, |begun| begun.outcome.is_ready())
}

/// Lends a descriptor that becomes readable when the read is ready. Only poll it; freeing the read closes it.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_read_fd(
    read: Option<&boardcache_read>,
    out: *mut c_int,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { lend(out, error, || begun(read)?.outcome.fd()) }
}

/// Waits until the read is ready, and gives its board or its failure. It can be called again, with the same result. In
/// a callback it fails rather than wait.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_read_finish(
    read: Option<&boardcache_read>,
    out: *mut *mut boardcache_board,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        let result = begun(read)?.outcome.within(if in_callback() { Duration::ZERO } else { Duration::MAX });
        let result = result.ok_or_else(|| invalid("a callback cannot wait for a read; finish it on another thread"))?;
        result.clone().map(Into::into)
    };
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, work) }
}

/// Ends the read with `BOARDCACHE_CANCELLED`, unless it has ended already. A refresh that others share goes on.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_read_cancel(read: Option<&boardcache_read>) {
    with(begun(read).ok(), BackgroundRead::cancel);
}

/// Cancels the read and frees it.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_read_free(read: Option<Box<boardcache_read>>) {
    with(read, drop);
}
