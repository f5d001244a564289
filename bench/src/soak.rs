//! Commits, rebases, checkouts, pruning, swapped folders, and worktree and record churn, against many readers and
//! subscribers, while the cache's threads are paused at random.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use boardcache::{Cache, Consistency, Options, Read};
use boardcache_testkit::{Churn, Mirror, Pauses, Project, Usage};
use serde_json::Value;

use crate::Outcome;

const READERS: usize = 64;
/// The readers that look into each board.
const CHECKING_READERS: usize = 8;
const SUBSCRIBERS: usize = 100;
/// A round is this many changes of any kind, and then [`FORWARD_STEPS`]. After it the history is cut back, or the
/// project itself would be what grows.
const RANDOM_STEPS: u64 = 300;
/// In these, the version of the node `clock` only rises.
const FORWARD_STEPS: u64 = 100;
const MEASURES: [&str; 4] = ["memory (KiB)", "threads", "descriptors", "watches"];
/// By how much the last third's peak may pass that of the middle third.
const SLACK: [f64; 4] = [0.15, 0.05, 0.25, 0.25];

struct Soak {
    cache: Cache,
    is_over: AtomicBool,
    reads: AtomicU64,
    /// The number of the round while its forward steps run, and otherwise 0.
    forward_round: AtomicU64,
    faults: Mutex<Vec<String>>,
}

/// The last version of `clock` that one reader or subscriber saw, with the round.
#[derive(Default)]
struct LastSeen(u64, u64);

/// A new cache has computed no summary yet.
fn without_summaries(mut board: Value) -> Value {
    for session in board["sessions"].as_array_mut().into_iter().flatten() {
        session["evalSummary"] = Value::Null;
    }
    board
}

impl Soak {
    fn report(&self, fault: String) {
        self.faults.lock().expect("no thread panics").push(fault);
    }

    /// `round` was the forward round before the board was asked for.
    fn check_order(&self, last: &mut LastSeen, round: u64, board: &Value) {
        if round == 0 || round != self.forward_round.load(SeqCst) {
            return;
        }
        let clock = board["nodes"].as_array().into_iter().flatten().find(|node| node["id"] == "clock");
        let version = clock.and_then(|node| node["version"].as_u64()).unwrap_or(0);
        if last.0 == round && version < last.1 {
            self.report(format!("a board went back from version {} to {version}", last.1));
        }
        *last = LastSeen(round, version);
    }

    fn read_once(&self, number: usize, last: &mut LastSeen) -> Outcome {
        let consistency = match number % 4 {
            1 | 3 if number >= CHECKING_READERS => Consistency::StaleOk,
            1 => Consistency::StaleOk,
            3 => Consistency::Verified,
            _ => Consistency::Fresh,
        };
        let round = self.forward_round.load(SeqCst);
        let answer = self.cache.read(Read::new(consistency))?;
        if number == 0 {
            answer.review_json()?;
        }
        if number < CHECKING_READERS {
            self.check_order(last, round, &serde_json::from_str(answer.json())?);
        }
        Ok(())
    }

    fn read(&self, number: usize) {
        let mut last = LastSeen::default();
        while !self.is_over.load(SeqCst) {
            if let Err(error) = self.read_once(number, &mut last) {
                self.report(format!("a read failed: {error}"));
            }
            self.reads.fetch_add(1, SeqCst);
            sleep(Duration::from_millis(fastrand::u64(..if number < CHECKING_READERS { 10 } else { 100 })));
        }
    }

    /// One in ten never reads until the end, and one in ten stalls now and then. Gives the last board.
    fn subscribe(&self, number: usize) -> boardcache::Result<Value> {
        let (subscription, mut mirror) = (self.cache.subscribe_deltas()?, Mirror::default());
        let mut last = LastSeen::default();
        while !self.is_over.load(SeqCst) || subscription.is_ready() {
            let stalls = number % 10 == 9 || (number % 10 == 1 && fastrand::u8(..50) == 0);
            // A frame that was waiting already may be of an earlier round.
            let round = self.forward_round.load(SeqCst);
            let round = if subscription.is_ready() && last.0 != round { 0 } else { round };
            if stalls && !self.is_over.load(SeqCst) {
                sleep(Duration::from_secs(2));
            } else if let Some(frame) = subscription.next_within(Duration::from_millis(500))? {
                mirror.apply(frame.data());
                if number.is_multiple_of(25) {
                    self.check_order(&mut last, round, &mirror.board());
                }
            }
        }
        Ok(without_summaries(mirror.board()))
    }

    /// Gives the number of changes, and samples of the [`MEASURES`].
    fn change(&self, project: &Project, mut churn: Churn, seconds: u64) -> Outcome<(u64, Vec<[u64; 4]>)> {
        let (start, started) = (project.git("rev-parse HEAD"), Instant::now());
        let (mut steps, mut samples) = (0, Vec::new());
        while started.elapsed().as_secs() < seconds {
            let (round, step) = (steps / (RANDOM_STEPS + FORWARD_STEPS), steps % (RANDOM_STEPS + FORWARD_STEPS));
            if step == 0 && round > 0 {
                self.forward_round.store(0, SeqCst);
                churn.start_over(&start);
            }
            if step == RANDOM_STEPS {
                self.cache.get_board()?;
                self.forward_round.store(round + 1, SeqCst);
            }
            if step < RANDOM_STEPS {
                churn.step();
            } else {
                churn.step_forward();
            }
            steps += 1;
            if steps % 20 == 0 {
                let usage = Usage::now();
                samples.push([usage.memory_kib, usage.threads, usage.descriptors, self.cache.stats().watches]);
                if without_summaries(serde_json::from_str(self.cache.get_board()?.json())?) != as_new(project)? {
                    return Err(format!("after step {steps} the board is not that of a new cache").into());
                }
            }
        }
        self.cache.get_board()?;
        Ok((steps, samples))
    }
}

fn as_new(project: &Project) -> Outcome<Value> {
    let options = Options::new().home(project.home()).watch(false).index(false).share(false);
    Ok(without_summaries(serde_json::from_str(Cache::open(&project.root, options)?.get_board()?.json())?))
}

/// Prints the peaks, and gives the measures that still grow.
fn growing(samples: &[[u64; 4]]) -> Vec<&'static str> {
    let mut growing = Vec::new();
    for (index, name) in MEASURES.into_iter().enumerate() {
        let thirds = samples.chunks(samples.len().div_ceil(3).max(1));
        let peaks: Vec<_> = thirds.filter_map(|third| third.iter().map(|sample| sample[index]).max()).collect();
        println!("{name}, peak in each third: {peaks:?}");
        if matches!(peaks[..], [_, middle, last] if last as f64 > middle as f64 * (1.0 + SLACK[index])) {
            growing.push(name);
        }
    }
    growing
}

pub fn run(seconds: u64, seed: u64) -> Outcome {
    let project = Project::new();
    let churn = Churn::new(&project, seed);
    let options = Options::new().home(project.home()).index_path(project.sandbox.path("index"));
    let cache = Cache::open(&project.root, options.patrol(Duration::from_secs(2)))?;
    let (is_over, reads, forward_round, faults) = Default::default();
    let soak = &Soak { cache, is_over, reads, forward_round, faults };
    let _pauses = Pauses::start(seed, Duration::from_millis(20));

    let (changed, mirrors) = scope(|scope| {
        for number in 0..READERS {
            scope.spawn(move || soak.read(number));
        }
        let subscribers: Vec<_> = (0..SUBSCRIBERS).map(|number| scope.spawn(move || soak.subscribe(number))).collect();
        let changed = scope.spawn(|| soak.change(&project, churn, seconds).map_err(|error| error.to_string())).join();
        soak.is_over.store(true, SeqCst);
        (changed, Vec::from_iter(subscribers.into_iter().map(|thread| thread.join().ok()?.ok())))
    });
    let faults = soak.faults.lock().expect("no thread panics");
    for fault in faults.iter().take(20) {
        println!("{fault}");
    }
    let (steps, samples) = changed.map_err(|_| "a git command failed")??;
    let expected = Some(as_new(&project)?);
    let wrong = mirrors.iter().filter(|mirror| **mirror != expected).count();
    let count = |start: &str| faults.iter().filter(|fault| fault.starts_with(start)).count();
    println!(
        "{steps} changes, {:?} reads, {} failed reads, {} boards that went back, {wrong} of {SUBSCRIBERS} mirrors wrong",
        soak.reads,
        count("a read"),
        count("a board")
    );
    println!("{}", serde_json::to_string(&soak.cache.stats())?);
    let growing = growing(&samples);
    if wrong > 0 || !faults.is_empty() || !growing.is_empty() {
        return Err(format!("{} faults, {wrong} wrong mirrors; still growing: {growing:?}", faults.len()).into());
    }
    Ok(())
}
