//! The real threads, under schedules that shuttle chooses, with sources that fail, dawdle and stick. A failing run
//! prints its schedule for `shuttle::replay`. A lost wake-up or a waiter left behind shows as a run that never ends.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use shuttle::rand::{Rng, thread_rng};
use shuttle::sync::{Mutex, MutexGuard, mpsc};
use shuttle::thread;

use super::world::{BACKOFF, Board, Product, Versions, WATCHDOG, policy, produced};
use crate::base::pool::Task;
use crate::base::{Error, ErrorKind, Result};
use crate::scheduler::driver::State;
use crate::scheduler::machine::PerLane;
use crate::scheduler::platform::Platform;
use crate::scheduler::{
    Consistency, Depth, Event, Job, Lane, Policy, Produced, Request, Scheduler, Served, Wakers, Work,
};

fn below(limit: usize) -> usize {
    thread_rng().gen_range(0..limit)
}

/// Shuttle runs one thread at a time, so a plain lock that is never held across one of its steps is enough.
type Plain<T> = crate::base::sync::Mutex<T>;

struct Sleeper {
    until: Instant,
    bell: mpsc::Sender<()>,
}

struct Clock {
    now: Instant,
    sleepers: Vec<Sleeper>,
    alarm: Option<(Instant, Task)>,
}

thread_local!(static CLOCK: Plain<Clock> = Plain::new(Clock { now: Instant::now(), sleepers: Vec::new(), alarm: None }));

fn with_clock<T>(work: impl FnOnce(&mut Clock) -> T) -> T {
    CLOCK.with(|clock| work(&mut clock.lock()))
}

fn ring(chosen: impl FnOnce(&mut Clock) -> Vec<Sleeper>) {
    with_clock(chosen).into_iter().for_each(|sleeper| sleeper.bell.send(()).unwrap());
}

/// A sleeper wakes only when it is rung for, or when the clock passes its own deadline.
struct Explored<T>(Mutex<T>);

impl<T: Send + 'static> Platform<T> for Explored<T> {
    type Guard<'a> = MutexGuard<'a, T>;

    fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap()
    }

    fn sleep<'a>(&'a self, guard: MutexGuard<'a, T>, until: Instant) -> MutexGuard<'a, T> {
        let (bell, rung) = mpsc::channel();
        with_clock(|clock| clock.sleepers.push(Sleeper { until, bell }));
        drop(guard);
        rung.recv().unwrap();
        self.lock()
    }

    fn wake_sleepers(&self) {
        ring(|clock| std::mem::take(&mut clock.sleepers));
    }

    fn now(&self) -> Instant {
        with_clock(|clock| clock.now)
    }

    fn spawn(&self, task: Task) {
        thread::spawn(task);
    }

    fn set_alarm(&self, alarm: Option<(Instant, Task)>) {
        with_clock(|clock| clock.alarm = alarm);
    }
}

type Explorer = Arc<Scheduler<Versions, Explored<State<Versions>>>>;

#[derive(Default)]
struct Disk {
    versions: PerLane<AtomicU64>,
    roots: AtomicU64,
    busy: PerLane<AtomicBool>,
    is_healthy: AtomicBool,
    is_over: AtomicBool,
    frames: Plain<Vec<Board>>,
    faults: Plain<Vec<&'static str>>,
}

impl Disk {
    fn job(&self, lane: Lane, job: &Job, roots: impl Fn() -> u64) -> Result<Produced<Product>> {
        // The scheduler would catch a panic here.
        if self.busy[lane].swap(true, SeqCst) {
            self.faults.lock().push("two jobs ran in one lane");
        }
        let product = produced(self.versions[lane].load(SeqCst), roots());
        let started = with_clock(|clock| clock.now);
        let trouble = if self.is_healthy.load(SeqCst) { 9 } else { below(10) };
        let is_held = || match trouble {
            0 => !job.cancel.is_cancelled(),
            1 => with_clock(|clock| clock.now) < started + 2 * WATCHDOG,
            _ => below(3) > 0,
        };
        while is_held() {
            thread::yield_now();
        }
        self.busy[lane].store(false, SeqCst);
        if trouble == 2 { Err(Error::config("broken")) } else { Ok(product) }
    }
}

impl Work<Versions> for Disk {
    fn list(&self, job: &Job) -> Result<Produced<Product>> {
        self.job(Lane::Sessions, job, || self.roots.load(SeqCst))
    }

    fn build(&self, job: &Job, rows: &Product) -> Result<Produced<Product>> {
        self.job(Lane::Structure, job, || rows.roots)
    }

    fn compose(&self, structure: &Product, rows: &Product, _: Option<&Board>) -> Result<Board> {
        thread::yield_now();
        let fails = !self.is_healthy.load(SeqCst) && below(20) == 0;
        if fails { Err(Error::config("broken")) } else { Ok(Board { structure: *structure, rows: *rows }) }
    }

    fn broadcast(&self, board: &Board) -> Wakers {
        self.frames.lock().push(*board);
        Wakers::new()
    }

    fn report(&self, _: Event<Board>) {}
}

fn read(scheduler: &Explorer, request: &Request, gives_up: bool) -> Result<Served<Board>> {
    let (sender, answers) = mpsc::channel();
    scheduler.read(request, || Box::new(move |answer| sender.send(answer).unwrap())).unwrap_or_else(|waiter| {
        if gives_up {
            scheduler.cancel(waiter);
        }
        answers.recv().expect("every waiter is answered")
    })
}

fn use_cache(scheduler: &Explorer, disk: &Disk) {
    let (mut written, mut seen) = (PerLane([0, 0]), [0, 0]);
    for _ in 0..4 {
        let lane = Lane::BOTH[below(2)];
        disk.roots.fetch_add(u64::from(lane == Lane::Sessions && below(3) == 0), SeqCst);
        written[lane] = disk.versions[lane].fetch_add(1, SeqCst) + 1;
        match below(2) {
            0 => drop(scheduler.claim(&[lane], Depth::Announced)),
            _ => scheduler.claim_for_event(lane, (below(2) == 0).then(|| with_clock(|clock| clock.now) + BACKOFF)),
        }
        let consistency =
            [Consistency::Fresh, Consistency::Fresh, Consistency::StaleOk, Consistency::Verified][below(4)];
        let request = Request {
            consistency,
            forge_revision: written[Lane::Sessions] * below(2) as u64,
            timeout: (below(4) == 0).then_some(BACKOFF),
        };
        let Ok(Served { board, fresh, .. }) = read(scheduler, &request, below(8) == 0) else { continue };
        let versions = [board.structure.version, board.rows.version];
        assert!(versions[0] >= seen[0] && versions[1] >= seen[1], "a board was rolled back");
        assert!(fresh || consistency == Consistency::StaleOk);
        assert!(!fresh || (versions[0] >= written.0[0] && versions[1] >= written.0[1]), "a claim was lost");
        assert!(!fresh || board.structure.roots >= board.rows.roots, "a fresh board lacks a root's ops");
        assert!(board.rows.version >= request.forge_revision);
        seen = versions;
    }
}

fn run_clock(disk: &Disk) {
    while !disk.is_over.load(SeqCst) {
        let step = Duration::from_millis([1, 30, 400, 1500][below(if disk.is_healthy.load(SeqCst) { 3 } else { 4 })]);
        ring(|clock| {
            clock.now += step;
            clock.sleepers.extract_if(.., |sleeper| sleeper.until <= clock.now).collect()
        });
        if let Some((_, alarm)) = with_clock(|clock| clock.alarm.take_if(|(time, _)| *time <= clock.now)) {
            alarm();
        }
        thread::yield_now();
    }
}

fn scenario() {
    with_clock(|clock| *clock = Clock { now: Instant::now(), sleepers: Vec::new(), alarm: None });
    let policy = Policy {
        watching: below(2) == 0,
        has_provider: below(2) == 0,
        patrol: (below(4) == 0).then_some(5 * WATCHDOG),
        ..policy()
    };
    let (scheduler, disk) =
        (Arc::new(Scheduler::new(policy, |state| Explored(Mutex::new(state)))), Arc::new(Disk::default()));
    scheduler.start(disk.clone());
    let spawn = |work: fn(&Explorer, &Disk)| {
        let (scheduler, disk) = (scheduler.clone(), disk.clone());
        thread::spawn(move || work(&scheduler, &disk))
    };
    let (clock, users) = (spawn(|_, disk| run_clock(disk)), [(); 3].map(|()| spawn(use_cache)));
    let (subscribes, closes_early) = (below(2) == 0, below(4) == 0);
    if subscribes {
        scheduler.add_subscriber();
    }
    if closes_early {
        (0..below(60)).for_each(|_| thread::yield_now());
        drop(scheduler.close());
    }
    users.into_iter().for_each(|user| user.join().unwrap());

    // Once all is well again, the last writes arrive with no further claim.
    disk.is_healthy.store(true, SeqCst);
    let plain = Request { consistency: Consistency::Fresh, forge_revision: 0, timeout: None };
    let latest = || {
        if subscribes {
            disk.frames.lock().last().copied()
        } else {
            read(&scheduler, &plain, false).ok().map(|served| served.board)
        }
    };
    let wanted = disk.versions.0.each_ref().map(|version| version.load(SeqCst));
    while !closes_early && latest().is_none_or(|board| [board.structure.version, board.rows.version] != wanted) {
        thread::yield_now();
    }
    drop(scheduler.close());
    scheduler.join(with_clock(|clock| clock.now) + 2 * BACKOFF);
    assert_eq!(read(&scheduler, &plain, false).err().map(|error| error.kind()), Some(ErrorKind::Closed));
    while disk.busy.0.iter().any(|busy| busy.load(SeqCst)) {
        thread::yield_now();
    }
    disk.is_over.store(true, SeqCst);
    clock.join().unwrap();
    assert_eq!(*disk.faults.lock(), [""; 0]);
    let frames = disk.frames.lock();
    assert!(
        frames.is_sorted_by_key(|board| board.rows.version) && frames.is_sorted_by_key(|board| board.structure.version)
    );
}

#[test]
fn random_schedules_lose_nothing_and_always_end() {
    for seed in boardcache_testkit::seeds(4) {
        let mut config = shuttle::Config::new();
        config.failure_persistence = shuttle::FailurePersistence::Print;
        shuttle::Runner::new(shuttle::scheduler::RandomScheduler::new_from_seed(seed, 1000), config).run(scenario);
    }
}
