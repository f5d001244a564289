use std::os::fd::RawFd;
use std::sync::Arc;
use std::time::Duration;

use boardcache::types::Notice;
use boardcache::{Error, Frame, Result, Subscription};
use boardcache_incremental::base::{ErrorExt, json};

use crate::descriptor::Descriptor;

/// Each binding has one native type for both kinds.
pub enum AnySubscription {
    Frames(Subscription),
    Notices(Subscription<Notice>),
}

impl AnySubscription {
    pub fn next_frame(&self, limit: Duration) -> Result<Option<Frame>> {
        let Self::Frames(frames) = self else {
            return Err(Error::invalid("this subscription gives notices, and no frames"));
        };
        frames.next_within(limit)
    }

    /// As JSON.
    pub fn next_notice(&self, limit: Duration) -> Result<Option<String>> {
        let Self::Notices(notices) = self else {
            return Err(Error::invalid("this subscription gives frames, and no notices"));
        };
        Ok(notices.next_within(limit)?.map(|notice| json::to_string(&notice)))
    }

    pub fn set_waker(&self, waker: impl Fn() + Send + Sync + 'static) -> Result<()> {
        match self {
            Self::Frames(frames) => frames.set_waker(waker),
            Self::Notices(notices) => notices.set_waker(waker),
        }
    }

    fn is_ready(&self) -> bool {
        match self {
            Self::Frames(frames) => frames.is_ready(),
            Self::Notices(notices) => notices.is_ready(),
        }
    }

    fn close(&self) {
        match self {
            Self::Frames(frames) => frames.close(),
            Self::Notices(notices) => notices.close(),
        }
    }
}

/// A subscription with a descriptor that is readable while there is an item, or the end, to take.
#[derive(Clone)]
pub struct PolledSubscription(Arc<Polled>);

struct Polled {
    items: AnySubscription,
    descriptor: Descriptor,
}

impl Polled {
    fn settle(&self) {
        self.descriptor.settle(|| self.items.is_ready());
    }
}

impl From<AnySubscription> for PolledSubscription {
    fn from(items: AnySubscription) -> Self {
        Self(Arc::new(Polled { items, descriptor: Descriptor::default() }))
    }
}

impl PolledSubscription {
    pub fn next_frame(&self, limit: Duration) -> Result<Option<Frame>> {
        let frame = self.0.items.next_frame(limit);
        self.0.settle();
        frame
    }

    /// As JSON.
    pub fn next_notice(&self, limit: Duration) -> Result<Option<String>> {
        let notice = self.0.items.next_notice(limit);
        self.0.settle();
        notice
    }

    pub fn fd(&self) -> Result<RawFd> {
        let (fd, polled) = (self.0.descriptor.open()?, Arc::downgrade(&self.0));
        self.0.items.set_waker(move || {
            if let Some(polled) = polled.upgrade() {
                polled.settle();
            }
        })?;
        Ok(fd)
    }

    pub fn close(&self) {
        self.0.items.close();
    }
}
