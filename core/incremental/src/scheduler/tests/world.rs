//! A stand-in project: its structure and its rows are each just a version number.

use std::time::Duration;

use crate::scheduler::{Lane, Policy, Produced, Products};

pub struct Versions;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Product {
    pub version: u64,
    /// How many roots the rows name, or the structure has examined.
    pub roots: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Board {
    pub structure: Product,
    pub rows: Product,
}

impl Products for Versions {
    type Structure = Product;
    type Rows = Product;
    type Board = Board;

    fn lagging(structure: &Product, rows: &Product) -> Option<Lane> {
        (structure.roots < rows.roots).then_some(Lane::Structure)
    }

    /// The rows bring the forge slice with them.
    fn forge_revision(board: &Board) -> u64 {
        board.rows.version
    }
}

pub const WATCHDOG: Duration = Duration::from_secs(10);
pub const BACKOFF: Duration = Duration::from_secs(1);

pub fn policy() -> Policy {
    Policy {
        watching: true,
        starts_blind: false,
        has_provider: false,
        watchdog: Some(WATCHDOG),
        backoff: BACKOFF,
        patrol: None,
    }
}

pub fn produced(version: u64, roots: u64) -> Produced<Product> {
    Produced { product: Product { version, roots }, worked: true, found_change: true, moved: false, blind: false }
}
