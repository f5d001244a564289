//! What one subscriber has been sent and has not taken yet.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use crate::base::sync::{Condvar, Mutex};
use crate::base::{Error, ErrorExt, Result, limits};

pub type Waker = Arc<dyn Fn() + Send + Sync>;

pub struct Inbox<T> {
    state: Mutex<Queue<T>>,
    changed: Condvar,
}

struct Queue<T> {
    items: VecDeque<T>,
    closed: bool,
    /// Waking costs a system call even when nobody sleeps.
    is_awaited: bool,
    waker: Option<Waker>,
    waking: Waking,
}

/// A waker that is stuck takes one thread, and not one for each item.
#[derive(PartialEq)]
enum Waking {
    Idle,
    Due,
    Running,
}

impl<T> Queue<T> {
    fn new(closed: bool) -> Self {
        Self { items: VecDeque::new(), closed, is_awaited: false, waker: None, waking: Waking::Idle }
    }
}

impl<T> Inbox<T> {
    /// One more for a cache that has `others` of this kind.
    pub fn beside(others: usize, is_cache_closed: bool) -> Result<Arc<Self>> {
        if is_cache_closed {
            return Err(Error::closed());
        } else if others >= limits::SUBSCRIBERS {
            let most = limits::SUBSCRIBERS;
            return Err(Error::invalid(format!("a cache can have at most {most} subscriptions; close some")));
        }
        Ok(Arc::new(Self { state: Mutex::new(Queue::new(false)), changed: Condvar::default() }))
    }

    /// `add` has to leave at least one item. Returns whether the caller has to have [`Inbox::wake`] called.
    pub fn put(&self, add: impl FnOnce(&mut VecDeque<T>)) -> bool {
        let mut queue = self.state.lock();
        if queue.closed {
            return false;
        }
        add(&mut queue.items);
        if std::mem::take(&mut queue.is_awaited) {
            self.changed.notify_all();
        }
        queue.waker.is_some() && std::mem::replace(&mut queue.waking, Waking::Due) == Waking::Idle
    }

    /// Calls the waker, and again for as long as items come meanwhile.
    pub fn wake(&self) {
        let mut queue = self.state.lock();
        while let Some(waker) = queue.waker.clone().filter(|_| queue.waking == Waking::Due) {
            queue.waking = Waking::Running;
            drop(queue);
            Error::shield(move || waker());
            queue = self.state.lock();
        }
        queue.waking = Waking::Idle;
    }

    pub fn close(&self) {
        let queue = std::mem::replace(&mut *self.state.lock(), Queue::new(true));
        self.changed.notify_all();
        if let Some(waker) = queue.waker {
            Error::shield(|| waker());
        }
    }

    /// `None` if `deadline` passes first.
    pub fn take(&self, deadline: Option<Instant>) -> Result<Option<T>> {
        let mut queue = self.state.lock();
        loop {
            if let Some(item) = queue.items.pop_front() {
                return Ok(Some(item));
            }
            match deadline {
                _ if queue.closed => return Err(Error::new(crate::ErrorKind::Closed, "the subscription is closed")),
                Some(deadline) if Instant::now() >= deadline => return Ok(None),
                _ => queue.is_awaited = true,
            }
            queue = self.changed.wait(queue, deadline);
        }
    }

    pub fn is_ready(&self) -> bool {
        let queue = self.state.lock();
        queue.closed || !queue.items.is_empty()
    }

    pub fn set_waker(&self, waker: Waker) {
        let mut queue = self.state.lock();
        let replaced = if queue.closed { None } else { queue.waker.replace(waker.clone()) };
        drop((queue, replaced));
        if self.is_ready() {
            Error::shield(|| waker());
        }
    }
}
