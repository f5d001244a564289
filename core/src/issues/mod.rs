//! Threads: local files and the forge's issues.

pub mod file;
pub mod forge;
mod hierarchy;
pub mod issue_index;
pub mod local;
pub mod remarks;
mod thread;
