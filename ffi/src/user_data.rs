//! Guards a host's `user_data`: no callback starts after closing, and the destructor runs once, after the last.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::{Condvar, Mutex, MutexGuard};

use boardcache_hosting::held;

use crate::options::boardcache_destroy_fn;

thread_local!(static IN_CALLBACK: Cell<bool> = const { Cell::new(false) });

/// A thread that is in a callback must not wait for callbacks: it might wait for itself, or for one that waits for it.
pub fn in_callback() -> bool {
    IN_CALLBACK.get()
}

fn as_callback<T>(call: impl FnOnce() -> T) -> T {
    let outer = IN_CALLBACK.replace(true);
    let result = call();
    IN_CALLBACK.set(outer);
    result
}

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Open,
    Closed,
    Destroying,
    Destroyed,
}

#[derive(Default)]
struct State {
    phase: Phase,
    running: usize,
}

pub struct UserData {
    pointer: *mut c_void,
    destroy: boardcache_destroy_fn,
    state: Mutex<State>,
    destroyed: Condvar,
}

// SAFETY: the header tells the host that its `user_data` is used on other threads.
unsafe impl Send for UserData {}
// SAFETY: it also says that several callbacks can run at once. We only pass the pointer on, and never read through it.
unsafe impl Sync for UserData {}

impl UserData {
    /// # Safety
    ///
    /// `destroy` may be called once with `pointer`, on any thread.
    pub unsafe fn new(pointer: *mut c_void, destroy: boardcache_destroy_fn) -> Self {
        Self { pointer, destroy, state: Mutex::default(), destroyed: Condvar::new() }
    }

    /// Makes the call with no lock held, unless this is closed.
    pub fn call<T>(&self, call: impl FnOnce(*mut c_void) -> T) -> Option<T> {
        let mut state = held(self.state.lock());
        if state.phase != Phase::Open {
            return None;
        }
        state.running += 1;
        drop(state);
        let result = as_callback(|| call(self.pointer));
        let mut state = held(self.state.lock());
        state.running -= 1;
        self.destroy_if_due(state);
        Some(result)
    }

    /// Outside a callback, this returns only once the destructor has.
    pub fn close(&self) {
        let mut state = held(self.state.lock());
        if state.phase == Phase::Open {
            state.phase = Phase::Closed;
        }
        self.destroy_if_due(state);
        drop(
            self.destroyed
                .wait_while(held(self.state.lock()), |state| state.phase != Phase::Destroyed && !in_callback()),
        );
    }

    fn destroy_if_due(&self, mut state: MutexGuard<State>) {
        if state.phase == Phase::Closed && state.running == 0 {
            state.phase = Phase::Destroying;
            drop(state);
            if let Some(destroy) = self.destroy {
                // SAFETY: `new` has leave to do this once. Only one thread takes the phase on from `Closed`, and it does so
                // when no callback is running and none can start.
                as_callback(|| unsafe { destroy(self.pointer) });
            }
            held(self.state.lock()).phase = Phase::Destroyed;
            self.destroyed.notify_all();
        }
    }
}

impl Drop for UserData {
    fn drop(&mut self) {
        self.close();
    }
}
