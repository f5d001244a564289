use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Cache, Parts};
use crate::base::Result;
use crate::board::Frame;
use crate::engine::inbox::Inbox;
use crate::types::{Notice, NoticeRequest};

/// A stream of frames, which are the whole board and then a patch per change, or of notices.
///
/// A subscriber that falls behind delays nobody. Its queue is bounded, and collapses to one full frame or to the newest
/// notice. As an iterator it waits for each item, and ends when it or its cache is closed. Dropping it unsubscribes.
pub struct Subscription<T = Frame> {
    parts: Arc<Parts>,
    inbox: Arc<Inbox<T>>,
    /// Returns whether it was still a subscriber.
    leave: fn(&Parts, &Arc<Inbox<T>>) -> bool,
}

impl Cache {
    /// Subscribes to changes. While there is a subscriber, each change is built as soon as it is known.
    pub fn subscribe_deltas(&self) -> Result<Subscription> {
        self.subscribe_from(None)
    }

    /// Subscribes for a client that still holds the board with this tag. If that is one of the cache's latest boards,
    /// the first frame is a patch from it, which is empty if nothing has changed. Otherwise it is the whole board.
    pub fn resume_deltas(&self, tag: &str) -> Result<Subscription> {
        self.subscribe_from(Some(tag))
    }

    fn subscribe_from(&self, held: Option<&str>) -> Result<Subscription> {
        let parts = self.parts()?;
        Ok(Subscription::start(parts, parts.subscribers.join(held)?, |parts, inbox| parts.subscribers.leave(inbox)))
    }

    /// Subscribes to what no frame shows. The first notice has the present state. Another comes when a refresh fails or
    /// recovers, and when one of the tags that `request` asks for changes.
    pub fn subscribe_notices(&self, request: NoticeRequest) -> Result<Subscription<Notice>> {
        let parts = self.parts()?;
        let inbox = parts.engine()?.notices.join(request)?;
        Ok(Subscription::start(parts, inbox, |parts, inbox| parts.engine().is_ok_and(|it| it.notices.leave(inbox))))
    }
}

impl<T> Subscription<T> {
    fn start(parts: &Arc<Parts>, inbox: Arc<Inbox<T>>, leave: fn(&Parts, &Arc<Inbox<T>>) -> bool) -> Self {
        parts.context.run.stats.subscribers.bump();
        parts.scheduler.add_subscriber();
        Self { parts: parts.clone(), inbox, leave }
    }

    fn inbox(&self) -> Result<&Arc<Inbox<T>>> {
        self.parts.context.run.refuse_after_fork()?;
        Ok(&self.inbox)
    }

    /// The next item, or `None` if none comes within `timeout`. With [`Duration::ZERO`] it never waits, and with
    /// [`Duration::MAX`] it never gives up. It fails with [`ErrorKind::Closed`](crate::ErrorKind::Closed) at the end.
    pub fn next_within(&self, timeout: Duration) -> Result<Option<T>> {
        self.inbox()?.take(Instant::now().checked_add(timeout))
    }

    /// Whether [`Subscription::next_within`] would return at once with an item or an error.
    pub fn is_ready(&self) -> bool {
        self.inbox().map_or(true, |inbox| inbox.is_ready())
    }

    /// Has `waker` called after each item is queued, at the end, and at once if either has already happened. It runs on
    /// any thread with no lock held, and should only wake the host's own loop. It replaces an earlier waker.
    pub fn set_waker(&self, waker: impl Fn() + Send + Sync + 'static) -> Result<()> {
        self.inbox()?.set_waker(Arc::new(waker));
        Ok(())
    }

    /// Unsubscribes, drops the queued items, and wakes whoever waits for one.
    pub fn close(&self) {
        let Ok(inbox) = self.inbox() else { return };
        let has_left = (self.leave)(&self.parts, inbox);
        inbox.close();
        if has_left {
            self.parts.context.run.stats.subscribers.lower();
            self.parts.scheduler.remove_subscriber();
        }
    }
}

impl<T> Iterator for Subscription<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.next_within(Duration::MAX).ok().flatten()
    }
}

impl<T> Drop for Subscription<T> {
    fn drop(&mut self) {
        self.close();
    }
}
