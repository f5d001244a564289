//! The `boardcache` command. Only its script calls this, so here the process is ours.

use std::ffi::OsString;
use std::fs::File;
use std::os::fd::{AsRawFd, IntoRawFd};

use pyo3::prelude::*;

#[pyfunction]
pub fn run_command(python: Python<'_>, arguments: Vec<OsString>) -> u8 {
    let_ctrl_c_end_the_process();
    fill_closed_standard_streams();
    python.detach(|| boardcache_cli::main(arguments))
}

/// Python's handler only sets a flag, which nothing would look at until the command had finished.
fn let_ctrl_c_end_the_process() {
    // SAFETY: neither disposition runs any code in this process.
    unsafe {
        // A shell starts background jobs with the signal ignored, and it has to stay so.
        if libc::signal(libc::SIGINT, libc::SIG_IGN) != libc::SIG_IGN {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
        }
    }
}

/// Rust executables and Node do this too. Otherwise a file that we open could get a stream's number, and its output.
fn fill_closed_standard_streams() {
    while let Ok(null) = File::options().read(true).write(true).open("/dev/null")
        && null.as_raw_fd() <= libc::STDERR_FILENO
    {
        let _stays_open = null.into_raw_fd();
    }
}
