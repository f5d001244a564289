//! The threads that all caches of a process share: workers for tasks, and one for alarms.
//!
//! A task may be stuck for good, in a host's callback or on a dead mount. So the number of workers has no fixed cap:
//! a few start on demand, and more only while tasks are kept waiting. Each cache has a bounded number of tasks.
//!
//! The machine may refuse any further thread. So the pool starts with one worker and never has fewer, and the thread for
//! alarms takes the *calls* that find no worker, since those are what ends a read at its timeout.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::sync::{Condvar, Mutex, MutexGuard};
use super::{Error, ErrorExt, ErrorKind, Map, Result, run};

/// This many workers start as soon as there is a task for them.
const PROMPT_WORKERS: usize = 4;
/// A worker with nothing to do ends if this many others are idle.
const MOST_IDLE: usize = 8;
/// A task that has waited this long gets a new worker.
const LONGEST_WAIT: Duration = Duration::from_millis(2);

pub type Task = Box<dyn FnOnce() + Send>;

/// The time that alarms go by.
pub fn now() -> Instant {
    #[cfg(feature = "exploring")]
    if let Some(time) = super::exploring::CLOCK.get() {
        return time;
    }
    Instant::now()
}

#[derive(Default)]
pub struct Pool {
    state: Mutex<State>,
    has_task: Condvar,
    /// Wakes the alarm thread, and whoever waits for the pool to end.
    has_news: Condvar,
}

struct Queued {
    since: Instant,
    task: Task,
    is_call: bool,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Queued>,
    /// Each owner has at most one.
    alarms: Map<usize, (Instant, Task)>,
    /// When the alarm thread will wake by itself.
    next_wake: Option<Instant>,
    workers: usize,
    /// The workers that sleep, or have been started and have not taken a task yet.
    idle: usize,
    threads: Vec<JoinHandle<()>>,
    is_closed: bool,
}

impl Pool {
    pub fn start() -> Result<Arc<Self>> {
        let pool = Arc::new(Self::default());
        let own = pool.clone();
        let started = run::spawn("boardcache-time", move || own.keep_time()).and_then(|thread| {
            let mut state = pool.state.lock();
            state.threads.push(thread);
            pool.add_worker(&mut state)
        });
        if let Err(error) = started {
            pool.close(Instant::now());
            let remedy = "it needs two, so raise `ulimit -u` or the container's limit of processes";
            return Err(Error::new(ErrorKind::Io, format!("boardcache cannot start a thread: {error}; {remedy}")));
        }
        Ok(pool)
    }

    pub fn spawn(self: &Arc<Self>, task: Task) {
        self.enqueue(task, false);
    }

    /// For a task that only hands something on.
    pub fn spawn_call(self: &Arc<Self>, call: Task) {
        self.enqueue(call, true);
    }

    fn enqueue(self: &Arc<Self>, task: Task, is_call: bool) {
        #[cfg(feature = "exploring")]
        if super::exploring::is_on() {
            return super::exploring::spawn(task);
        }
        let (mut state, now) = (self.state.lock(), Instant::now());
        state.queue.push_back(Queued { since: now, task, is_call });
        if state.queue.len() <= state.idle {
            drop(state);
            self.has_task.notify_one();
        } else if !((state.workers < PROMPT_WORKERS || state.is_closed) && self.add_worker(&mut state).is_ok()) {
            self.wake_by(state, now + LONGEST_WAIT);
        }
    }

    /// Runs `task` at `time`, in place of the owner's earlier alarm. All alarms share one thread, so it must not block.
    pub fn set_alarm(&self, owner: usize, time: Instant, task: Task) {
        #[cfg(feature = "exploring")]
        if super::exploring::is_on() {
            return super::exploring::set_alarm(owner, time, task);
        }
        let mut state = self.state.lock();
        state.alarms.insert(owner, (time, task));
        self.wake_by(state, time);
    }

    pub fn clear_alarm(&self, owner: usize) {
        self.state.lock().alarms.remove(&owner);
    }

    /// Lets the threads end once the queue is empty. It waits for them until `deadline`, unless the caller is one.
    pub fn close(&self, deadline: Instant) {
        let mut state = self.state.lock();
        state.is_closed = true;
        self.has_task.notify_all();
        self.has_news.notify_all();
        if run::is_our_thread() {
            return;
        }
        while state.workers > 0 && Instant::now() < deadline {
            state = self.has_news.wait(state, Some(deadline));
        }
        if state.workers == 0 {
            let threads = std::mem::take(&mut state.threads);
            drop(state);
            for thread in threads {
                let _ = thread.join();
            }
        }
    }

    fn wake_by(&self, mut state: MutexGuard<State>, time: Instant) {
        if state.next_wake.is_none_or(|planned| time < planned) {
            state.next_wake = Some(time);
            drop(state);
            self.has_news.notify_all();
        }
    }

    fn add_worker(self: &Arc<Self>, state: &mut State) -> std::io::Result<()> {
        let pool = self.clone();
        let thread = run::spawn("boardcache", move || pool.work())?;
        state.threads.retain(|thread| !thread.is_finished());
        state.threads.push(thread);
        state.workers += 1;
        state.idle += 1;
        Ok(())
    }

    fn work(&self) {
        let mut state = self.state.lock();
        loop {
            if let Some(Queued { task, .. }) = state.queue.pop_front() {
                state.idle -= 1;
                drop(state);
                Error::shield(task);
                state = self.state.lock();
                state.idle += 1;
            } else if state.is_closed || state.idle > MOST_IDLE {
                break;
            } else {
                state = self.has_task.wait(state, None);
            }
        }
        state.idle -= 1;
        state.workers -= 1;
        self.has_news.notify_all();
    }

    fn keep_time(self: &Arc<Self>) {
        let mut state = self.state.lock();
        while !state.is_closed {
            let now = Instant::now();
            let due: Vec<_> = state.alarms.extract_if(|_, (time, _)| *time <= now).collect();
            if !due.is_empty() {
                drop(state);
                for (_, (_, task)) in due {
                    Error::shield(task);
                }
                state = self.state.lock();
                continue;
            }
            // The first task that no idle worker is about to take.
            let mut relief = state.queue.get(state.idle).map(|queued| queued.since + LONGEST_WAIT);
            if relief.is_some_and(|time| time <= now) {
                // Many stuck tasks in a row must not hold up the one behind them for a wait each.
                let wanted = (state.queue.len() - state.idle).min(1 + state.workers / 8);
                let is_refused = (0..wanted).any(|_| self.add_worker(&mut state).is_err());
                let first_call = state.queue.iter().position(|queued| is_refused && queued.is_call);
                if let Some(call) = first_call.and_then(|place| state.queue.remove(place)) {
                    drop(state);
                    Error::shield(call.task);
                    state = self.state.lock();
                    continue;
                }
                relief = Some(now + LONGEST_WAIT);
            }
            let next_wake = state.alarms.values().map(|(time, _)| *time).chain(relief).min();
            state.next_wake = next_wake;
            state = self.has_news.wait(state, next_wake);
        }
        state.alarms.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stuck_tasks_hold_up_no_other_and_the_workers_that_they_took_end_with_them() {
        let (pool, (release, stuck), (report, done)) =
            (Pool::start().unwrap(), crossbeam_channel::bounded::<()>(0), crossbeam_channel::bounded(1));
        for stuck in vec![stuck; 50] {
            pool.spawn(Box::new(move || _ = stuck.recv()));
        }
        pool.spawn(Box::new(move || report.send(()).unwrap()));
        done.recv_timeout(Duration::from_secs(60)).unwrap();
        drop(release);
        boardcache_testkit::eventually("the spare workers end", || pool.state.lock().workers <= MOST_IDLE);
        pool.close(Instant::now() + Duration::from_secs(60));
        assert_eq!(pool.state.lock().workers, 0);
    }
}
