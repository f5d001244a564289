//! For tests that measure or change the whole process.

use std::fs;
use std::process::Command;

const MARK: &str = "BOARDCACHE_TEST_IN_OWN_PROCESS";

/// Runs the calling test's body in a new process, where no other test runs.
#[track_caller]
pub fn in_own_process(body: impl FnOnce()) {
    in_own_process_under(&["env"], body);
}

/// `wrapper` is a command that starts the one that follows it.
#[track_caller]
pub fn in_own_process_under(wrapper: &[&str], body: impl FnOnce()) {
    if std::env::var_os(MARK).is_some() {
        return body();
    }
    let output = Command::new(wrapper[0])
        .args(&wrapper[1..])
        .arg(std::env::current_exe().expect("the test program"))
        .args(["--exact", std::thread::current().name().expect("the test's name"), "--nocapture"])
        .env(MARK, "1")
        .output()
        .expect("the test program starts");
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && text.contains("1 passed"), "{}\n{text}", output.status);
}

/// What the process holds now.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub memory_kib: u64,
    /// What has been allocated and not freed, without what the allocator merely keeps. Only glibc tells.
    pub heap_kib: Option<u64>,
    pub threads: u64,
    pub descriptors: u64,
    pub inotify_instances: u64,
}

impl Usage {
    pub fn now() -> Self {
        let status = fs::read_to_string("/proc/self/status").expect("Linux has it");
        let field = |name: &str| {
            let value = status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
            value.and_then(|text| text.parse().ok()).expect("a number")
        };
        let links = fs::read_dir("/proc/self/fd").expect("Linux has it").flatten();
        let targets: Vec<_> = links.filter_map(|link| fs::read_link(link.path()).ok()).collect();
        Self {
            memory_kib: field("VmRSS:"),
            heap_kib: live_heap_kib(),
            threads: field("Threads:"),
            descriptors: targets.len() as u64,
            inotify_instances: targets.iter().filter(|target| target.as_os_str() == "anon_inode:inotify").count()
                as u64,
        }
    }
}

#[cfg(target_env = "gnu")]
fn live_heap_kib() -> Option<u64> {
    // SAFETY: it takes no argument, and locks each arena while it counts.
    let totals = unsafe { libc::mallinfo2() };
    Some((totals.uordblks + totals.hblkhd) as u64 / 1024)
}

#[cfg(not(target_env = "gnu"))]
fn live_heap_kib() -> Option<u64> {
    None
}
