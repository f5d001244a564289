use std::any::Any;
use std::panic::{AssertUnwindSafe, RefUnwindSafe, UnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use super::words;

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

/// A failure, with a message that names the path, the cause and the remedy where there is one. If the operating system or
/// SQLite reported it, [`source`](std::error::Error::source) gives that error. Two are equal if their kinds and messages are.
#[derive(Clone)]
pub struct Error(Arc<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    path: Option<PathBuf>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// The source of a failure that will pass, so that a refresh tries again. No host sees one unless git goes on for long.
#[derive(Debug)]
struct GitAtWork;

impl Error {
    /// Makes an error. Hosts use this to fail a request of a provider.
    pub fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        Self(Arc::new(Details { kind, message: message.as_ref().into(), path: None, source: None }))
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The text that `Display` prints.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file or folder that the [`source`](std::error::Error::source) is about.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }
}

/// What the crates of boardcache need, and its users do not get.
pub trait ErrorExt: Sized {
    fn caused_by(self, path: &Path, source: impl std::error::Error + Send + Sync + 'static) -> Error;
    fn is_transient(&self) -> bool;
    /// Whether the fault lies in one repository or file, so that it may cost one entry rather than the board.
    fn is_damage(&self) -> bool;
    /// `instead` if the fault is damage, and otherwise this error.
    fn unless_damage<T>(self, instead: T) -> Result<T>;

    /// Runs `work`, and turns a panic into an error of kind [`ErrorKind::Internal`].
    fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(from_panic(&*panic)))
    }

    /// Runs a callback of the host's, whose panic must not take one of our threads with it.
    fn shield(callback: impl FnOnce()) {
        let _ = catch_unwind(AssertUnwindSafe(callback));
    }

    fn io(path: &Path, cause: io::Error) -> Error {
        Error::new(ErrorKind::Io, format!("cannot read {}: {cause}", path.display())).caused_by(path, cause)
    }

    fn config(message: impl AsRef<str>) -> Error {
        Error::new(ErrorKind::Config, message)
    }

    fn repository(message: impl AsRef<str>) -> Error {
        Error::new(ErrorKind::Repository, message)
    }

    /// Git is in the middle of changing `path`.
    fn transient(path: &Path, message: impl AsRef<str>) -> Error {
        Error::repository(message).caused_by(path, GitAtWork)
    }

    fn invalid(message: impl AsRef<str>) -> Error {
        Error::new(ErrorKind::InvalidArgument, message)
    }

    fn cancelled() -> Error {
        Error::new(ErrorKind::Cancelled, "the call was cancelled")
    }

    fn closed() -> Error {
        Error::new(ErrorKind::Closed, "the cache is closed")
    }
}

impl ErrorExt for Error {
    fn caused_by(self, path: &Path, source: impl std::error::Error + Send + Sync + 'static) -> Error {
        let details = Arc::unwrap_or_clone(self.0);
        Self(Arc::new(Details { path: Some(path.into()), source: Some(Arc::new(source)), ..details }))
    }

    fn is_transient(&self) -> bool {
        self.0.source.as_ref().is_some_and(|source| source.is::<GitAtWork>())
    }

    fn is_damage(&self) -> bool {
        matches!(self.kind(), ErrorKind::Repository | ErrorKind::NotARepository | ErrorKind::Config)
            && !self.is_transient()
    }

    fn unless_damage<T>(self, instead: T) -> Result<T> {
        if self.is_damage() { Ok(instead) } else { Err(self) }
    }
}

fn from_panic(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<&str>().copied().or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    Error::new(ErrorKind::Internal, format!("boardcache panicked, which is a bug: {}", text.unwrap_or("no message")))
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.kind(), self.message()) == (other.kind(), other.message())
    }
}

impl Eq for Error {}

// Nothing in an error is ever changed.
impl UnwindSafe for Error {}
impl RefUnwindSafe for Error {}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { kind, message, source, .. } = &*self.0;
        f.debug_struct("Error").field("kind", kind).field("message", message).field("source", source).finish()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

impl fmt::Display for GitAtWork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a git command is still at work")
    }
}

impl std::error::Error for GitAtWork {}
