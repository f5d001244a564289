use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use boardcache::{Error, ErrorKind};
use boardcache_hosting::AnySubscription;
use napi_derive::napi;

use crate::failure::{Result, thrown};
use crate::frame::Frame;
use crate::port::Port;

#[napi]
pub struct Subscription {
    /// `None` once it is closed, so that a kept object holds nothing of its cache.
    items: Option<AnySubscription>,
    /// At most one message follows each `take`, however long the event loop is busy.
    wants_waking: Arc<AtomicBool>,
}

impl Subscription {
    pub fn open(items: AnySubscription, port: Port, id: f64) -> boardcache::Result<Self> {
        let wants_waking = Arc::new(AtomicBool::new(false));
        let wanted = wants_waking.clone();
        items.set_waker(move || {
            if wanted.swap(false, SeqCst) {
                port.send(id, Ok(()));
            }
        })?;
        Ok(Self { items: Some(items), wants_waking })
    }

    fn take<T>(&self, next: fn(&AnySubscription, Duration) -> boardcache::Result<Option<T>>) -> Result<Option<T>> {
        let items =
            self.items.as_ref().ok_or_else(|| thrown(Error::new(ErrorKind::Closed, "the subscription is closed")))?;
        self.wants_waking.store(true, SeqCst);
        next(items, Duration::ZERO).map_err(thrown)
    }
}

#[napi]
impl Subscription {
    #[napi(catch_unwind)]
    pub fn take_frame(&self) -> Result<Option<Frame>> {
        Ok(self.take(AnySubscription::next_frame)?.map(Frame::from))
    }

    #[napi(catch_unwind)]
    pub fn take_notice_json(&self) -> Result<Option<String>> {
        self.take(AnySubscription::next_notice)
    }

    #[napi(catch_unwind)]
    pub fn close(&mut self) {
        self.items = None;
    }
}
