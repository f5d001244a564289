//! The lint, the owners of files, and the check with all its choices. Each takes its request as JSON.

use std::ffi::c_char;
use std::str::FromStr;

use boardcache_core::{Cache, Cancel, Error, Result};

use crate::boundary::produce;
use crate::cache::{boardcache_cache, state_of};
use crate::cancel::boardcache_cancel;
use crate::error::{boardcache_error, boardcache_status};
use crate::revisions::optional_text;
use crate::text::{boardcache_text, json_of};

/// # Safety
///
/// `request` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
unsafe fn answer<Request: FromStr<Err = Error>, Report: serde::Serialize>(
    call: fn(&Cache, &Request, &Cancel) -> Result<Report>,
    cache: Option<&boardcache_cache>,
    request: *const c_char,
    cancel: Option<&boardcache_cancel>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: the caller vouches for `request`, `out` and `error`.
    unsafe {
        produce(out, error, || {
            let request = optional_text("request", request)?.unwrap_or("{}").parse()?;
            json_of(&call(&state_of(cache)?.core, &request, &cancel.map(|it| it.0.clone()).unwrap_or_default())?)
        })
    }
}

/// The findings of SpexCode's lint, as JSON: `{sourceFiles, findings, ...}`. Findings are no failure of the call. `request`
/// is JSON such as `{"evals": true, "changed": true}`, or NULL for the specs on disk. The work is done on the calling
/// thread, and `cancel` may be NULL.
///
/// # Safety
/// `request` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_lint(
    cache: Option<&boardcache_cache>,
    request: *const c_char,
    cancel: Option<&boardcache_cancel>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `request`, `out` and `error` are each NULL or valid for the call.
    unsafe { answer(Cache::lint, cache, request, cancel, out, error) }
}

/// The nodes that govern and reference some files, and the scenarios that depend on them, as JSON: `{maxOwners, paths}`.
/// `request` is JSON such as `{"paths": ["src/cart.ts:12"]}`. The rest is as for `boardcache_lint`.
///
/// # Safety
/// `request` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_owners(
    cache: Option<&boardcache_cache>,
    request: *const c_char,
    cancel: Option<&boardcache_cancel>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `request`, `out` and `error` are each NULL or valid for the call.
    unsafe { answer(Cache::owners, cache, request, cancel, out, error) }
}

/// `boardcache_check` with all its choices. `request` is JSON such as `{"staged": true, "failOn": ["warn"]}`. The rest is
/// as for `boardcache_lint`.
///
/// # Safety
/// `request` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_check_with(
    cache: Option<&boardcache_cache>,
    request: *const c_char,
    cancel: Option<&boardcache_cancel>,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `request`, `out` and `error` are each NULL or valid for the call.
    unsafe { answer(Cache::check_with, cache, request, cancel, out, error) }
}
