//! Questions to the host's provider and summariser.

use std::ffi::c_char;

use boardcache_core::HostRequest;
use boardcache_hosting::ProcessBound;

use crate::boundary::{attempt, c_str, counted_text, required, with};
use crate::error::{boardcache_error, boardcache_status};
use crate::text::boardcache_str;

/// A question to the host. Answer it or fail it exactly once, from any thread and at any time, even after the cache is
/// freed.
pub struct boardcache_request(ProcessBound<HostRequest>);

impl From<HostRequest> for boardcache_request {
    fn from(request: HostRequest) -> Self {
        Self(ProcessBound::new(request))
    }
}

/// What is asked: `{agedSessions, changedSessions}` of the provider, and `{id, path, generation}` of the summariser.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_request_json(request: Option<&boardcache_request>) -> boardcache_str {
    with(request.and_then(|request| request.0.get().ok()), |request| request.json().into())
}

/// Whether nobody waits for the answer any longer. The request still has to be answered or failed.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_request_is_cancelled(request: Option<&boardcache_request>) -> bool {
    request.and_then(|request| request.0.get().ok()).is_none_or(HostRequest::is_cancelled)
}

/// Answers with `len` bytes of JSON, and frees the request whatever the status. An answer that is refused, here or
/// later, counts as a failure of the host.
///
/// # Safety
/// `json` is NULL or has `len` bytes. `error` is NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_request_answer(
    request: Option<Box<boardcache_request>>,
    json: *const c_char,
    len: usize,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        let request = required("request", request)?.0.into_inner()?;
        // SAFETY: by the header's rules, `json` is NULL or `len` bytes that last for the call.
        let json = unsafe { counted_text("json", json, len) };
        match &json {
            Ok(json) => request.answer(*json),
            Err(refusal) => request.fail(refusal.message()),
        }
        json.map(drop)
    };
    // SAFETY: by the header's rules, `error` is NULL or valid for the call.
    unsafe { attempt(error, work) }
}

/// Says that there is no answer, and frees the request. `cause` may be NULL.
///
/// # Safety
/// `cause` is NULL or NUL-terminated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_request_fail(request: Option<Box<boardcache_request>>, cause: *const c_char) {
    with(request.and_then(|request| request.0.into_inner().ok()), |request| {
        // SAFETY: by the header's rules, `cause` is NULL or valid for the call.
        request.fail(unsafe { c_str(cause) }.unwrap_or(c"it gave no cause").to_string_lossy());
    });
}
