//! The data that boardcache gives and takes. These are the structs that it serialises, and the TypeScript types, the
//! Python types and the JSON Schema are generated from them.
//!
//! ```no_run
//! use boardcache::types::NodeStatus;
//!
//! let board = boardcache::Cache::open(".", boardcache::Options::new())?.get_board()?;
//! for node in board.data()?.nodes.iter().filter(|node| node.status() == NodeStatus::Drift) {
//!     println!("{} is behind its code", node.id());
//! }
//! # Ok::<(), boardcache::Error>(())
//! ```
//!
//! # Terms
//!
//! | Term | Meaning |
//! |---|---|
//! | node | A folder under `.spec` with a `spec.md`, which describes one part of the project. |
//! | selector | The `#name` after a path, which narrows it to one function, class or the like in that file. |
//! | drift | Commits that changed a node's code after its `spec.md` last changed. |
//! | scenario | A check of a node's behaviour, declared in its `eval.md`. Scenarios and their results are its *evals*. |
//! | reading | One result of a scenario, measured at one commit. It is *stale* once what it measured has changed. |
//! | session | One coding agent's job, with a git worktree of its own and a *record*, `session.json`. |
//! | op | A change to one `spec.md` that a session has and the main branch does not. |
//! | forge | A service that hosts issues and pull requests, such as GitHub. |
//! | host | The program that uses this library. |
//! | unit | A part of the board that a patch replaces whole, such as one node or one session. |

mod index;
mod notice;
mod requests;
#[cfg(feature = "schema")]
mod schema;

pub use boardcache_rules::types::*;
pub use index::*;
pub use notice::*;
pub use requests::*;
#[cfg(feature = "schema")]
pub use schema::schema;
