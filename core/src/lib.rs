//! boardcache builds a SpexCode project's *board*: one JSON document that says which specs are behind their code, which
//! checks need running again, and what each coding agent is changing. It runs in your own process, computes again only
//! what a change affects, and sends subscribers a patch for each change.
//!
//! ```no_run
//! use boardcache::{Cache, Options};
//!
//! let cache = Cache::open("path/to/project", Options::new())?;
//! println!("{}", cache.get_board()?.json());
//! for frame in cache.subscribe_deltas()? {
//!     println!("{}: {}", frame.event(), frame.json());
//! }
//! # Ok::<(), boardcache::Error>(())
//! ```
//!
//! [`types`] describes the board's fields, and all other data that the library gives and takes.
//!
//! The library starts no process, opens no socket, prints nothing, and never writes into the repository.

#![forbid(unsafe_code)]
#![warn(missing_docs)]
// What only the feature calls is still compiled without it.
#![cfg_attr(not(feature = "index"), allow(dead_code, unused_imports, unused_variables))]

mod cache;
mod engine;
mod host;
#[cfg(feature = "index")]
mod index;
mod options;
pub mod types;

use boardcache_incremental::{base, inputs, memo, scheduler, watch};
use boardcache_repository::{git, history};
use boardcache_rules::{board, evals, issues, lint, session_evals, sessions, spec, version, worktrees};

pub use base::run::Cancel;
pub use base::stats::Stats;
pub use base::{Diagnostic, DiagnosticCode, Error, ErrorKind, Result};
pub use board::{Board, Frame, FrameKind, NodeReview, apply_frame};
pub use cache::{Answer, Cache, PendingRead, Read, Revision, Subscription};
pub use host::HostRequest;
pub use options::{OptionKind, OptionValue, Options};
pub use session_evals::SessionEvals;
pub use types::{Consistency, FeatureStatus, IndexAction, IndexStatus, LogKind, LogRecord, Scope, SpexcodeVersion};

/// This library's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
