//! What the bindings share: waits that an event loop can poll, closing, and safety across `fork`.

mod closable;
mod descriptor;
mod fork;
mod lock;
mod outcome;
mod review;
mod subscription;

pub use boardcache_incremental::base::ErrorExt;
pub use closable::ClosableCache;
pub use fork::ProcessBound;
pub use lock::held;
pub use outcome::{BackgroundRead, Outcome};
pub use review::ReviewPieces;
pub use subscription::{AnySubscription, PolledSubscription};
