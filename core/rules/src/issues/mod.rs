//! Threads: local files and the forge's issues.

pub mod catalogue;
pub mod file;
pub mod forge;
mod hierarchy;
pub mod local;
pub mod remarks;
pub mod thread;
