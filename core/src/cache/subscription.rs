use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Cache, Parts};
use crate::base::Result;
use crate::board::Frame;
use crate::engine::subscribers::FrameQueue;

/// A stream of frames: the whole board, and then a patch per change.
///
/// A subscriber that falls behind delays nobody. Its queue is bounded, and collapses to one full frame. As an iterator it
/// waits for each frame, and ends when it or its cache is closed. Dropping it unsubscribes.
pub struct Subscription {
    parts: Arc<Parts>,
    queue: Arc<FrameQueue>,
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
        let parts = self.parts()?.clone();
        let queue = parts.subscribers.join(held)?;
        parts.context.run.stats.subscribers.bump();
        parts.scheduler.add_subscriber();
        Ok(Subscription { parts, queue })
    }
}

impl Subscription {
    fn queue(&self) -> Result<&Arc<FrameQueue>> {
        self.parts.context.run.refuse_after_fork()?;
        Ok(&self.queue)
    }

    /// The next frame, or `None` if none comes within `timeout`. With [`Duration::ZERO`] it never waits, and with
    /// [`Duration::MAX`] it never gives up. It fails with [`ErrorKind::Closed`](crate::ErrorKind::Closed) at the end.
    pub fn next_within(&self, timeout: Duration) -> Result<Option<Frame>> {
        self.queue()?.take(Instant::now().checked_add(timeout))
    }

    /// Whether [`Subscription::next_within`] would return at once with a frame or an error.
    pub fn is_ready(&self) -> bool {
        self.queue().map_or(true, |queue| queue.is_ready())
    }

    /// Has `waker` called after each frame is queued, at the end, and at once if either has already happened. It runs on
    /// any thread with no lock held, and should only wake the host's own loop. It replaces an earlier waker.
    pub fn set_waker(&self, waker: impl Fn() + Send + Sync + 'static) -> Result<()> {
        self.queue()?.set_waker(Arc::new(waker));
        Ok(())
    }

    /// Unsubscribes, drops the queued frames, and wakes whoever waits for one.
    pub fn close(&self) {
        if self.queue().is_ok_and(|queue| self.parts.subscribers.leave(queue)) {
            self.parts.context.run.stats.subscribers.lower();
            self.parts.scheduler.remove_subscriber();
        }
    }
}

impl Iterator for Subscription {
    type Item = Frame;

    fn next(&mut self) -> Option<Frame> {
        self.next_within(Duration::MAX).ok().flatten()
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.close();
    }
}
