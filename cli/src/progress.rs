use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use boardcache::{Cache, Stats};
use indicatif::ProgressBar;

/// Work that ends sooner shows nothing.
const QUIET: Duration = Duration::from_millis(400);
const FRAME: Duration = Duration::from_millis(80);

/// Runs `work`, and shows on a terminal how far the cache has come.
pub fn during<T>(cache: &Cache, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let (spinner, mut pause) = (ProgressBar::new_spinner(), QUIET);
            while finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                spinner.set_message(describe(&cache.stats()));
                spinner.tick();
                pause = FRAME;
            }
            spinner.finish_and_clear();
        });
        let _working = working;
        work()
    })
}

fn describe(stats: &Stats) -> String {
    match stats {
        Stats { objects_read: 0, files_read: 0, .. } => "working".into(),
        Stats { history_us: 0, commits_wanted: 0, .. } => format!("reading history: {} commits", stats.objects_read),
        Stats { history_us: 0, .. } => {
            format!("comparing commits: {} of {}", stats.commits_compared, stats.commits_wanted)
        }
        _ => format!("checking specs and scenarios: {} files read, {} texts parsed", stats.files_read, stats.parses),
    }
}
