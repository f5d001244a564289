//! `boardcache._native`, which the package's Python classes wrap.
//!
//! No thread of ours ever enters Python, and no lock is held while a Python thread waits for the interpreter.

mod board;
mod cache;
mod callback_queue;
mod cancel;
mod command;
mod convert;
mod options;
mod review;
mod wait;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::board::{Board, Frame};
    #[pymodule_export]
    use crate::cache::{Cache, Read, Subscription};
    #[pymodule_export]
    use crate::callback_queue::{CallbackQueue, Request};
    #[pymodule_export]
    use crate::cancel::Cancel;
    #[pymodule_export]
    use crate::command::run_command;
    #[pymodule_export]
    use crate::review::Review;
    #[pymodule_export]
    use crate::wait::Closing;

    #[pymodule_export]
    const VERSION: &str = boardcache::VERSION;
}
