//! Results that another thread supplies.

use std::os::fd::RawFd;
use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::time::Duration;

use boardcache::{Answer, Cache, PendingRead, Read, Result};

use crate::descriptor::Descriptor;
use crate::held;

/// A result that is set once, and that can be waited for or polled.
pub struct Outcome<T> {
    result: OnceLock<Result<T>>,
    waiting: Mutex<()>,
    concluded: Condvar,
    descriptor: Descriptor,
}

impl<T> Outcome<T> {
    pub fn new() -> Arc<Self> {
        let (result, waiting, concluded, descriptor) = Default::default();
        Arc::new(Self { result, waiting, concluded, descriptor })
    }

    pub fn conclude(&self, result: Result<T>) {
        let waiting = held(self.waiting.lock());
        self.result.get_or_init(|| result);
        drop(waiting);
        self.concluded.notify_all();
        self.descriptor.settle(|| true);
    }

    pub fn is_ready(&self) -> bool {
        self.result.get().is_some()
    }

    /// `None` if `limit` passes first.
    pub fn within(&self, limit: Duration) -> Option<&Result<T>> {
        if !self.is_ready() {
            drop(self.concluded.wait_timeout_while(held(self.waiting.lock()), limit, |()| !self.is_ready()));
        }
        self.result.get()
    }

    /// A descriptor that is readable once there is a result.
    pub fn fd(&self) -> Result<RawFd> {
        self.descriptor.open().inspect(|_| self.descriptor.settle(|| self.is_ready()))
    }
}

/// A read that is cancelled when it is dropped.
pub struct BackgroundRead {
    pub outcome: Arc<Outcome<Answer>>,
    pending: Option<PendingRead>,
}

impl BackgroundRead {
    pub fn begin(cache: &Cache, read: Read) -> Self {
        let outcome = Outcome::new();
        let later = outcome.clone();
        let at_once = cache.begin_read(read, move |result| later.conclude(result));
        let pending = match at_once {
            Ok(result) => {
                // Nobody can be waiting yet, so a quiet read is spared the system call that wakes them.
                outcome.result.get_or_init(|| result);
                None
            }
            Err(pending) => Some(pending),
        };
        Self { outcome, pending }
    }

    pub fn cancel(&self) {
        if let Some(pending) = &self.pending
            && !self.outcome.is_ready()
        {
            pending.cancel();
        }
    }
}

impl Drop for BackgroundRead {
    fn drop(&mut self) {
        self.cancel();
    }
}
