//! Deltas by pulling, through a descriptor, and by callback.

use std::ffi::{c_int, c_void};
use std::ptr::NonNull;
use std::sync::{Arc, Mutex, Weak, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use boardcache_core::{Error, ErrorKind, Result};
use boardcache_hosting::{PolledSubscription, ProcessBound, held};

use crate::boundary::{invalid, lend, produce, required, time_limit, with};
use crate::cache::{boardcache_cache, hosted};
use crate::error::{boardcache_error, boardcache_status};
use crate::frame::boardcache_frame;
use crate::gate::{Gate, in_callback};
use crate::options::boardcache_destroy_fn;

/// What C code expects of a thread on Linux.
const CALLBACK_STACK_BYTES: usize = 8 << 20;

/// Receives a frame that is lent for the call; `boardcache_frame_clone` keeps it. Return 0 to go on, and anything else
/// to end the subscription.
pub type boardcache_frame_fn =
    Option<unsafe extern "C" fn(user_data: *mut c_void, frame: *const boardcache_frame) -> c_int>;

/// A stream of frames: the whole board, and then chained patches. A subscriber that falls behind delays nobody, since
/// its queue is bounded and collapses to one full frame.
pub struct boardcache_subscription(ProcessBound<Arc<Stream>>);

struct Stream {
    frames: PolledSubscription,
    courier: Option<Courier>,
}

/// Carries the frames to a callback.
struct Courier {
    gate: Gate,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Stream {
    fn close(&self) {
        self.frames.close();
        if let Some(Courier { gate, thread }) = &self.courier {
            gate.close();
            let thread = if in_callback() { None } else { held(thread.lock()).take() };
            thread.map(JoinHandle::join);
        }
    }

    fn deliver(&self, on_frame: impl Fn(*mut c_void, &boardcache_frame) -> c_int) {
        let Some(Courier { gate, .. }) = &self.courier else { return };
        while let Ok(Some(frame)) = self.frames.next_within(Duration::MAX)
            && gate.pass(|user_data| on_frame(user_data, &boardcache_frame(frame))) == Some(0)
        {}
        self.frames.close();
        gate.close();
    }

    fn pulled(&self) -> Result<&PolledSubscription> {
        if self.courier.is_none() {
            Ok(&self.frames)
        } else {
            Err(invalid("this subscription's frames go to its callback"))
        }
    }
}

/// A cache's subscriptions with callbacks, which closing it has to wait for.
#[derive(Clone, Default)]
pub(crate) struct Couriers(Arc<Mutex<Vec<Weak<Stream>>>>);

impl Couriers {
    fn add(&self, stream: &Arc<Stream>) {
        let mut streams = held(self.0.lock());
        streams.retain(|stream| stream.strong_count() > 0);
        streams.push(Arc::downgrade(stream));
    }

    pub fn dismiss(&self) {
        let streams = held(self.0.lock()).clone();
        streams.iter().filter_map(Weak::upgrade).for_each(|stream| stream.close());
    }
}

fn stream(subscription: Option<&boardcache_subscription>) -> Result<&Arc<Stream>> {
    required("subscription", subscription)?.0.get()
}

/// Subscribes to changes, to be pulled with `boardcache_subscription_next`. While there is a subscriber, each change is
/// built as soon as it is known.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_subscribe_deltas(
    cache: Option<&boardcache_cache>,
    out: *mut *mut boardcache_subscription,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        let frames = hosted(cache)?.core.subscribe_deltas()?.into();
        Ok(boardcache_subscription(ProcessBound::new(Arc::new(Stream { frames, courier: None }))))
    };
    unsafe { produce(out, error, work) }
}

/// Subscribes with a callback. It is called in order, on a thread of the subscription's own, with no lock held, and
/// never before `*out` is set. `destroy` may be NULL; it is called when the subscription ends, or when this call fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_subscribe_callback(
    cache: Option<&boardcache_cache>,
    on_frame: boardcache_frame_fn,
    user_data: *mut c_void,
    destroy: boardcache_destroy_fn,
    out: *mut *mut boardcache_subscription,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let courier = Some(Courier { gate: Gate::new(user_data, destroy), thread: Mutex::default() });
    let (_until_return, returned) = mpsc::channel::<()>();
    let work = || {
        let (hosted, on_frame) = (hosted(cache)?, required("on_frame", on_frame)?);
        let stream = Arc::new(Stream { frames: hosted.core.subscribe_deltas()?.into(), courier });
        let carried = stream.clone();
        let builder = thread::Builder::new().name("boardcache-call".into()).stack_size(CALLBACK_STACK_BYTES);
        let spawned = builder.spawn(move || {
            let _ = returned.recv();
            carried.deliver(|user_data, frame| unsafe { on_frame(user_data, frame) });
        });
        let thread = spawned.map_err(|cause| Error::new(ErrorKind::Io, format!("cannot start a thread: {cause}")))?;
        if let Some(courier) = &stream.courier {
            *held(courier.thread.lock()) = Some(thread);
        }
        hosted.couriers.add(&stream);
        Ok(boardcache_subscription(ProcessBound::new(stream)))
    };
    unsafe { produce(out, error, work) }
}

/// Takes the next frame. It gives `BOARDCACHE_TIMEOUT` if none comes within `timeout_ms`, which may be 0 or
/// `BOARDCACHE_FOREVER`, and `BOARDCACHE_CLOSED` at the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_subscription_next(
    subscription: Option<&boardcache_subscription>,
    timeout_ms: i64,
    out: *mut *mut boardcache_frame,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    let work = || {
        let frame = stream(subscription)?.pulled()?.next_within(time_limit(timeout_ms)?)?;
        frame.map(boardcache_frame).ok_or_else(|| Error::new(ErrorKind::Timeout, "no frame came in time"))
    };
    unsafe { produce(out, error, work) }
}

/// Lends a descriptor that is readable while `boardcache_subscription_next` has a frame or the end to give. Only poll
/// it, and pull with a timeout of 0; freeing the subscription closes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_subscription_fd(
    subscription: Option<&boardcache_subscription>,
    out: *mut c_int,
    error: *mut *mut boardcache_error,
) -> boardcache_status {
    unsafe { lend(out, error, || stream(subscription)?.pulled()?.fd()) }
}

/// Unsubscribes, and wakes whoever waits for a frame. Its callback does not start afterwards, and unless this is called
/// from a callback, it is not running and the destructor has run. Closing again does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_subscription_close(subscription: Option<&boardcache_subscription>) {
    with(stream(subscription).ok().cloned(), |stream| stream.close());
}

/// Closes the subscription and frees it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boardcache_subscription_free(subscription: *mut boardcache_subscription) {
    // Its callback may use the handle until closing has waited for it.
    boardcache_subscription_close(unsafe { subscription.as_ref() });
    with(NonNull::new(subscription), |subscription| drop(unsafe { Box::from_raw(subscription.as_ptr()) }));
}
