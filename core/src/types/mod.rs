//! The data that boardcache gives and takes.

mod log;
mod words;

pub use log::{LogKind, LogRecord};
pub(crate) use words::words;
