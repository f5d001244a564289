//! Derives values from files, and derives again only what a change reaches. It knows nothing of git or specs.
//!
//! This is a part of the crate `boardcache`. Nothing here is for other programs, and any release may change it.

#![forbid(unsafe_code)]

pub mod base;
pub mod inputs;
pub mod memo;
pub mod scheduler;
pub mod watch;
