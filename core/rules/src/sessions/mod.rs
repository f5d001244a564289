//! Session rows, from the records in SpexCode's store and from what only the host knows.

mod artifacts;
pub mod database;
pub mod host;
pub mod listed;
pub mod record;
mod row;
pub mod session_list;
mod state;
pub mod store;
