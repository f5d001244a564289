use std::os::fd::RawFd;
use std::sync::Arc;
use std::time::Duration;

use boardcache::{Frame, Result, Subscription};

use crate::descriptor::Descriptor;

/// A subscription with a descriptor that is readable while there is a frame, or the end, to take.
#[derive(Clone)]
pub struct PolledSubscription(Arc<Polled>);

struct Polled {
    frames: Subscription,
    descriptor: Descriptor,
}

impl Polled {
    fn settle(&self) {
        self.descriptor.settle(|| self.frames.is_ready());
    }
}

impl From<Subscription> for PolledSubscription {
    fn from(frames: Subscription) -> Self {
        Self(Arc::new(Polled { frames, descriptor: Descriptor::default() }))
    }
}

impl PolledSubscription {
    pub fn next_within(&self, limit: Duration) -> Result<Option<Frame>> {
        let frame = self.0.frames.next_within(limit);
        self.0.settle();
        frame
    }

    pub fn fd(&self) -> Result<RawFd> {
        let (fd, polled) = (self.0.descriptor.open()?, Arc::downgrade(&self.0));
        self.0.frames.set_waker(move || {
            if let Some(polled) = polled.upgrade() {
                polled.settle();
            }
        })?;
        Ok(fd)
    }

    pub fn close(&self) {
        self.0.frames.close();
    }
}
