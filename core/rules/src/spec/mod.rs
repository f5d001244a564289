//! The spec tree: which nodes exist, what their files declare, and what history says of each.

pub mod body;
pub mod drift;
pub mod fields;
pub mod front_matter;
mod ids;
pub mod layout;
pub mod messages;
pub mod relations;
pub mod scan;
pub mod settings;
pub mod versions;
pub mod work_tree;
