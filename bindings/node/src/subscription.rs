use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use boardcache::{Error, ErrorKind};
use napi_derive::napi;

use crate::failure::{Result, thrown};
use crate::frame::Frame;
use crate::port::Port;

#[napi]
pub struct Subscription {
    /// `None` once it is closed, so that a kept object holds nothing of its cache.
    frames: Option<boardcache::Subscription>,
    /// At most one message follows each `take`, however long the event loop is busy.
    wants_waking: Arc<AtomicBool>,
}

impl Subscription {
    pub fn open(cache: &boardcache::Cache, port: Port, id: f64, from: Option<&str>) -> boardcache::Result<Self> {
        let frames = from.map_or_else(|| cache.subscribe_deltas(), |tag| cache.resume_deltas(tag))?;
        let wants_waking = Arc::new(AtomicBool::new(false));
        let wanted = wants_waking.clone();
        frames.set_waker(move || {
            if wanted.swap(false, SeqCst) {
                port.send(id, Ok(()));
            }
        })?;
        Ok(Self { frames: Some(frames), wants_waking })
    }
}

#[napi]
impl Subscription {
    #[napi(catch_unwind)]
    pub fn take(&self) -> Result<Option<Frame>> {
        let frames =
            self.frames.as_ref().ok_or_else(|| thrown(Error::new(ErrorKind::Closed, "the subscription is closed")))?;
        self.wants_waking.store(true, SeqCst);
        Ok(frames.next_within(Duration::ZERO).map_err(thrown)?.map(Frame::from))
    }

    #[napi(catch_unwind)]
    pub fn close(&mut self) {
        self.frames = None;
    }
}
