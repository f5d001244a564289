//! Statuses, and the errors that explain them.

use std::ffi::{CStr, CString, c_char};

use boardcache_core::{Error, ErrorKind};

use crate::boundary::{message, with};

/// `BOARDCACHE_OK`, or the kind of failure. A number is never reused, and later releases may add some.
pub type boardcache_status = i32;

/// The call succeeded.
pub const BOARDCACHE_OK: boardcache_status = 0;
/// An argument is NULL, not UTF-8, out of range or malformed.
pub const BOARDCACHE_INVALID_ARGUMENT: boardcache_status = 1;
/// The folder is not inside a git work tree.
pub const BOARDCACHE_NOT_A_REPOSITORY: boardcache_status = 2;
/// A config file, or the project's layout, has to be fixed.
pub const BOARDCACHE_CONFIG: boardcache_status = 3;
/// The repository is damaged, incomplete, or of a kind that cannot be read.
pub const BOARDCACHE_REPOSITORY: boardcache_status = 4;
/// The operating system reported an error, or a folder that the board needs cannot be listed.
pub const BOARDCACHE_IO: boardcache_status = 5;
/// The host's provider failed.
pub const BOARDCACHE_HOST: boardcache_status = 6;
/// The call's time limit passed. The work goes on.
pub const BOARDCACHE_TIMEOUT: boardcache_status = 7;
/// A refresh took longer than the build timeout, and was cancelled.
pub const BOARDCACHE_WATCHDOG: boardcache_status = 8;
/// The caller cancelled the call.
pub const BOARDCACHE_CANCELLED: boardcache_status = 9;
/// The cache or subscription is closed.
pub const BOARDCACHE_CLOSED: boardcache_status = 10;
/// The handle was made by another process, before a `fork`.
pub const BOARDCACHE_FORKED: boardcache_status = 11;
/// The index cannot be written or repaired. Reads never fail with this.
pub const BOARDCACHE_INDEX: boardcache_status = 12;
/// A bug in boardcache.
pub const BOARDCACHE_INTERNAL: boardcache_status = 13;

const KINDS: [(boardcache_status, ErrorKind, &CStr); 13] = [
    (BOARDCACHE_INVALID_ARGUMENT, ErrorKind::InvalidArgument, c"INVALID_ARGUMENT"),
    (BOARDCACHE_NOT_A_REPOSITORY, ErrorKind::NotARepository, c"NOT_A_REPOSITORY"),
    (BOARDCACHE_CONFIG, ErrorKind::Config, c"CONFIG"),
    (BOARDCACHE_REPOSITORY, ErrorKind::Repository, c"REPOSITORY"),
    (BOARDCACHE_IO, ErrorKind::Io, c"IO"),
    (BOARDCACHE_HOST, ErrorKind::Host, c"HOST"),
    (BOARDCACHE_TIMEOUT, ErrorKind::Timeout, c"TIMEOUT"),
    (BOARDCACHE_WATCHDOG, ErrorKind::Watchdog, c"WATCHDOG"),
    (BOARDCACHE_CANCELLED, ErrorKind::Cancelled, c"CANCELLED"),
    (BOARDCACHE_CLOSED, ErrorKind::Closed, c"CLOSED"),
    (BOARDCACHE_FORKED, ErrorKind::Forked, c"FORKED"),
    (BOARDCACHE_INDEX, ErrorKind::Index, c"INDEX"),
    (BOARDCACHE_INTERNAL, ErrorKind::Internal, c"INTERNAL"),
];

// The numbers are part of the ABI and cbindgen cannot expand a macro, so the table is written out, and checked here.
const _: () = {
    assert!(KINDS.len() == ErrorKind::ALL.len(), "each kind of error needs a status");
    let mut index = 0;
    while index < KINDS.len() {
        let (_, kind, name) = KINDS[index];
        assert!(kind as usize == index, "the kinds are not in the core's order");
        assert!(
            name.to_bytes().eq_ignore_ascii_case(kind.name().as_bytes()),
            "a status has another name than its kind"
        );
        index += 1;
    }
};

/// A failure, with a message that names the path, the cause and the remedy where there is one.
#[derive(Clone)]
pub struct boardcache_error {
    pub(crate) status: boardcache_status,
    message: CString,
}

impl From<&Error> for boardcache_error {
    fn from(error: &Error) -> Self {
        let known = KINDS.iter().find(|(_, kind, _)| *kind == error.kind());
        Self { status: known.map_or(BOARDCACHE_INTERNAL, |(status, ..)| *status), message: message(error.message()) }
    }
}

/// The status's name without the prefix, such as "TIMEOUT", or else "UNKNOWN". The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_status_name(status: boardcache_status) -> *const c_char {
    let other = if status == BOARDCACHE_OK { c"OK" } else { c"UNKNOWN" };
    KINDS.iter().find(|(known, ..)| *known == status).map_or(other, |(.., name)| name).as_ptr()
}

/// The error's status. It is `BOARDCACHE_OK` for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_error_status(error: Option<&boardcache_error>) -> boardcache_status {
    error.map_or(BOARDCACHE_OK, |error| error.status)
}

/// The message, NUL-terminated and valid until the error is freed.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_error_message(error: Option<&boardcache_error>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

/// Frees the error.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_error_free(error: Option<Box<boardcache_error>>) {
    with(error, drop);
}
