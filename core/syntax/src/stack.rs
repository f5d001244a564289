//! Gives a parser the stack that it may need. An overflow would end the host's process, and cannot be caught.

use std::thread;

use crate::Failure;

/// For the frames of a parser that is not nested at all.
const MARGIN: usize = 256 << 10;

/// Runs `parse` with at least `bytes` of stack: here if this thread has that much left, and otherwise on a new one.
/// Pages that are never reached cost nothing.
pub fn with_at_least<T: Send>(bytes: usize, parse: impl FnOnce() -> Result<T, Failure> + Send) -> Result<T, Failure> {
    let needed = bytes.saturating_add(MARGIN);
    if stacker::remaining_stack().is_some_and(|left| left >= needed) {
        return parse();
    }
    thread::scope(|scope| {
        // The margin again, since a thread's local variables come out of its stack.
        let builder = thread::Builder::new().name("boardcache-parse".into()).stack_size(needed.saturating_add(MARGIN));
        let parser = builder.spawn_scoped(scope, parse).map_err(|_| Failure::NoStack)?;
        parser.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// A size that was measured in an optimised build. Frames are several times larger without optimisation, or when fuzzing.
pub const fn scaled(bytes: usize) -> usize {
    if cfg!(debug_assertions) { bytes * 8 } else { bytes }
}
