//! The board: sessions laid over the structure, serialised unit by unit, with its tag and its deltas.

mod cancellable_lock;
pub mod compose;
mod dashboard_tag;
mod frame;
mod nodes;
mod overlays;
mod review;
mod snapshot;
pub mod structure;
mod units;
mod writer;

pub use frame::{Frame, FrameKind};
pub use review::NodeReview;
pub use snapshot::Board;
pub use units::Outline;
