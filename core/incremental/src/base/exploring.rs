//! Lets a test run whole caches under shuttle, which has all its threads take turns on the one that calls it.
//!
//! While that is on, the pool starts shuttle's threads, a lock that is taken gives up the turn instead of blocking, and
//! any lock in the code under test is a point at which the thread may be overtaken. Files and inotify are the real ones.

use std::cell::{Cell, RefCell};
use std::panic::Location;
use std::sync::{TryLockError, TryLockResult};
use std::time::Instant;

use shuttle::rand::{Rng, thread_rng};
use shuttle::thread;

use super::Map;
use super::pool::{Task, now};

/// The code whose locks are such points. Others may be taken inside a `OnceLock`, which shuttle cannot interrupt.
const UNDER_TEST: [&str; 4] = ["engine/summaries", "inputs/check", "scheduler/", "watch/inotify"];

thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(false) };
    /// With `None`, the real one is used.
    pub static CLOCK: Cell<Option<Instant>> = const { Cell::new(None) };
    static TASKS: Cell<usize> = const { Cell::new(0) };
    static ALARMS: RefCell<Map<usize, (Instant, Task)>> = RefCell::default();
}

pub fn is_on() -> bool {
    IS_ON.get() && !std::thread::panicking()
}

/// Runs `scenario` under this many schedules.
pub fn explore(seed: u64, schedules: usize, scenario: impl Fn() + Send + Sync + 'static) {
    let mut config = shuttle::Config::new();
    (config.stack_size, config.max_steps) = (4 << 20, shuttle::MaxSteps::None);
    IS_ON.set(true);
    shuttle::Runner::new(shuttle::scheduler::RandomScheduler::new_from_seed(seed, schedules), config).run(scenario);
    IS_ON.set(false);
}

pub fn below(limit: usize) -> usize {
    thread_rng().gen_range(0..limit)
}

/// Usually for one turn, and sometimes for long enough that the others get through whole jobs.
pub fn give_way() {
    let turns = if below(24) == 0 { below(600) } else { 1 };
    (0..turns).for_each(|_| thread::yield_now());
}

/// `None` unless exploring is on.
#[track_caller]
pub fn lock<G>(attempt: impl Fn() -> TryLockResult<G>) -> Option<G> {
    let file = Location::caller().file();
    if is_on() && UNDER_TEST.iter().any(|part| file.contains(part)) {
        give_way();
    }
    while is_on() {
        match attempt() {
            Ok(guard) => return Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => return Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => thread::yield_now(),
        }
    }
    None
}

pub fn spawn(task: Task) {
    TASKS.set(TASKS.get() + 1);
    thread::spawn(move || {
        task();
        TASKS.set(TASKS.get() - 1);
    });
}

pub fn has_tasks() -> bool {
    TASKS.get() > 0
}

pub fn set_alarm(owner: usize, time: Instant, task: Task) {
    ALARMS.with_borrow_mut(|alarms| alarms.insert(owner, (time, task)));
}

pub fn ring_due_alarms() {
    let due = ALARMS.with_borrow_mut(|alarms| Vec::from_iter(alarms.extract_if(|_, (time, _)| *time <= now())));
    due.into_iter().for_each(|(_, (_, task))| task());
}
