//! The lock, threads and clock that the scheduler runs on. Its tests put in others, whose every step they choose.

use std::ops::DerefMut;
use std::time::Instant;

use crate::base::run;
use crate::base::sync::{Condvar, Mutex, MutexGuard};

pub type Join = Box<dyn FnOnce() + Send>;

/// A lock with a queue of sleepers.
pub trait Monitor<T>: Send + Sync + 'static {
    type Guard<'a>: DerefMut<Target = T>;

    fn new(value: T) -> Self;
    fn lock(&self) -> Self::Guard<'_>;
    /// It may wake for no reason.
    fn sleep<'a>(&'a self, guard: Self::Guard<'a>, until: Option<Instant>) -> Self::Guard<'a>;
    fn wake_one(&self);
    fn wake_all(&self);
    fn now(&self) -> Instant;
    fn spawn(work: impl FnOnce() + Send + 'static) -> std::io::Result<Join>;
    /// Whether the calling thread was started by [`Monitor::spawn`].
    fn is_worker() -> bool;
}

pub struct Native<T>(Mutex<T>, Condvar);

impl<T: Send + 'static> Monitor<T> for Native<T> {
    type Guard<'a> = MutexGuard<'a, T>;

    fn new(value: T) -> Self {
        Self(Mutex::new(value), Condvar::default())
    }

    fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock()
    }

    fn sleep<'a>(&'a self, guard: MutexGuard<'a, T>, until: Option<Instant>) -> MutexGuard<'a, T> {
        self.1.wait(guard, until)
    }

    fn wake_one(&self) {
        self.1.notify_one();
    }

    fn wake_all(&self) {
        self.1.notify_all();
    }

    fn now(&self) -> Instant {
        Instant::now()
    }

    fn spawn(work: impl FnOnce() + Send + 'static) -> std::io::Result<Join> {
        let thread = run::spawn("boardcache", work)?;
        Ok(Box::new(|| drop(thread.join())))
    }

    fn is_worker() -> bool {
        run::is_our_thread()
    }
}
