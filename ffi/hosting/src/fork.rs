use boardcache::{Error, ErrorKind, Result};

/// A value with locks, threads or descriptors. The child of a fork can neither reach it nor drop it.
pub struct ProcessBound<T> {
    value: Option<T>,
    process: u32,
}

impl<T> ProcessBound<T> {
    pub fn new(value: T) -> Self {
        Self { value: Some(value), process: std::process::id() }
    }

    pub fn get(&self) -> Result<&T> {
        self.value.as_ref().filter(|_| self.process == std::process::id()).ok_or_else(forked)
    }

    pub fn into_inner(mut self) -> Result<T> {
        self.get()?;
        self.value.take().ok_or_else(forked)
    }
}

fn forked() -> Error {
    Error::new(
        ErrorKind::Forked,
        "this was made before a fork, and cannot be used in the child; open a cache after forking",
    )
}

impl<T> Drop for ProcessBound<T> {
    fn drop(&mut self) {
        if self.get().is_err() {
            std::mem::forget(self.value.take());
        }
    }
}
