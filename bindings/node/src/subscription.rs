use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use napi_derive::napi;

use crate::failure::{Result, thrown};
use crate::port::Port;

#[napi(object)]
pub struct Frame {
    pub from: Option<String>,
    pub to: String,
    pub json: String,
}

impl From<boardcache::Frame> for Frame {
    fn from(frame: boardcache::Frame) -> Self {
        Self { from: frame.from().map(String::from), to: frame.to().into(), json: frame.data().into() }
    }
}

#[napi]
pub struct Subscription {
    frames: boardcache::Subscription,
    /// At most one message follows each `take`, however long the event loop is busy.
    wants_waking: Arc<AtomicBool>,
}

impl Subscription {
    pub fn open(cache: &boardcache::Cache, port: Port, id: f64) -> boardcache::Result<Self> {
        let (frames, wants_waking) = (cache.subscribe_deltas()?, Arc::new(AtomicBool::new(false)));
        let wanted = wants_waking.clone();
        frames.set_waker(move || {
            if wanted.swap(false, SeqCst) {
                port.send(id, Ok(()));
            }
        })?;
        Ok(Self { frames, wants_waking })
    }
}

#[napi]
impl Subscription {
    #[napi(catch_unwind)]
    pub fn take(&self) -> Result<Option<Frame>> {
        self.wants_waking.store(true, SeqCst);
        Ok(self.frames.next_within(Duration::ZERO).map_err(thrown)?.map(Frame::from))
    }

    #[napi(catch_unwind)]
    pub fn close(&self) {
        self.frames.close();
    }
}
