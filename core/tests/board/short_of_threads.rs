//! A process that may start only a few threads gets the board or an error, and never hangs.

use std::time::Duration;

use crate::support::*;

/// Leaves the process room for this many more threads. The limit counts all of a user's.
fn allow_threads(more: u64) {
    // SAFETY: it takes no pointer.
    let user = unsafe { libc::getuid() };
    let threads_of = |process: std::fs::DirEntry| {
        process.file_name().to_str()?.parse::<u32>().ok()?;
        let status = std::fs::read_to_string(process.path().join("status")).ok()?;
        let field = |name| status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
        field("Threads:").filter(|_| field("Uid:") == Some(&user.to_string()))?.parse::<u64>().ok()
    };
    let in_use: u64 = std::fs::read_dir("/proc").unwrap().flatten().filter_map(threads_of).sum();
    set_limit(Some(in_use + more));
}

fn set_limit(limit: Option<u64>) {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let maximum = getrlimit(Resource::Nproc).maximum;
    setrlimit(Resource::Nproc, Rlimit { current: limit.or(maximum), maximum }).unwrap();
}

#[test]
fn a_read_ends_however_few_threads_can_be_started() {
    in_own_process(|| {
        // Root is above the limit. Any other user shares it with processes that come and go.
        // SAFETY: it takes no pointer.
        if unsafe { libc::setuid(1_000_000 + std::process::id()) } != 0 {
            return eprintln!("skipped: it takes root to become a user with no other process");
        }
        // SAFETY: as above. It only keeps a failing test from hanging.
        unsafe { libc::alarm(60) };
        let project = shop();
        let idle = Usage::now().threads;
        for room in 0..4 {
            eventually("the last cache's threads end", || Usage::now().threads == idle);
            allow_threads(room);
            let (provider, _unanswered) = crate::hosts::requests();
            match Cache::open(&project.root, options(&project).watch(true)) {
                Err(error) => assert!(room < 2 && error.message().contains("cannot start a thread"), "{error}"),
                Ok(cache) => {
                    assert_eq!(now(&cache).ids(), json!(["app", "cart", "login"]));
                    let stuck = open(&project, options(&project).provider(provider));
                    let read = stuck.read(Read::default().timeout(Duration::from_millis(50)));
                    assert_eq!(read.unwrap_err().kind(), ErrorKind::Timeout);
                }
            }
            set_limit(None);
        }
    });
}
