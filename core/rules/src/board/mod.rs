//! The board: sessions laid over the structure, serialised unit by unit, with its tag and its deltas.

pub mod compose;
mod dashboard_tag;
mod eval_timeline;
mod frame;
pub mod internal;
mod mirror;
mod nodes;
mod overlays;
mod pieces;
mod project_layout;
mod review;
mod sequence_hash;
mod snapshot;
mod specs;
pub mod structure;
mod units;
mod why;

pub use frame::{Frame, FrameKind};
pub use mirror::apply_frame;
pub use review::NodeReview;
pub use snapshot::Board;
pub use units::Outline;
