//! A descriptor that the host's event loop can wait on.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::sync::Mutex;

use boardcache::{Error, ErrorKind, Result};

use crate::held;

/// The pipe is made on first demand. Both ends live equally long, so a write cannot raise `SIGPIPE`.
#[derive(Default)]
pub struct Descriptor(Mutex<Option<(PipeReader, PipeWriter)>>);

fn nonblocking_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    for end in [reader.as_raw_fd(), writer.as_raw_fd()] {
        // SAFETY: the descriptor is open, and this call takes no pointer.
        if unsafe { libc::fcntl(end, libc::F_SETFL, libc::O_NONBLOCK) } < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok((reader, writer))
}

impl Descriptor {
    pub fn open(&self) -> Result<RawFd> {
        let mut pipe = held(self.0.lock());
        let ends = pipe.take().map_or_else(nonblocking_pipe, Ok);
        let ends = ends.map_err(|cause| Error::new(ErrorKind::Io, format!("cannot make a pipe: {cause}")))?;
        Ok(pipe.insert(ends).0.as_raw_fd())
    }

    /// Makes it readable or not. A ready one is written anew, so that an edge-triggered loop misses nothing.
    pub fn settle(&self, is_ready: impl FnOnce() -> bool) {
        if let Some((reader, writer)) = &mut *held(self.0.lock()) {
            let _ = reader.read(&mut [0]);
            if is_ready() {
                let _ = writer.write(&[0]);
            }
        }
    }
}
