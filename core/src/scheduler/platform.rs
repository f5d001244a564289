//! The lock, threads and clock that the scheduler runs on. Its tests put in others, whose every step they choose.

use std::ops::DerefMut;
use std::sync::Arc;
use std::time::Instant;

use crate::base::pool::{Pool, Task};
use crate::base::sync::{Condvar, Mutex, MutexGuard};

/// A lock around `T`, and the means to run tasks.
pub trait Platform<T>: Send + Sync + 'static {
    type Guard<'a>: DerefMut<Target = T>;

    fn lock(&self) -> Self::Guard<'_>;
    /// It may wake for no reason.
    fn sleep<'a>(&'a self, guard: Self::Guard<'a>, until: Instant) -> Self::Guard<'a>;
    fn wake_sleepers(&self);
    fn now(&self) -> Instant;
    fn spawn(&self, task: Task);
    /// For a reply or a waker, which has to run even while every worker is stuck and no other can be started.
    fn spawn_call(&self, call: Task) {
        self.spawn(call);
    }
    /// Runs the task at that time, in place of the alarm that was set before.
    fn set_alarm(&self, alarm: Option<(Instant, Task)>);
}

pub struct Native<T> {
    state: Mutex<T>,
    sleepers: Condvar,
    pool: Arc<Pool>,
}

impl<T> Native<T> {
    pub fn new(state: T, pool: Arc<Pool>) -> Self {
        Self { state: Mutex::new(state), sleepers: Condvar::default(), pool }
    }
}

impl<T: Send + 'static> Platform<T> for Native<T> {
    type Guard<'a> = MutexGuard<'a, T>;

    fn lock(&self) -> MutexGuard<'_, T> {
        self.state.lock()
    }

    fn sleep<'a>(&'a self, guard: MutexGuard<'a, T>, until: Instant) -> MutexGuard<'a, T> {
        self.sleepers.wait(guard, Some(until))
    }

    fn wake_sleepers(&self) {
        self.sleepers.notify_all();
    }

    fn now(&self) -> Instant {
        Instant::now()
    }

    fn spawn(&self, task: Task) {
        self.pool.spawn(task);
    }

    fn spawn_call(&self, call: Task) {
        self.pool.spawn_call(call);
    }

    fn set_alarm(&self, alarm: Option<(Instant, Task)>) {
        let owner = std::ptr::from_ref(self).addr();
        match alarm {
            Some((time, task)) => self.pool.set_alarm(owner, time, task),
            None => self.pool.clear_alarm(owner),
        }
    }
}
