//! SpexCode's formats and rules, as memos over a work tree and its history. It decides nothing about when they run.
//!
//! This is a part of the crate `boardcache`. Nothing here is for other programs, and any release may change it.

#![forbid(unsafe_code)]
// What only the feature calls is still compiled without it.
#![cfg_attr(not(feature = "session-store"), allow(dead_code, unused_imports))]

pub mod anchors;
pub mod board;
pub mod evals;
pub mod issues;
pub mod lint;
pub mod session_evals;
pub mod sessions;
pub mod spec;
#[cfg(feature = "session-store")]
pub mod sqlite;
pub mod types;
pub mod version;
pub mod worktrees;

use boardcache_incremental::{base, inputs, memo};
use boardcache_repository::{git, history};
