//! Reads git's files, and keeps permanent facts about commits. It knows nothing of SpexCode.
//!
//! This is a part of the crate `boardcache`. Nothing here is for other programs, and any release may change it.

#![forbid(unsafe_code)]

pub mod git;
pub mod history;

use boardcache_incremental::{base, inputs, memo};
