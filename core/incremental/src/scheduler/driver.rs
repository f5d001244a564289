//! Runs the machine on a pool of threads.
//!
//! A cache has no thread of its own. Whoever steps the machine, be it the host, the watcher, an alarm or a finished job,
//! then hands out all that has become due, and sets an alarm for what will become due with time alone.

use std::sync::Arc;
use std::time::Instant;

use super::machine::{Effects, Machine, Task};
use super::{Depth, Lane, Policy, Products, Reply, Request, Served, Wakers, Work};
use crate::base::pool::{Pool, now};
use crate::base::sync::{Condvar, Mutex, MutexGuard};
use crate::base::{Error, ErrorExt, Result};

struct State<P: Products> {
    machine: Machine<P>,
    /// `None` before the start and after closing.
    work: Option<Arc<dyn Work<P>>>,
    /// The steps that have been handed out and have not ended.
    unfinished: usize,
    alarm: Option<Instant>,
}

/// What one thread does without the lock.
enum Step<P: Products> {
    Task(Arc<dyn Work<P>>, Task<P>),
    Call(Box<dyn FnOnce() + Send>),
}

pub struct Scheduler<P: Products> {
    state: Mutex<State<P>>,
    /// A step of a closed scheduler has ended.
    step_ended: Condvar,
    pool: Arc<Pool>,
}

type Locked<'a, P> = MutexGuard<'a, State<P>>;

impl<P: Products> Scheduler<P> {
    pub fn new(policy: Policy, pool: Arc<Pool>) -> Self {
        let state = State { machine: Machine::new(policy, now()), work: None, unfinished: 0, alarm: None };
        Self { state: Mutex::new(state), step_ended: Condvar::default(), pool }
    }

    pub fn start(self: &Arc<Self>, work: Arc<dyn Work<P>>) {
        let mut state = self.state.lock();
        state.work = Some(work);
        self.hand_out(state);
    }

    fn step<T>(self: &Arc<Self>, step: impl FnOnce(&mut Machine<P>, Instant) -> T) -> T {
        let mut state = self.state.lock();
        let result = step(&mut state.machine, now());
        self.hand_out(state);
        result
    }

    /// For a step that ends waiters. Their replies have been called when it returns.
    fn step_and_reply<T>(&self, step: impl FnOnce(&mut State<P>) -> T) -> T {
        let mut state = self.state.lock();
        let result = step(&mut state);
        let replies: Wakers = std::mem::take(&mut state.machine.effects.wakers);
        drop(state);
        replies.into_iter().for_each(Error::shield);
        result
    }

    /// Fails only once the scheduler is closed.
    pub fn claim(self: &Arc<Self>, lanes: &[Lane], depth: Depth) -> Result<()> {
        self.step(|machine, _| {
            lanes.iter().for_each(|&lane| machine.claim(lane, depth));
            if machine.closed { Err(Error::closed()) } else { Ok(()) }
        })
    }

    pub fn require_open(&self) -> Result<()> {
        if self.state.lock().machine.closed { Err(Error::closed()) } else { Ok(()) }
    }

    /// A claim for an event. While `writing` has not passed, files are half written and only a reader starts the work.
    pub fn claim_for_event(self: &Arc<Self>, lane: Lane, writing: Option<Instant>) {
        self.step(|machine, now| {
            machine.claim(lane, Depth::Hinted);
            machine.hold(lane, writing, now);
        });
    }

    pub fn is_claimed(&self, lane: Lane) -> bool {
        self.state.lock().machine.is_claimed(lane)
    }

    pub fn failure(&self) -> Option<Error> {
        self.state.lock().machine.failure()
    }

    /// Gives the answer, or else the id of a waiter, whose reply is called exactly once.
    pub fn read(
        self: &Arc<Self>,
        request: &Request,
        reply: impl FnOnce() -> Reply<P::Board>,
    ) -> Result<Result<Served<P::Board>>, u64> {
        let mut state = self.state.lock();
        let outcome = match state.machine.admit(request, now) {
            Some(Ok(served)) if served.fresh => return Ok(Ok(served)),
            Some(answer) => Ok(answer),
            None => Err(state.machine.wait(request, reply(), now())),
        };
        self.hand_out(state);
        outcome
    }

    pub fn cancel(&self, waiter: u64) {
        self.step_and_reply(|state| state.machine.end_waiters(|other| (other.id == waiter).then(Error::cancelled)));
    }

    pub fn add_subscriber(self: &Arc<Self>) {
        self.step(|machine, _| machine.add_subscriber());
    }

    pub fn remove_subscriber(self: &Arc<Self>) {
        self.step(|machine, _| machine.subscribers = machine.subscribers.saturating_sub(1));
    }

    /// Cancels all work and fails every waiter. Gives what it held, which can take a while to free.
    pub fn close(&self) -> impl Send + use<P> {
        self.step_and_reply(|state| {
            self.pool.clear_alarm(std::ptr::from_ref(self).addr());
            (state.machine.close(), state.work.take())
        })
    }

    /// Waits for the steps of a closed scheduler to end, but not past `deadline`.
    pub fn join(&self, deadline: Instant) {
        let mut state = self.state.lock();
        while state.unfinished > 0 && now() < deadline {
            state = self.step_ended.wait(state, Some(deadline));
        }
    }

    fn hand_out(self: &Arc<Self>, state: Locked<'_, P>) {
        self.take_due(state).into_iter().for_each(|step| self.spawn(step));
    }

    fn spawn(self: &Arc<Self>, step: Step<P>) {
        let scheduler = self.clone();
        match step {
            Step::Task(..) => self.pool.spawn(Box::new(move || scheduler.run(step))),
            // This may be the thread for alarms, so it goes on with no task.
            Step::Call(call) => self.pool.spawn_call(Box::new(move || {
                Error::shield(call);
                let steps = scheduler.end_step(scheduler.state.lock());
                steps.into_iter().for_each(|step| scheduler.spawn(step));
            })),
        }
    }

    fn end_step(self: &Arc<Self>, mut state: Locked<'_, P>) -> Vec<Step<P>> {
        state.unfinished -= 1;
        if state.machine.closed {
            self.step_ended.notify_all();
        }
        self.take_due(state)
    }

    /// Unlocks, and gives the steps that are due. The caller has to run each.
    fn take_due(self: &Arc<Self>, mut state: Locked<'_, P>) -> Vec<Step<P>> {
        let (now, work, mut steps) = (now(), state.work.clone(), Vec::new());
        if let Some(work) = &work {
            state.machine.tick(now);
            while let Some(task) = state.machine.next_task(now) {
                steps.push(Step::Task(work.clone(), task));
            }
            self.set_alarm(&mut state, now);
        }
        let Effects { events, wakers } = std::mem::take(&mut state.machine.effects);
        steps.splice(..0, wakers.into_iter().map(Step::Call));
        state.unfinished += steps.len();
        // Under the lock, so that the log has them in order and a reader who is answered finds them counted.
        if let Some(work) = &work {
            events.into_iter().for_each(|event| Error::shield(|| work.report(event)));
        }
        steps
    }

    /// An alarm that is too early does no harm, so only one that would be too late is replaced.
    fn set_alarm(self: &Arc<Self>, state: &mut State<P>, now: Instant) {
        let Some(time) = state.machine.wake_time(now).filter(|time| state.alarm.is_none_or(|set| *time < set)) else {
            return;
        };
        state.alarm = Some(time);
        let scheduler = Arc::downgrade(self);
        let ring = move || {
            if let Some(scheduler) = scheduler.upgrade() {
                let mut state = scheduler.state.lock();
                state.alarm = None;
                scheduler.hand_out(state);
            }
        };
        self.pool.set_alarm(Arc::as_ptr(self).addr(), time, Box::new(ring));
    }

    /// Goes on with one of the steps that follow, which saves waking another thread.
    fn run(self: &Arc<Self>, first: Step<P>) {
        let mut next = Some(first);
        // What a step replaces can be large, so it is freed after the reply, and without the lock.
        let mut replaced = Vec::new();
        while let Some(step) = next {
            let state = match step {
                Step::Task(work, task) => self.perform(work, task, &mut replaced),
                Step::Call(call) => {
                    Error::shield(call);
                    replaced.clear();
                    self.state.lock()
                }
            };
            let mut steps = self.end_step(state).into_iter();
            next = steps.next();
            steps.for_each(|step| self.spawn(step));
            // A chain of jobs has no end while changes keep coming.
            if replaced.len() > 2 {
                replaced.clear();
            }
        }
    }

    /// A closed cache's memory goes with its last handle on `work`, so that is dropped before the lock is taken.
    fn perform(&self, work: Arc<dyn Work<P>>, task: Task<P>, replaced: &mut Vec<Box<dyn Send>>) -> Locked<'_, P> {
        match task {
            Task::List(job, structure) => {
                let result = Error::catch(move || work.list(&job, structure.as_ref()));
                let mut state = self.state.lock();
                replaced.push(Box::new(state.machine.finish_list(result, now())));
                state
            }
            Task::Build(job, rows) => {
                let result = Error::catch(move || work.build(&job, &rows));
                let mut state = self.state.lock();
                replaced.push(Box::new(state.machine.finish_build(result, now())));
                state
            }
            Task::Publish(mut publication) => {
                publication.is_unchanged &= Error::catch(|| Ok(work.has_news())) == Ok(false);
                let (structure, rows, previous) = (&publication.structure, &publication.rows, &publication.previous);
                let board = match previous.as_ref().filter(|_| publication.is_unchanged) {
                    Some(board) => Ok(board.clone()),
                    None => Error::catch(|| work.compose(structure, rows, previous.as_ref())),
                };
                drop(work);
                let mut state = self.state.lock();
                let work = state.work.clone();
                let broadcast = |board: &P::Board| match work {
                    Some(work) => Error::catch(|| Ok(work.broadcast(board))),
                    None => Ok(Wakers::new()),
                };
                replaced.push(Box::new(state.machine.finish_publication(publication, board, broadcast, now())));
                state
            }
        }
    }
}
