//! What the C and Python interfaces share: waits that an event loop can poll, and safety across `fork`.

mod descriptor;
mod fork;
mod lock;
mod outcome;
mod subscription;

pub use fork::ProcessBound;
pub use lock::held;
pub use outcome::{BackgroundRead, Outcome};
pub use subscription::PolledSubscription;
