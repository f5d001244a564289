//! Session rows, from the records in SpexCode's store and from what only the host knows.

mod artifacts;
pub mod host;
pub mod record;
pub mod roster;
mod row;
mod state;
