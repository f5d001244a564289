//! The spec tree: which nodes exist, what their files declare, and what history says of each.

pub mod fields;
pub mod front_matter;
mod ids;
pub mod layout;
pub mod project;
pub mod relations;
pub mod settings;
