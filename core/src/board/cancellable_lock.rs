//! Lets one caller at a time do a snapshot's deferred work, so that the others find it done.

use std::time::{Duration, Instant};

use crate::base::sync::{Condvar, Mutex};
use crate::base::{Result, Run};

/// How soon a caller who waits notices that it is cancelled. Cancelling wakes nobody, so waiters have to look.
const CANCEL_LATENCY: Duration = Duration::from_millis(10);

/// A lock that a caller can stop waiting for.
#[derive(Default)]
pub struct CancellableLock {
    is_held: Mutex<bool>,
    released: Condvar,
}

pub struct Guard<'a>(&'a CancellableLock);

impl CancellableLock {
    /// Fails once `run` is cancelled, even if the lock is free.
    pub fn acquire(&self, run: &Run) -> Result<Guard<'_>> {
        let mut is_held = self.is_held.lock();
        run.proceed()?;
        while *is_held {
            is_held = self.released.wait(is_held, Some(Instant::now() + CANCEL_LATENCY));
            run.proceed()?;
        }
        *is_held = true;
        Ok(Guard(self))
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        *self.0.is_held.lock() = false;
        self.0.released.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn a_waiter_that_is_cancelled_leaves_while_the_lock_is_still_held() {
        let (lock, holder, waiter) = (CancellableLock::default(), Run::new(1), Run::new(1));
        let guard = lock.acquire(&holder).unwrap();
        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| lock.acquire(&waiter).err().map(|error| error.kind()));
            // It only makes it likely that the wait has begun. The result is the same either way.
            std::thread::sleep(CANCEL_LATENCY * 3);
            waiter.cancel.cancel();
            assert_eq!(waiting.join().unwrap(), Some(ErrorKind::Cancelled));
        });
        drop(guard);
        assert!(lock.acquire(&holder).is_ok());
    }
}
