//! Reads one command to a line, and answers each with the microseconds that it took and the cache's stats.

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use boardcache::types::{LintRequest, NoticeRequest, OwnersRequest};
use boardcache::{Board, Cache, Cancel, Options, Revision, Scope, Subscription};

use crate::Outcome;

/// The exit status of `check` and `lint` when they have something to report.
const FINDINGS: i32 = 3;
const PATIENCE: Duration = Duration::from_secs(60);

fn read(cache: &Cache) -> Outcome<Board> {
    let board = cache.get_board()?;
    black_box(board.json());
    Ok(board)
}

fn options(watch: bool, index: bool) -> Options {
    Options::new().watch(watch).index(index).timeout(Duration::MAX).build_timeout(Duration::MAX)
}

/// Waits until no eval summary is being computed, and drops the frames that have come.
fn settle(cache: &Cache, frames: Option<&Subscription>) -> Outcome {
    let is_at_work =
        |board: Board| [r#""phase":"loading""#, r#""phase":"updating""#].iter().any(|it| board.json().contains(it));
    while is_at_work(cache.get_board()?) && frames.is_some() {
        std::thread::sleep(Duration::from_millis(1));
    }
    while let Some(frames) = frames
        && frames.next_within(Duration::ZERO)?.is_some()
    {}
    Ok(())
}

pub fn run(root: &Path) -> Outcome {
    let mut open: Option<(Cache, Board)> = None;
    let (mut followed, mut notices) = (None, None);
    for line in std::io::stdin().lines() {
        let line = line?;
        let (mut started, mut times) = (Instant::now(), 1);
        match (&line.splitn(3, ' ').collect::<Vec<_>>()[..], &mut open) {
            (["idle"], _) => {}
            (["open", watch, index], _) => {
                let cache = Cache::open(root, options(*watch == "1", *index == "1"))?;
                open = Some((cache.clone(), read(&cache)?));
            }
            (["read"], Some((cache, board))) => *board = read(cache)?,
            (["check"], Some((cache, board))) => {
                cache.invalidate(Scope::Full)?;
                *board = read(cache)?;
            }
            (["quiet", count], Some((cache, _))) => {
                times = count.parse()?;
                (0..times).try_for_each(|_| read(cache).map(drop))?;
            }
            (["follow"], Some((cache, _))) => followed = Some(cache.subscribe_deltas()?),
            (["settle"], Some((cache, _))) => settle(cache, followed.as_ref())?,
            (["leave"], _) => followed = None,
            (["apply", from, to], Some((cache, board))) => {
                std::fs::rename(from, to)?;
                *board = cache.get_board()?;
            }
            (["rev", name], Some((cache, _))) => _ = black_box(cache.board_at(&Revision::named(*name))?.json()),
            (["gate"], Some((cache, _))) => drop(black_box(cache.check(None, &Revision::staged())?)),
            (["lint", kind], Some((cache, _))) => {
                let request = LintRequest { evals: *kind == "evals", ..LintRequest::default() };
                black_box(cache.lint(&request, &Cancel::default())?);
            }
            (["owners", ..], Some((cache, _))) => {
                let request = OwnersRequest { paths: vec![line["owners ".len()..].into()], ..OwnersRequest::default() };
                black_box(cache.owners(&request, &Cancel::default())?);
            }
            (["node", id], Some((_, board))) => drop(black_box(board.node(id)?)),
            (["listen"], Some((cache, _))) => {
                let request = NoticeRequest { review: true, ..NoticeRequest::default() };
                black_box(notices.insert(cache.subscribe_notices(request)?).next_within(PATIENCE)?);
            }
            (["notice", from, to], _) => {
                std::fs::rename(from, to)?;
                let notices = notices.as_ref().ok_or("this needs a `listen` first")?;
                black_box(notices.next_within(PATIENCE)?.ok_or("the change made no notice")?);
            }
            (["why", id], Some((_, board))) => drop(black_box(board.why(id)?)),
            (["evals", id], Some((cache, _))) => drop(black_box(cache.session_evals(id)?.map(|evals| evals.json()))),
            (["caches", count], Some(_)) => {
                times = count.parse()?;
                let caches =
                    (0..times).map(|_| Cache::open(root, options(true, true))).collect::<Result<Vec<_>, _>>()?;
                caches.iter().try_for_each(|cache| read(cache).map(drop))?;
            }
            // From a rename of our own to its frame, with no other process in between.
            (["frame", from, to], Some((cache, _))) => {
                let frames = followed.as_ref().ok_or("this needs a `follow` first")?;
                while frames.next_within(Duration::from_millis(20))?.is_some() {}
                started = Instant::now();
                std::fs::rename(from, to)?;
                black_box(frames.next_within(PATIENCE)?.ok_or("the change made no frame")?.json());
                report(started.elapsed(), Some(cache))?;
                continue;
            }
            (["review", ..], Some((_, board))) => {
                drop(black_box(board.node_review(&line["review ".len()..])?.map(|rows| rows.json())))
            }
            (["reviews"], Some((_, board))) => drop(black_box(board.review_json()?)),
            // The program and its arguments are a list in JSON. Starting it from Node would add that process's own fork.
            (["run", ..], _) => {
                let words: Vec<String> = serde_json::from_str(&line["run ".len()..])?;
                let mut command = Command::new(&words[0]);
                let status = command
                    .args(&words[1..])
                    .stdin(Stdio::null())
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .status()?;
                if !matches!(status.code(), Some(0 | FINDINGS)) {
                    return Err(format!("{words:?} failed").into());
                }
            }
            (["close"], _) => (followed, notices, open) = (None, None, None),
            _ => return Err(format!("cannot do {line:?}").into()),
        }
        report(started.elapsed().div_f64(f64::from(times)), open.as_ref().map(|(cache, _)| cache))?;
    }
    Ok(())
}

fn report(took: Duration, cache: Option<&Cache>) -> Outcome {
    let stats = cache.map_or(Ok("{}".into()), |cache| serde_json::to_string(&cache.stats()))?;
    println!("{:.3} {stats}", took.as_secs_f64() * 1e6);
    Ok(())
}
