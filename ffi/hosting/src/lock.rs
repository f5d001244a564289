use std::sync::{LockResult, PoisonError};

/// Our locks guard no invariant that a panic could break.
///
/// They are the standard library's, since parking_lot's table of sleeping threads is corrupt in the child of a `fork`.
pub fn held<T>(lock: LockResult<T>) -> T {
    lock.unwrap_or_else(PoisonError::into_inner)
}
