//! The real threads, under schedules that shuttle chooses, with sources that fail, dawdle and stick. A failing run
//! prints its schedule for `shuttle::replay`. A lost wake-up or a waiter left behind shows as a run that never ends.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use shuttle::sync::mpsc;
use shuttle::thread;

use super::world::{BACKOFF, Board, Product, Versions, WATCHDOG, policy, produced};
use crate::base::exploring::{self, CLOCK, below};
use crate::base::pool::now;
use crate::base::sync::Mutex;
use crate::base::{Error, ErrorExt, ErrorKind, Result};
use crate::scheduler::machine::PerLane;
use crate::scheduler::{
    Consistency, Depth, Event, Job, Lane, Policy, Produced, Request, Scheduler, Served, Wakers, Work,
};

type Explorer = Arc<Scheduler<Versions>>;

#[derive(Default)]
struct Disk {
    versions: PerLane<AtomicU64>,
    roots: AtomicU64,
    busy: PerLane<AtomicBool>,
    is_healthy: AtomicBool,
    is_over: AtomicBool,
    frames: Mutex<Vec<Board>>,
    faults: Mutex<Vec<&'static str>>,
}

impl Disk {
    fn job(&self, lane: Lane, job: &Job, roots: impl Fn() -> u64) -> Result<Produced<Product>> {
        // The scheduler would catch a panic here.
        if self.busy[lane].swap(true, SeqCst) {
            self.faults.lock().push("two jobs ran in one lane");
        }
        let product = produced(self.versions[lane].load(SeqCst), roots());
        let started = now();
        let trouble = if self.is_healthy.load(SeqCst) { 9 } else { below(10) };
        let is_held = || match trouble {
            0 => !job.cancel.is_cancelled(),
            1 => now() < started + 2 * WATCHDOG,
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
    fn list(&self, job: &Job, _: Option<&Product>) -> Result<Produced<Product>> {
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
            0 => drop(scheduler.claim(&[lane], Depth::Everything)),
            _ => scheduler.claim_for_event(lane, (below(2) == 0).then(|| now() + BACKOFF)),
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
        CLOCK.set(Some(now() + step));
        exploring::ring_due_alarms();
        thread::yield_now();
    }
}

fn scenario() {
    CLOCK.set(Some(Instant::now()));
    let policy = Policy {
        watching: below(2) == 0,
        has_provider: below(2) == 0,
        patrol: (below(4) == 0).then_some(5 * WATCHDOG),
        ..policy()
    };
    let (scheduler, disk) = (Arc::new(Scheduler::new(policy, Arc::default())), Arc::new(Disk::default()));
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
    assert_eq!(read(&scheduler, &plain, false).err().map(|error| error.kind()), Some(ErrorKind::Closed));
    while exploring::has_tasks() {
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
        exploring::explore(seed, 1000, scenario);
    }
}
