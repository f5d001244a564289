//! Stops the library's threads at random instants, as a busy machine does, while git and the test carry on.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{JoinHandle, sleep};
use std::time::Duration;

static PAUSE_MICROSECONDS: AtomicU64 = AtomicU64::new(0);

extern "C" fn pause(_: libc::c_int) {
    // SAFETY: `errno` belongs to this thread. A handler has to leave it as it found it.
    let errno = unsafe { libc::__errno_location().replace(0) };
    sleep(Duration::from_micros(PAUSE_MICROSECONDS.load(Relaxed)));
    // SAFETY: as above.
    unsafe { libc::__errno_location().write(errno) };
}

/// Pauses go on until it is dropped. They reach every cache of the process.
pub struct Pauses {
    is_over: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Pauses {
    /// Each pause lasts up to `longest`.
    pub fn start(seed: u64, longest: Duration) -> Self {
        // SAFETY: the handler only loads an atomic and sleeps, which a signal handler may do.
        unsafe { libc::signal(libc::SIGUSR1, pause as extern "C" fn(libc::c_int) as libc::sighandler_t) };
        let (is_over, mut rng) = (Arc::new(AtomicBool::new(false)), fastrand::Rng::with_seed(seed));
        let has_ended = is_over.clone();
        let thread = std::thread::spawn(move || {
            while !has_ended.load(Relaxed) {
                sleep(Duration::from_micros(rng.u64(..1500)));
                let Some(thread) = rng.choice(running_threads()) else { continue };
                let microseconds = rng.u64(..longest.as_micros() as u64);
                PAUSE_MICROSECONDS.store(microseconds, Relaxed);
                // SAFETY: it only signals a thread of this process, which has the handler.
                unsafe { libc::syscall(libc::SYS_tgkill, std::process::id(), thread, libc::SIGUSR1) };
                sleep(Duration::from_micros(microseconds));
            }
        });
        Self { is_over, thread: Some(thread) }
    }
}

impl Drop for Pauses {
    fn drop(&mut self) {
        self.is_over.store(true, Relaxed);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

/// The ids of the library's threads that are at work.
fn running_threads() -> Vec<libc::pid_t> {
    let threads = fs::read_dir("/proc/self/task").expect("Linux lists threads").flatten();
    let lines = threads.filter_map(|thread| fs::read_to_string(thread.path().join("stat")).ok());
    let running = lines.filter(|line| line.contains("(boardcache") && line.contains(") R "));
    running.filter_map(|line| line.split(' ').next()?.parse().ok()).collect()
}
