//! The standard library's locks, without poisoning: a panic fails its job, and the next job starts from the disk.
//!
//! Not parking_lot, which lists sleeping threads in one table for the whole process. The child of a `fork` inherits
//! entries that point into dead threads, and a cache that it opens then crashes or hangs on them.

pub use std::sync::MutexGuard;
use std::sync::{self, PoisonError, TryLockError};
use std::time::Instant;

#[derive(Default, Debug)]
pub struct Mutex<T>(sync::Mutex<T>);

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self(sync::Mutex::new(value))
    }

    #[cfg_attr(feature = "exploring", track_caller)]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        #[cfg(feature = "exploring")]
        if let Some(guard) = super::exploring::lock(|| self.0.try_lock()) {
            return guard;
        }
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        match self.0.try_lock() {
            Ok(guard) => Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}

#[derive(Default, Debug)]
pub struct Condvar(sync::Condvar);

impl Condvar {
    /// It may end for no reason.
    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>, until: Option<Instant>) -> MutexGuard<'a, T> {
        match until.map(|until| until.saturating_duration_since(Instant::now())) {
            Some(left) => self.0.wait_timeout(guard, left).unwrap_or_else(PoisonError::into_inner).0,
            None => self.0.wait(guard).unwrap_or_else(PoisonError::into_inner),
        }
    }

    pub fn notify_one(&self) {
        self.0.notify_one();
    }

    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}

#[derive(Default, Debug)]
pub struct RwLock<T>(sync::RwLock<T>);

impl<T> RwLock<T> {
    #[cfg_attr(feature = "exploring", track_caller)]
    pub fn read(&self) -> sync::RwLockReadGuard<'_, T> {
        #[cfg(feature = "exploring")]
        if let Some(guard) = super::exploring::lock(|| self.0.try_read()) {
            return guard;
        }
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    #[cfg_attr(feature = "exploring", track_caller)]
    pub fn write(&self) -> sync::RwLockWriteGuard<'_, T> {
        #[cfg(feature = "exploring")]
        if let Some(guard) = super::exploring::lock(|| self.0.try_write()) {
            return guard;
        }
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}
