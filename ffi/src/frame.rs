//! The frames of the change stream.

use boardcache_core::{Frame, FrameKind};

use crate::boundary::{hand_over, with};
use crate::text::boardcache_str;

/// One immutable step of the change stream. It stays valid after its subscription and cache are freed.
#[derive(Clone)]
pub struct boardcache_frame(pub(crate) Frame);

/// Whether the frame holds a whole board rather than a patch.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_frame_is_full(frame: Option<&boardcache_frame>) -> bool {
    with(frame, |frame| frame.0.kind() == FrameKind::Full)
}

/// Lends the name of the frame's server-sent event: `graph-full` or `graph-delta`.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_frame_event(frame: Option<&boardcache_frame>) -> boardcache_str {
    with(frame, |frame| frame.0.event().into())
}

/// Lends the event's data, as JSON on one line: `{to, graph}` or `{from, to, set, del}`.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_frame_json(frame: Option<&boardcache_frame>) -> boardcache_str {
    with(frame, |frame| frame.0.json().into())
}

/// The same as `boardcache_frame_json`, for any ABI version.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_frame_data(frame: Option<&boardcache_frame>) -> boardcache_str {
    boardcache_frame_json(frame)
}

/// Lends the tag of the board that a patch applies to. It is empty for a full frame.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_frame_from(frame: Option<&boardcache_frame>) -> boardcache_str {
    with(frame, |frame| frame.0.from().unwrap_or_default().into())
}

/// Lends the tag of the board that the frame leads to.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_frame_to(frame: Option<&boardcache_frame>) -> boardcache_str {
    with(frame, |frame| frame.0.to().into())
}

/// Another handle on the same frame, to be freed on its own. No bytes are copied.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_frame_clone(frame: Option<&boardcache_frame>) -> *mut boardcache_frame {
    with(frame, |frame| hand_over(frame.clone()))
}

/// Frees the handle. The strings that it has lent are no longer valid.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_frame_free(frame: Option<Box<boardcache_frame>>) {
    with(frame, drop);
}
