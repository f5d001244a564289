//! Commits, rebases, checkouts, pruning, swapped folders, and worktree and record churn, against many readers and
//! subscribers, while the cache's threads are paused at random. Every change raises an event, so the patrol must find
//! nothing to repair.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use boardcache::{Cache, Consistency, ErrorKind, LogKind, Options, Read};
use boardcache_testkit::{Churn, Mirror, Pauses, Project, Usage};
use serde_json::{Value, json};

use crate::Outcome;

const READERS: usize = 64;
/// The readers that look into each board.
const CHECKING_READERS: usize = 8;
const SUBSCRIBERS: usize = 100;
/// The threads that ask for the evals of sessions.
const ASKERS: usize = 4;
/// A round is this many changes of any kind, and then [`FORWARD_STEPS`]. After it the history is cut back, or the
/// project itself would be what grows.
const RANDOM_STEPS: u64 = 300;
/// In these, the version of the node `clock` only rises.
const FORWARD_STEPS: u64 = 100;
const MEASURES: [&str; 4] = ["live heap (KiB)", "threads", "descriptors", "watches"];
/// By how much the last third's peak may pass that of the middle third.
const SLACK: [f64; 4] = [0.10, 0.05, 0.25, 0.25];

#[derive(clap::Args)]
pub struct Plan {
    #[arg(long, default_value_t = 1200)]
    seconds: u64,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u8).range(1..))]
    sessions: u8,
    #[arg(long, default_value_t = 100)]
    patrol_ms: u64,
}

struct Soak<'a> {
    plan: &'a Plan,
    cache: Cache,
    is_over: AtomicBool,
    reads: AtomicU64,
    evals_calls: AtomicU64,
    summaries_checked: AtomicU64,
    /// The number of the round while its forward steps run, and otherwise 0.
    forward_round: AtomicU64,
    faults: Arc<Mutex<Vec<String>>>,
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

impl Soak<'_> {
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
        let round = self.forward_round.load(SeqCst);
        let consistency = match number % 4 {
            1 | 3 if number >= CHECKING_READERS => Consistency::StaleOk,
            1 => Consistency::StaleOk,
            // Not among the random changes, where it would hide a missed event from the patrol and from fresh reads.
            3 if round > 0 => Consistency::Verified,
            _ => Consistency::Fresh,
        };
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

    /// A session may well have no evals, as when its worktree has been deleted.
    fn ask_for_evals(&self) {
        while !self.is_over.load(SeqCst) {
            let id = format!("s{}", fastrand::u8(1..=self.plan.sessions));
            if let Some(error) = self.cache.session_evals(&id).err().filter(|it| it.kind() != ErrorKind::Repository) {
                self.report(format!("a read of evals failed: {error}"));
            }
            self.evals_calls.fetch_add(1, SeqCst);
            sleep(Duration::from_millis(fastrand::u64(..20)));
        }
    }

    /// Compares a fresh board, and each summary that it shows as ready, with those of a new cache. Only the thread that
    /// makes the changes can do that.
    fn check_fresh_read(&self, project: &Project, step: &str) -> Outcome {
        let (board, new): (Value, _) = (serde_json::from_str(self.cache.get_board()?.json())?, new_cache(project)?);
        for row in board["sessions"].as_array().into_iter().flatten() {
            let (id, summary) = (row["id"].as_str().unwrap_or_default(), &row["evalSummary"]);
            if summary["phase"] == "ready" {
                let right = new.session_evals(id).ok().flatten().map(|it| json!([it.revision().content, it.summary()]));
                if right != Some(json!([summary["revision"], summary["value"]])) {
                    self.report(format!("a summary is wrong after {step}: {id} has {summary}, and not {right:?}"));
                }
                self.summaries_checked.fetch_add(1, SeqCst);
            }
        }
        if without_summaries(board) != board_of(&new)? {
            return Err(format!("after {step} the board is not that of a new cache").into());
        }
        Ok(())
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
                mirror.apply(frame.json());
                if number.is_multiple_of(25) {
                    self.check_order(&mut last, round, &mirror.board());
                }
            }
        }
        Ok(without_summaries(mirror.board()))
    }

    /// Gives the number of changes, and samples of the [`MEASURES`].
    fn change(&self, project: &Project, mut churn: Churn) -> Outcome<(u64, Vec<[u64; 4]>)> {
        let (start, started) = (project.git("rev-parse HEAD"), Instant::now());
        let (mut steps, mut samples) = (0, Vec::new());
        while started.elapsed().as_secs() < self.plan.seconds {
            let (round, step) = (steps / (RANDOM_STEPS + FORWARD_STEPS), steps % (RANDOM_STEPS + FORWARD_STEPS));
            if step == 0 && round > 0 {
                self.forward_round.store(0, SeqCst);
                churn.start_over(&start);
            }
            if step == RANDOM_STEPS {
                self.cache.get_board()?;
                self.forward_round.store(round + 1, SeqCst);
            }
            if step % 10 == 0 {
                churn.keep_sessions(self.plan.sessions.into());
            }
            let what = match step {
                RANDOM_STEPS.. => {
                    churn.step_forward();
                    "a step forward"
                }
                _ if step % 2 == 0 => churn.step(),
                _ => churn.session_step(),
            };
            steps += 1;
            self.check_fresh_read(project, &format!("step {steps} ({what})"))?;
            let Usage { heap_kib, threads, descriptors, .. } = Usage::now();
            let heap_kib = heap_kib.ok_or("the soak needs glibc, to measure the heap")?;
            samples.push([heap_kib, threads, descriptors, self.cache.stats().watches]);
        }
        self.cache.get_board()?;
        Ok((steps, samples))
    }
}

fn new_cache(project: &Project) -> Outcome<Cache> {
    Ok(Cache::open(&project.root, Options::new().home(project.home()).watch(false).index(false).share(false))?)
}

fn board_of(cache: &Cache) -> Outcome<Value> {
    Ok(without_summaries(serde_json::from_str(cache.get_board()?.json())?))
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

/// glibc counts the freed blocks that each thread keeps for itself as in use. With this many threads they come to several
/// megabytes, over many minutes, which would look like a leak. They can be turned off only as a process starts.
fn restart_without_thread_caches() -> Outcome {
    const TUNABLES: &str = "glibc.malloc.tcache_count=0";
    if std::env::var("GLIBC_TUNABLES").is_ok_and(|tunables| tunables == TUNABLES) {
        return Ok(());
    }
    Err(Command::new(std::env::current_exe()?)
        .args(std::env::args_os().skip(1))
        .env("GLIBC_TUNABLES", TUNABLES)
        .exec()
        .into())
}

pub fn run(plan: &Plan) -> Outcome {
    restart_without_thread_caches()?;
    let (project, faults) = (Project::new(), Arc::<Mutex<Vec<String>>>::default());
    let (churn, repairs) = (Churn::new(&project, plan.seed), faults.clone());
    let options = Options::new().home(project.home()).index_path(project.sandbox.path("index")).log(move |record| {
        if record.kind == LogKind::PatrolRepair {
            repairs.lock().expect("no thread panics").push(format!("a repair: {}", record.message));
        }
    });
    let cache = Cache::open(&project.root, options.patrol(Duration::from_millis(plan.patrol_ms)))?;
    let (is_over, reads, evals_calls, summaries_checked, forward_round) = Default::default();
    let soak = &Soak { plan, cache, is_over, reads, evals_calls, summaries_checked, forward_round, faults };
    let _pauses = Pauses::start(plan.seed, Duration::from_millis(20));

    let (changed, mirrors) = scope(|scope| {
        for number in 0..READERS {
            scope.spawn(move || soak.read(number));
        }
        for _ in 0..ASKERS {
            scope.spawn(|| soak.ask_for_evals());
        }
        let subscribers: Vec<_> = (0..SUBSCRIBERS).map(|number| scope.spawn(move || soak.subscribe(number))).collect();
        let changed = scope.spawn(|| soak.change(&project, churn).map_err(|error| error.to_string())).join();
        soak.is_over.store(true, SeqCst);
        (changed, Vec::from_iter(subscribers.into_iter().map(|thread| thread.join().ok()?.ok())))
    });
    let stats = soak.cache.stats();
    // Closing delivers what is left of the log.
    soak.cache.close();
    let faults = soak.faults.lock().expect("no thread panics");
    for fault in faults.iter().take(20) {
        println!("{fault}");
    }
    let (steps, samples) = changed.map_err(|_| "a git command failed")??;
    let expected = Some(board_of(&new_cache(&project)?)?);
    let wrong = mirrors.iter().filter(|mirror| **mirror != expected).count();
    let count = |start: &str| faults.iter().filter(|fault| fault.starts_with(start)).count();
    println!(
        "{steps} changes, {:?} reads, {} failed reads, {} boards that went back, {wrong} of {SUBSCRIBERS} mirrors wrong",
        soak.reads,
        count("a read"),
        count("a board")
    );
    let (calls, checked, repairs) = (&soak.evals_calls, &soak.summaries_checked, count("a repair"));
    println!(
        "{calls:?} calls for evals, {} of {checked:?} ready summaries wrong, {repairs} repairs",
        count("a summary")
    );
    println!("{}", serde_json::to_string(&stats)?);
    if checked.load(SeqCst) == 0 {
        return Err("no summary was ever ready".into());
    }
    let growing = growing(&samples);
    if wrong > 0 || !faults.is_empty() || !growing.is_empty() {
        return Err(format!("{} faults, {wrong} wrong mirrors; still growing: {growing:?}", faults.len()).into());
    }
    Ok(())
}
