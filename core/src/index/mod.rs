//! The durable index: rows of permanent facts in SQLite. It knows nothing of what the rows hold.
//!
//! The board is the same with it, without it, and with any damage to it. `docs/compatibility.md` has the contract.

mod file;
mod format;
mod place;
mod read;
mod status;
mod write;

pub use crate::history::Feature;
pub use place::IndexFile;
pub use read::{Condition, Survey, ToRead};
pub use write::{Saving, ToWrite};
