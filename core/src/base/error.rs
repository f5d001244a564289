use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use crate::types::words;

/// The result of a call into boardcache.
pub type Result<T, E = Error> = std::result::Result<T, E>;

words! {
    /// What kind of failure an error is.
    // This is the one table of them. `tools/generate_types.py` writes or checks those of the bindings and the manual.
    #[non_exhaustive]
    #[cfg_attr(feature = "schema", schemars(rename = "ErrorCode"))]
    pub enum ErrorKind {
        /// The caller passed a value that cannot be used.
        InvalidArgument = "INVALID_ARGUMENT",
        /// The folder is not inside a git work tree.
        NotARepository = "NOT_A_REPOSITORY",
        /// A config file, or the project's layout, has to be fixed.
        Config = "CONFIG",
        /// The repository is damaged, incomplete, or of a kind that cannot be read.
        Repository = "REPOSITORY",
        /// The operating system reported an error, or a folder that the board needs cannot be listed.
        Io = "IO",
        /// The host's provider callback failed.
        Host = "HOST",
        /// The read's own timeout passed. The refresh goes on.
        Timeout = "TIMEOUT",
        /// A refresh took longer than the build timeout, and was cancelled.
        Watchdog = "WATCHDOG",
        /// The caller cancelled the call.
        Cancelled = "CANCELLED",
        /// The cache or subscription is closed.
        Closed = "CLOSED",
        /// The cache was opened by another process, before a `fork`.
        Forked = "FORKED",
        /// The index cannot be written or repaired. Reads never fail with this.
        Index = "INDEX",
        /// A bug in boardcache.
        Internal = "INTERNAL",
    }
}

impl ErrorKind {
    /// The stable name that every binding uses for this kind, such as `NOT_A_REPOSITORY`.
    pub fn code(self) -> &'static str {
        self.name()
    }
}

/// A failure, with a message that names the path, the cause and the remedy where there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Arc<str>,
    /// Git is in the middle of something, so the job tries again. No host sees such an error unless that goes on.
    is_transient: bool,
}

impl Error {
    /// Makes an error. Hosts use this to fail a request of a provider.
    pub fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        Self { kind, message: message.as_ref().into(), is_transient: false }
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The text that `Display` prints.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Runs `work`, and turns a panic into an error of kind [`ErrorKind::Internal`].
    pub fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(Self::from_panic(&*panic)))
    }

    /// Runs a callback of the host's, whose panic must not take one of our threads with it.
    pub(crate) fn shield(callback: impl FnOnce()) {
        let _ = catch_unwind(AssertUnwindSafe(callback));
    }

    fn from_panic(panic: &(dyn Any + Send)) -> Self {
        let text = panic.downcast_ref::<&str>().copied().or_else(|| panic.downcast_ref::<String>().map(String::as_str));
        Self::new(ErrorKind::Internal, format!("boardcache panicked, which is a bug: {}", text.unwrap_or("no message")))
    }

    pub(crate) fn io(path: &Path, cause: &io::Error) -> Self {
        Self::new(ErrorKind::Io, format!("cannot read {}: {cause}", path.display()))
    }

    pub(crate) fn config(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    pub(crate) fn repository(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::Repository, message)
    }

    pub(crate) fn transient(message: impl AsRef<str>) -> Self {
        Self { is_transient: true, ..Self::repository(message) }
    }

    pub(crate) fn is_transient(&self) -> bool {
        self.is_transient
    }

    pub(crate) fn invalid(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "the call was cancelled")
    }

    pub(crate) fn closed() -> Self {
        Self::new(ErrorKind::Closed, "the cache is closed")
    }

    /// `instead` if the fault is damage, and otherwise this error.
    pub(crate) fn unless_damage<T>(self, instead: T) -> Result<T> {
        if self.is_damage() { Ok(instead) } else { Err(self) }
    }

    /// Whether the fault lies in one repository or file, so that it may cost one entry rather than the board.
    pub(crate) fn is_damage(&self) -> bool {
        !self.is_transient && matches!(self.kind, ErrorKind::Repository | ErrorKind::NotARepository | ErrorKind::Config)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
