//! What one piece of work carries along: its cancellation, the counters and a bounded supply of threads.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::stats::Counters;
use super::sync::Mutex;
use super::{Error, ErrorExt, ErrorKind, Result};

/// Deep folders recurse, and so do the parsers of source files.
const STACK_BYTES: usize = 16 << 20;

thread_local!(static IS_OURS: Cell<bool> = const { Cell::new(false) });

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<thread::JoinHandle<()>> {
    thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(|| {
        IS_OURS.set(true);
        work();
    })
}

/// Whether this is one of our threads, as it is in a host's callback. Such a thread must not wait for ours.
pub fn is_our_thread() -> bool {
    IS_OURS.get()
}

/// Ends work that is in progress on another thread. Clones share one state.
#[derive(Clone, Default, Debug)]
pub struct Cancel(Arc<Cancellation>);

#[derive(Default, Debug)]
struct Cancellation {
    is_cancelled: AtomicBool,
    /// The threads that are in [`Run::sleep`].
    sleepers: Mutex<Vec<Thread>>,
}

impl Cancel {
    /// Makes the work fail soon with [`ErrorKind::Cancelled`]. It cannot be undone.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
        self.0.sleepers.lock().iter().for_each(Thread::unpark);
    }

    /// Whether [`Cancel::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Relaxed)
    }
}

#[derive(Clone)]
pub struct Run {
    pub cancel: Cancel,
    /// Either ends the work.
    second_cancel: Option<Cancel>,
    pub stats: Arc<Counters>,
    /// How many more threads all the work of one cache may start.
    spare_threads: Arc<AtomicUsize>,
    threads: usize,
    process: u32,
}

/// How threads share out the items of a map.
#[derive(Clone, Copy)]
struct Sharing {
    /// How long the caller works alone.
    solo: Duration,
    in_stretches: bool,
}

/// One thread's part in a map. Each that ends frees a thread for other work, even the caller, who then only waits. The last
/// frees none, since the caller goes on in its place.
struct Share<'a> {
    working: &'a AtomicUsize,
    spare_threads: &'a AtomicUsize,
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        if self.working.fetch_sub(1, Relaxed) > 1 {
            self.spare_threads.fetch_add(1, Relaxed);
        }
    }
}

impl Run {
    pub fn new(threads: usize) -> Self {
        let spare_threads = Arc::new(AtomicUsize::new(threads.saturating_sub(1)));
        Self {
            cancel: Cancel::default(),
            second_cancel: None,
            stats: Arc::default(),
            spare_threads,
            threads,
            process: std::process::id(),
        }
    }

    /// The most threads that one piece of work keeps busy.
    pub fn threads(&self) -> usize {
        self.threads
    }

    pub fn with_cancel(&self, cancel: Cancel) -> Self {
        Self { cancel, ..self.clone() }
    }

    pub fn with_either_cancel(&self, first: &Cancel, second: &Cancel) -> Self {
        Self { cancel: first.clone(), second_cancel: Some(second.clone()), ..self.clone() }
    }

    /// For work in the background, which must leave the spare threads to the work that somebody waits for.
    pub fn on_one_thread(&self) -> Self {
        Self { spare_threads: Arc::default(), threads: 1, ..self.clone() }
    }

    /// A child of `fork` has the parent's locks and none of its threads, so it must not wait for either.
    pub fn refuse_after_fork(&self) -> Result<()> {
        let message = "this cache was opened before a fork, and cannot be used in the child; open it after forking";
        if std::process::id() == self.process { Ok(()) } else { Err(Error::new(ErrorKind::Forked, message)) }
    }

    pub fn proceed(&self) -> Result<()> {
        let is_cancelled = self.cancel.is_cancelled() || self.second_cancel.as_ref().is_some_and(Cancel::is_cancelled);
        if is_cancelled { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// Parks the thread until `deadline`, or until another unparks it. It fails as soon as the work is cancelled, and
    /// may end for no reason.
    pub fn sleep(&self, deadline: Option<Instant>) -> Result<()> {
        let (this, cancels) = (thread::current(), || self.second_cancel.iter().chain([&self.cancel]));
        // The lock orders the two: either `cancel` finds this thread, or `proceed` finds its flag.
        cancels().for_each(|cancel| cancel.0.sleepers.lock().push(this.clone()));
        if self.proceed().is_ok() {
            match deadline {
                Some(deadline) => thread::park_timeout(deadline.saturating_duration_since(Instant::now())),
                None => thread::park(),
            }
        }
        cancels().for_each(|cancel| cancel.0.sleepers.lock().retain(|other| other.id() != this.id()));
        self.proceed()
    }

    fn take_spare_thread(&self) -> bool {
        self.spare_threads.fetch_update(Relaxed, Relaxed, |spare| spare.checked_sub(1)).is_ok()
    }

    /// Maps `items` in order. Other threads join in once the work has proved long enough to pay for starting them.
    pub fn map<T: Sync, U: Send>(&self, items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
        self.map_shared(Sharing { solo: Duration::from_micros(300), in_stretches: false }, items, work)
    }

    /// [`Run::map`] for items that are each known to be long.
    pub fn map_long<T: Sync, U: Send>(&self, items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
        self.map_shared(Sharing { solo: Duration::ZERO, in_stretches: false }, items, work)
    }

    /// [`Run::map_long`] for items that are quicker if one thread does neighbours. Each thread takes a stretch of them at a
    /// time. The stretches get shorter towards the end, so that the threads finish together.
    pub fn map_in_stretches<T: Sync, U: Send>(&self, items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
        self.map_shared(Sharing { solo: Duration::ZERO, in_stretches: true }, items, work)
    }

    fn map_shared<T: Sync, U: Send>(&self, sharing: Sharing, items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
        if items.len() < 2 {
            return items.iter().map(work).collect();
        }
        let results: Vec<Mutex<Option<U>>> = items.iter().map(|_| Mutex::new(None)).collect();
        self.for_each_index(sharing, items.len(), &|index| {
            let result = work(&items[index]);
            *results[index].lock() = Some(result);
        });
        results.iter().map(|result| result.lock().take().expect("each index has had its turn")).collect()
    }

    // Scoped threads rather than a work-stealing pool: callers hold memo locks, and a thread that stole other work
    // while it waited could ask for the very lock that it holds.
    //
    // It is not generic, since a copy of it for each of its hundreds of callers would add minutes to a build.
    fn for_each_index(&self, sharing: Sharing, count: usize, work: &(dyn Fn(usize) + Sync)) {
        let next = AtomicUsize::new(0);
        let take = || {
            let left = count.saturating_sub(next.load(Relaxed));
            let length = if sharing.in_stretches { left.div_ceil(self.threads + 1).max(1) } else { 1 };
            let first = next.fetch_add(length, Relaxed);
            (first < count).then(|| first..count.min(first + length))
        };
        let indexes = || std::iter::from_fn(take).flatten();
        let (start, working) = (Instant::now(), AtomicUsize::new(0));
        let share = || {
            working.fetch_add(1, Relaxed);
            Share { working: &working, spare_threads: &self.spare_threads }
        };
        thread::scope(|scope| {
            let (own_share, mut helpers) = (share(), Vec::new());
            for index in indexes() {
                if next.load(Relaxed) < count
                    && self.spare_threads.load(Relaxed) > 0
                    && start.elapsed() >= sharing.solo
                    && self.take_spare_thread()
                {
                    let share = share();
                    let help = || {
                        let _share = share;
                        indexes().for_each(work);
                    };
                    let builder = thread::Builder::new().name("boardcache-help".into()).stack_size(STACK_BYTES);
                    helpers.extend(builder.spawn_scoped(scope, help));
                }
                work(index);
            }
            drop(own_share);
            let results: Vec<_> = helpers.into_iter().map(|helper| helper.join()).collect();
            for result in results {
                result.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_work_keeps_its_order_and_stays_within_the_threads() {
        let (run, busy, peak) = (Run::new(3), AtomicUsize::new(0), AtomicUsize::new(0));
        let step = |number: &usize| {
            peak.fetch_max(busy.fetch_add(1, Relaxed) + 1, Relaxed);
            thread::sleep(Duration::from_millis(2));
            busy.fetch_sub(1, Relaxed);
            *number
        };
        let numbers = Vec::from_iter(0..12);
        assert_eq!(run.map_long(&numbers, |_| run.map_long(&numbers, step)), vec![numbers.clone(); 12]);
        assert_eq!(run.map_in_stretches(&numbers, |_| run.map_in_stretches(&numbers, step)), vec![numbers.clone(); 12]);
        assert!((2..=3).contains(&peak.into_inner()));
        assert_eq!(run.spare_threads.load(Relaxed), 2);
    }
}
