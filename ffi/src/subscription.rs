//! Deltas by pulling, through a descriptor, and by callback.

use std::ffi::{c_char, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Weak, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use boardcache_core::{Cache, Error, ErrorKind, Result};
use boardcache_hosting::{AnySubscription, PolledSubscription, ProcessBound, held};

use crate::boundary::{invalid, lend, produce, required, time_limit, with};
use crate::cache::{boardcache_cache, state_of};
use crate::error::{boardcache_error, boardcache_status};
use crate::frame::boardcache_frame;
use crate::options::boardcache_destroy_fn;
use crate::revisions::optional_text;
use crate::text::boardcache_text;
use crate::user_data::{UserData, in_callback};

/// What C code expects of a thread on Linux.
const CALLBACK_STACK_BYTES: usize = 8 << 20;

/// Receives a frame that is lent for the call; `boardcache_frame_clone` keeps it. Return 0 to go on, and anything else
/// to end the subscription.
pub type boardcache_frame_fn =
    Option<unsafe extern "C" fn(user_data: *mut c_void, frame: *const boardcache_frame) -> c_int>;

/// A stream of frames, which are the whole board and then a patch per change, or of notices. A subscriber that falls behind
/// delays nobody, since its queue is bounded and collapses to one full frame or to the newest notice.
pub struct boardcache_subscription {
    stream: ProcessBound<Arc<Stream>>,
    /// Set by the one `boardcache_subscription_free` that will free the handle.
    is_being_freed: AtomicBool,
}

impl From<Arc<Stream>> for boardcache_subscription {
    fn from(stream: Arc<Stream>) -> Self {
        Self { stream: ProcessBound::new(stream), is_being_freed: AtomicBool::new(false) }
    }
}

struct Stream {
    items: PolledSubscription,
    callback: Option<FrameCallback>,
}

/// The host's callback, and the thread that calls it.
struct FrameCallback {
    user_data: UserData,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Stream {
    fn close(&self) {
        self.items.close();
        if let Some(FrameCallback { user_data, thread }) = &self.callback {
            user_data.close();
            let thread = if in_callback() { None } else { held(thread.lock()).take() };
            if let Some(thread) = thread {
                let _ = thread.join();
            }
        }
    }

    fn deliver(&self, on_frame: impl Fn(*mut c_void, &boardcache_frame) -> c_int) {
        let Some(FrameCallback { user_data, .. }) = &self.callback else { return };
        while let Ok(Some(frame)) = self.items.next_frame(Duration::MAX)
            && user_data.call(|pointer| on_frame(pointer, &boardcache_frame(frame))) == Some(0)
        {}
        self.items.close();
        user_data.close();
    }

    fn pulled(&self) -> Result<&PolledSubscription> {
        if self.callback.is_none() {
            Ok(&self.items)
        } else {
            Err(invalid("this subscription's frames go to its callback"))
        }
    }
}

/// A cache's subscriptions with callbacks, which closing it has to wait for.
#[derive(Clone, Default)]
pub(crate) struct CallbackStreams(Arc<Mutex<Vec<Weak<Stream>>>>);

impl CallbackStreams {
    fn add(&self, stream: &Arc<Stream>) {
        let mut streams = held(self.0.lock());
        streams.retain(|stream| stream.strong_count() > 0);
        streams.push(Arc::downgrade(stream));
    }

    pub fn close_all(&self) {
        let streams = held(self.0.lock()).clone();
        for stream in streams.iter().filter_map(Weak::upgrade) {
            stream.close();
        }
    }
}

fn stream(subscription: Option<&boardcache_subscription>) -> Result<&Arc<Stream>> {
    required("subscription", subscription)?.stream.get()
}

/// # Safety
/// `tag` is NULL or NUL-terminated.
unsafe fn subscribe(cache: &Cache, tag: *const c_char) -> Result<AnySubscription> {
    // SAFETY: the caller vouches for the string.
    let tag = unsafe { optional_text("tag", tag) }?;
    tag.map_or_else(|| cache.subscribe_deltas(), |tag| cache.resume_deltas(tag)).map(AnySubscription::Frames)
}

/// Subscribes to changes, to be pulled with `boardcache_subscription_next`. While there is a subscriber, each change is
/// built as soon as it is known.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_subscribe_deltas(
    cache: Option<&boardcache_cache>,
    out: *mut *mut boardcache_subscription,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: the caller vouches for `out` and `error`.
    unsafe { boardcache_resume_deltas(cache, std::ptr::null(), out, error) }
}

/// Like `boardcache_subscribe_deltas`, for a client that still holds the board with this tag. If that is one of the
/// cache's latest boards, the first frame is a patch from it. Otherwise, or with NULL, it is the whole board.
///
/// # Safety
/// `tag` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_resume_deltas(
    cache: Option<&boardcache_cache>,
    tag: *const c_char,
    out: *mut *mut boardcache_subscription,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        // SAFETY: the caller vouches for the string.
        let items = unsafe { subscribe(&state_of(cache)?.core, tag) }?.into();
        Ok(Arc::new(Stream { items, callback: None }).into())
    };
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, work) }
}

/// Subscribes with a callback. It is called in order, on a thread of the subscription's own, with no lock held, and
/// never before `*out` is set. `destroy` may be NULL; it is called when the subscription ends, or when this call fails.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_subscribe_callback(
    cache: Option<&boardcache_cache>,
    on_frame: boardcache_frame_fn,
    user_data: *mut c_void,
    destroy: boardcache_destroy_fn,
    out: *mut *mut boardcache_subscription,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: the caller vouches for `out` and `error`.
    unsafe { boardcache_resume_callback(cache, std::ptr::null(), on_frame, user_data, destroy, out, error) }
}

/// Like `boardcache_subscribe_callback`, with a tag as for `boardcache_resume_deltas`.
///
/// # Safety
/// `tag` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_resume_callback(
    cache: Option<&boardcache_cache>,
    tag: *const c_char,
    on_frame: boardcache_frame_fn,
    user_data: *mut c_void,
    destroy: boardcache_destroy_fn,
    out: *mut *mut boardcache_subscription,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: that is what `destroy` is documented to allow.
    let user_data = unsafe { UserData::new(user_data, destroy) };
    let callback = Some(FrameCallback { user_data, thread: Mutex::default() });
    // The thread waits until the sender is dropped, which is after `*out` is set.
    let (_until_return, returned) = mpsc::channel::<()>();
    let work = || {
        let (cache, on_frame) = (state_of(cache)?, required("on_frame", on_frame)?);
        // SAFETY: the caller vouches for the string.
        let stream = Arc::new(Stream { items: unsafe { subscribe(&cache.core, tag) }?.into(), callback });
        let delivered = stream.clone();
        let builder = thread::Builder::new().name("boardcache-call".into()).stack_size(CALLBACK_STACK_BYTES);
        let spawned = builder.spawn(move || {
            let _ = returned.recv();
            // SAFETY: `deliver` runs this only until `user_data` is closed, and the frame outlives the callback.
            delivered.deliver(|user_data, frame| unsafe { on_frame(user_data, frame) });
        });
        let thread = spawned.map_err(|cause| Error::new(ErrorKind::Io, format!("cannot start a thread: {cause}")))?;
        if let Some(callback) = &stream.callback {
            *held(callback.thread.lock()) = Some(thread);
        }
        cache.callback_streams.add(&stream);
        Ok(stream.into())
    };
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, work) }
}

/// Takes the next frame. It gives `BOARDCACHE_TIMEOUT` if none comes within `timeout_ms`, which may be 0 or
/// `BOARDCACHE_FOREVER`, and `BOARDCACHE_CLOSED` at the end.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_subscription_next(
    subscription: Option<&boardcache_subscription>,
    timeout_ms: i64,
    out: *mut *mut boardcache_frame,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        let frame = stream(subscription)?.pulled()?.next_frame(time_limit(timeout_ms)?)?;
        frame.map(boardcache_frame).ok_or_else(|| Error::new(ErrorKind::Timeout, "no frame came in time"))
    };
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, work) }
}

/// Subscribes to what no frame shows, to be pulled with `boardcache_subscription_next_notice`. The first notice has the
/// present state. Another comes when a refresh fails or recovers, and when a tag that `request` asks for changes.
/// `request` is JSON such as `{"review": true, "lint": true}`, or NULL for no tags.
///
/// # Safety
/// `request` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_subscribe_notices(
    cache: Option<&boardcache_cache>,
    request: *const c_char,
    out: *mut *mut boardcache_subscription,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        // SAFETY: the caller vouches for the string.
        let request = unsafe { optional_text("request", request) }?.unwrap_or("{}").parse()?;
        let items = AnySubscription::Notices(state_of(cache)?.core.subscribe_notices(request)?).into();
        Ok(Arc::new(Stream { items, callback: None }).into())
    };
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, work) }
}

/// Takes the next notice, as JSON: `{error, review, diagnostics, lint, evalLint}`. It waits and ends as
/// `boardcache_subscription_next` does.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_subscription_next_notice(
    subscription: Option<&boardcache_subscription>,
    timeout_ms: i64,
    out: *mut *mut boardcache_text,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        let notice = stream(subscription)?.pulled()?.next_notice(time_limit(timeout_ms)?)?;
        notice.map(Into::into).ok_or_else(|| Error::new(ErrorKind::Timeout, "no notice came in time"))
    };
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { produce(out, error, work) }
}

/// Lends a descriptor that is readable while the subscription has a frame, a notice or the end to give. Only poll
/// it, and pull with a timeout of 0; freeing the subscription closes it.
///
/// # Safety
/// `out` and `error` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_subscription_fd(
    subscription: Option<&boardcache_subscription>,
    out: *mut c_int,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    // SAFETY: by the header's rules, `out` and `error` are each NULL or valid for the call.
    unsafe { lend(out, error, || stream(subscription)?.pulled()?.fd()) }
}

/// Unsubscribes, and wakes whoever waits for a frame. Its callback does not start afterwards, and unless this is called
/// from a callback, it is not running and the destructor has run. Closing again does nothing. The destructor may free
/// the subscription.
///
/// # Safety
/// `subscription` is NULL or has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_subscription_close(subscription: *const boardcache_subscription) {
    // The destructor may free the handle, so it comes as a pointer and the work is done on a clone, as for a cache.
    // SAFETY: it is NULL or valid until the destructor runs, and the borrow ends with this statement.
    let stream = stream(unsafe { subscription.as_ref() }).ok().cloned();
    with(stream, |stream| stream.close());
}

/// Closes the subscription and frees it. If its destructor frees it too during this call, it is freed once.
///
/// # Safety
/// `subscription` is NULL or has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_subscription_free(subscription: *mut boardcache_subscription) {
    // SAFETY: it is NULL or valid, and the borrow ends with this statement.
    if unsafe { subscription.as_ref() }.is_none_or(|handle| handle.is_being_freed.swap(true, SeqCst)) {
        return;
    }
    // Its callback may use the handle until closing has waited for it.
    // SAFETY: the flag keeps the callback and the destructor from freeing it.
    unsafe { boardcache_subscription_close(subscription) };
    // SAFETY: `hand_over` made it, only this call has set the flag, and the host may not use it from here on.
    with(Some(unsafe { Box::from_raw(subscription) }), drop);
}
