//! Ending the work that a board does on demand.

use boardcache_core::Cancel;

use crate::boundary::{hand_over, with};

/// Ends calls that are in progress on other threads. See `boardcache_board_with_cancel`.
pub struct boardcache_cancel(pub(crate) Cancel);

/// A new one, which has not been triggered.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_cancel_new() -> *mut boardcache_cancel {
    hand_over(boardcache_cancel(Cancel::default()))
}

/// Makes the calls that it applies to give `BOARDCACHE_CANCELLED` soon, now and in future. It never waits.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_cancel_trigger(cancel: Option<&boardcache_cancel>) {
    with(cancel, |cancel| cancel.0.cancel());
}

/// Frees it, without triggering it.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_cancel_free(cancel: Option<Box<boardcache_cancel>>) {
    with(cancel, drop);
}
