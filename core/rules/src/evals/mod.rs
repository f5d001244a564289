//! Scenarios, their readings, and whether each reading is still fresh.

pub mod capture;
pub mod counts;
pub mod evidence;
pub mod explain;
mod judge;
pub mod lines;
pub mod mistakes;
pub mod rows;
pub mod scenarios;
pub mod sidecar;
mod values;
