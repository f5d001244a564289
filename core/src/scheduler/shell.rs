//! The threads around the machine.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::machine::{Effects, Machine, Task};
use super::platform::{Join, Monitor, Native};
use super::{Depth, Lane, Policy, Products, Reply, Request, Served, Work};
use crate::base::{Error, ErrorKind, Result};

/// One for each lane, and one that is therefore always free for timers and publication.
const WORKERS: usize = 3;
/// How long `close` waits for work that does not heed its cancellation.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct State<P: Products> {
    machine: Machine<P>,
    joins: Vec<Join>,
    alive: usize,
    /// When each sleeping worker will wake by itself.
    alarms: Vec<Instant>,
}

pub struct Scheduler<P: Products, M = Native<State<P>>>(M, PhantomData<fn() -> P>);

impl<P: Products, M: Monitor<State<P>>> Scheduler<P, M> {
    pub fn new(policy: Policy) -> Self {
        let state =
            State { machine: Machine::new(policy, Instant::now()), joins: Vec::new(), alive: 0, alarms: Vec::new() };
        Self(M::new(state), PhantomData)
    }

    pub fn start(self: &Arc<Self>, source: Arc<impl Work<P>>) -> Result<()> {
        let mut state = self.0.lock();
        for _ in 0..WORKERS {
            let (scheduler, source) = (self.clone(), source.clone());
            let spawned = M::spawn(move || scheduler.work(source));
            state
                .joins
                .push(spawned.map_err(|error| Error::new(ErrorKind::Io, format!("cannot start a thread: {error}")))?);
            state.alive += 1;
        }
        Ok(())
    }

    /// Steps the machine from a thread of the host's or the watcher's.
    fn step<T>(&self, step: impl FnOnce(&mut Machine<P>, Instant) -> T) -> T {
        let mut state = self.0.lock();
        let result = step(&mut state.machine, self.0.now());
        let wakers = std::mem::take(&mut state.machine.effects.wakers);
        self.release(state);
        wakers.into_iter().for_each(Error::shield);
        result
    }

    /// Unlocks, and wakes a worker unless one will wake in time anyway.
    fn release(&self, state: M::Guard<'_>) {
        let needs_worker =
            state.machine.wake_time(self.0.now()).is_some_and(|time| state.alarms.iter().all(|alarm| *alarm > time));
        drop(state);
        if needs_worker {
            self.0.wake_one();
        }
    }

    /// Fails only once the scheduler is closed.
    pub fn claim(&self, lanes: &[Lane], depth: Depth) -> Result<()> {
        self.step(|machine, _| {
            lanes.iter().for_each(|&lane| machine.claim(lane, depth));
            if machine.closed { Err(Error::closed()) } else { Ok(()) }
        })
    }

    /// A claim for an event. While `writing` has not passed, files are half written and only a reader starts the work.
    pub fn claim_for_event(&self, lane: Lane, writing: Option<Instant>) {
        self.step(|machine, now| {
            machine.claim(lane, Depth::Hinted);
            machine.hold(lane, writing, now);
        });
    }

    /// Gives the answer, or else the id of a waiter, whose reply is called exactly once.
    pub fn read(
        &self,
        request: &Request,
        reply: impl FnOnce() -> Reply<P::Board>,
    ) -> Result<Result<Served<P::Board>>, u64> {
        let mut state = self.0.lock();
        let outcome = match state.machine.admit(request, || self.0.now()) {
            Some(Ok(served)) if served.fresh => return Ok(Ok(served)),
            Some(answer) => Ok(answer),
            None => Err(state.machine.wait(request, reply(), self.0.now())),
        };
        self.release(state);
        outcome
    }

    pub fn cancel(&self, waiter: u64) {
        self.step(|machine, _| machine.end_waiters(|other| (other.id == waiter).then(Error::cancelled)));
    }

    pub fn add_subscriber(&self) {
        self.step(|machine, _| machine.add_subscriber());
    }

    pub fn remove_subscriber(&self) {
        self.step(|machine, _| machine.subscribers = machine.subscribers.saturating_sub(1));
    }

    /// Cancels all work and fails every waiter.
    pub fn close(&self) {
        drop(self.step(|machine, _| machine.close()));
        self.0.wake_all();
    }

    /// Waits for the workers of a closed scheduler, unless the caller may be one of them.
    pub fn join(&self) {
        let (mut state, give_up) = (self.0.lock(), self.0.now() + PATIENCE);
        while state.alive > 0 && !M::is_worker() && self.0.now() < give_up {
            state = self.0.sleep(state, Some(give_up));
        }
        let joins = if state.alive == 0 { std::mem::take(&mut state.joins) } else { Vec::new() };
        drop(state);
        joins.into_iter().for_each(|join| join());
    }

    fn work(&self, source: Arc<impl Work<P>>) {
        let mut state = self.0.lock();
        loop {
            let now = self.0.now();
            let closed = state.machine.closed;
            if !closed {
                state.machine.tick(now);
            }
            // A sink or a reply may be slow, so they run before a task is taken rather than at its expense.
            let Effects { events, wakers } = std::mem::take(&mut state.machine.effects);
            if !events.is_empty() || !wakers.is_empty() {
                self.release(state);
                events.into_iter().for_each(|event| Error::shield(|| source.report(event)));
                wakers.into_iter().for_each(Error::shield);
                state = self.0.lock();
            } else if closed {
                break;
            } else if let Some(task) = state.machine.next_task(now) {
                self.release(state);
                state = self.perform(&*source, task);
            } else {
                let alarm = state.machine.wake_time(now);
                state.alarms.extend(alarm);
                state = self.0.sleep(state, alarm);
                if let Some(own) = state.alarms.iter().position(|other| Some(*other) == alarm) {
                    state.alarms.swap_remove(own);
                }
            }
        }
        drop(state);
        drop(source);
        self.0.lock().alive -= 1;
        self.0.wake_all();
    }

    fn perform(&self, source: &impl Work<P>, task: Task<P>) -> M::Guard<'_> {
        match task {
            Task::List(job) => {
                let result = Error::catch(|| source.list(&job));
                self.conclude(|machine, now| machine.finish_list(result, now))
            }
            Task::Build(job, rows) => {
                let result = Error::catch(|| source.build(&job, &rows));
                self.conclude(|machine, now| machine.finish_build(result, now))
            }
            Task::Publish(it) => {
                let board = match it.previous.clone().filter(|_| it.is_unchanged) {
                    Some(board) => Ok(board),
                    None => Error::catch(|| source.compose(&it.structure, &it.rows, it.previous.as_ref())),
                };
                self.conclude(|machine, now| {
                    machine.finish_publication(it, board, |board| source.broadcast(board), now)
                })
            }
        }
    }

    /// What a step replaces can be large, so it is dropped last and without the lock.
    fn conclude<T: Send + 'static>(&self, step: impl FnOnce(&mut Machine<P>, Instant) -> Option<T>) -> M::Guard<'_> {
        let mut state = self.0.lock();
        if let Some(replaced) = step(&mut state.machine, self.0.now()) {
            state.machine.effects.wakers.push(Box::new(|| drop(replaced)));
        }
        state
    }
}
