//! Commits, rebases, checkouts, `git gc`, and worktree and record churn, against many readers and subscribers.

use std::fs;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use boardcache::{Cache, Consistency, Options, Read};
use boardcache_testkit::{Churn, Mirror, Project};
use serde_json::Value;

use crate::Outcome;

const READERS: usize = 64;
const SUBSCRIBERS: usize = 100;
/// The history is cut back this often, or the project itself would be what grows.
const STEPS_PER_ROUND: usize = 400;
const MEASURES: [&str; 4] = ["memory (KiB)", "threads", "descriptors", "watches"];
/// By how much the last third's peak may pass that of the middle third.
const SLACK: [f64; 4] = [0.15, 0.02, 0.25, 0.25];

fn levels(cache: &Cache) -> Outcome<[u64; 4]> {
    let status = fs::read_to_string("/proc/self/status")?;
    let field = |name: &str| {
        status
            .lines()
            .find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
            .ok_or("no such field")
    };
    Ok([field("VmRSS:")?, field("Threads:")?, fs::read_dir("/proc/self/fd")?.count() as u64, cache.stats().watches])
}

fn without_epochs(mut board: Value) -> Value {
    board["sessions"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .for_each(|session| session["evalSummary"]["epoch"] = Value::Null);
    board
}

pub fn run(seconds: u64, seed: u64) -> Outcome {
    let project = Project::new();
    let mut churn = Churn::new(&project, seed);
    let start = project.git("rev-parse HEAD");
    let options = Options::new().home(project.home());
    let cache = Cache::open(
        &project.root,
        options.clone().index_path(project.sandbox.path("index")).patrol(Duration::from_secs(2)),
    )?;
    let (is_over, reads, failed_reads) = (AtomicBool::new(false), AtomicU64::new(0), AtomicU64::new(0));
    let as_new = || -> Outcome<Value> {
        let board = Cache::open(&project.root, options.clone().watch(false).index(false))?.get_board()?;
        Ok(without_epochs(serde_json::from_str(board.json())?))
    };

    let read = |number: usize| {
        let consistency = [Consistency::Fresh, Consistency::StaleOk, Consistency::Fresh, Consistency::Verified]
            [number % if number < 8 { 4 } else { 2 }];
        while !is_over.load(Relaxed) {
            let answer = cache
                .read(Read::new(consistency))
                .and_then(|answer| if number == 0 { answer.review_json().map(drop) } else { Ok(()) });
            if answer.is_ok() { &reads } else { &failed_reads }.fetch_add(1, Relaxed);
            sleep(Duration::from_millis(fastrand::u64(..100)));
        }
    };
    // One in ten never reads until the end, and one in ten stalls now and then.
    let subscribe = |number: usize| -> boardcache::Result<Value> {
        let (subscription, mut mirror) = (cache.subscribe_deltas()?, Mirror::default());
        while !is_over.load(Relaxed) || subscription.is_ready() {
            if !is_over.load(Relaxed) && (number % 10 == 9 || (number % 10 == 1 && fastrand::u8(..50) == 0)) {
                sleep(Duration::from_secs(2));
            } else if let Some(frame) = subscription.next_within(Duration::from_millis(500))? {
                mirror.apply(frame.data());
            }
        }
        Ok(without_epochs(mirror.board()))
    };

    let (mut samples, mut steps) = (Vec::new(), 0);
    let mirrors = scope(|scope| -> Outcome<Vec<Value>> {
        (0..READERS).for_each(|number| drop(scope.spawn(move || read(number))));
        let subscribers: Vec<_> = (0..SUBSCRIBERS).map(|number| scope.spawn(move || subscribe(number))).collect();
        let started = Instant::now();
        let mut work = || -> Outcome {
            while started.elapsed().as_secs() < seconds {
                churn.step();
                steps += 1;
                if steps % 20 == 0 {
                    samples.push(levels(&cache)?);
                    if without_epochs(serde_json::from_str(cache.get_board()?.json())?) != as_new()? {
                        return Err(format!("after step {steps} the board is not that of a new cache").into());
                    }
                }
                if steps % STEPS_PER_ROUND == 0 {
                    churn.start_over(&start);
                }
            }
            Ok(cache.get_board().map(drop)?)
        };
        let worked = work();
        is_over.store(true, Relaxed);
        worked?;
        subscribers.into_iter().map(|thread| Ok(thread.join().map_err(|_| "a subscriber's chain broke")??)).collect()
    })?;

    let expected = as_new()?;
    let wrong = mirrors.iter().filter(|mirror| **mirror != expected).count();
    println!(
        "{steps} changes, {reads:?} reads, {failed_reads:?} that failed in the middle of a git command, {wrong} of {SUBSCRIBERS} mirrors wrong"
    );
    println!("{}", serde_json::to_string(&cache.stats())?);
    let mut growing = Vec::new();
    for (index, name) in MEASURES.into_iter().enumerate() {
        let peaks: Vec<_> = samples
            .chunks(samples.len().div_ceil(3).max(1))
            .filter_map(|third| third.iter().map(|sample| sample[index]).max())
            .collect();
        println!("{name}, peak in each third: {peaks:?}");
        growing.extend(
            matches!(peaks[..], [_, middle, last] if last as f64 > middle as f64 * (1.0 + SLACK[index]))
                .then_some(name),
        );
    }
    if wrong == 0 && growing.is_empty() {
        Ok(())
    } else {
        Err(format!("{wrong} mirrors are wrong; still growing: {growing:?}").into())
    }
}
