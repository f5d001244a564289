//! Times a project of SpexCode 0.7 with a long past: many session records, nearly all of them closed.

use std::time::{Duration, Instant};

use boardcache::{Cache, Options};
use boardcache_testkit::Project;
use serde_json::json;

use crate::{Outcome, generate};

const IDLE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Shape {
    #[command(flatten)]
    project: generate::Shape,
    /// Session records in all. Those beyond --sessions are closed
    #[arg(long, default_value_t = 2000)]
    records: usize,
    #[arg(long, default_value_t = 200)]
    rounds: usize,
    /// SpexCode requires DELETE
    #[arg(long, default_value = "DELETE", value_parser = ["DELETE", "WAL"])]
    journal_mode: String,
    /// Rows of other projects in the session database
    #[arg(long, default_value_t = 30_000)]
    other_rows: usize,
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

pub fn run(shape: &Shape) -> Outcome {
    let open = shape.project.sessions;
    if open == 0 || shape.rounds == 0 {
        return Err("--sessions and --rounds have to be at least 1".into());
    }
    let project = Project::inside(&shape.project.folder, "");
    let database = project.upgrade();
    generate::fill(&project, &shape.project)?;
    database.execute(&format!("PRAGMA journal_mode = {}; BEGIN", shape.journal_mode));
    (0..shape.other_rows)
        .for_each(|number| database.set(&format!("other-{number}"), json!({"note": "Done. ".repeat(16)})));
    for number in open..shape.records {
        let closed = json!({"status": "archived", "archived": true, "closed_at": "2026-03-01T12:00:00.000Z"});
        project.record(&format!("s{number}"), closed);
    }
    database.execute("COMMIT");

    let cache = Cache::open(&project.root, Options::new().home(project.home()).index(false))?;
    let started = Instant::now();
    let board = cache.get_board()?;
    let (took, rows) = (started.elapsed(), board.data()?.sessions.len());
    println!("SpexCode {}, {} records, {rows} rows, {} bytes", board.spexcode(), shape.records, board.json().len());
    println!("first board, no index: {:.1} ms", milliseconds(took));

    let frames = cache.subscribe_deltas()?;
    let next_frame =
        || frames.next_within(Duration::from_secs(60))?.ok_or::<Box<dyn std::error::Error>>("no frame".into());
    next_frame()?;
    let (before, mut times) = (cache.stats(), Vec::new());
    for round in 0..shape.rounds {
        let started = Instant::now();
        database.set(&format!("s{}", round % open), json!({"status": "asking", "note": format!("Question {round}")}));
        next_frame()?;
        times.push(milliseconds(started.elapsed()));
    }
    times.sort_by(f64::total_cmp);
    let (median, slowest) = (times[times.len() / 2], times[times.len() - 1]);
    println!("one lifecycle change, from the write to its frame: median {median:.2} ms, slowest {slowest:.2} ms");
    let cost = cache.stats().since(&before);
    let each = |count: u64| count as f64 / shape.rounds as f64;
    println!(
        "for each: {} rows derived, {} files read, {} builds",
        each(cost.session_rows),
        each(cost.files_read),
        each(cost.builds)
    );

    let before = cache.stats();
    for _ in 0..shape.rounds {
        database.execute("INSERT INTO messages VALUES (x'00')");
        cache.get_board()?;
    }
    let cost = cache.stats().since(&before);
    let (time, reads) = (each(cost.sessions_us) / 1000.0, each(cost.database_reads));
    println!("one commit to another table: {time:.2} ms spent listing sessions, {reads} readings of the rows");

    let before = cache.stats();
    std::thread::sleep(IDLE);
    println!("idle for {IDLE:?}: {} µs spent listing sessions", cache.stats().since(&before).sessions_us);
    Ok(())
}
