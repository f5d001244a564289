//! Scratch projects, random changes and a mirror of the stream. It drives the real `git`, and knows nothing of boardcache.

mod churn;
mod database;
mod mirror;
mod pauses;
mod process;
mod project;

pub use churn::Churn;
pub use database::Database;
pub use mirror::Mirror;
pub use pauses::Pauses;
pub use process::{Usage, in_own_process, in_own_process_under};
pub use project::{Project, Tree};

/// The seeds of a property test: `default` of them, or as many as `BOARDCACHE_SEEDS` says, from `BOARDCACHE_FIRST_SEED`.
pub fn seeds(default: u64) -> std::ops::Range<u64> {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect("a number"));
    let first = number("BOARDCACHE_FIRST_SEED").unwrap_or(0);
    first..first + number("BOARDCACHE_SEEDS").unwrap_or(default)
}

/// Waits for something that another thread will bring about. The limit only keeps a failing test from hanging.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = std::time::Instant::now();
    while !holds() {
        assert!(started.elapsed().as_secs() < 60, "never happened: {what}");
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}
